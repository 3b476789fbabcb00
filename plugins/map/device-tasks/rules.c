#include "rules.h"

#include <moeflow/sdk/pattern.h>
#include <moeflow/sdk/profile.h>
#include <string.h>

/* The keys of `device:` that hold patterns. The first three are the values of `call_kind`. */
typedef enum pattern_key {
    KEY_COMM = CALL_STREAM_WAIT + 1,
    KEY_FUSED_COMM,
    KEY_P2P,
    KEY_PEER_WAITS,
    KEY_COUNT
} pattern_key;

static const char *const PATTERN_KEYS[KEY_COUNT] = {
    "graph_launches", "syncs", "stream_waits", "comm", "fused_comm", "p2p", "peer_waits"};
#define KNOWN_KEYS                                                                                 \
    "graph_launches,syncs,stream_waits,comm,fused_comm,p2p,peer_waits,compute_stages,"             \
    "communication_stages,serving_steps"

typedef enum subject { ON_OP, ON_NAME, ON_RANGE, ON_COLLECTIVE, SUBJECT_COUNT } subject;

static const char *const SUBJECT_KEYS[SUBJECT_COUNT] = {"op", "name", "range", "collective"};

typedef struct stage_rule {
    const char *stage;
    bool is_for_communication;
    mf_pattern *conditions[SUBJECT_COUNT]; /* all that are given must match */
} stage_rule;

typedef MF_VECTOR(mf_pattern *) pattern_list;

struct device_rules {
    pattern_list patterns[KEY_COUNT];
    pattern_list serving_steps;
    MF_VECTOR(stage_rule) stages;
};

layer_part layer_part_of(const char *stage)
{
    static const struct {
        const char *stages;
        layer_part part;
    } PARTS[] = {{"norm", PART_NORM},
                 {"attention", PART_ATTENTION},
                 {"expert_matmul,fused_moe", PART_EXPERTS},
                 {"routing,dispatch,combine", PART_MOE},
                 {"as_next", PART_OF_NEXT},
                 {"around_experts", PART_AROUND_EXPERTS}};
    for (size_t i = 0; i < MF_COUNT_OF(PARTS); i++) {
        if (mf_list_contains(PARTS[i].stages, stage))
            return PARTS[i].part;
    }
    return PART_NONE;
}

static mf_status add_pattern(mf_context *ctx, pattern_list *list, const mf_node *node)
{
    return mf_node_count(node) ? mf_pattern_compile(ctx, node, MF_PUSH(ctx, list)) : MF_OK;
}

static mf_status add_stages(mf_context *ctx, device_rules *rules, const mf_node *list,
                            bool is_for_communication)
{
    MF_TRY(mf_node_expect(ctx, list, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *entry = mf_node_item(list, i);
        MF_TRY(mf_node_check_keys(ctx, entry, "stage,op,name,range,collective"));
        stage_rule *rule = MF_PUSH(ctx, &rules->stages);
        rule->stage = mf_node_text(entry, "stage", "");
        rule->is_for_communication = is_for_communication;
        if (!rule->stage[0] || entry->count < 2) {
            mf_hint(ctx, "write a rule such as {stage: attention, op: my_attention_kernel}");
            return mf_bad_config(ctx, entry, "a stage rule needs a stage and a pattern");
        }
        for (size_t on = 0; on < SUBJECT_COUNT; on++)
            MF_TRY(mf_pattern_compile(ctx, mf_node_get(entry, SUBJECT_KEYS[on]),
                                      &rule->conditions[on]));
    }
    return MF_OK;
}

static mf_status add_profile(mf_context *ctx, device_rules *rules, const mf_node *profile)
{
    const mf_node *settings = mf_node_get(profile, "device");
    MF_TRY(mf_node_check_keys(ctx, settings, KNOWN_KEYS));
    for (size_t key = 0; key < KEY_COUNT; key++)
        MF_TRY(add_pattern(ctx, &rules->patterns[key], mf_node_get(settings, PATTERN_KEYS[key])));
    const mf_node *steps = mf_node_get(settings, "serving_steps");
    for (size_t i = 0; i < mf_node_count(steps); i++)
        MF_TRY(add_pattern(ctx, &rules->serving_steps, mf_node_item(steps, i)));
    MF_TRY(add_stages(ctx, rules, mf_node_get(settings, "compute_stages"), false));
    return add_stages(ctx, rules, mf_node_get(settings, "communication_stages"), true);
}

mf_status rules_check(mf_context *ctx, const mf_node *profile)
{
    return add_profile(ctx, &(device_rules){0}, profile);
}

mf_status rules_load(mf_context *ctx, bool is_ascend, device_rules **rules)
{
    const char *shipped_name = is_ascend ? "ascend-moe" : "gpu-moe";
    const mf_node *chosen = mf_profile(ctx);
    *rules = MF_NEW(ctx, device_rules, 1);
    MF_TRY(add_profile(ctx, *rules, chosen));
    if (chosen && mf_equal(mf_profile_name(chosen), shipped_name))
        return MF_OK;
    const mf_node *shipped = NULL;
    MF_TRY(mf_profile_load_named(ctx, shipped_name, &shipped));
    return add_profile(ctx, *rules, shipped);
}

static mf_status search_any(const pattern_list *list, const char *text, bool *is_found)
{
    *is_found = false;
    for (size_t i = 0; i < list->count && !*is_found; i++)
        MF_TRY(mf_pattern_search(list->items[i], text, is_found));
    return MF_OK;
}

static mf_status find_kind(const device_rules *rules, const task_names *names, mf_task_kind *kind)
{
    bool is_found = false;
    if (*kind == MF_TASK_COMPUTE) {
        MF_TRY(search_any(&rules->patterns[KEY_FUSED_COMM], names->name, &is_found));
        if (!is_found)
            MF_TRY(search_any(&rules->patterns[KEY_FUSED_COMM], names->op, &is_found));
        *kind = is_found ? MF_TASK_FUSED_COMM : *kind;
    }
    if (*kind == MF_TASK_COMPUTE) {
        MF_TRY(search_any(&rules->patterns[KEY_COMM], names->name, &is_found));
        *kind = is_found ? MF_TASK_COMM : *kind;
    }
    if (*kind == MF_TASK_COMM) {
        const char *text = names->collective[0] ? names->collective : names->op;
        MF_TRY(search_any(&rules->patterns[KEY_P2P], text, &is_found));
        *kind = is_found ? MF_TASK_P2P : *kind;
    }
    return MF_OK;
}

static mf_status rule_applies(const stage_rule *rule, const task_names *names, bool *applies)
{
    const char *const texts[SUBJECT_COUNT] = {names->op, names->name, names->range,
                                              names->collective};
    *applies = true;
    for (size_t on = 0; on < SUBJECT_COUNT && *applies; on++) {
        if (rule->conditions[on])
            MF_TRY(mf_pattern_search(rule->conditions[on], texts[on], applies));
    }
    return MF_OK;
}

mf_status rules_classify(const device_rules *rules, const task_names *names, task_class *found)
{
    found->stage = "copy";
    if (found->kind == MF_TASK_COPY)
        return MF_OK;
    MF_TRY(find_kind(rules, names, &found->kind));
    const bool communicates = mf_is_communication(found->kind);
    if (communicates)
        MF_TRY(search_any(&rules->patterns[KEY_PEER_WAITS], names->op, &found->waits_for_peers));
    found->stage = communicates ? STAGE_COLLECTIVE : "other";
    bool applies = false;
    for (size_t i = 0; i < rules->stages.count && !applies; i++) {
        const stage_rule *rule = &rules->stages.items[i];
        if (rule->is_for_communication == communicates)
            MF_TRY(rule_applies(rule, names, &applies));
        found->stage = applies ? rule->stage : found->stage;
    }
    return MF_OK;
}

mf_status rules_range_key(const device_rules *rules, const char *range, int64_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < rules->stages.count; i++) {
        mf_pattern *condition = rules->stages.items[i].conditions[ON_RANGE];
        bool is_found = false;
        if (condition)
            MF_TRY(mf_pattern_search(condition, range, &is_found));
        if (is_found)
            hash = mf_hash_bytes(&i, sizeof i, hash);
    }
    *key = (int64_t)(hash | 1);
    return MF_OK;
}

mf_status rules_mark_names(const timeline *line, const device_rules *rules, call_kind kind,
                           span_role role, bool **is_of_kind)
{
    bool *is_seen = MF_NEW(line->ctx, bool, line->string_count);
    *is_of_kind = MF_NEW(line->ctx, bool, line->string_count);
    for (size_t span = 0; span < line->span_count && rules->patterns[kind].count; span++) {
        if (role_of(line, span) != role || is_seen[line->names[span]])
            continue;
        const mf_str name = line->names[span];
        is_seen[name] = true;
        MF_TRY(search_any(&rules->patterns[kind], mf_text(line->ctx, name), &(*is_of_kind)[name]));
    }
    mf_free(line->ctx, is_seen);
    return MF_OK;
}

static int64_t captured_count(mf_pattern *pattern, const char *group)
{
    const char *digits = mf_pattern_group(pattern, group);
    int64_t count = 0;
    return digits && mf_parse_int(digits, strlen(digits), &count) ? count : MF_NULL_INT;
}

static step_load captured_load(mf_pattern *pattern)
{
    const int64_t prefills = MF_MAX(captured_count(pattern, "prefill"), 0);
    const int64_t decodes = MF_MAX(captured_count(pattern, "decode"), 0);
    const int64_t mixed = MF_MAX(captured_count(pattern, "mixed"), 0);
    step_load load = {.batch = mf_add_ns(mf_add_ns(prefills, decodes), mixed),
                      .tokens = captured_count(pattern, "tokens")};
    const int64_t prefill_tokens = captured_count(pattern, "prefill_tokens");
    if (load.tokens == MF_NULL_INT && prefill_tokens != MF_NULL_INT)
        load.tokens = mf_add_ns(prefill_tokens, decodes);
    if (mixed || (prefills && decodes))
        load.mode = "mixed";
    else if (load.batch > 0)
        load.mode = prefills ? "prefill" : "decode";
    return load;
}

mf_status rules_read_step(const device_rules *rules, const char *annotation, step_load *load)
{
    bool is_found = false;
    for (size_t i = 0; i < rules->serving_steps.count && !is_found; i++) {
        MF_TRY(mf_pattern_search(rules->serving_steps.items[i], annotation, &is_found));
        if (is_found)
            *load = captured_load(rules->serving_steps.items[i]);
    }
    return MF_OK;
}
