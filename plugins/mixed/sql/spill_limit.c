#include "spill_limit.h"

#include <stdalign.h>

/* Lies behind the default file system's own state, which it leaves as it is. */
typedef struct counted_file {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *base;
    spill_limit *limit;
    int64_t size_bytes;
} counted_file;

static counted_file *counted_of(const sqlite3_file *file)
{
    return (counted_file *)file->pMethods;
}

static int write_counted(sqlite3_file *file, const void *data, int size_bytes,
                         sqlite3_int64 offset_bytes)
{
    counted_file *own = counted_of(file);
    spill_limit *limit = own->limit;
    const int64_t added_bytes = MF_MAX(offset_bytes + size_bytes - own->size_bytes, 0);
    if (limit->limit_bytes > 0 && limit->used_bytes + added_bytes > limit->limit_bytes) {
        limit->is_reached = true;
        return SQLITE_FULL;
    }
    own->size_bytes += added_bytes;
    limit->used_bytes += added_bytes;
    return own->base->xWrite(file, data, size_bytes, offset_bytes);
}

static int close_counted(sqlite3_file *file)
{
    const counted_file *own = counted_of(file);
    own->limit->used_bytes -= own->size_bytes;
    file->pMethods = own->base;
    return file->pMethods->xClose(file);
}

static size_t base_state_bytes(const sqlite3_vfs *base)
{
    return ((size_t)base->szOsFile / alignof(counted_file) + 1) * alignof(counted_file);
}

static int open_counted(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                        int *out_flags)
{
    spill_limit *limit = (spill_limit *)vfs;
    const int code = limit->base->xOpen(limit->base, name, file, flags, out_flags);
    if (code != SQLITE_OK)
        return code;
    counted_file *own = (void *)((char *)file + base_state_bytes(limit->base));
    *own = (counted_file){.methods = *file->pMethods, .base = file->pMethods, .limit = limit};
    own->methods.iVersion = 1; /* later ones may write through a mapping */
    own->methods.xWrite = write_counted;
    own->methods.xClose = close_counted;
    file->pMethods = &own->methods;
    return SQLITE_OK;
}

spill_limit *spill_limit_create(mf_context *ctx)
{
    spill_limit *limit = MF_NEW(ctx, spill_limit, 1);
    limit->base = sqlite3_vfs_find(NULL);
    if (!limit->base)
        mf_panic(ctx, "out of memory");
    limit->vfs = *limit->base;
    limit->vfs.zName = mf_format(ctx, "moeflow-%p", (void *)limit);
    limit->vfs.szOsFile = (int)(base_state_bytes(limit->base) + sizeof(counted_file));
    limit->vfs.xOpen = open_counted;
    sqlite3_vfs_register(&limit->vfs, 0);
    return limit;
}

void spill_limit_destroy(spill_limit *limit)
{
    sqlite3_vfs_unregister(&limit->vfs);
}
