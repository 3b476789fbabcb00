/* From the names of a trace to patterns that match them and their kin. */
#ifndef PROFILES_NAME_PATTERNS_H
#define PROFILES_NAME_PATTERNS_H

#include <moeflow/sdk/general/text.h>

typedef struct name_pattern {
    mf_str pattern;
    const char *phase; /* a suggestion, which other patterns may share */
} name_pattern;

/* One for each name. Names that differ only in a counter, or in the tail of a long signature, get
 * the same. A number with few values, as in gmm1 and gmm2, is no counter, unless it
 * follows a "#". */
name_pattern *name_patterns_infer(mf_context *ctx, const mf_str *names, size_t count);

/* `text` so that a pattern takes it literally. */
void put_literal(mf_buffer *pattern, const char *text, size_t size_bytes);
/* The letters and digits of `text`, joined by underscores; `fallback` when it has none. */
const char *identifier_of(mf_context *ctx, const char *text, const char *fallback);

#endif
