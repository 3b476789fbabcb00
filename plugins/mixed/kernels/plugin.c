/* Which kernel is worth tuning, and whether compute, memory or latency limits it. */
#include "rating.h"
#include "savings.h"
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/timeline/timeline.h>

#define MAX_DETAIL_COUNT 1000

static const mf_option options[] = {
    {"standalone", MF_OPTION_BOOL, "false",
     "Make kernels the subject of the report, and fail on a source that has none."},
    {"details", MF_OPTION_COUNT, "3", "How many of the top kernels get their metrics and advice."},
    {"device", MF_OPTION_TEXT, NULL, "The device, such as 910B4 or H100; the default is detected."},
    {"devices", MF_OPTION_PATH, NULL, "A file of further devices, in the form of devices.yaml."},
    {"peak", MF_OPTION_LIST, NULL, "Peaks in TFLOP/s, as fp16=300,int8=600, or one for all types."},
    {"bandwidth", MF_OPTION_REAL, NULL, "The peak of the device's memory in GB/s."},
    {"cores", MF_OPTION_REAL, NULL, "The device's cube cores, SMs or MPs."},
    {"clock_mhz", MF_OPTION_REAL, NULL, "The clock of Ascend's cube cores."},
    {"costs", MF_OPTION_PATH, NULL, "A file of cost rules for operators and kernels."},
    {"gemm", MF_OPTION_TEXT, NULL, "M,N,K of a GEMM: on paper, or the work of a captured kernel."},
    {"flops", MF_OPTION_TEXT, NULL, "The FLOP of one launch of a captured kernel."},
    {"bytes", MF_OPTION_TEXT, NULL, "The bytes of one launch of that kernel."},
    {"dtype", MF_OPTION_TEXT, NULL, "The data type of that work; fp16 for a GEMM unless given."},
    {"kernel", MF_OPTION_TEXT, NULL, "The kernel that has that work, where there are several."},
    {"count_bytes", MF_OPTION_TEXT, "all", "Count inputs and outputs, or inputs alone.",
     "all,inputs"},
    {"tokens", MF_OPTION_LIST, NULL,
     "The tokens of each local expert in grouped matmuls, or their total."},
    {"active_experts", MF_OPTION_COUNT, NULL, "How many experts share a total of tokens."},
    {"context_length", MF_OPTION_COUNT, NULL, "The mean context length of paged attention."},
    {"model", MF_OPTION_PATH, NULL,
     "The model's config.json, for the shapes of kernels inside graphs."},
    {"tp", MF_OPTION_COUNT, NULL,
     "The ranks that share an attention layer; the default is the world size over dp."},
    {"dp", MF_OPTION_COUNT, NULL,
     "The replicas of attention that share the experts; the default is 1."},
    {"ep", MF_OPTION_COUNT, NULL, "The ranks that the experts are spread over; the default is 1."},
    {"step_tokens", MF_OPTION_COUNT, NULL, "The tokens of a step, where the trace does not say."},
    {"graph_capture", MF_OPTION_PATH, NULL,
     "The trace of graph capture, its folder, or none; the default is to look beside the run."},
    {"latency_below", MF_OPTION_REAL, "60",
     "Latency is the bound when both counters are below this percentage."},
    {"model_latency_below", MF_OPTION_REAL, "30", "The same where only the cost model tells."},
    {"balanced_within", MF_OPTION_REAL, "10",
     "Within this many points, the side of the ridge decides."},
    {"saturated_from", MF_OPTION_REAL, "80", "A resource is saturated from this percentage."},
    {"scalar_from", MF_OPTION_REAL, "60",
     "The scalar pipe is the cause of latency from this percentage."},
    {"stable_cv", MF_OPTION_REAL, "2", "Runs are stable up to this variation, in percent."},
    {"noisy_cv", MF_OPTION_REAL, "5",
     "Runs are noisy up to this variation, and unstable above it."},
    {"clock_drift", MF_OPTION_REAL, "2",
     "Warn when the clocks of runs differ by more than this percentage."},
    {0}};

static mf_status prepare(mf_context *ctx)
{
    settings *asked = MF_NEW(ctx, settings, 1);
    ctx->state = asked;
    asked->is_standalone = mf_option_bool(ctx, "standalone");
    asked->detail_count = (size_t)mf_option_int(ctx, "details");
    if (asked->detail_count > MAX_DETAIL_COUNT)
        return mf_bad_config(ctx, mf_option_node(ctx, "details"), "the limit is %d kernels",
                             MAX_DETAIL_COUNT);
    MF_TRY(thresholds_load(ctx, &asked->limits));
    MF_TRY(devices_load(ctx, &asked->devices));
    MF_TRY(rules_load(ctx, &asked->rules));
    MF_TRY(model_load(ctx, &asked->model));
    if (isnan(asked->rules.counts.tokens))
        asked->rules.counts = model_token_counts(&asked->model);
    asked->graph_capture = mf_option_text(ctx, "graph_capture");
    return MF_OK;
}

static mf_status prepare_source(mf_context *ctx)
{
    MF_TRY(prepare(ctx));
    want_trace_args(ctx, ctx->state);
    return MF_OK;
}

static mf_status run_source(mf_context *ctx)
{
    const settings *asked = ctx->state;
    if (ctx->source_count > 1 && mf_metadata_value(ctx, MF_METADATA_NO_RUN))
        return mf_skip(ctx, "it records no run");
    gathered all;
    const mf_status status = gather_launches(ctx, asked, &all);
    if (status == MF_OK)
        return rate_launches(ctx, asked, &all);
    const mf_selection selection = mf_selection_get(ctx);
    if (status != MF_NOT_APPLICABLE || !asked->is_standalone || mf_selection_narrows(&selection))
        return status;
    mf_hint(
        ctx,
        "give the text or CSV of ncu or mcu, an Ascend profile with kernel_details or op_summary, "
        "an `msprof op` folder, or a PyTorch trace with kernels; `moeflow analyze` reads other "
        "timelines");
    return mf_fail(ctx, "nothing to analyze in %s", ctx->source->path);
}

static mf_status run_cross(mf_context *ctx)
{
    const settings *asked = ctx->state;
    const bool has_gemm = mf_option_node(ctx, "gemm") != NULL;
    const bool has_kernels = mf_table_find(ctx, captures_table.name) != NULL;
    if (ctx->source_count == 0 && !has_gemm) {
        mf_hint(
            ctx,
            "name a capture, or ask for a GEMM: --gemm 4096,4096,4096 --dtype fp16 --device H100");
        return mf_bad_config(ctx, NULL, "no input is given");
    }
    const bool has_totals = mf_table_find(ctx, totals_table.name) != NULL;
    if (!has_totals && !has_kernels && ctx->source_count > 0 && !asked->is_standalone)
        return mf_skip(ctx, "no source has kernels with counters or shapes");
    if (!has_totals && !has_kernels && ctx->source_count > 0) {
        mf_hint(ctx, "check --steps and --rank");
        return mf_fail(ctx, "nothing to analyze: no kernel launch is selected");
    }
    if (asked->is_standalone)
        mf_report_title(ctx, "Kernel Analysis");
    if (has_gemm)
        report_gemm(ctx, asked, &asked->rules.by_kernel.items[0]);
    if (has_totals) {
        report_savings(ctx, asked);
        report_largest_stage(ctx, asked);
        report_shape_notes(ctx, asked);
    }
    if (!has_kernels)
        return MF_OK;
    const summary all = summary_create(ctx, asked);
    report_rooflines(&all);
    report_bounds(&all);
    report_ranking(&all);
    report_details(&all);
    if (all.run_count > 1)
        report_variation(&all);
    report_findings(&all);
    report_caveats(&all);
    return MF_OK;
}

static const mf_component rate = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "kernels",
    .help =
        "Gives every kernel launch its FLOP, its bytes and its bound: compute, memory or latency.",
    .options = options,
    .needs = MF_NEEDS(
        {"kernel_launches", NULL, MF_NEED_OPTIONAL}, {"kernel_capture", NULL, MF_NEED_OPTIONAL},
        {"spans", NULL, MF_NEED_OPTIONAL}, {"device_tasks", NULL, MF_NEED_OPTIONAL},
        {"device_periods", NULL, MF_NEED_OPTIONAL}, {"device_steps", NULL, MF_NEED_OPTIONAL},
        {"metadata", NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&kernels_table, &groups_table, &roofs_table, &mf_kernel_launches_table,
                            &captures_table, &bound_times_table, &samples_table, &oddities_table,
                            &savings_table, &stage_times_table, &totals_table, &shape_notes_table,
                            &mf_task_savings_table, &mf_findings_table, &mf_wanted_args_table),
    .prepare = prepare_source,
    .run = run_source,

};

static const mf_component summarize = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "kernels",
    .help = "Ranks the kernels by what tuning could save, explains the top ones, draws the "
            "roofline, and compares repeated runs.",
    .options = options,
    .needs = MF_NEEDS(
        {"kernel_groups", NULL, MF_NEED_OPTIONAL}, {"kernel_roofs", NULL, MF_NEED_OPTIONAL},
        {"kernels:captures", NULL, MF_NEED_OPTIONAL},
        {"kernels:bound_times", NULL, MF_NEED_OPTIONAL},
        {"kernels:samples", NULL, MF_NEED_OPTIONAL}, {"kernels:oddities", NULL, MF_NEED_OPTIONAL},
        {"kernel_savings", NULL, MF_NEED_OPTIONAL}, {"kernels:stage_times", NULL, MF_NEED_OPTIONAL},
        {"kernels:totals", NULL, MF_NEED_OPTIONAL}, {"kernels:shape_notes", NULL, MF_NEED_OPTIONAL},
        {"cause_gains", NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&bounds_table, &partitions_table, &ranking_table, &sections_table,
                            &variation_table, &gemm_table, &roofs_table, MF_REPORT_TABLES),
    .prepare = prepare,
    .run = run_cross,
};

static const mf_component emit = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = "kernels-csv",
    .help = "Writes every kernel launch, with its cost and its bound, to kernels.csv.",
    .needs = MF_NEEDS({"kernels"}),
    .run = write_kernels_csv,
};

MF_PLUGIN(MOEFLOW_VERSION, &rate, &summarize, &emit)
