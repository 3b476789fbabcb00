/* The `cores` key of a profile. */
#ifndef CORE_GROUP_RULES_H
#define CORE_GROUP_RULES_H

#include <moeflow/sdk/general/pattern.h>

enum track_field { FIELD_TID, FIELD_THREAD, FIELD_PROCESS, FIELD_PID, FIELD_COUNT };

/* The pattern's groups `type` and `id` identify the core. */
typedef struct track_rule {
    enum track_field field;
    mf_pattern *pattern;
} track_rule;

typedef struct group_rule {
    const char *name, *kind;
    mf_pattern *type;
} group_rule;

/* Cores of one type that stand for several groups, by id modulo the number of groups. */
typedef struct split_rule {
    mf_pattern *type;
    MF_VECTOR(size_t) groups;
    mf_pattern *unless_type; /* present: the cores are already split */
    size_t beside;           /* with `unless_type`: the group that has one core per unit */
    int64_t max_units;
} split_rule;

typedef struct core_rules {
    const mf_node *rank_args, *type_args, *id_args;
    bool is_pid_rank;
    MF_VECTOR(track_rule) tracks;
    MF_VECTOR(group_rule) groups;
    MF_VECTOR(split_rule) splits;
} core_rules;

/* `cores` may be NULL. */
mf_status core_rules_read(mf_context *ctx, const mf_node *cores, core_rules *rules);
/* The column of spans that holds `key` of the args, in the type that this mapper asks for. */
const char *core_arg_column(mf_context *ctx, const char *key);

#endif
