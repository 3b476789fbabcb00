/* The analysis of a profile that is only a table of totals. */
#include "parts.h"

#define NAME "summary-tables"
#define HELP "Gives a summary table's kernels their stages, and estimates waits for other ranks."

const mf_table_decl summary_operators_table = {
    "summary_operators", "The operators of the summary tables.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."), MF_STR_COLUMN("op", "The operator."),
               MF_STR_COLUMN("core_type", "The kind of Ascend core that runs it."),
               MF_STR_COLUMN("kind", "compute, comm, p2p, fused_comm or copy."),
               MF_STR_COLUMN("stage", "The stage of the layer."),
               MF_INT_COLUMN("count", "", "How often it ran."),
               MF_NS_COLUMN("total_ns", "Its durations, added up."),
               MF_NS_COLUMN("max_ns", "The longest."),
               MF_NS_COLUMN("above_least_ns", "Of an exchange, the time beyond its shortest."))};

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = HELP,
    .needs = MF_NEEDS({"stated_totals", NULL, 0}, {"sources", NULL, 0}),
    .produces =
        MF_PRODUCES(&mf_kernel_stats_table, &mf_operator_stats_table, &mf_stage_summary_table,
                    &mf_host_calls_table, &summary_operators_table),
    .run = classify_totals,
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = HELP,
    .options =
        MF_OPTIONS({"wait_spread", MF_OPTION_REAL, "2",
                    "An exchange waits when its mean is this many times its minimum.", NULL}),
    .needs = MF_NEEDS({"summary_operators", NULL, 0}, {"host_calls", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(MF_REPORT_TABLES),
    .run = judge_totals,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
