/* Regular expressions from YAML values (PCRE2, Unicode). Link moeflow_sdk_pattern. */
#ifndef MOEFLOW_SDK_PATTERN_H
#define MOEFLOW_SDK_PATTERN_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Backtracking steps of one search. */
#define MF_PATTERN_MATCH_LIMIT 1000000

/* It lives in the call's memory, and serves one thread of that call at a time. */
typedef struct mf_pattern mf_pattern;

/* `node` holds one pattern or a list of alternatives. NULL gives a NULL pattern, which matches
 * nothing. Fails with MF_BAD_CONFIG, naming the file and line. */
mf_status mf_pattern_compile(mf_context *ctx, const mf_node *node, mf_pattern **pattern);
/* Searches anywhere in `text`. Fails, naming the pattern, past the match limit. */
mf_status mf_pattern_search(mf_pattern *pattern, const char *text, bool *is_found);
/* What the group `(?<name>...)` took in the last successful search, or NULL. That search's text
 * must still be there. */
const char *mf_pattern_group(mf_pattern *pattern, const char *name);

MF_END_DECLS

#endif
