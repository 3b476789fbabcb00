/* The analyzer `wait-graph`: what waited for what, where the time of a step goes, and what a change
 * would gain. */
#include "what_if.h"
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/draft/selectors.h>
#include <moeflow/sdk/timeline/profile.h>
#include <moeflow/sdk/timeline/timeline.h>

#define NAME "wait-graph"

static mf_status prepare(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.grid", "grid", MF_STR, 0);
    mf_want_arg(ctx, "arg.Input Dims", "Input Dims", MF_STR, 0);
    mf_want_arg(ctx, "arg.dst rank", "dst rank", MF_INT, 0);
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++) {
        if (mf_node_get(candidates.items[i], "causes") ||
            mf_node_get(candidates.items[i], "library_frames"))
            MF_TRY(causes_load(ctx, candidates.items[i], &(cause_list){0}));
    }
    return check_what_if(ctx);
}

static mf_status refuse(mf_context *ctx, const char *reason)
{
    /* `task-graph` replays a graph of tasks, which has no peers. */
    if (!asks_what_if(ctx) || (mf_table_find(ctx, "task_replays") &&
                               mf_node_count(mf_option_node(ctx, "like_peers")) == 0))
        return mf_skip(ctx, "%s", reason);
    mf_hint(ctx,
            "give the timelines of one job: PyTorch, Ascend, Nsight Systems or rocprofv3 profiles");
    return mf_fail(ctx, "nothing to replay: %s", reason);
}

/* Finding no culprit proves something only where all workers are joined and the path is known. */
static void write_verdict(const graph *self)
{
    const mf_job *job = &self->job;
    bool is_sure = job->workers.count > 1 && job->has_timelines && self->waits.cut_count == 0 &&
                   self->wall_ns > 0 &&
                   mf_ratio(unexplained_ns(self), self->wall_ns) <= MAX_UNKNOWN_SHARE;
    for (size_t i = 0; i < job->workers.count; i++)
        is_sure &= self->is_joined[job->workers.items[i].capture];
    MF_APPEND(self->ctx, mf_table_create(self->ctx, &mf_graph_verdict_table),
              mf_cell_count(is_sure ? job->workers.count : 0),
              mf_cell_int(mf_culprit_level(self->ctx)));
}

static void judge_job(judge *self)
{
    judge_capture(self);
    /* Communication alone does not say what a rank did in between. */
    if (self->graph->job.has_timelines) {
        judge_host(self);
        judge_ranks(self);
        judge_stages(self);
    }
    judge_absent_peers(self);
    write_verdict(self->graph);
    if (!self->is_for_ranks)
        list_savings(self);
    mf_table *gains = mf_table_create(self->ctx, &mf_cause_gains_table);
    mf_table_sort(self->ctx, gains, "gone_ns");
}

static mf_status run_cross(mf_context *ctx)
{
    if (!mf_table_find(ctx, lanes_table.name))
        return refuse(ctx, "no source has a timeline with device work");
    for (size_t i = 1; i < ctx->source_count; i++) {
        if (!mf_equal(ctx->sources[i]->label, ctx->sources[0]->label))
            return refuse(ctx, "inputs with different labels are not the ranks of one job");
    }
    graph job = {.ctx = ctx, .job = mf_job_read(ctx, ctx->sources[0]->label)};
    MF_TRY(causes_load(ctx, mf_profile(ctx), &job.causes));
    if (!graph_load(&job))
        return refuse(ctx, "no timeline belongs to a worker of the job");
    graph_join(&job);
    weigh_absent_peers(&job);
    write_ledger(&job);
    const mf_judging asked = mf_judging_get(ctx);
    judge self = {&job,
                  ctx,
                  asked.min_share,
                  asked.is_for_ranks,
                  compare_steps(&job),
                  compare_rounds(&job),
                  change_create(&job)};
    if (asks_what_if(ctx))
        return answer_what_if(&self);
    judge_job(&self);
    return MF_OK;
}

static const mf_option OPTIONS[] = {
    {"launch_gap", MF_OPTION_DURATION, "250us",
     "A shorter time between two launches is the price of launching; a longer one belongs to the "
     "code that covers it."},
    {"scale", MF_OPTION_LIST, NULL,
     "Changes to replay in place of the findings, each as SELECTOR:FACTOR."},
    {"like_peers", MF_OPTION_LIST, NULL, "Ranks to replay with their peers' times."},
    {"run_flags", MF_OPTION_YAML, NULL,
     "Params of this run, by name, that a suggested `what-if` needs too, unless they have the "
     "default that this file gives them."},
    {0}};

static const mf_component source_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = "Reduces each worker's threads and streams to stretches of work and the waits between "
            "them.",
    .options = OPTIONS,
    .needs = MF_NEEDS({"device_tasks", NULL, 0}, {"device_steps", NULL, 0},
                      {"device_periods", NULL, 0}, {"spans", NULL, 0}, {"tracks", NULL, 0},
                      {"device_tasks", "call", MF_NEED_OPTIONAL}, {"links", NULL, MF_NEED_OPTIONAL},
                      MF_ROLES_NEEDS, {"task_savings", NULL, MF_NEED_OPTIONAL},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(RECORD_TABLES, &mf_wanted_args_table),
    .prepare = prepare,
    .run = record_source,
    .brings = "device-tasks,job,timeline,story",
};

static const mf_component cross_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = "Books each moment of the critical path to a cause, and replays the job without it.",
    .options = OPTIONS,
    .needs = MF_NEEDS(
        RECORD_NEEDS, MF_JOB_NEEDS, {"expert_rebalance", "excess_kept", MF_NEED_OPTIONAL},
        {"task_replays", NULL, MF_NEED_OPTIONAL}, {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_time_ledger_table, &mf_cause_gains_table, &mf_time_path_table,
                            &mf_finding_places_table, &mf_start_up_waits_table, &mf_what_if_table,
                            &what_if_ledger_table, &mf_graph_verdict_table, &mf_findings_table),
    .run = run_cross,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_part, &cross_part)
