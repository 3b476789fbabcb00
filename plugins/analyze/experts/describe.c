/* The sections and charts of the report. */
#include "tables.h"

#include <math.h>

#define EVIDENCE (MF_ORDER_EVIDENCE + 70)
#define PLOT_FILE "expert_balance"

/* One load is drawn: the last that is held out, or else the first. */
static void plot_layers(mf_context *ctx)
{
    const mf_table *balance = mf_table_get(ctx, balance_table.name);
    const mf_str *loads = mf_strs(ctx, balance, "load");
    const mf_str *uses = mf_strs(ctx, balance, "use");
    const int64_t *layers = mf_ints(ctx, balance, "layer");
    const double *now = mf_reals(ctx, balance, "imbalance");
    const double *then = mf_reals(ctx, balance, "new_imbalance");
    size_t shown = 0;
    for (size_t row = 0; row < balance->row_count; row++)
        shown = uses[row] == mf_intern(ctx, "held out") ? row : shown;
    if (balance->row_count == 0 || isnan(now[shown]))
        return;
    mf_report_plot(
        ctx, &(mf_plot){.order = EVIDENCE + 1,
                        .file = PLOT_FILE,
                        .title = "Busiest Rank By Layer",
                        .text = mf_tr(ctx, "For the load %s. At 1, all ranks have as many tokens.",
                                      mf_text(ctx, loads[shown])),
                        .table = balance_table.name,
                        .x_name = "Layer",
                        .y_name = "Tokens over the mean"});
    for (size_t row = 0; row < balance->row_count; row++) {
        if (loads[row] != loads[shown])
            continue;
        mf_report_point(ctx, PLOT_FILE,
                        &(mf_plot_point){mf_tr(ctx, "now"), NULL, (double)layers[row], now[row]});
        if (!isnan(then[row]))
            mf_report_point(ctx, PLOT_FILE,
                            &(mf_plot_point){mf_tr(ctx, "new placement"), NULL, (double)layers[row],
                                             then[row]});
    }
    mf_report_mark(ctx, PLOT_FILE, mf_tr(ctx, "even"), NAN, 1);
}

void describe(mf_context *ctx)
{
    mf_report_section(
        ctx, &(mf_section){.order = EVIDENCE,
                           .title = "Expert Balance",
                           .text = "Imbalance is the busiest rank's tokens over the mean; the "
                                   "other ranks wait for that one. "
                                   "Copies of an expert are taken to share its tokens evenly. A "
                                   "load adds up many steps, and a single step is less even.",
                           .table = loads_table.name,
                           .in_prompt = true});
    plot_layers(ctx);
    mf_report_chart(
        ctx,
        &(mf_chart){.order = EVIDENCE + 2,
                    .file = "expert_heat",
                    .kind = "heatmap",
                    .title = "Tokens Of Each Expert",
                    .table = heat_table.name,
                    .label = "layer",
                    .series = "expert",
                    .value = "times_mean",
                    .text =
                        "Over the mean of the layer, in the planned loads, or else in the first."});
    mf_report_section(ctx, &(mf_section){.order = EVIDENCE + 3,
                                         .title = "Hot Experts",
                                         .table = hot_experts_table.name,
                                         .in_prompt = true});
    mf_report_section(ctx, &(mf_section){.order = EVIDENCE + 4,
                                         .title = "Expert Balance By Layer",
                                         .table = balance_table.name,
                                         .sort = "-imbalance,-expert_imbalance"});
}
