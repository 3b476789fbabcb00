#ifndef SDK_ASCII_PATTERN_H
#define SDK_ASCII_PATTERN_H

#include <moeflow/sdk/general/pattern.h>

/* As `mf_pattern_compile`, for patterns that need no Unicode. They compile and search faster. */
mf_status mf_pattern_compile_ascii(mf_context *ctx, const mf_node *node, mf_pattern **pattern);

#endif
