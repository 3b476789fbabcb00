/* A bound on the temporary files in which SQLite sorts and groups. */
#ifndef SQL_SPILL_LIMIT_H
#define SQL_SPILL_LIMIT_H

#include <moeflow/sdk/general/call.h>
#include <sqlite3.h>

/* A file system for one connection: the default one, whose writes fail past the limit. */
typedef struct spill_limit {
    sqlite3_vfs vfs;
    sqlite3_vfs *base;
    int64_t limit_bytes; /* of the files that are open at one time; 0 is none */
    int64_t used_bytes;
    bool is_reached;
} spill_limit;

/* Open the connection with `vfs.zName`, and close it before the limit is destroyed. */
spill_limit *spill_limit_create(mf_context *ctx);
void spill_limit_destroy(spill_limit *limit);

#endif
