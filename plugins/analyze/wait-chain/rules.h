/* The `waits` key of a profile: which phase waits for which, and where. */
#ifndef WAIT_CHAIN_RULES_H
#define WAIT_CHAIN_RULES_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/core_runs.h>

typedef enum release_point { AT_END, AT_START, AT_ANY_TIME } release_point;
typedef enum wait_scope { SCOPE_RANK, SCOPE_UNIT, SCOPE_ALL_RANKS } wait_scope;

typedef struct wait_rule {
    const bool *is_releaser; /* by phase; NULL for a phase without a rule */
    release_point at;
    wait_scope scope;
    bool has_same_seq;
    int64_t above_ns; /* a wait no longer than this is only its own overhead */
} wait_rule;

mf_status check_wait_rules(mf_context *ctx, const mf_node *profile);
/* One rule for each phase of `phased`. */
mf_status read_wait_rules(mf_context *ctx, const mf_phased *phased, wait_rule **rules);
/* By how much a release may seem to follow the end of its wait, as clocks differ. */
int64_t clock_slack_ns(mf_context *ctx, const mf_node *profile);

#endif
