#include "cores.h"

#include <moeflow/sdk.h>

static mf_status has_type(mf_context *ctx, mf_pattern *type, const core *tested, bool *result)
{
    *result = false;
    return tested->type ? mf_pattern_search(type, mf_text(ctx, tested->type), result) : MF_OK;
}

static mf_status assign_group(mf_context *ctx, const core_rules *rules, core *self)
{
    bool is_member = false;
    self->group = NO_CORE_GROUP;
    self->unit = self->id;
    for (size_t i = 0; i < rules->groups.count && !is_member; i++) {
        MF_TRY(has_type(ctx, rules->groups.items[i].type, self, &is_member));
        self->group = is_member ? i : NO_CORE_GROUP;
    }
    return MF_OK;
}

typedef struct id_range {
    int64_t count, max_id;
} id_range;

static void extend_range(id_range *range, const core *member)
{
    range->count++;
    range->max_id = MF_MAX(range->max_id, member->id);
}

/* Whether the type's ids run over all of its groups, and do not start anew in each. */
static mf_status is_split_due(mf_context *ctx, const split_rule *rule, const core_list *cores,
                              bool *is_due)
{
    id_range own = {0};
    id_range units = {0};
    *is_due = true;
    for (size_t i = 0; rule->unless_type && i < cores->count && *is_due; i++) {
        const core *tested = &cores->items[i];
        bool is_own = false;
        bool is_contrary = false;
        MF_TRY(has_type(ctx, rule->type, tested, &is_own));
        MF_TRY(has_type(ctx, rule->unless_type, tested, &is_contrary));
        *is_due = !is_contrary;
        if (is_own)
            extend_range(&own, tested);
        else if (tested->group == rule->beside && rule->beside != NO_CORE_GROUP)
            extend_range(&units, tested);
    }
    const bool fills_units = units.count > 0 && own.count > units.count &&
                             own.max_id > units.max_id &&
                             own.max_id / (int64_t)rule->groups.count <= units.max_id;
    if (rule->unless_type)
        *is_due &= fills_units || own.max_id >= rule->max_units;
    return MF_OK;
}

static mf_status apply_split(mf_context *ctx, const split_rule *rule, core_list *cores)
{
    const int64_t group_count = (int64_t)rule->groups.count;
    bool is_due = false;
    MF_TRY(is_split_due(ctx, rule, cores, &is_due));
    for (size_t i = 0; is_due && i < cores->count; i++) {
        core *member = &cores->items[i];
        bool is_own = false;
        MF_TRY(has_type(ctx, rule->type, member, &is_own));
        if (is_own && member->id >= 0) {
            member->group = rule->groups.items[member->id % group_count];
            member->unit = member->id / group_count;
        }
    }
    return MF_OK;
}

mf_status group_cores(mf_context *ctx, const core_rules *rules, core_list *cores)
{
    for (size_t i = 0; i < cores->count; i++)
        MF_TRY(assign_group(ctx, rules, &cores->items[i]));
    for (size_t i = 0; i < rules->splits.count; i++)
        MF_TRY(apply_split(ctx, &rules->splits.items[i], cores));
    return MF_OK;
}
