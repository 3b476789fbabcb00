#include "settings.h"

#define CAUSE_LIST "late_rank,slow_sender,slow_core,slow_device,hot_expert,busy_rank,straggler"

const char *const CAUSE_NAMES[CAUSE_KIND_COUNT] = {"late_rank",   "slow_sender",  "slow_core",
                                                   "slow_device", "hot_expert",   "busy_rank",
                                                   "straggler",   "untraced_rank"};

const char *translated(mf_context *ctx, const char *english)
{
    return english ? ctx->host->translate(ctx, english) : NULL;
}

static mf_status read_threshold(mf_context *ctx, const mf_node *diagnosis, const char *key,
                                double least, double *value)
{
    const mf_node *node = mf_node_get(diagnosis, key);
    MF_TRY(mf_node_real(ctx, node, value));
    return *value > least ? MF_OK : mf_bad_config(ctx, node, "%s must be above %g", key, least);
}

static mf_status check_causes(mf_context *ctx, const mf_node *names)
{
    for (size_t i = 0; i < mf_node_count(names); i++) {
        const mf_node *name = mf_node_item(names, i);
        MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
        if (!mf_list_contains(CAUSE_LIST, name->text))
            return mf_unknown_name(ctx, name, "cause", name->text, CAUSE_LIST);
    }
    return MF_OK;
}

static mf_status check_lists(mf_context *ctx, const settings *self)
{
    MF_TRY(mf_node_expect(ctx, self->labels, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(self->labels); i++) {
        const mf_node *entry = &self->labels->items[i];
        MF_TRY(mf_node_check_keys(ctx, entry, "any,needed_by,supports"));
        if (mf_node_count(mf_node_get(entry, "any")) == 0)
            return mf_bad_config(ctx, entry, "expected \"any\": phases of which one is enough");
        MF_TRY(mf_profile_check_phases(ctx, self->profile, mf_node_get(entry, "any")));
        MF_TRY(check_causes(ctx, mf_node_get(entry, "needed_by")));
        MF_TRY(check_causes(ctx, mf_node_get(entry, "supports")));
    }
    MF_TRY(mf_node_expect(ctx, self->bounds, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(self->bounds); i++) {
        const mf_node *entry = &self->bounds->items[i];
        MF_TRY(mf_node_check_keys(ctx, entry, "id,bound,phases,uneven,advice"));
        if (!mf_node_text(entry, "bound", NULL))
            return mf_bad_config(ctx, entry, "expected \"bound\": what its phases are bound by");
        MF_TRY(mf_profile_check_phases(ctx, self->profile, mf_node_get(entry, "phases")));
        MF_TRY(mf_profile_check_phases(ctx, self->profile, mf_node_get(entry, "uneven")));
    }
    return mf_node_check_keys(ctx, self->advice, CAUSE_LIST);
}

mf_status read_settings(mf_context *ctx, const mf_node *profile, settings *result)
{
    const mf_node *diagnosis = mf_node_get(profile, "diagnosis");
    MF_TRY(mf_node_check_keys(ctx, diagnosis,
                              "min_cost,min_time,min_slowdown,min_send_slowdown,hot_factor,"
                              "lone_hot_factor,min_untraced_wait,sends,steady,labels,bounds,"
                              "advice"));
    *result = (settings){.profile = profile,
                         .min_cost = 0.11,
                         .min_time_ns = 2000,
                         .min_slowdown = 0.12,
                         .min_send_slowdown = 0.2,
                         .hot_factor = 1.25,
                         .lone_hot_factor = 2.5,
                         .min_untraced_wait = 0.25,
                         .sends = mf_node_get(diagnosis, "sends"),
                         .steady = mf_node_get(diagnosis, "steady"),
                         .labels = mf_node_get(diagnosis, "labels"),
                         .bounds = mf_node_get(diagnosis, "bounds"),
                         .advice = mf_node_get(diagnosis, "advice")};
    MF_TRY(read_threshold(ctx, diagnosis, "min_cost", 0, &result->min_cost));
    MF_TRY(mf_node_duration_ns(ctx, mf_node_get(diagnosis, "min_time"), &result->min_time_ns));
    MF_TRY(read_threshold(ctx, diagnosis, "min_slowdown", 0, &result->min_slowdown));
    MF_TRY(read_threshold(ctx, diagnosis, "min_send_slowdown", 0, &result->min_send_slowdown));
    MF_TRY(read_threshold(ctx, diagnosis, "hot_factor", 1, &result->hot_factor));
    MF_TRY(read_threshold(ctx, diagnosis, "lone_hot_factor", 1, &result->lone_hot_factor));
    MF_TRY(read_threshold(ctx, diagnosis, "min_untraced_wait", 0, &result->min_untraced_wait));
    MF_TRY(mf_profile_check_phases(ctx, profile, result->sends));
    MF_TRY(mf_profile_check_phases(ctx, profile, result->steady));
    return check_lists(ctx, result);
}

bool is_wait_phase(mf_context *ctx, const settings *rules, mf_str phase)
{
    const char *name = mf_text(ctx, phase);
    const char *category = mf_node_text(mf_node_get(rules->profile, "phase_categories"), name, "");
    return mf_profile_role(rules->profile, name, category) == MF_ROLE_WAIT;
}
