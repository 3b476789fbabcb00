/* Cost rules: those of operators.yaml, of the user's file, and of the command line. */
#ifndef KERNELS_RULES_H
#define KERNELS_RULES_H

#include "cost.h"

#include <moeflow/sdk/vendor/kernel_launches.h>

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
    MF_VECTOR(cost_rule) by_kernel;   /* that of the command line comes first */
    MF_VECTOR(cost_rule) for_experts; /* these tell sizes, and no cost */
    token_counts counts;
    double context_length;
    bool counts_written_bytes;
} cost_rules;

/* The sizes of a layer of experts on one rank. What is unknown is NaN. */
typedef enum expert_size {
    EXPERT_TOKENS,
    EXPERT_HIDDEN,
    EXPERT_WIDTH, /* between the two projections */
    EXPERT_LOCAL,
    EXPERT_ROUTED, /* the experts of this rank, and of all */
    EXPERT_TOP_K,
    EXPERT_GATES, /* 2 with a gate beside the up projection, else 1 */
    EXPERT_WEIGHT_BYTES,
    EXPERT_SIZE_COUNT
} expert_size;

#define EXPERT_SIZE_NAMES "tokens,hidden,width,local,routed,top_k,gates,weight_bytes"

typedef struct expert_sizes {
    double of[EXPERT_SIZE_COUNT];
} expert_sizes;

typedef struct cost {
    quality quality;
    peak_type peak;
    double flops, bytes; /* NaN when unknown */
    bool is_communication, are_counts_wrong;
    double written_bytes;
    const char *family; /* of the operators that it may be compared with, or NULL */
} cost;

/* From the call's options. */
mf_status rules_load(mf_context *ctx, cost_rules *rules);
/* Whether `text` is `pattern`, in which * stands for anything. */
bool fits_pattern(const char *pattern, const char *text);
const cost_rule *rule_for_op(const cost_rules *rules, const char *op);        /* or NULL */
const cost_rule *expert_rule_for_op(const cost_rules *rules, const char *op); /* or NULL */
expert_sizes unknown_expert_sizes(void);
/* What the inputs of a call tell by such a rule. `tensors` is scratch space. */
expert_sizes rule_expert_sizes(mf_context *ctx, const cost_rules *rules, const cost_rule *rule,
                               const mf_str texts[MF_LAUNCH_TEXT_COUNT], operands *tensors);
/* The type of a rule that has `gemm`. */
data_type rule_gemm_type(const cost_rule *rule);
/* `rule` may be NULL. `tensors` is scratch space. */
cost rule_cost(mf_context *ctx, const cost_rules *rules, const cost_rule *rule,
               const mf_str texts[MF_LAUNCH_TEXT_COUNT], operands *tensors);

#endif
