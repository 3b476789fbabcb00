/* Known faults of an Ascend cluster that a profile shows directly. */
#include "checks.h"

#include <moeflow/sdk/draft/gains.h>
#include <moeflow/sdk/timeline/timeline.h>

static mf_status read_source(mf_context *ctx)
{
    mf_ascend_profile profile;
    if (!mf_metadata_value(ctx, "ascend.form") || !mf_ascend_open(ctx, ctx->source->path, &profile))
        return mf_skip(ctx, "the input is no Ascend profile");
    read_settings(ctx, &profile);
    weigh_clocks(ctx, &profile);
    read_transfers(ctx);
    return MF_OK;
}

static void describe(mf_context *ctx, const mf_section *section)
{
    if (mf_table_find(ctx, section->table))
        mf_report_section(ctx, section);
}

static mf_status report(mf_context *ctx)
{
    /* Labelled inputs are runs to compare, and have no common verdict. */
    if (mf_column_find(mf_table_get(ctx, "sources"), "label"))
        return mf_skip(ctx, "the inputs are different runs");
    report_settings(ctx);
    report_clocks(ctx);
    report_stalls(ctx);
    report_alignment(ctx);
    describe(ctx, &(mf_section){.order = MF_ORDER_DETAIL + 70,
                                .title = "AI Core Clocks",
                                .table = clocks_table.name,
                                .sort = "mean_mhz"});
    describe(ctx, &(mf_section){.order = MF_ORDER_DETAIL + 71,
                                .title = "RDMA Transfers That Stand Still",
                                .table = stalls_table.name,
                                .sort = "-transit_us"});
    describe(ctx, &(mf_section){.order = MF_ORDER_DETAIL + 72,
                                .title = "Settings That May Cost Time",
                                .table = settings_table.name});
    return MF_OK;
}

#define OPTIONAL(table)                                                                            \
    {                                                                                              \
        (table), NULL, MF_NEED_OPTIONAL                                                            \
    }

static const mf_component source_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "ascend-checks",
    .help = "Reads the settings, the clock and the odd transfers of an Ascend profile.",
    .needs = MF_NEEDS({"sources", "rank"}, OPTIONAL("metadata"), OPTIONAL("device_tasks"),
                      OPTIONAL("source_comm_ops"), OPTIONAL("source_comm_packets"),
                      OPTIONAL("source_comm_stalls")),
    .produces = MF_PRODUCES(&settings_table, &clocks_table, &stalls_table, &long_ops_table,
                            &alignment_table, &mf_task_savings_table),
    .run = read_source,
    .brings = "comm-ops",
};

static const mf_component cross_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "ascend-checks",
    .help = "Reports harmful settings, a dropped clock, retransmissions and unaligned copies.",
    .needs = MF_NEEDS({"sources"}, MF_GAINS_NEEDS, OPTIONAL("ascend_settings"),
                      OPTIONAL("ascend_clocks"), OPTIONAL("ascend_stalls"),
                      OPTIONAL("ascend-checks:ops"), OPTIONAL("ascend_alignment")),
    .produces = MF_PRODUCES(MF_REPORT_TABLES),
    .run = report,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_part, &cross_part)
