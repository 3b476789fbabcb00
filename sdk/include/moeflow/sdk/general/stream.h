/* The bytes of a plain, gzip or zstd file, a pipe or standard input. Link moeflow_sdk_io. */
#ifndef MOEFLOW_SDK_STREAM_H
#define MOEFLOW_SDK_STREAM_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Past this much decompressed text, a file that has grown more than so many times is refused. */
#define MF_STREAM_FREE_BYTES ((uint64_t)256 * 1024 * 1024)
#define MF_STREAM_MAX_RATIO 200

typedef struct mf_stream mf_stream;

typedef enum mf_stream_damage {
    MF_STREAM_INTACT = 0,
    MF_STREAM_CUT = 1,    /* the compressed data ends early */
    MF_STREAM_CORRUPT = 2 /* it cannot be decoded further, or fails its checksum */
} mf_stream_damage;

/* "-" is standard input. The compression is told from the content, never from the name. */
mf_status mf_stream_open(mf_context *ctx, const char *path, mf_stream **stream);
/* Fills `out` with the next decompressed bytes. It returns less than `size_bytes` only at the end,
 * which is also where damage and read errors stop it. */
size_t mf_stream_read(mf_stream *stream, void *out, size_t size_bytes);
/* Ask at the end. The caller owes the user a warning for damage. */
mf_stream_damage mf_stream_damage_of(const mf_stream *stream);
/* Fails when a read did, or stopped at the limit above. */
mf_status mf_stream_close(mf_stream *stream);

/* True for an uncompressed regular file, which many threads may read at once by offset. */
bool mf_stream_is_seekable(const mf_stream *stream);
size_t mf_stream_read_at(mf_stream *stream, void *out, size_t size_bytes, uint64_t offset_bytes);

/* For probes: the first decompressed bytes of a regular file. It leaves no message, and returns 0
 * for what cannot be read, or can be read only once. */
size_t mf_stream_peek(mf_context *ctx, const char *path, void *out, size_t size_bytes);
/* True for "-", pipes and the like, whose bytes can be read only once. */
bool mf_is_pipe(const char *path);
/* For messages: `path`, or "standard input". */
const char *mf_stream_name(const char *path);

MF_END_DECLS

#endif
