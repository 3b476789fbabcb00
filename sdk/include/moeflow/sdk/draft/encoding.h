/* Byte-order marks, and the start of a text file for probes. */
#ifndef MOEFLOW_SDK_DRAFT_ENCODING_H
#define MOEFLOW_SDK_DRAFT_ENCODING_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

typedef struct mf_byte_order_mark {
    size_t size_bytes;    /* 0 when there is none */
    const char *encoding; /* as iconv names it; NULL for UTF-8 */
} mf_byte_order_mark;

/* The mark that `data` starts with. */
mf_byte_order_mark mf_find_mark(const void *data, size_t size_bytes);

/* The text in the first `size_bytes` of a regular file, as UTF-8 without a mark; "" for what cannot
 * be read. Release it with `mf_free`. Link moeflow_sdk_csv. */
MF_NONNULL_RESULT char *mf_peek_text(mf_context *ctx, const char *path, size_t size_bytes);

MF_END_DECLS

#endif
