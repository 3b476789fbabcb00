/* Recognising a source again without reading all of it. */
#ifndef CORE_SCALE_STAMP_H
#define CORE_SCALE_STAMP_H

#include <moeflow/sdk/general/call.h>

typedef struct source_stamp {
    uint64_t size_bytes;
    uint64_t content;  /* a hash of its files' names and sizes, and of samples of the largest */
    uint64_t modified; /* a hash of their modification times */
} source_stamp;

/* Of a file or a whole folder. False when there is neither at `path`. */
bool stamp_take(mf_context *ctx, const char *path, source_stamp *stamp);
/* One number that changes when the source does. */
uint64_t stamp_digest(const source_stamp *stamp);

#endif
