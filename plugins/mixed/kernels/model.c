#include "model.h"

#include <math.h>
#include <moeflow/sdk/general/json_file.h>
#include <string.h>

#define MAX_SIZE 1e9

/* The first of the comma-separated keys that holds a size. */
static double size_at(mf_context *ctx, mf_json_value object, const char *keys)
{
    const mf_texts names = mf_split(ctx, keys, ',');
    for (size_t i = 0; i < names.count; i++) {
        const double size = mf_json_to_real(mf_json_get(object, names.items[i]));
        if (size >= 1 && size <= MAX_SIZE && size == floor(size))
            return size;
    }
    return NAN;
}

static const char *text_at(mf_context *ctx, mf_json_value object, const char *key)
{
    const char *text = mf_json_to_text(ctx, mf_json_get(object, key));
    return text ? text : "";
}

static double or_else(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

/* The type of quantized weights; NULL for a scheme that is not known. */
static const char *quantized_type(mf_context *ctx, mf_json_value scheme)
{
    const char *method = mf_format(ctx, "%s %s", text_at(ctx, scheme, "quant_method"),
                                   text_at(ctx, scheme, "quant_algo"));
    const mf_json_value groups = mf_json_get(scheme, "config_groups");
    mf_json_items group = mf_json_items_of(&groups);
    const mf_json_value weights =
        mf_json_advance(&group) ? mf_json_get(group.value, "weights") : scheme;
    const double bits = size_at(ctx, weights, "num_bits,bits");
    const bool is_float = mf_equal(text_at(ctx, weights, "type"), "float");
    if (strcasestr(method, "fp4") || (bits == 4 && is_float))
        return "fp4";
    if (strcasestr(method, "fp8") || (bits == 8 && is_float))
        return "fp8";
    return bits == 4 ? "int4" : bits == 8 ? "int8" : NULL;
}

static void read_types(mf_context *ctx, mf_json_value root, mf_json_value text, model_config *model)
{
    const char *stated = text_at(
        ctx, text, mf_json_get(text, "dtype").kind == MF_JSON_STRING ? "dtype" : "torch_dtype");
    /* Engines serve a checkpoint of 32 bits in 16. */
    model->type = data_type_named(stated, strlen(stated)).peak == PEAK_FP16 ? "fp16" : "bf16";
    model->dense_type = model->expert_type = model->type;
    mf_json_value scheme = mf_json_get(root, "quantization_config");
    if (scheme.kind != MF_JSON_OBJECT)
        scheme = mf_json_get(text, "quantization_config");
    if (scheme.kind != MF_JSON_OBJECT)
        return;
    model->expert_type = quantized_type(ctx, scheme);
    /* The other schemes list by name the layers that they leave alone. */
    const char *method = text_at(ctx, scheme, "quant_method");
    model->dense_type = mf_equal(method, "mxfp4") ? model->type
                        : mf_equal(method, "fp8") ? "fp8"
                                                  : NULL;
}

static bool has_linear_attention(mf_json_value text)
{
    const mf_json_value types = mf_json_get(text, "layer_types");
    for (mf_json_items type = mf_json_items_of(&types); mf_json_advance(&type);) {
        if (!mf_json_is(&type.value, "full_attention") &&
            !mf_json_is(&type.value, "sliding_attention"))
            return true;
    }
    return mf_json_get(text, "linear_num_key_heads").kind != MF_JSON_ABSENT ||
           mf_json_get(text, "hybrid_override_pattern").kind != MF_JSON_ABSENT;
}

static mf_status read_config(mf_context *ctx, model_config *model)
{
    mf_json_value root = {0};
    if (mf_is_folder(model->path))
        model->path = mf_path_join(ctx, model->path, "config.json");
    MF_TRY(mf_json_load(ctx, model->path, &root));
    const mf_json_value nested = mf_json_get(root, "text_config");
    const mf_json_value text = nested.kind == MF_JSON_OBJECT ? nested : root;
    model->hidden = size_at(ctx, text, "hidden_size,d_model");
    if (isnan(model->hidden)) {
        mf_hint(ctx, "give the config.json that lies beside the model's weights");
        return mf_bad_config(ctx, NULL, "%s is no configuration of a model: it has no hidden_size",
                             model->path);
    }
    model->heads = size_at(ctx, text, "num_attention_heads");
    model->kv_heads = or_else(size_at(ctx, text, "num_key_value_heads"), model->heads);
    model->head_width = or_else(size_at(ctx, text, "head_dim"), model->hidden / model->heads);
    model->dense_width = size_at(ctx, text, "intermediate_size");
    model->has_plain_attention = isnan(size_at(ctx, text, "kv_lora_rank")) &&
                                 !has_linear_attention(text) && model->heads > 0;
    double *experts = model->experts.of;
    experts[EXPERT_HIDDEN] = model->hidden;
    experts[EXPERT_WIDTH] =
        size_at(ctx, text, "moe_intermediate_size,expert_intermediate_size,intermediate_size");
    experts[EXPERT_ROUTED] =
        size_at(ctx, text, "n_routed_experts,num_experts,num_local_experts,moe_num_experts");
    experts[EXPERT_TOP_K] =
        size_at(ctx, text, "num_experts_per_tok,experts_per_token,moe_topk,moe_top_k,moe_k");
    experts[EXPERT_GATES] = mf_equal(text_at(ctx, text, "mlp_hidden_act"), "relu2") ? 1 : 2;
    model->shared_width =
        or_else(size_at(ctx, text, "shared_expert_intermediate_size"),
                experts[EXPERT_WIDTH] * size_at(ctx, text, "n_shared_experts,num_shared_experts"));
    read_types(ctx, root, text, model);
    if (experts[EXPERT_TOP_K] > experts[EXPERT_ROUTED] || model->ep > experts[EXPERT_ROUTED])
        return mf_bad_config(
            ctx, NULL, "%s has %.0f experts, which are too few for its top %.0f or for --ep %.0f",
            model->path, experts[EXPERT_ROUTED], experts[EXPERT_TOP_K], or_else(model->ep, 1));
    return MF_OK;
}

static mf_status read_count(mf_context *ctx, const char *option, double *count)
{
    const int64_t given = mf_option_int(ctx, option);
    *count = given == MF_NULL_INT ? NAN : (double)given;
    if (*count < 1 || *count > MAX_SIZE)
        return mf_bad_config(ctx, mf_option_node(ctx, option), "%s is a count from 1 to %.0f",
                             option, MAX_SIZE);
    return MF_OK;
}

mf_status model_load(mf_context *ctx, model_config *model)
{
    *model =
        (model_config){.path = mf_option_text(ctx, "model"), .experts = unknown_expert_sizes()};
    MF_TRY(read_count(ctx, "tp", &model->tp));
    MF_TRY(read_count(ctx, "dp", &model->dp));
    MF_TRY(read_count(ctx, "ep", &model->ep));
    MF_TRY(read_count(ctx, "step_tokens", &model->step_tokens));
    model->dp = or_else(model->dp, 1);
    return model->path ? read_config(ctx, model) : MF_OK;
}

mf_status model_tensor_ranks(mf_context *ctx, const model_config *model, double world_size,
                             double *tp)
{
    const double ep = or_else(model->ep, 1);
    *tp = or_else(model->tp, or_else(world_size, fmax(ep, model->dp)) / model->dp);
    if (!model->path ||
        (*tp == floor(*tp) && fmod(*tp * model->dp, ep) == 0 && !(fmod(model->heads, *tp) > 0)))
        return MF_OK;
    mf_hint(ctx, "--tp divides the heads, and --ep divides --tp times --dp; without --tp, that "
                 "product is the world size");
    return mf_bad_config(
        ctx, NULL,
        "%s, with %.0f attention heads, cannot be split as tp %g, dp %.0f and ep %.0f for %s",
        model->path, model->heads, *tp, model->dp, ep, ctx->source->path);
}

token_counts model_token_counts(const model_config *model)
{
    const double *experts = model->experts.of;
    const double tokens = model->step_tokens * model->dp;
    const double local = experts[EXPERT_ROUTED] / or_else(model->ep, 1);
    const double share = experts[EXPERT_TOP_K] / experts[EXPERT_ROUTED];
    const double rows = tokens * share * local;
    return (token_counts){rows, isnan(rows) ? NAN : local * (1 - pow(1 - share, tokens)), 0, true};
}
