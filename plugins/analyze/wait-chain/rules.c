#include "rules.h"

#define DEFAULT_SLACK_NS 1000

/* Leaves `*index` alone when the key is absent. */
static mf_status read_choice(mf_context *ctx, const mf_node *entry, const char *key,
                             const char *choices, int *index)
{
    const mf_node *node = mf_node_get(entry, key);
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_SCALAR));
    const mf_texts names = mf_split(ctx, choices, ',');
    for (size_t i = 0; node && i < names.count; i++) {
        if (mf_equal(names.items[i], node->text)) {
            *index = (int)i;
            return MF_OK;
        }
    }
    return node ? mf_unknown_name(ctx, node, "value", node->text, choices) : MF_OK;
}

static mf_status read_rule(mf_context *ctx, const mf_node *entry, wait_rule *rule)
{
    int at = AT_END;
    int scope = SCOPE_RANK;
    int same = -1;
    MF_TRY(mf_node_check_keys(ctx, entry, "for,at,scope,same,above"));
    if (!mf_node_get(entry, "for"))
        return mf_bad_config(ctx, entry, "a wait needs \"for\": the phases that release it");
    MF_TRY(read_choice(ctx, entry, "at", "end,start,any_time", &at));
    MF_TRY(read_choice(ctx, entry, "scope", "rank,unit,all_ranks", &scope));
    MF_TRY(read_choice(ctx, entry, "same", "seq", &same));
    *rule = (wait_rule){NULL, (release_point)at, (wait_scope)scope, same == 0, 0};
    if (rule->at == AT_ANY_TIME && rule->scope == SCOPE_ALL_RANKS)
        return mf_bad_config(ctx, entry, "a wait for all ranks is released at a start or an end");
    return mf_node_duration_ns(ctx, mf_node_get(entry, "above"), &rule->above_ns);
}

mf_status check_wait_rules(mf_context *ctx, const mf_node *profile)
{
    const mf_node *waits = mf_node_get(profile, "waits");
    MF_TRY(mf_node_expect(ctx, waits, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(waits); i++) {
        const mf_node *entry = &waits->items[i];
        if (entry->kind == MF_NODE_NULL)
            continue;
        MF_TRY(mf_profile_check_phase_key(ctx, profile, entry));
        MF_TRY(read_rule(ctx, entry, &(wait_rule){0}));
        MF_TRY(mf_profile_check_phases(ctx, profile, mf_node_get(entry, "for")));
    }
    return MF_OK;
}

mf_status read_wait_rules(mf_context *ctx, const mf_phased *phased, wait_rule **rules)
{
    const mf_node *waits = mf_node_get(phased->profile, "waits");
    *rules = MF_NEW(ctx, wait_rule, phased->phases.count);
    for (size_t phase = 0; phase < phased->phases.count; phase++) {
        const mf_node *entry = mf_node_get(waits, mf_text(ctx, phased->phases.items[phase].name));
        if (!entry)
            continue;
        MF_TRY(read_rule(ctx, entry, &(*rules)[phase]));
        (*rules)[phase].is_releaser = mf_phased_match(ctx, phased, mf_node_get(entry, "for"));
    }
    return MF_OK;
}

int64_t clock_slack_ns(mf_context *ctx, const mf_node *profile)
{
    int64_t slack_ns = DEFAULT_SLACK_NS;
    const mf_node *node = mf_node_get(mf_node_get(profile, "clock"), "slack");
    return mf_node_duration_ns(ctx, node, &slack_ns) == MF_OK ? slack_ns : DEFAULT_SLACK_NS;
}
