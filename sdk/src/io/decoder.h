/* One face for the decompression libraries. */
#ifndef MOEFLOW_IO_DECODER_H
#define MOEFLOW_IO_DECODER_H

#include <moeflow/sdk/general/call.h>

/* Below 4 GiB, as the gzip libraries count in 32 bits. */
typedef struct byte_range {
    unsigned char *at, *end;
} byte_range;

typedef enum decode_result { DECODE_MORE, DECODE_MEMBER_END, DECODE_CORRUPT } decode_result;

typedef struct decoder {
    void *(*create)(mf_context *ctx);
    /* Advances both ranges. After the end of a member, the next call starts another. */
    decode_result (*decode)(void *state, byte_range *in, byte_range *out);
    void (*destroy)(mf_context *ctx, void *state);
} decoder;

extern const decoder mf_gzip_decoder;
extern const decoder mf_zstd_decoder;

#endif
