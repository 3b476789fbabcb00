/* Names what holds up a fused MoE kernel: the rank, the expert or the core, and what it costs. */
#include "verdict.h"

#define HELP "Names the late rank, hot expert, slow core, slow device or slow sender of a launch."

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    bool is_used = false;
    for (size_t i = 0; i < candidates.count; i++) {
        MF_TRY(read_settings(ctx, candidates.items[i], &(settings){0}));
        is_used |= mf_node_get(candidates.items[i], "diagnosis") != NULL;
    }
    return is_used ? want_locations(ctx) : MF_OK;
}

/* Warm-up launches are judged only where there is nothing else. */
static bool *choose_launches(verdict *self, const mf_table *launches)
{
    mf_context *ctx = self->ctx;
    const mf_str *profiles = mf_strs(ctx, launches, "profile");
    const int64_t *warmups = mf_ints(ctx, launches, "is_warmup");
    const int64_t *rank_counts = mf_ints(ctx, launches, "ranks");
    const mf_str profile = mf_intern(ctx, mf_profile_name(self->rules.profile));
    bool *is_judged = MF_NEW(ctx, bool, launches->row_count);
    for (int64_t is_warmup = 0; is_warmup < 2 && self->launch_count == 0; is_warmup++) {
        self->warmup_count = 0;
        for (size_t row = 0; row < launches->row_count; row++) {
            is_judged[row] = profiles[row] == profile && warmups[row] == is_warmup;
            self->warmup_count += profiles[row] == profile && warmups[row];
            if (!is_judged[row])
                continue;
            if (self->launch_count++ == 0)
                self->first_launch = (int64_t)row;
            self->most_ranks = MF_MAX(self->most_ranks, (size_t)rank_counts[row]);
        }
        if (is_warmup && self->launch_count > 0)
            mf_warn(ctx, "every launch is a warm-up; the findings may not hold for later ones");
        else if (self->warmup_count > 0 && self->launch_count > 0)
            mf_note(ctx, "Judged %zu launch(es), after %zu of warm-up.", self->launch_count,
                    self->warmup_count);
    }
    return is_judged;
}

static mf_status diagnose_profile(mf_context *ctx, const launch_reader *reader,
                                  const mf_node *profile, bool has_excerpt)
{
    const mf_table *launches = mf_table_get(ctx, "launches");
    const mf_table *doubts = mf_table_find(ctx, "collector-checks:doubts");
    verdict self = {.ctx = ctx, .has_doubts = doubts && doubts->row_count > 0};
    MF_TRY(read_settings(ctx, profile, &self.rules));
    if (!is_known_kernel(&self))
        return MF_OK;
    const bool *is_judged = choose_launches(&self, launches);
    if (self.launch_count == 0)
        return MF_OK;
    report_missing_labels(&self);
    const replayer *replays = replayer_create(ctx);
    for (size_t row = 0; row < launches->row_count; row++) {
        if (!is_judged[row])
            continue;
        launch judged = read_launch(reader, &self.rules, row);
        const size_t first = self.causes.count;
        judge_launch(ctx, &judged, &self.rules, &self.causes);
        if (self.causes.count > first)
            replay_causes(replays, &judged, &self.rules, self.causes.items + first,
                          self.causes.count - first);
        release_launch(ctx, &judged);
    }
    const cause *culprit = report_causes(&self);
    if (!culprit)
        report_bound(&self);
    culprit = culprit && culprit->rank != MF_NULL_INT ? culprit : NULL;
    /* A revisit reads a source again unless it is the only one. */
    if (has_excerpt && (culprit || ctx->source_count == 1)) {
        const launch shown = read_launch(reader, &self.rules,
                                         (size_t)(culprit ? culprit->launch : self.first_launch));
        plan_excerpt(&self, &shown, culprit);
    }
    return MF_OK;
}

static mf_status diagnose(mf_context *ctx)
{
    const mf_profiles profiles = mf_profiles_in_use(ctx);
    const launch_reader *reader = launch_reader_create(ctx);
    size_t diagnosed_count = 0;
    for (size_t i = 0; i < profiles.count; i++) {
        if (mf_node_get(profiles.items[i], "diagnosis"))
            MF_TRY(diagnose_profile(ctx, reader, profiles.items[i], diagnosed_count++ == 0));
    }
    mf_table_create(ctx, &causes_table);
    mf_report_section(ctx, &(mf_section){MF_ORDER_EVIDENCE, "Causes By Launch", NULL,
                                         causes_table.name, NULL, "-impact_us"});
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "fused-deep-moe",
    .help = HELP,
    .needs = MF_NEEDS({"spans", "phase"}, {MF_PROFILE_TABLE}),
    .produces = MF_PRODUCES(&locations_table),
    .prepare = prepare,
    .run = find_locations,
    .brings = "core-speed,collector-checks,phase-facts",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "fused-deep-moe",
    .help = HELP,
    .needs = MF_NEEDS(
        {LOCATIONS_TABLE}, {MF_PROFILE_TABLE}, {"launches"}, {"rank_clocks"}, {"self_time"},
        {"expert_load", NULL, MF_NEED_OPTIONAL}, {"rank_work", NULL, MF_NEED_OPTIONAL},
        {"slow_cores", NULL, MF_NEED_OPTIONAL}, {"critical_path_phases", NULL, MF_NEED_OPTIONAL},
        {"launch_nodes", NULL, MF_NEED_OPTIONAL}, {"launch_waits", NULL, MF_NEED_OPTIONAL},
        {"collector-checks:doubts", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&causes_table, &lanes_table, MF_REPORT_TABLES),
    .run = diagnose,
};

static const mf_component timeline = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_REVISIT,
    .name = "fused-deep-moe",
    .help = HELP,
    .needs = MF_NEEDS({"spans", "start_ns,end_ns,track,name,category"}, {"cores"}, {LANES_TABLE},
                      {"critical_path"}),
    .produces = MF_PRODUCES(MF_REPORT_TABLES),
    .run = draw_excerpt,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall, &timeline)
