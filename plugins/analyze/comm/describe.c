/* The sections and charts of the report. */
#include "parts.h"

#define EVIDENCE (MF_ORDER_EVIDENCE + 60)
#define DETAIL (MF_ORDER_DETAIL + 60)

static void write_time_split(mf_context *ctx, const mf_table *summary)
{
    static const char *const parts[][2] = {
        {"transit", "transit_us"}, {"wait", "wait_us"}, {"idle", "idle_us"}};
    mf_table *split = mf_table_create(ctx, &time_split_table);
    const mf_str *labels = mf_find_strs(summary, "label");
    const uint32_t *rows = mf_table_order(ctx, summary, with_label(ctx, summary, "rank"));
    for (const uint32_t *row = rows; row < rows + summary->row_count; row++) {
        for (size_t i = 0; i < MF_COUNT_OF(parts); i++)
            MF_APPEND(ctx, split, mf_cell_int(mf_ints(ctx, summary, "rank")[*row]),
                      mf_cell_text(parts[i][0]),
                      mf_cell_int(MF_MAX(mf_ints(ctx, summary, parts[i][1])[*row], 0)),
                      mf_cell_str(labels ? labels[*row] : MF_NULL_STR),
                      mf_cell_int(mf_ints(ctx, summary, "source")[*row]));
    }
}

static void describe_times(mf_context *ctx, const mf_table *summary)
{
    const char *keys = with_label(ctx, summary, "rank");
    const bool has_repeats = mf_group_by(ctx, summary, keys).count < summary->row_count;
    write_time_split(ctx, summary);
    mf_report_color(ctx, "transit", "#2a9d8f");
    mf_report_color(ctx, "wait", "#e76f51");
    mf_report_color(ctx, "idle", "#adb5bd");
    mf_report_chart(ctx, &(mf_chart){.order = EVIDENCE,
                                     .file = "comm_times",
                                     .kind = "stacked",
                                     .title = "Communication: Wait Against Transit",
                                     .table = time_split_table.name,
                                     .label = has_repeats ? "rank,source" : keys,
                                     .series = "part",
                                     .value = "time_us",
                                     .text = "Among ranks that run the same ops, the one with the "
                                             "shortest bar arrives last: the "
                                             "others wait for it."});
    mf_report_section(
        ctx, &(mf_section){.order = EVIDENCE,
                           .title = "Communication By Rank",
                           .text = "Transit and wait are those of one plane of each op, as msprof "
                                   "reports them. Idle is only the rest: data may move on other "
                                   "planes then, as it does in the untimed ops.",
                           .table = summary_table.name,
                           .sort = keys,
                           .in_prompt = true});
    mf_report_section(ctx, &(mf_section){.order = DETAIL,
                                         .title = "Communication By Group And Kind",
                                         .table = kinds_table.name,
                                         .sort = "-elapse_us"});
    mf_report_section(
        ctx, &(mf_section){.order = DETAIL + 1,
                           .title = "Longest Communication Ops",
                           .table = longest_ops_table.name,
                           .columns = with_label(ctx, summary, "rank,step,op,group_name," OP_SUMS),
                           .sort = "-elapse_us"});
}

static void describe_bandwidth(mf_context *ctx, const mf_table *summary)
{
    mf_report_chart(ctx, &(mf_chart){.order = EVIDENCE + 1,
                                     .file = "comm_bandwidth",
                                     .kind = "bar",
                                     .title = "Bandwidth By Transport And Packet Size",
                                     .table = bandwidth_table.name,
                                     .label = with_label(ctx, summary, "transport,packet_size"),
                                     .series = "transport",
                                     .value = "bandwidth_gb_s",
                                     .note = "packets"});
    mf_report_section(
        ctx, &(mf_section){.order = EVIDENCE + 1,
                           .title = "Bandwidth By Transport And Packet Size",
                           .text = "The bandwidth of single transfers, on every plane. Small "
                                   "packets cannot fill a link.",
                           .table = bandwidth_table.name,
                           .columns = with_label(ctx, summary,
                                                 "transport,packet_size,packets," TRAFFIC_SUMS
                                                 ",bandwidth_gb_s"),
                           .row_factor = 2,
                           .in_prompt = true});
    mf_report_section(ctx, &(mf_section){.order = DETAIL + 2,
                                         .title = "Bandwidth By Transport",
                                         .table = transports_table.name});
}

static void describe_links(mf_context *ctx, const mf_table *links)
{
    const int64_t *peers = mf_ints(ctx, links, "dst_rank");
    bool knows_all = true;
    for (size_t row = 0; row < links->row_count; row++)
        knows_all &= peers[row] != MF_NULL_INT;
    const char *unknown_text =
        mf_tr(ctx, "A peer such as #2 @538 is number 2 of the group whose hash ends in 538. Its "
                   "global rank needs its profile, or profiler_metadata.json.");
    mf_chart map = {.order = EVIDENCE + 2,
                    .file = "comm_links",
                    .kind = "heatmap",
                    .title = "Link Bandwidth Between Ranks",
                    .table = link_grid_table.name,
                    .label = with_label(ctx, links, "src_rank"),
                    .series = "peer",
                    .value = "bandwidth_gb_s",
                    .text = knows_all ? NULL : unknown_text};
    if (links->row_count > 0) {
        mf_report_chart(ctx, &map);
        map.title = "Data Moved Between Ranks";
        map.value = "size_mb";
        mf_report_chart(ctx, &map);
    }
    mf_report_section(
        ctx,
        &(mf_section){.order = EVIDENCE + 2,
                      .title = "Links Between Ranks",
                      .text = "In global ranks, the longest transit first. Compare links of "
                              "one transport that move like amounts.",
                      .table = links_table.name,
                      .columns = knows_all ? with_label(ctx, links,
                                                        "src_rank,dst_rank,transport," TRAFFIC_SUMS
                                                        ",bandwidth_gb_s")
                                           : NULL,
                      .sort = "-transit_us"});
}

void describe(mf_context *ctx, const mf_table *summary, const mf_table *links)
{
    describe_times(ctx, summary);
    describe_bandwidth(ctx, summary);
    describe_links(ctx, links);
}
