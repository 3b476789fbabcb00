/* A partial: all that one source hands to the cross stage, as bytes. */
#ifndef CORE_RUN_PARTIAL_H
#define CORE_RUN_PARTIAL_H

#include "host/store.h"

/* The bytes depend on the tables' content alone, not on the process's string ids. */
mf_buffer partial_encode(mf_context *ctx, const store *tables);
/* Adds the tables to `tables`. Fails on another version, a wrong checksum or any other damage. */
mf_status partial_decode(mf_context *ctx, mf_bytes encoded, store *tables);

mf_status partial_save(mf_context *ctx, const store *tables, const char *path);
mf_status partial_load(mf_context *ctx, const char *path, store *tables);

#endif
