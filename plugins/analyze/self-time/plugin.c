/* Self time: each instant of each core counted once, for the innermost span. */
#include "self_time.h"

#define HELP "Gives self time per rank, core and phase, with shares, bubbles and outliers."

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "self-time",
    .help = HELP,
    .needs = MF_NEEDS(MF_CORE_RUN_NEEDS, {"tracks"}),
    .produces =
        MF_PRODUCES(&span_self_times, &core_spread_table, &core_time_table, &outliers_table),
    .prepare = mf_core_runs_prepare,
    .run = measure_cores,
    .brings = "core-group",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "self-time",
    .help = HELP,
    .needs = MF_NEEDS({"core_spread"}, {"core_time", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&self_time_table, &phase_shares_table, &category_shares_table,
                            &rank_categories_table, &outliers_table, &charted_cores_table,
                            MF_REPORT_TABLES),
    .run = share_out_time,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
