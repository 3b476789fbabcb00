/* The analysis of a GPU's or an NPU's timeline: where its time goes, and what bounds it. */
#include "parts.h"

#include <moeflow/sdk/draft/roles.h>

#include <moeflow/sdk/vendor/step_times.h>

#define NAME "device"
#define HELP                                                                                       \
    "Divides the time of each GPU or NPU by step, stage, kernel and idle cause, and says whether " \
    "the host, compute or communication bounds it."

static void analyze_rank(const view *source, const rank_view *rank)
{
    write_breakdown(source, rank);
    write_stages(source, rank);
    write_statistics(source, rank);
    write_layers(source, rank);
    write_gaps(source, rank, (size_t)mf_option_int(source->ctx, "max_gaps"));
}

static void sort_results(mf_context *ctx)
{
    mf_table_sort(ctx, mf_table_create(ctx, &mf_stage_summary_table), "rank,-own_us,stage");
    mf_table_sort(ctx, mf_table_create(ctx, &idle_causes_table), "rank,-total_us");
}

/* Returns whether the triage is written: that takes a kernel, or else nothing better to go by. */
static bool analyze_tasks(mf_context *ctx, bool has_stored_times)
{
    const view source = view_create(ctx);
    bool is_triaged = !has_stored_times;
    for (size_t i = 0; i < source.devices.count; i++)
        is_triaged |= source.devices.items[i].compute.count > 0;
    for (size_t i = 0; i < source.ranks.count; i++)
        analyze_rank(&source, &source.ranks.items[i]);
    for (size_t i = 0; i < source.devices.count; i++) {
        const device *owner = &source.devices.items[i];
        write_steps(&source, owner);
        check_streams(&source, owner);
        if (is_triaged)
            write_triage(&source, owner);
        if (!has_stored_times)
            write_step_trace(&source, owner);
    }
    write_host_calls(&source);
    sort_results(ctx);
    return is_triaged;
}

static mf_status run_source(mf_context *ctx)
{
    const mf_table *tasks = mf_table_find(ctx, mf_device_tasks_table.name);
    const mf_table *stored = mf_table_find(ctx, mf_stored_step_times_table.name);
    const bool has_tasks = tasks && tasks->row_count > 0;
    if (!has_tasks && !stored)
        return mf_skip(ctx, "there are no device tasks and no step times");
    const bool is_triaged = has_tasks && analyze_tasks(ctx, stored != NULL);
    if (stored)
        mf_table_copy_rows(ctx, mf_table_create(ctx, &mf_step_trace_table), stored, NULL,
                           stored->row_count);
    if (!is_triaged)
        write_stored_triage(ctx, stored);
    return MF_OK;
}

static mf_status run_cross(mf_context *ctx)
{
    if (mf_table_find(ctx, steps_table.name)) {
        summarize_steps(ctx);
        judge_steps(ctx);
    }
    judge_bound(ctx);
    describe_report(ctx);
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = HELP,
    .options = MF_OPTIONS(
        {"max_gaps", MF_OPTION_COUNT, "50", "Idle gaps to list per rank; 0 lists all.", NULL}),
    .needs = MF_NEEDS(
        {"spans", "selected", MF_NEED_OPTIONAL}, MF_ROLES_NEEDS,
        {"device_tasks", NULL, MF_NEED_OPTIONAL}, {"device_steps", NULL, MF_NEED_OPTIONAL},
        {"device_gaps", NULL, MF_NEED_OPTIONAL}, {"device_periods", NULL, MF_NEED_OPTIONAL},
        {"stored_step_times", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&breakdown_table, &triage_table, &mf_step_trace_table, &steps_table,
                            &layers_table, &mf_stage_summary_table, &mf_kernel_stats_table,
                            &mf_operator_stats_table, &ranges_table, &host_operators_table,
                            &step_work_table, &gaps_table, &idle_causes_table, &mf_host_calls_table,
                            MF_REPORT_TABLES),
    .run = run_source,
    .brings = "device-tasks,timeline,story",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = HELP,
    .needs = MF_NEEDS(
        {"triage", NULL, 0}, {"slow_ranks", NULL, MF_NEED_OPTIONAL},
        {"start_up_waits", NULL, MF_NEED_OPTIONAL}, {"time_ledger", NULL, MF_NEED_OPTIONAL},
        {"steps", NULL, MF_NEED_OPTIONAL}, {"step_work", NULL, MF_NEED_OPTIONAL},
        {"stage_summary", NULL, MF_NEED_OPTIONAL}, {"operator_stats", NULL, MF_NEED_OPTIONAL},
        {"idle_gaps", NULL, MF_NEED_OPTIONAL}, {"step_trace_time", NULL, MF_NEED_OPTIONAL},
        {"idle_causes", NULL, MF_NEED_OPTIONAL}, {"host_calls", NULL, MF_NEED_OPTIONAL}),
    .produces =
        MF_PRODUCES(&step_summary_table, &step_stages_table, &device_time_table, MF_REPORT_TABLES),
    .run = run_cross,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
