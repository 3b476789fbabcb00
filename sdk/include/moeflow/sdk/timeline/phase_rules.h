/* How a profile's `phases` map names. Link moeflow_sdk_pattern. */
#ifndef MOEFLOW_SDK_PHASE_RULES_H
#define MOEFLOW_SDK_PHASE_RULES_H

#include <moeflow/sdk/general/pattern.h>

MF_BEGIN_DECLS

typedef struct mf_phase_rule {
    const char *phase;
    const mf_node *node; /* the pattern's text, file and line */
    mf_pattern *pattern;
} mf_phase_rule;

/* The strongest first: the longest pattern, and among equals the first in the file. */
typedef MF_VECTOR(mf_phase_rule) mf_phase_rules;

mf_status mf_phase_rules_compile(mf_context *ctx, const mf_node *profile, mf_phase_rules *rules);
/* A rule matches when its pattern is in the raw name or in the normalized one. */
mf_status mf_phase_rule_matches(const mf_phase_rule *rule, const char *name,
                                const char *normalized_name, bool *is_match);
/* The first rule that matches, or NULL. */
mf_status mf_phase_rules_find(const mf_phase_rules *rules, const char *name,
                              const char *normalized_name, const mf_phase_rule **winner);

/* `name` without a final " #N", without " [extra:...]", "[group=N]" and "[occ=N]", and trimmed. */
const char *mf_normalize_name(mf_context *ctx, const char *name);

MF_END_DECLS

#endif
