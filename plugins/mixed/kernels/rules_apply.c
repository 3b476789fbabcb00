#include "formula.h"
#include "rules.h"

#include <math.h>
#include <string.h>

/* Counts stay below this, so that they fit a table's integers. */
#define MAX_WORK 9e18

bool fits_pattern(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static const cost_rule *find_rule(const cost_rule *list, size_t count, const char *op)
{
    for (size_t i = 0; i < count; i++) {
        const cost_rule *rule = &list[i];
        for (size_t j = 0; j < mf_node_count(rule->ops); j++) {
            if (fits_pattern(mf_node_item(rule->ops, j)->text, op))
                return rule;
        }
    }
    return NULL;
}

const cost_rule *rule_for_op(const cost_rules *rules, const char *op)
{
    return find_rule(rules->by_op.items, rules->by_op.count, op);
}

const cost_rule *expert_rule_for_op(const cost_rules *rules, const char *op)
{
    return find_rule(rules->for_experts.items, rules->for_experts.count, op);
}

data_type rule_gemm_type(const cost_rule *rule)
{
    const char *name = mf_node_text(rule->node, "dtype", "fp16");
    return data_type_named(name, strlen(name));
}

/* 1 when all hold, 0 when one does not, and else NaN. */
static double conditions_hold(const mf_node *conditions, const formula_scope *scope)
{
    double all = 1;
    for (size_t i = 0; i < mf_node_count(conditions); i++) {
        const double holds = formula_value(mf_node_item(conditions, i)->text, scope);
        if (holds == 0)
            return 0;
        all = isnan(holds) ? NAN : all;
    }
    return all;
}

static formula_scope scope_of_rule(const cost_rules *rules, const cost_rule *rule,
                                   const operands *tensors)
{
    const mf_node *let = mf_node_get(rule->node, "let");
    formula_scope scope = {tensors, 1, {"context"}, {rules->context_length}};
    for (size_t i = 0; i < mf_node_count(let); i++) {
        scope.values[scope.variable_count] = formula_value(let->items[i].text, &scope);
        scope.names[scope.variable_count++] = let->items[i].key;
    }
    return scope;
}

static work formula_work(const cost_rules *rules, const cost_rule *rule, const operands *tensors)
{
    const mf_node *node = rule->node;
    const formula_scope scope = scope_of_rule(rules, rule, tensors);
    const double is_possible = conditions_hold(mf_node_get(node, "require"), &scope);
    if (conditions_hold(mf_node_get(node, "when"), &scope) != 1 || isnan(is_possible))
        return no_work(QUALITY_UNKNOWN);
    if (is_possible == 0)
        return no_work(QUALITY_SHAPE_MISMATCH);

    const char *total = mf_node_text(node, "bytes", NULL);
    const char *type = mf_node_text(node, "dtype", "in0");
    const tensor *typed = formula_tensor(type, tensors);
    const bool is_bound = formula_value(mf_node_text(node, "upper_bound_if", "0"), &scope) != 0;
    const work result = {
        is_bound ? QUALITY_UPPER_BOUND : rule->quality,
        typed ? typed->type.peak : data_type_named(type, strlen(type)).peak,
        formula_value(mf_node_text(node, "flops", ""), &scope),
        formula_value(total ? total : mf_node_text(node, "reads", "bytes(inputs)"), &scope),
        formula_value(total ? "0" : mf_node_text(node, "writes", "bytes(outputs)"), &scope)};
    const bool is_empty = result.flops == 0 && result.read_bytes + result.written_bytes == 0;
    return isnan(result.flops) || is_empty ? no_work(QUALITY_UNKNOWN) : result;
}

/* Shapes that a rule attaches take the place of the captured ones. */
static void read_tensors(mf_context *ctx, const mf_node *rule, const mf_str *texts,
                         operands *tensors)
{
    const char *inputs = mf_node_text(rule, "inputs", NULL);
    if (!inputs) {
        tensors_parse(&tensors->inputs, mf_text(ctx, texts[MF_LAUNCH_INPUT_DIMS]),
                      mf_text(ctx, texts[MF_LAUNCH_INPUT_TYPES]),
                      mf_text(ctx, texts[MF_LAUNCH_INPUT_FORMATS]),
                      mf_text(ctx, texts[MF_LAUNCH_INPUT_VALUES]));
        tensors_parse(&tensors->outputs, mf_text(ctx, texts[MF_LAUNCH_OUTPUT_DIMS]),
                      mf_text(ctx, texts[MF_LAUNCH_OUTPUT_TYPES]),
                      mf_text(ctx, texts[MF_LAUNCH_OUTPUT_FORMATS]), "");
        return;
    }
    const char *name = mf_node_text(rule, "dtype", "");
    tensors_parse(&tensors->inputs, inputs, "", "", "");
    tensors_parse(&tensors->outputs, mf_node_text(rule, "outputs", ""), "", "", "");
    for (size_t i = 0; i < MAX_SLOTS; i++)
        tensors->inputs.slots[i].type = tensors->outputs.slots[i].type =
            data_type_named(name, strlen(name));
}

static cost cost_of_work(const cost_rules *rules, work done)
{
    const double bytes = done.read_bytes + (rules->counts_written_bytes ? done.written_bytes : 0);
    if (done.flops < 0 || done.flops > MAX_WORK || bytes < 0 || bytes > MAX_WORK)
        done.quality = QUALITY_SHAPE_MISMATCH;
    if (done.quality > QUALITY_NOMINAL)
        return (cost){done.quality, PEAK_NONE, NAN, NAN};
    return (cost){done.quality, done.peak, round(done.flops), ceil(bytes),
                  .written_bytes = done.written_bytes};
}

cost rule_cost(mf_context *ctx, const cost_rules *rules, const cost_rule *rule,
               const mf_str texts[MF_LAUNCH_TEXT_COUNT], operands *tensors)
{
    if (!rule)
        return cost_of_work(rules, no_work(QUALITY_UNKNOWN));
    bool are_counts_wrong = false;
    const model_input input = {tensors, isnan(rule->counts.tokens) ? rules->counts : rule->counts,
                               &are_counts_wrong};
    read_tensors(ctx, rule->node, texts, tensors);
    if (mf_node_get(rule->node, "as"))
        rule = rule_for_op(rules, mf_node_text(rule->node, "as", ""));
    if (rule->is_communication)
        return (cost){QUALITY_NONE, PEAK_NONE, NAN, NAN, .is_communication = true};
    if (rule->has_gemm)
        return cost_of_work(rules, gemm_work(rule->gemm, rule_gemm_type(rule)));
    if (tensors->inputs.is_impossible || tensors->outputs.is_impossible)
        return cost_of_work(rules, no_work(QUALITY_SHAPE_MISMATCH));
    cost result =
        cost_of_work(rules, rule->model ? rule->model(&input) : formula_work(rules, rule, tensors));
    result.are_counts_wrong = are_counts_wrong;
    result.family = mf_node_text(rule->node, "family", NULL);
    return result;
}

expert_sizes unknown_expert_sizes(void)
{
    expert_sizes sizes;
    for (size_t i = 0; i < EXPERT_SIZE_COUNT; i++)
        sizes.of[i] = NAN;
    return sizes;
}

expert_sizes rule_expert_sizes(mf_context *ctx, const cost_rules *rules, const cost_rule *rule,
                               const mf_str texts[MF_LAUNCH_TEXT_COUNT], operands *tensors)
{
    read_tensors(ctx, rule->node, texts, tensors);
    const formula_scope scope = scope_of_rule(rules, rule, tensors);
    const mf_texts names = mf_split(ctx, EXPERT_SIZE_NAMES, ',');
    expert_sizes sizes = unknown_expert_sizes();
    if (conditions_hold(mf_node_get(rule->node, "when"), &scope) != 1)
        return sizes;
    for (size_t i = 0; i < EXPERT_SIZE_COUNT; i++) {
        const double size = formula_value(
            mf_node_text(mf_node_get(rule->node, "experts"), names.items[i], "0"), &scope);
        sizes.of[i] = size > 0 && size <= MAX_WORK ? size : NAN;
    }
    return sizes;
}
