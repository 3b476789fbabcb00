/* Two analyzers of host scheduler traces: `host` finds the threads that are short of CPU, and
 * `gap-blame` says what that cost a device. */
#include "parts.h"

#include <moeflow/sdk/report/workbook.h>

#define ANALYZER(in_stage, called)                                                                 \
    .struct_size = sizeof(mf_component), .kind = MF_ANALYZER, .stage = (in_stage), .name = (called)
#define OPTIONAL(table)                                                                            \
    {                                                                                              \
        (table), NULL, MF_NEED_OPTIONAL                                                            \
    }

static mf_status account_trace(mf_context *ctx)
{
    if (!mf_table_find(ctx, mf_sched_events_table.name))
        return mf_skip(ctx, "it is no scheduler trace");
    const trace events = trace_open(ctx);
    const replay_plan plan = {.splits_by_cpu = mf_workbook_is_wanted(ctx)};
    const ledger books = replay(&events, &plan);
    publish_accounts(&events, &books);
    publish_waits(&events, &books);
    report_damage(&events, &books);
    if (plan.splits_by_cpu)
        publish_sheet_tables(&events, &books);
    return MF_OK;
}

static mf_status report_traces(mf_context *ctx)
{
    if (!mf_table_find(ctx, traces_table.name)) {
        if (!mf_option_bool(ctx, "required"))
            return mf_skip(ctx, "no scheduler trace is given");
        mf_hint(ctx, "record one with `trace-cmd record -C mono_raw -e sched -e irq` while you "
                     "profile, then run `moeflow host trace.txt PROFILE`");
        return mf_fail(ctx, "no scheduler events: none of the paths is a readable scheduler trace");
    }
    judge_threads(ctx);
    describe_schedule(ctx);
    describe_workbook(ctx);
    return MF_OK;
}

static mf_status revisit_traces(mf_context *ctx)
{
    size_t trace_count = 0;
    const bool has_profile = mf_table_find(ctx, profiles_table.name) != NULL;
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (!is_scheduler_trace(ctx->sources[i]))
            continue;
        trace_count++;
        if (has_profile)
            ctx->host->revisit(ctx, i);
    }
    if (trace_count == 0)
        return mf_skip(ctx, "no scheduler trace is given");
    if (has_profile)
        return MF_OK;
    if (trace_count < ctx->source_count)
        mf_warn(ctx, "no gap is blamed: the other paths hold no timeline of a device's tasks");
    return mf_skip(ctx, "no device profile is given beside the scheduler trace");
}

static mf_status blame_if_trace(mf_context *ctx)
{
    if (!mf_table_find(ctx, mf_sched_events_table.name) || !mf_table_find(ctx, profiles_table.name))
        return mf_skip(ctx, "it is no scheduler trace beside a device profile");
    return blame_gaps(ctx);
}

static const mf_component host_accounts = {
    ANALYZER(MF_STAGE_SOURCE, "host"),
    .help = "Accounts for the time of each host thread, CPU and interrupt in a scheduler trace.",
    .needs =
        MF_NEEDS(OPTIONAL("sched_events"), OPTIONAL("sched_threads"), OPTIONAL("sched_capture")),
    .produces = MF_PRODUCES(SCHEDULE_TABLES, SHEET_TABLES, &mf_findings_table),
    .run = account_trace,
};

static const mf_component host_report = {
    ANALYZER(MF_STAGE_CROSS, "host"),
    .help = "Names the threads that wait for a CPU or are often switched, moved or interrupted.",
    .options = MF_OPTIONS({"required", MF_OPTION_BOOL, "false", "Fail without a scheduler trace."}),
    .needs = MF_NEEDS(OPTIONAL("host:traces"), OPTIONAL("host_waits"), OPTIONAL("host_holders"),
                      OPTIONAL("host_rates"), OPTIONAL("host_thread_irqs"), OPTIONAL("host_cpus"),
                      OPTIONAL("host_irqs"), OPTIONAL("host_thread_times"),
                      OPTIONAL("task_summary_by_comm"), OPTIONAL("gap-blame:attempts")),
    .produces =
        MF_PRODUCES(&cpu_chart_table, &irq_chart_table, MF_REPORT_TABLES, MF_WORKBOOK_TABLES),
    .run = report_traces,
};

static const mf_component blame_profiles = {
    ANALYZER(MF_STAGE_SOURCE, "gap-blame"),
    .help = "Takes the idle gaps and the clock anchors of a device profile.",
    .needs = MF_NEEDS(OPTIONAL("device_gaps"), OPTIONAL("spans"), OPTIONAL("tracks"),
                      OPTIONAL("sources"), OPTIONAL("metadata")),
    .produces = MF_PRODUCES(&profiles_table, &profile_gaps_table, &profile_samples_table),
    .run = collect_profile,
    .brings = "device-tasks,host",
};

static const mf_component blame_request = {
    ANALYZER(MF_STAGE_CROSS, "gap-blame"),
    .help = "Asks to read the scheduler traces again when there is a device profile.",
    .needs = MF_NEEDS(OPTIONAL("gap-blame:profiles")),
    .run = revisit_traces,
};

static const mf_component blame_traces = {
    ANALYZER(MF_STAGE_REVISIT, "gap-blame"),
    .help = "Lines the clocks up, and splits each gap by what the responsible thread did.",
    .options = MF_OPTIONS({"clock_offset", MF_OPTION_TEXT, NULL,
                           "Epoch time less trace time, in nanoseconds or with a unit."},
                          {"pid_mapping", MF_OPTION_PATH, NULL,
                           "A pid_mapping.json from the host's thread ids to a container's."}),
    .needs = MF_NEEDS(OPTIONAL("sched_events"), OPTIONAL("sched_threads"),
                      OPTIONAL("sched_capture"), OPTIONAL("gap-blame:profiles"),
                      OPTIONAL("gap-blame:gaps"), OPTIONAL("gap-blame:samples")),
    .produces = MF_PRODUCES(&attempts_table, &gaps_table, &blame_table, MF_REPORT_TABLES),
    .prepare = prepare_blame,
    .run = blame_if_trace,
};

static const mf_component blame_report = {
    ANALYZER(MF_STAGE_CROSS, "gap-blame"),
    .help = "Names the threads and interrupts that kept a device waiting.",
    .needs = MF_NEEDS(OPTIONAL("gap-blame:attempts"), OPTIONAL("host_blame"), OPTIONAL("host_cpus"),
                      OPTIONAL("host:traces")),
    .produces = MF_PRODUCES(&alignment_table, &idle_table, MF_REPORT_TABLES),
    .run = report_blame,
};

MF_PLUGIN(MOEFLOW_VERSION, &host_accounts, &host_report, &blame_profiles, &blame_request,
          &blame_traces, &blame_report)
