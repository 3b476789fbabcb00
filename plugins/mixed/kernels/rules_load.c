#include "formula.h"
#include "rules.h"

#include <math.h>
#include <string.h>

#define RULE_KEYS                                                                                  \
    "op,kernel,model,gemm,as,inputs,outputs,flops,bytes,reads,writes,let,when,require,"            \
    "upper_bound_if,quality,dtype,tokens,active_experts,family,experts"
#define FORMULA_KEYS "flops,bytes,reads,writes,when,require,upper_bound_if"
#define MAX_COUNT 1000000000

static const struct {
    const char *name;
    work (*function)(const model_input *input);
} models[] = {{"matmul", matmul_work},
              {"quantized_matmul", quantized_matmul_work},
              {"grouped_matmul", grouped_matmul_work},
              {"grouped_matmul_swiglu", grouped_swiglu_work},
              {"attention", attention_work},
              {"attention_grad", attention_grad_work},
              {"communication", NULL}};

typedef MF_VECTOR(double) numbers;

/* A list, or a text such as "4,0,12" or "64x64x64". */
static mf_status read_counts(mf_context *ctx, const mf_node *node, numbers *values)
{
    for (size_t i = 0; i < mf_node_count(node); i++) {
        const mf_node *item = mf_node_item(node, i);
        MF_TRY(mf_node_expect(ctx, item, MF_NODE_SCALAR));
        for (const char *at = item->text;; at++) {
            at += strspn(at, " ");
            const size_t size_bytes = strcspn(at, ",xX ");
            int64_t value = -1;
            if (!mf_parse_int(at, size_bytes, &value) || value < 0 || value > MAX_COUNT)
                return mf_bad_config(
                    ctx, item, "expected whole numbers from 0 to %d between commas, not \"%.80s\"",
                    MAX_COUNT, item->text);
            *MF_PUSH(ctx, values) = (double)value;
            at += size_bytes + strspn(at + size_bytes, " ");
            if (!*at)
                break;
            at -= !strchr(",xX", *at);
        }
    }
    return MF_OK;
}

static mf_status read_tokens(mf_context *ctx, const mf_node *tokens, const mf_node *active,
                             token_counts *counts)
{
    numbers listed = {0}, experts = {0};
    MF_TRY(read_counts(ctx, tokens, &listed));
    MF_TRY(read_counts(ctx, active, &experts));
    *counts = (token_counts){NAN, NAN, 0};
    if (experts.count > 0 && (experts.count > 1 || listed.count != 1))
        return mf_bad_config(ctx, active,
                             "the active experts are one number, and go with a total of tokens");
    if (listed.count == 1)
        *counts = (token_counts){listed.items[0], experts.count > 0 ? experts.items[0] : NAN, 0};
    if (counts->active_experts > counts->tokens ||
        (counts->active_experts == 0 && counts->tokens > 0))
        return mf_bad_config(ctx, active, "%.0f tokens cannot go to %.0f experts", counts->tokens,
                             counts->active_experts);
    if (listed.count > 1)
        *counts = (token_counts){0, 0, listed.count};
    for (size_t i = 0; i < counts->expert_count; i++) {
        counts->tokens += listed.items[i];
        counts->active_experts += listed.items[i] > 0;
    }
    return MF_OK;
}

static mf_status read_gemm(mf_context *ctx, const mf_node *node, cost_rule *rule)
{
    numbers sizes = {0};
    if (!node)
        return MF_OK;
    MF_TRY(read_counts(ctx, node, &sizes));
    const double products = sizes.count == 3 ? sizes.items[0] * sizes.items[1] * sizes.items[2] : 0;
    if (products == 0 || products > 1e18)
        return mf_bad_config(ctx, node,
                             "a GEMM is three sizes from 1, M,N,K, whose product is at most 1e18");
    rule->has_gemm = true;
    for (size_t i = 0; i < sizes.count; i++)
        rule->gemm[i] = sizes.items[i];
    return MF_OK;
}

static mf_status read_model(mf_context *ctx, const mf_node *node, cost_rule *rule)
{
    mf_buffer names = mf_buffer_create(ctx);
    if (!node)
        return MF_OK;
    for (size_t i = 0; i < MF_COUNT_OF(models); i++) {
        mf_put_list_item(&names, models[i].name);
        if (mf_equal(models[i].name, node->text)) {
            rule->model = models[i].function;
            rule->is_communication = !rule->model;
            return MF_OK;
        }
    }
    return mf_unknown_name(ctx, node, "model", node->text, mf_buffer_text(&names));
}

static mf_status read_quality(mf_context *ctx, const mf_node *node, cost_rule *rule)
{
    while (node && !mf_equal(quality_names[rule->quality], node->text)) {
        if (++rule->quality > QUALITY_NOMINAL)
            return mf_unknown_name(ctx, node, "quality", node->text,
                                   "exact,assumed_causal,estimated,upper_bound,nominal");
    }
    return MF_OK;
}

static mf_status check_formulas(mf_context *ctx, const mf_node *rule)
{
    static const operands none;
    formula_scope scope = {.tensors = &none, .variable_count = 1, .names = {"context"}};
    const mf_node *let = mf_node_get(rule, "let");
    MF_TRY(mf_node_expect(ctx, let, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(let); i++) {
        if (scope.variable_count == MAX_VARIABLES)
            return mf_bad_config(ctx, let, "more names than the limit of %d", MAX_VARIABLES - 1);
        MF_TRY(formula_check(ctx, &let->items[i], &scope));
        scope.names[scope.variable_count++] = let->items[i].key;
    }
    for (const mf_node *entry = rule->items; entry < rule->items + rule->count; entry++) {
        for (size_t i = 0; mf_list_contains(FORMULA_KEYS, entry->key) && i < mf_node_count(entry);
             i++)
            MF_TRY(formula_check(ctx, mf_node_item(entry, i), &scope));
    }
    const mf_node *sizes = mf_node_get(rule, "experts");
    MF_TRY(mf_node_check_keys(ctx, sizes, EXPERT_SIZE_NAMES));
    for (size_t i = 0; i < mf_node_count(sizes); i++)
        MF_TRY(formula_check(ctx, &sizes->items[i], &scope));
    const mf_node *type = mf_node_get(rule, "dtype");
    if (!type || !isnan(data_type_named(type->text, strlen(type->text)).size_bytes) ||
        (formula_tensor(type->text, &none) && !mf_node_get(rule, "gemm")))
        return MF_OK;
    return mf_unknown_name(ctx, type, "data type", type->text, PEAK_NAMES);
}

static mf_status check_kinds(mf_context *ctx, const mf_node *rule)
{
    MF_TRY(mf_node_check_keys(ctx, rule, RULE_KEYS));
    for (const mf_node *entry = rule->items; entry < rule->items + rule->count; entry++) {
        const bool takes_list = mf_list_contains("op,kernel,gemm,tokens,when,require", entry->key);
        if (takes_list && entry->kind == MF_NODE_LIST) {
            for (size_t i = 0; i < entry->count; i++)
                MF_TRY(mf_node_expect(ctx, &entry->items[i], MF_NODE_SCALAR));
        } else if (!mf_list_contains("let,experts", entry->key)) {
            MF_TRY(mf_node_expect(ctx, entry, MF_NODE_SCALAR));
        }
    }
    const int way_count = !!mf_node_get(rule, "model") + !!mf_node_get(rule, "gemm") +
                          !!mf_node_get(rule, "as") + !!mf_node_get(rule, "flops") +
                          !!mf_node_get(rule, "experts");
    if (way_count != 1)
        return mf_bad_config(
            ctx, rule, "a rule has one of `flops`, `gemm`, `as` and `model`, or else `experts`");
    if (mf_node_get(rule, "experts") && !mf_node_get(rule, "op"))
        return mf_bad_config(ctx, rule, "`experts` is for an `op`");
    if (mf_node_get(rule, "bytes") && (mf_node_get(rule, "reads") || mf_node_get(rule, "writes")))
        return mf_bad_config(ctx, rule,
                             "`bytes` is the sum of `reads` and `writes`: give it or them");
    return MF_OK;
}

static mf_status add_rule(mf_context *ctx, const mf_node *node, cost_rules *rules)
{
    cost_rule rule = {
        .node = node, .ops = mf_node_get(node, "op"), .kernels = mf_node_get(node, "kernel")};
    MF_TRY(check_kinds(ctx, node));
    MF_TRY(check_formulas(ctx, node));
    MF_TRY(read_model(ctx, mf_node_get(node, "model"), &rule));
    MF_TRY(read_quality(ctx, mf_node_get(node, "quality"), &rule));
    MF_TRY(read_gemm(ctx, mf_node_get(node, "gemm"), &rule));
    MF_TRY(read_tokens(ctx, mf_node_get(node, "tokens"), mf_node_get(node, "active_experts"),
                       &rule.counts));
    if (mf_node_get(node, "experts"))
        *MF_PUSH(ctx, &rules->for_experts) = rule;
    else if (rule.ops)
        *MF_PUSH(ctx, &rules->by_op) = rule;
    else
        *MF_PUSH(ctx, &rules->by_kernel) = rule;
    return MF_OK;
}

static mf_status add_file(mf_context *ctx, const char *path, cost_rules *rules)
{
    const mf_node *root = NULL;
    MF_TRY(ctx->host->yaml_load(ctx, path, &root));
    MF_TRY(mf_node_check_keys(ctx, root, "operators"));
    const mf_node *list = mf_node_get(root, "operators");
    MF_TRY(mf_node_expect(ctx, list, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *rule = &list->items[i];
        MF_TRY(mf_node_expect(ctx, rule, MF_NODE_MAP));
        if (!mf_node_get(rule, "op") == !mf_node_get(rule, "kernel"))
            return mf_bad_config(ctx, rule, "a rule is for an `op` or for a `kernel`");
        MF_TRY(add_rule(ctx, rule, rules));
    }
    return MF_OK;
}

/* These options are the keys of one rule. */
static mf_status add_options(mf_context *ctx, cost_rules *rules)
{
    static const char *const keys[] = {"gemm", "flops", "bytes", "kernel", "dtype"};
    mf_node *items = MF_NEW(ctx, mf_node, MF_COUNT_OF(keys));
    size_t count = 0;
    for (size_t i = 0; i < MF_COUNT_OF(keys); i++) {
        if (mf_option_node(ctx, keys[i]))
            items[count++] = *mf_option_node(ctx, keys[i]);
    }
    if (count == 0)
        return MF_OK;
    const bool has_flops = mf_option_node(ctx, "flops");
    if (has_flops == !!mf_option_node(ctx, "gemm") || has_flops != !!mf_option_node(ctx, "bytes")) {
        mf_hint(ctx, "--kernel names the kernel that has this work, and --dtype its data type");
        return mf_bad_config(ctx, items, "give either --gemm M,N,K, or both --flops and --bytes");
    }
    mf_node *rule = MF_NEW(ctx, mf_node, 1);
    *rule = (mf_node){.kind = MF_NODE_MAP, .file = items->file, .count = count, .items = items};
    return add_rule(ctx, rule, rules);
}

static mf_status check_borrowed(mf_context *ctx, const cost_rules *rules, const cost_rule *list,
                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const mf_node *op = mf_node_get(list[i].node, "as");
        const cost_rule *lender = op ? rule_for_op(rules, op->text) : NULL;
        if (op && (!lender || mf_node_get(lender->node, "as"))) {
            mf_hint(ctx, "name an `op` of this file or of %s/operators.yaml", ctx->data_dir);
            return mf_bad_config(ctx, op, "no rule has a formula or a model for \"%s\"", op->text);
        }
    }
    return MF_OK;
}

mf_status rules_load(mf_context *ctx, cost_rules *rules)
{
    const int64_t context_length = mf_option_int(ctx, "context_length");
    *rules =
        (cost_rules){.context_length = context_length > 0 ? (double)context_length : NAN,
                     .counts_written_bytes = mf_equal(mf_option_text(ctx, "count_bytes"), "all")};
    MF_TRY(read_tokens(ctx, mf_option_node(ctx, "tokens"), mf_option_node(ctx, "active_experts"),
                       &rules->counts));
    MF_TRY(add_options(ctx, rules));
    if (mf_option_text(ctx, "costs"))
        MF_TRY(add_file(ctx, mf_option_text(ctx, "costs"), rules));
    MF_TRY(add_file(ctx, mf_path_join(ctx, ctx->data_dir, "operators.yaml"), rules));
    MF_TRY(check_borrowed(ctx, rules, rules->by_op.items, rules->by_op.count));
    return check_borrowed(ctx, rules, rules->by_kernel.items, rules->by_kernel.count);
}
