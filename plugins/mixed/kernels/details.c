/* L3: the three sections of each top kernel. */
#include "summary.h"

#include <math.h>

/* So that the default `top_n` shows all of a kernel's metrics. */
#define ROW_FACTOR 4

const mf_table_decl sections_table = {
    "kernel_sections", "The metrics of the top kernels, each from its launch of median time.",
    MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("place", "", "The kernel's place in kernel_ranking."),
               MF_STR_COLUMN("kernel", "The operator or function, with its shapes or its grid."),
               MF_STR_COLUMN("section", "SpeedOfLight, MemoryWorkloadAnalysis or LaunchStats."),
               MF_STR_COLUMN("metric", "The metric, named as the profilers name it."),
               MF_REAL_COLUMN("value", "", "Its value; empty when the capture lacks it."),
               MF_STR_COLUMN("unit", "The unit of the value."),
               MF_STR_COLUMN("note", "missing, or what else there is to know of the value."))};

typedef struct section_writer {
    mf_context *ctx;
    mf_table *table;
    const explained *top;
    size_t place;
    const char *label, *section;
} section_writer;

static void add_row(const section_writer *out, const char *metric, double value, const char *unit,
                    const char *note)
{
    MF_APPEND(out->ctx, out->table, mf_cell_count(out->place + 1), mf_cell_text(out->label),
              mf_cell_text(out->section), mf_cell_text(metric), rounded_cell(value, 3),
              mf_cell_text(isnan(value) || !*unit ? NULL : unit),
              mf_cell_text(isnan(value) && !note ? "missing" : note));
}

static void add_if_known(const section_writer *out, const char *metric, double value,
                         const char *unit, const char *note)
{
    if (isfinite(value))
        add_row(out, metric, value, unit, note);
}

static void add_text(const section_writer *out, const char *metric, mf_launch_text which)
{
    const mf_str text = out->top->sample.texts[which];
    if (text != MF_NULL_STR)
        add_row(out, metric, NAN, "", mf_text(out->ctx, text));
}

static void add_counters(const section_writer *out)
{
    const mf_launch *sample = &out->top->sample;
    for (mf_metric metric = 0; metric < MF_METRIC_COUNT; metric++) {
        const mf_metric_info *info = &mf_metrics[metric];
        const double value = sample->metrics[metric];
        if (!mf_equal(info->section, out->section) ||
            (isnan(value) && !(info->tools & out->top->tool)))
            continue;
        const char *note = NULL;
        if (mf_equal(info->unit, "us") && !isnan(value) && sample->duration_ns > 0)
            note = mf_tr(out->ctx, "%.1f %% of the duration",
                         1e5 * value / (double)sample->duration_ns);
        add_row(out, info->title, value, info->unit, note);
    }
}

static void add_speed_of_light(section_writer *out)
{
    mf_context *ctx = out->ctx;
    const kernel *top = out->top->kernel;
    const cost *one = &top->rated.cost;
    const int64_t duration_ns =
        out->top->has_sample ? out->top->sample.duration_ns : top->median_ns;
    const bool is_bound = one->quality == QUALITY_UPPER_BOUND;
    out->section = MF_SPEED_OF_LIGHT;
    add_row(out, "Duration", duration_ns == MF_NULL_INT ? NAN : (double)duration_ns / 1e3, "us",
            NULL);
    if (!(out->top->tool & (MF_TOOL_NCU | MF_TOOL_MCU))) {
        add_row(out, "Compute Throughput", top->used.compute_pct, "%",
                evidence_names[top->used.evidence]);
        add_row(out, "Memory Throughput", top->used.memory_pct, "%",
                evidence_names[top->used.evidence]);
        const double peak_gb_s =
            top->rated.other_bandwidth_gb_s > 0 ? NAN : top->rated.bandwidth_gb_s;
        add_row(out, "DRAM Throughput", 100 * kernel_gb_s(top) / peak_gb_s, "%", NULL);
    }
    add_counters(out);
    if (out->top->sample.metrics[MF_METRIC_FLOPS] != one->flops)
        add_if_known(out, "Modelled Operations", one->flops, "FLOP", quality_names[one->quality]);
    add_if_known(out, "Executed / Modelled", top->executed_over_modelled, "x", NULL);
    add_if_known(out, "Achieved Compute", kernel_tflops(top), "TFLOP/s", NULL);
    if (one->quality != QUALITY_NOMINAL)
        add_if_known(out, "Peak Compute", top->rated.peak_tflops, "TFLOP/s", peak_name(one->peak));
    add_if_known(out, "Arithmetic Intensity", one->flops / one->bytes, "FLOP/B",
                 is_bound ? mf_tr(ctx, "with a full buffer") : NULL);
    add_if_known(out, "Roofline Efficiency", out->top->verdict.efficiency_pct, "%", NULL);
}

static void add_memory_workload(section_writer *out)
{
    const kernel *top = out->top->kernel;
    const cost *one = &top->rated.cost;
    out->section = MF_MEMORY_WORKLOAD;
    add_counters(out);
    if (out->top->sample.metrics[MF_METRIC_FLOPS] != one->flops)
        add_if_known(out, "Modelled Traffic", one->bytes, "byte", quality_names[one->quality]);
    if (isnan(out->top->sample.metrics[MF_METRIC_DRAM_GB_S]))
        add_if_known(out, "Achieved Bandwidth", kernel_gb_s(top), "GB/s", NULL);
    add_if_known(out, "Peak Bandwidth", top->rated.bandwidth_gb_s, "GB/s", NULL);
    add_if_known(out, "Peak Bandwidth Of The Other Device", top->rated.other_bandwidth_gb_s, "GB/s",
                 NULL);
}

static void add_launch_statistics(section_writer *out)
{
    out->section = MF_LAUNCH_STATS;
    add_text(out, "Core", MF_LAUNCH_CORE);
    add_text(out, "Grid", MF_LAUNCH_GRID);
    add_text(out, "Block", MF_LAUNCH_BLOCK);
    add_counters(out);
    add_text(out, "Enabled TPC (MPX) IDs", MF_LAUNCH_UNIT_IDS);
    add_text(out, "Green Context", MF_LAUNCH_PARTITION);
}

static const char *section_text(const summary *of, const explained *top)
{
    mf_context *ctx = of->ctx;
    mf_buffer text = mf_buffer_create(ctx);
    mf_putf(&text, "%s\n%s", verdict_sentence(of, top), evidence_sentence(of, top));
    const mf_texts remarks = remark_sentences(of, top);
    for (size_t i = 0; i < remarks.count; i++)
        mf_putf(&text, " %s", remarks.items[i]);
    mf_putf(&text, "\n%s\n", advice_sentence(of, top));
    mf_put(&text,
           mf_tr(ctx, "The counters are those of the launch with the median time: row %lld of %s.",
                 (long long)top->kernel->typical_row,
                 mf_path_name(ctx->sources[top->kernel->source]->path)));
    return mf_buffer_text(&text);
}

void report_details(const summary *of)
{
    mf_context *ctx = of->ctx;
    for (size_t place = 0; place < MF_MIN(of->parts_of.count, of->asked->detail_count); place++) {
        const explained top = explain(of, place);
        if (top.verdict.bound == BOUND_COMMUNICATION ||
            (top.verdict.bound == BOUND_UNKNOWN && !of->asked->is_standalone))
            continue;
        section_writer out = {ctx, mf_table_create(ctx, &sections_table), &top, place,
                              kernel_label(ctx, top.kernel)};
        add_speed_of_light(&out);
        add_memory_workload(&out);
        add_launch_statistics(&out);
        mf_report_section(
            ctx, &(mf_section){.order = of->asked->is_standalone ? ORDER_L3 : MF_ORDER_DETAIL + 80,
                               .title = mf_tr(ctx, "Kernels, L3: %zu. %s", place + 1, out.label),
                               .text = section_text(of, &top),
                               .table = sections_table.name,
                               .columns = "section,metric,value,unit,note",
                               .row_factor = ROW_FACTOR,
                               .in_prompt = place == 0 && of->asked->is_standalone,
                               .where = mf_format(ctx, "place=%zu", place + 1)});
    }
}
