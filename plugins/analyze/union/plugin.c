/* The seven summaries: count, total and union by phase, category, core group, name and track. */
#include "parts.h"
#include "tables.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/phased.h>

#define HELP "Sums time per phase, category, core group, raw name and track."

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "union",
    .help = HELP,
    .needs = MF_NEEDS(MF_PHASED_NEEDS, {"spans", "normalized_name"}, {"tracks"},
                      {"spans", "core,core_group", MF_NEED_OPTIONAL},
                      {"cores", NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL}),
    .produces =
        MF_PRODUCES(&phase_summary_table, &category_summary_table, &core_group_summary_table,
                    &phase_core_group_summary_table, &category_core_group_summary_table,
                    &name_summary_table, &phase_tid_summary_table, &source_summary_table),
    .run = write_summaries,
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "union",
    .help = HELP,
    .needs = MF_NEEDS({"source_summary"}, {"phase_summary"}, {"category_summary"},
                      {"core_group_summary"}, {"category_core_group_summary"},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces =
        MF_PRODUCES(&summary_table, &highlights_table, &work_categories_table, MF_REPORT_TABLES),
    .run = describe_summaries,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
