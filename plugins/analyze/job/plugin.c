/* The analyzer `job`: who the ranks are, how their clocks differ, and where they meet. */
#include "job.h"

typedef enum purpose { FOR_REPORT, FOR_CLOCKS } purpose;

static void build(mf_context *ctx, const char *label, purpose what, bool reports)
{
    job self = {.ctx = ctx, .model = mf_job_read(ctx, label), .reports = reports};
    join_captures(&self);
    if (self.model.workers.count > 0) {
        find_world_size(&self);
        learn_listed_stages(&self);
        match_series(&self);
        number_exchanges(&self);
        settle_clocks(&self);
        match_by_coincidence(&self);
        close_exchanges(&self);
        find_stages(&self);
        check_captures(&self);
        if (reports && (mf_job_is_one(&self.model) || mf_option_bool(ctx, "one_job")))
            report_membership(&self);
        report_matches(&self);
        publish_job(&self);
        if (what == FOR_REPORT)
            publish_exchanges(&self, (size_t)mf_option_int(ctx, "max_exchanges"));
    }
    mf_job_release(&self.model);
}

/* Inputs with different labels are different jobs, which a comparison has its own words for. */
static mf_status build_all(mf_context *ctx, purpose what)
{
    mf_groups labels = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < ctx->source_count; i++)
        mf_groups_add(&labels, MF_KEY(mf_intern(ctx, ctx->sources[i]->label)));
    const bool reports = labels.count == 1 && what == FOR_REPORT;
    if (reports)
        report_other_traces(ctx);
    if (!mf_table_find(ctx, mf_job_captures_table.name))
        return MF_OK;
    for (size_t i = 0; i < labels.count; i++) {
        const mf_str label = (mf_str)*mf_groups_key(&labels, i);
        build(ctx, label == MF_NULL_STR ? NULL : mf_text(ctx, label), what, reports);
    }
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    return build_all(ctx, FOR_REPORT);
}

static mf_status run_for_clocks(mf_context *ctx)
{
    return build_all(ctx, FOR_CLOCKS);
}

static const mf_need NEEDS[] = {
    {"job:captures", NULL, MF_NEED_OPTIONAL}, {"job:series", NULL, MF_NEED_OPTIONAL},
    {"job:calls", NULL, MF_NEED_OPTIONAL},    {"job:call_names", NULL, MF_NEED_OPTIONAL},
    {"job:groups", NULL, MF_NEED_OPTIONAL},   {"job:steps", NULL, MF_NEED_OPTIONAL},
    {"metadata", NULL, MF_NEED_OPTIONAL},     {0}};
static const mf_table_decl *const PRODUCES[] = {&mf_workers_table,
                                                &captures_table,
                                                &steps_table,
                                                &mf_exchanges_table,
                                                &mf_clock_offsets_table,
                                                &mf_rank_matches_table,
                                                &mf_job_places_table,
                                                &mf_job_teams_table,
                                                &mf_job_matches_table,
                                                MF_REPORT_TABLES,
                                                NULL};

static const mf_component job_analyzer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "job",
    .help = "Joins the sources into workers, and finds their steps, exchanges and clock offsets.",
    .options = MF_OPTIONS(
        {"one_job", MF_OPTION_BOOL, "false",
         "The sources are one job, even if they name no ranks and do not communicate."},
        {"max_exchanges", MF_OPTION_COUNT, "50000",
         "The rows of exchanges; of more, those with the longest waits are listed. 0 lists all."}),
    .needs = NEEDS,
    .produces = PRODUCES,
    .run = run,
    .brings = "job-records",
};

static const mf_component clocks_analyzer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "job-clocks",
    .help =
        "As job, without findings, for a step that lists the calls itself and wants the clocks.",
    .needs = NEEDS,
    .produces = PRODUCES,
    .run = run_for_clocks,
};

MF_PLUGIN(MOEFLOW_VERSION, &job_analyzer, &clocks_analyzer)
