/* The compiled form of the catalogue and of a profile's `device:` key. */
#ifndef SDK_CATALOGUE_RULES_H
#define SDK_CATALOGUE_RULES_H

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/general/pattern.h>

typedef enum subject { ON_OP, ON_NAME, ON_RANGE, ON_COLLECTIVE, SUBJECT_COUNT } subject;

typedef struct kernel_rule {
    mf_pattern *conditions[SUBJECT_COUNT]; /* all that are given must match */
    mf_pattern *exception;                 /* on the op */
    mf_task_kind kind;
    const char *stage; /* NULL leaves it to the rules for communication */
    unsigned traits;
} kernel_rule;

typedef MF_VECTOR(kernel_rule) rule_list;
typedef MF_VECTOR(mf_pattern *) pattern_list;

struct mf_catalogue {
    mf_context *ctx;
    mf_naming naming;
    struct {
        pattern_list compute, comm, fused_comm, p2p, peer_waits;
        rule_list compute_stages, communication_stages;
    } profile;
    rule_list kernels;
    rule_list communication; /* for the tasks that are known to communicate */
    pattern_list calls[MF_CALL_KIND_COUNT];
    pattern_list serving_steps;
};

#endif
