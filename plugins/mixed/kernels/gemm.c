/* A GEMM on paper: its intensity under both ways to count bytes, and its ideal time. */
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define PLOT_FILE "roofline"

const mf_table_decl gemm_table = {
    "kernel_gemm", "The cost of the GEMM that was asked for, under both ways to count bytes.",
    MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_INT_COLUMN("m", "", "The rows of the result."), MF_INT_COLUMN("n", "", "Its columns."),
        MF_INT_COLUMN("k", "", "The length of each sum."),
        MF_STR_COLUMN("dtype", "The data type whose peak applies."),
        MF_STR_COLUMN("count_bytes", "all: A, B and the result; inputs: A and B alone."),
        MF_INT_COLUMN("flops", "FLOP", "Its operations."),
        MF_INT_COLUMN("bytes", "byte", "Its least traffic."),
        MF_REAL_COLUMN("intensity", "FLOP/B", "FLOP over bytes."),
        MF_REAL_COLUMN("ridge", "FLOP/B", "The intensity from which compute is the limit."),
        MF_STR_COLUMN("roofline_side", "What would limit an ideal kernel: compute or memory."),
        MF_REAL_COLUMN("ideal_us", "us", "The least time that the peaks allow."),
        MF_REAL_COLUMN("attainable_tflops", "TFLOP/s", "The most that the peaks allow."))};

static rated_work add_row(mf_context *ctx, const cost_rule *rule, const device *on,
                          bool counts_result)
{
    const work done = gemm_work(rule->gemm, rule_gemm_type(rule));
    const double bytes = ceil(done.read_bytes + (counts_result ? done.written_bytes : 0));
    const rated_work rated = {{QUALITY_EXACT, done.peak, done.flops, bytes},
                              on->tflops[done.peak].value,
                              on->bandwidth_gb_s.value};
    const bound side = roofline_side(&rated);
    MF_APPEND(ctx, mf_table_create(ctx, &gemm_table), mf_cell_int(scaled_int(rule->gemm[0], 1)),
              mf_cell_int(scaled_int(rule->gemm[1], 1)), mf_cell_int(scaled_int(rule->gemm[2], 1)),
              mf_cell_text(peak_name(done.peak)), mf_cell_text(counts_result ? "all" : "inputs"),
              mf_cell_int(scaled_int(done.flops, 1)), mf_cell_int(scaled_int(bytes, 1)),
              rounded_cell(done.flops / bytes, 2),
              rounded_cell(1e3 * rated.peak_tflops / rated.bandwidth_gb_s, 2),
              mf_cell_text(side == BOUND_UNKNOWN ? NULL : bound_names[side]),
              rounded_cell(ideal_ns(&rated) / 1e3, 3),
              rounded_cell(done.flops / ideal_ns(&rated) / 1e3, 3));
    return rated;
}

static const char *verdict_on_paper(mf_context *ctx, const settings *asked, const device *on,
                                    const rated_work *rated)
{
    if (roofline_side(rated) != BOUND_UNKNOWN)
        return mf_tr(ctx,
                     "On %s (%s TFLOP/s, %s GB/s) the ridge is at %s FLOP/B: an ideal kernel is "
                     "bound by %s and takes %s.",
                     on->name ? on->name : mf_tr(ctx, "the given peaks"),
                     mf_display_number(ctx, rated->peak_tflops),
                     mf_display_number(ctx, rated->bandwidth_gb_s),
                     mf_display_number(ctx, 1e3 * rated->peak_tflops / rated->bandwidth_gb_s),
                     bound_word(ctx, roofline_side(rated)),
                     mf_duration_text(ctx, scaled_int(fmin(ideal_ns(rated), 9e18), 1)));
    if (on->entry)
        return mf_tr(ctx, "%s has no known peak for this data type. Pass --peak TFLOPS.", on->name);
    const char *advice = device_advice(ctx, asked, on->name);
    if (on->name)
        mf_warn(ctx, "%s %s", mf_tr(ctx, "The device \"%s\" is unknown.", on->name), advice);
    return mf_tr(ctx, "Its bound and its ideal time need a device. %s", advice);
}

static void report_chart(mf_context *ctx, const settings *asked, const device *on,
                         const rated_work *rated)
{
    device_add_roofs(ctx, &asked->devices, on, MF_NULL_STR, 1);
    const mf_table *roofs = mf_table_create(ctx, &roofs_table);
    report_roofs_section(ctx, asked, roofs, NULL);
    report_roofs(ctx, roofs, PLOT_FILE, mf_intern(ctx, on->name), MF_NULL_STR,
                 1U << rated->cost.peak);
    const double intensity = rated->cost.flops / rated->cost.bytes;
    mf_report_mark(ctx, PLOT_FILE,
                   mf_tr(ctx, "this GEMM: %s FLOP/B", mf_display_number(ctx, intensity)), intensity,
                   NAN);
    report_roofline_plot(
        ctx, PLOT_FILE,
        mf_tr(ctx, "Roofline: %s, %s GB/s", on->name ? on->name : mf_tr(ctx, "the given peaks"),
              mf_display_number(ctx, rated->bandwidth_gb_s)),
        mf_tr(ctx,
              "Nothing was measured: the GEMM can reach at most the roof above its intensity."),
        gemm_table.name);
}

void report_gemm(mf_context *ctx, const settings *asked, const cost_rule *rule)
{
    const device on = device_of(ctx, &asked->devices, NULL, NAN);
    const rated_work all = add_row(ctx, rule, &on, true);
    const rated_work inputs = add_row(ctx, rule, &on, false);
    const rated_work *chosen = asked->rules.counts_written_bytes ? &all : &inputs;
    const char *text = mf_tr(
        ctx,
        "GEMM %.0f x %.0f x %.0f, %s: %.0f FLOP. Counting A, B and the result, %.0f bytes: %.2f "
        "FLOP/B. Counting A and B alone, %.0f bytes: %.2f FLOP/B.",
        rule->gemm[0], rule->gemm[1], rule->gemm[2], mf_node_text(rule->node, "dtype", "fp16"),
        all.cost.flops, all.cost.bytes, all.cost.flops / all.cost.bytes, inputs.cost.bytes,
        inputs.cost.flops / inputs.cost.bytes);
    mf_note(ctx, "%s", text);
    if (ctx->source_count == 0) {
        const char *answer = verdict_on_paper(ctx, asked, &on, chosen);
        mf_note(ctx, "%s", answer);
        text = mf_format(ctx, "%s\n%s", text, answer);
        if (on.bandwidth_gb_s.value > 0)
            report_chart(ctx, asked, &on, chosen);
    }
    report_filled_section(ctx, mf_table_create(ctx, &gemm_table),
                          (mf_section){ORDER_ROOFLINE, "GEMM On Paper", text,
                                       .columns = "count_bytes,flops,bytes,intensity,ridge,"
                                                  "roofline_side,ideal_us,attainable_tflops"});
}
