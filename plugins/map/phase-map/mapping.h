/* What a profile makes of one name. */
#ifndef PHASE_MAP_MAPPING_H
#define PHASE_MAP_MAPPING_H

#include <moeflow/sdk/timeline/phase_rules.h>

typedef struct category_rule {
    const char *category;
    mf_pattern *pattern;
} category_rule;

typedef struct mapping {
    mf_context *ctx;
    const mf_node *profile;
    mf_phase_rules rules;
    MF_VECTOR(category_rule) category_rules;
    mf_pattern *sequence, *ignored_names, *ignored_cats;
} mapping;

typedef struct meaning {
    mf_str normalized_name; /* null until the name has been looked up */
    mf_str phase, category; /* null when unmapped or ignored */
    bool is_ignored;
    int64_t seq;
    const mf_phase_rule *rule; /* that gave the phase, if one did */
} meaning;

mf_status mapping_compile(mf_context *ctx, const mf_node *profile, mapping *self);
mf_status mapping_look_up(const mapping *self, const char *name, meaning *result);

#endif
