/* A partial that leaves its process: its tables, followed by the files that travel with it. */
#ifndef CORE_SCALE_PARCEL_H
#define CORE_SCALE_PARCEL_H

#include "host/store.h"

/* Both are for a call with a staging area, and a partial with a journal. */

/* Packs the partial and removes the staged files that went into it. Those that stay with this
 * process move to its own journal. */
mf_status parcel_save(mf_context *ctx, store *partial, const char *path);

typedef enum parcel_use { PARCEL_VERIFY, PARCEL_UNPACK } parcel_use;

/* Reads the whole file and, to unpack it, stages its files here. The causes of a failure do not
 * name `path`. */
mf_status parcel_load(mf_context *ctx, const char *path, parcel_use use, store *partial);

#endif
