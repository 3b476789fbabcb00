/* Where the communication time of Ascend ranks goes: waiting, transports, packet sizes, links. */
#include "parts.h"

static mf_status compare_ranks(mf_context *ctx)
{
    const mf_table *summary = mf_table_get(ctx, summary_table.name);
    const kept_rows packets = {mf_table_get(ctx, rank_packets_table.name), NULL};
    mf_table *transports =
        sum_rows(ctx, &transports_table, packets, "transport", "packets," TRAFFIC_SUMS);
    mf_table *bandwidth = sum_rows(ctx, &bandwidth_table, packets, "transport,min_packet_bytes",
                                   "packets," TRAFFIC_SUMS);
    mf_table_sort(ctx, transports, with_label(ctx, transports, "transport"));
    mf_table_sort(ctx, bandwidth, with_label(ctx, bandwidth, "transport,min_packet_bytes"));
    if (mf_option_text(ctx, "title"))
        mf_report_title(ctx, mf_option_text(ctx, "title"));
    write_findings(ctx, summary, bandwidth);
    describe(ctx, summary, write_links(ctx));
    return MF_OK;
}

static const mf_component source_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "comm",
    .help = "Sums the communication of each Ascend rank.",
    .options = MF_OPTIONS({"max_ops", MF_OPTION_COUNT, "200",
                           "List this many of each profile's longest ops; 0 lists all."}),
    .needs =
        MF_NEEDS({"source_comm_ops"}, {"source_comm_links"}, {"source_comm_packets"}, {"sources"},
                 {"metadata", NULL, MF_NEED_OPTIONAL}, {"device_steps", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&summary_table, &kinds_table, &longest_ops_table, &group_links_table,
                            &rank_packets_table),
    .run = summarize_source,
    .brings = "comm-ops",
};

static const mf_component cross_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "comm",
    .help = "Reports wait against transit, bandwidth by packet size, and links in global ranks.",
    .options = MF_OPTIONS({"title", MF_OPTION_TEXT, NULL, "The heading of the report."}),
    .needs = MF_NEEDS({"comm_summary"}, {"comm:links"}, {"comm:packets"}),
    .produces = MF_PRODUCES(&transports_table, &bandwidth_table, &links_table, &link_grid_table,
                            &time_split_table, &scratch_links_table, MF_REPORT_TABLES),
    .run = compare_ranks,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_part, &cross_part)
