/* The work of one launch, and the models that need more than a formula. */
#ifndef KERNELS_COST_H
#define KERNELS_COST_H

#include "tensors.h"

typedef enum quality {
    QUALITY_EXACT,
    QUALITY_ASSUMED_CAUSAL,
    QUALITY_ESTIMATED, /* it takes the routing of tokens to be even */
    QUALITY_UPPER_BOUND,
    QUALITY_NOMINAL,
    QUALITY_SHAPE_MISMATCH,
    QUALITY_UNKNOWN,
    QUALITY_NONE, /* the launch does not run on the cores that the model describes */
    QUALITY_COUNT
} quality;

extern const char *const quality_names[QUALITY_COUNT];

/* What is unknown is NaN. */
typedef struct work {
    quality quality;
    peak_type peak;
    double flops, read_bytes, written_bytes;
} work;

/* What the user knows of a grouped matmul. Both are NaN when nothing is. */
typedef struct token_counts {
    double tokens, active_experts;
    size_t expert_count; /* 0 when only the total is given */
    bool are_expected;   /* from the model's configuration, and not counted */
} token_counts;

typedef struct model_input {
    const operands *tensors;
    token_counts counts;
    bool *are_counts_wrong; /* set when they cannot be those of this launch */
} model_input;

work no_work(quality why);
work gemm_work(const double mnk[3], data_type type);

work matmul_work(const model_input *input);
work quantized_matmul_work(const model_input *input);
work grouped_matmul_work(const model_input *input);
work grouped_swiglu_work(const model_input *input);
work attention_work(const model_input *input);
work attention_grad_work(const model_input *input);

#endif
