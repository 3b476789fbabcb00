/* A model's configuration, as Hugging Face writes it, and how the model is spread over ranks. */
#ifndef KERNELS_MODEL_H
#define KERNELS_MODEL_H

#include "rules.h"

/* What is unknown is NaN or NULL. */
typedef struct model_config {
    const char *path; /* NULL without --model */
    double tp, dp, ep, step_tokens;
    double hidden, heads, kv_heads, head_width, dense_width, shared_width;
    expert_sizes experts;                 /* of the whole model */
    const char *type;                     /* of what is not quantized */
    const char *dense_type, *expert_type; /* of the weights */
    bool has_plain_attention; /* one matmul before it and one after it, alike in all layers */
} model_config;

/* From the call's options. */
mf_status model_load(mf_context *ctx, model_config *model);
/* The ranks that share an attention layer. Fails when the model cannot be split so. */
mf_status model_tensor_ranks(mf_context *ctx, const model_config *model, double world_size,
                             double *tp);
/* What a rank's experts get in a step under even routing; NaN without the model or its tokens. */
token_counts model_token_counts(const model_config *model);

#endif
