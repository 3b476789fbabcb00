/* The analyzer `ranks`: which rank, expert group, link or stage holds a job up. */
#include "job.h"

#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/report/workbook.h>
#include <moeflow/sdk/timeline/selection.h>

#define NAME "ranks"

static mf_status prepare(mf_context *ctx)
{
    const double min_difference = mf_option_real(ctx, "min_difference");
    if (!(mf_option_real(ctx, "speed_threshold") >= 0))
        return mf_bad_config(
            ctx, mf_option_node(ctx, "speed_threshold"),
            "the speed threshold counts standard deviations, and cannot be negative");
    if (!(min_difference >= 0 && min_difference < 1))
        return mf_bad_config(
            ctx, mf_option_node(ctx, "min_difference"),
            "the least difference is a share of the step time, such as 5%% or 0.05");
    mf_judging_set(ctx, min_difference, mf_option_bool(ctx, "required"));
    return MF_OK;
}

static bool has_several_labels(const mf_context *ctx)
{
    for (size_t i = 1; i < ctx->source_count; i++) {
        if (!mf_equal(ctx->sources[i]->label, ctx->sources[0]->label))
            return true;
    }
    return false;
}

static void report_no_peers(const job *self)
{
    mf_context *ctx = self->ctx;
    const bool is_alone = self->ranks.count == 1;
    mf_finding finding = mf_finding_create(ctx, is_alone ? "data.one_rank" : "data.no_peers",
                                           is_alone ? MF_MEDIUM : MF_INFO);
    finding.title =
        is_alone ? mf_tr(ctx, "One rank alone cannot be compared")
                 : mf_tr(ctx, "No rank has a peer whose step times it could be compared with");
    mf_finding_evidence(
        &finding, stages_table.name,
        mf_tr(ctx, "A rank is slow or fast only against others that do the same work."));
    finding.advice =
        is_alone
            ? mf_tr(ctx, "Give the profiles of all ranks, or the folder that holds them.")
            : mf_tr(ctx, "Give the timelines or step tables of two ranks of one pipeline stage.");
    mf_finding_add(ctx, &finding);
    if (is_alone)
        mf_warn(ctx, "one rank alone cannot be compared");
}

static mf_status refuse_empty(mf_context *ctx)
{
    const mf_selection selection = mf_selection_get(ctx);
    if (mf_selection_narrows(&selection)) {
        mf_hint(ctx, "choose ranks and steps that the input has");
        return mf_fail(ctx, "the selection leaves no rank to compare");
    }
    mf_hint(
        ctx,
        "give each rank's profile folder, PyTorch GPU trace, analysis.db, step_trace_time.csv or "
        "communication.json, or a cluster_step_trace_time.csv");
    return mf_fail(ctx, "the input has no kernels, step times or communication of any rank");
}

static void note_no_culprit(const job *self, size_t checked_count)
{
    const double percent = 100 * self->min_difference;
    if (self->model.has_missing_ranks)
        mf_note(self->ctx,
                "None of the %zu ranks compared holds the others up by %g %% of a step. The job's "
                "other %lld are not checked.",
                checked_count, percent,
                (long long)(self->model.world_size - (int64_t)checked_count));
    else
        mf_note(self->ctx, "None of the %zu ranks compared holds the others up by %g %% of a step.",
                checked_count, percent);
}

static int64_t graph_says(mf_context *ctx, const char *column)
{
    const mf_table *table = mf_table_find(ctx, mf_graph_verdict_table.name);
    return table && table->row_count > 0 ? mf_ints(ctx, table, column)[0] : 0;
}

static bool has_step_times(const job *self)
{
    for (size_t i = 0; i < self->ranks.count; i++) {
        if (self->ranks.items[i].verdict.value_ns[MEASURE_LENGTH] > 0)
            return true;
    }
    return false;
}

/* Own time blames a victim whose wait looks idle, so it judges only what the wait graph cannot:
 * tables, and the ranks and stages that no exchange ties to the others. */
static void report_culprits(job *self)
{
    const bool has_graph = self->model.has_timelines && self->model.exchanges.count > 0;
    report_slow_ranks(self, has_graph);
    if (!has_graph || !self->stages_meet)
        report_heavy_stage(self);
    self->culprit_level =
        MF_MAX(mf_culprit_level(self->ctx), (mf_level)graph_says(self->ctx, "culprit_level"));
    const size_t checked_count =
        has_graph ? (size_t)graph_says(self->ctx, "checked_ranks") : self->compared_count;
    if (checked_count > 0 && has_step_times(self) && self->culprit_level == MF_INFO)
        note_no_culprit(self, checked_count);
}

static void compare_ranks(job *self)
{
    mf_table_create(self->ctx, &mf_rank_matches_table); /* which one rank alone leaves empty */
    write_cluster_steps(self);
    count_waits(self);
    judge_own_time(self);
    judge_links(self);
    write_stages(self);
    judge_layers(self);
    report_culprits(self);
    list_speeds(self, mf_option_real(self->ctx, "speed_threshold"));
}

static mf_status run_cross(mf_context *ctx)
{
    job self = {.ctx = ctx,
                .min_difference = mf_option_real(ctx, "min_difference"),
                .is_required = mf_option_bool(ctx, "required")};
    if (has_several_labels(ctx))
        return mf_skip(ctx, "inputs with different labels are not the ranks of one job");
    job_load(&self);
    if (self.is_required && self.ranks.count == 0)
        return refuse_empty(ctx);
    if (!self.is_required && self.ranks.count < 2 && !self.model.has_duplicates)
        return mf_skip(ctx, "one rank alone cannot be compared");
    if (!self.is_required && self.ranks.count > 1 && !mf_job_is_one(&self.model))
        return mf_skip(ctx, "the sources name no ranks and do not communicate; `moeflow ranks` "
                            "compares them anyway");
    compare_ranks(&self);
    if (self.compared_count == 0)
        report_no_peers(&self);
    describe_report(&self);
    return MF_OK;
}

static const mf_option OPTIONS[] = {
    {"speed_threshold", MF_OPTION_REAL, "0.2",
     "Standard deviations from the mean that put a rank on the fast or the slow list."},
    {"min_difference", MF_OPTION_REAL, "5%",
     "The least difference that matters, as a share of the step time."},
    {"required", MF_OPTION_BOOL, "false",
     "Compare whatever is given, and fail when that is nothing."},
    {"timeline", MF_OPTION_BOOL, "true",
     "Has no effect; to read no source again, give the step timeline max_places: 0."},
    {0}};

static const mf_component source_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = "Records what each rank moved over its links.",
    .options = OPTIONS,
    .needs = MF_NEEDS({"job:captures", NULL, MF_NEED_OPTIONAL},
                      {"source_comm_links", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&link_records_table, &mf_judging_table),
    .prepare = prepare,
    .run = record_links,
    .brings = "job,wait-graph",
};

static const mf_component cross_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = "Names the rank, experts, link or pipeline stage that holds a job up.",
    .options = OPTIONS,
    .needs = MF_NEEDS(
        MF_JOB_NEEDS, {"job:steps", NULL, MF_NEED_OPTIONAL}, {"job:work", NULL, MF_NEED_OPTIONAL},
        {"ranks:link_records", NULL, MF_NEED_OPTIONAL}, {"graph_verdict", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&slow_ranks_table, &waits_table, &cluster_steps_table, &stages_table,
                            &rank_steps_table, &speeds_table, &speed_summary_table, &layers_table,
                            &layer_steps_table, &links_table, &mf_rank_matches_table, &chart_table,
                            MF_REPORT_TABLES, MF_WORKBOOK_TABLES),
    .run = run_cross,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_part, &cross_part)
