/* A partial: all that one source hands to the cross stage, as a file. */
#ifndef CORE_RUN_PARTIAL_H
#define CORE_RUN_PARTIAL_H

#include "host/store.h"
#include <stdio.h>

/* The bytes depend on the tables' content alone, not on the process's string ids. False, with
 * `errno` set, when they cannot be written. */
bool partial_write(mf_context *ctx, const store *tables, FILE *file);
/* Adds the tables to `tables` and leaves `file` after them. Fails on another version, a wrong
 * checksum or any other damage. */
mf_status partial_read(mf_context *ctx, FILE *file, store *tables);

/* Whether a regular file that starts as a partial is at `path`. */
bool partial_is_at(const char *path);
mf_status partial_save(mf_context *ctx, const store *tables, const char *path);
mf_status partial_load(mf_context *ctx, const char *path, store *tables);

#endif
