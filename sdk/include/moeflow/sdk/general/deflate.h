/* Compressing a stream of bytes, fast rather than tight. Link moeflow_sdk_deflate. */
#ifndef MOEFLOW_SDK_DEFLATE_H
#define MOEFLOW_SDK_DEFLATE_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

typedef enum mf_deflate_format {
    MF_DEFLATE_GZIP,
    MF_DEFLATE_IMAGE /* the zlib format, for data that is mostly runs of one byte */
} mf_deflate_format;

typedef struct mf_deflater mf_deflater;

mf_deflater *mf_deflater_create(mf_context *ctx, mf_deflate_format format);
/* Appends to `out` as much of the result as is ready. */
void mf_deflate(mf_deflater *deflater, const void *data, size_t size_bytes, mf_buffer *out);
/* Appends the rest, and frees the deflater. Call it after a failure too. */
void mf_deflater_finish(mf_deflater *deflater, mf_buffer *out);

MF_END_DECLS

#endif
