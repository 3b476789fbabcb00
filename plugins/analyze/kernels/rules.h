/* Cost rules: those of operators.yaml, of the user's file, and of the command line. */
#ifndef KERNELS_RULES_H
#define KERNELS_RULES_H

#include "cost.h"

#include <moeflow/sdk/kernel_launches.h>

typedef struct cost_rule {
    const mf_node *node;
    const mf_node *ops, *kernels; /* it has one of them, or is for the only kernel of a capture */
    work (*model)(const model_input *input);
    bool is_communication;
    quality quality;
    token_counts counts;
    bool has_gemm;
    double gemm[3];
} cost_rule;

typedef struct cost_rules {
    MF_VECTOR(cost_rule) by_op;
    MF_VECTOR(cost_rule) by_kernel; /* that of the command line comes first */
    token_counts counts;
    double context_length;
    bool counts_written_bytes;
} cost_rules;

typedef struct cost {
    quality quality;
    peak_type peak;
    double flops, bytes; /* NaN when unknown */
    bool is_communication, are_counts_wrong;
} cost;

/* From the call's options. */
mf_status rules_load(mf_context *ctx, cost_rules *rules);
/* Whether `text` is `pattern`, in which * stands for anything. */
bool fits_pattern(const char *pattern, const char *text);
const cost_rule *rule_for_op(const cost_rules *rules, const char *op); /* or NULL */
/* The type of a rule that has `gemm`. */
data_type rule_gemm_type(const cost_rule *rule);
/* `rule` may be NULL. `tensors` is scratch space. */
cost rule_cost(mf_context *ctx, const cost_rules *rules, const cost_rule *rule,
               const mf_str texts[MF_LAUNCH_TEXT_COUNT], operands *tensors);

#endif
