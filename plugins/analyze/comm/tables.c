#include "tables.h"

#include <math.h>

#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The global rank.")
#define OPS_COLUMN MF_INT_COLUMN("ops", "", "The number of communication ops.")
#define GROUP_COLUMNS                                                                              \
    MF_STR_COLUMN("group", "The communicator's hash, or its last digits."),                        \
        MF_STR_COLUMN("group_name", "The group's role, such as dp, pp or exp.")
#define OP_SUM_COLUMNS                                                                             \
    MF_US_COLUMN("elapse_us", "From the start of an op to its end."),                              \
        MF_US_COLUMN("transit_us", "Moving data between ranks, on the op's master plane."),        \
        MF_US_COLUMN("wait_us", "Waiting for other ranks, on the op's master plane."),             \
        MF_US_COLUMN("sync_us", "The part of the wait before any data moves."),                    \
        MF_US_COLUMN("idle_us", "The rest, in which other planes may be at work."),                \
        MF_INT_COLUMN("size_bytes", "bytes", "Moved between ranks, on all planes.")
#define TRANSPORT_COLUMN                                                                           \
    MF_STR_COLUMN("transport", "RDMA, HCCS, PCIE, SIO, or SDMA for any other link.")
#define PACKET_COLUMNS                                                                             \
    MF_STR_COLUMN("packet_size", "The class of the transfers by size."),                           \
        MF_INT_COLUMN("min_packet_bytes", "bytes", "The smallest size of the class.")
#define PACKETS_COLUMN MF_INT_COLUMN("packets", "", "The number of transfers.")
#define TRAFFIC_COLUMNS                                                                            \
    MF_INT_COLUMN("size_bytes", "bytes", "What was moved."),                                       \
        MF_US_COLUMN("transit_us", "The summed time of the transfers; parallel ones add up.")
#define BANDWIDTH_COLUMN                                                                           \
    MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "The size over the transit time; a GB is 10^9 bytes.")
#define SRC_COLUMN MF_INT_COLUMN("src_rank", "", "The global rank that recorded the transfers.")
#define DST_COLUMN MF_INT_COLUMN("dst_rank", "", "The global rank of its peer; empty if unknown.")

const mf_table_decl summary_table = {
    .name = "comm_summary",
    .help = "Each rank's communication time, split into transit, wait and the rest.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN, OPS_COLUMN, OP_SUM_COLUMNS,
        MF_REAL_COLUMN("wait_ratio", "", "The wait over the sum of wait and transit."),
        MF_INT_COLUMN("untimed_ops", "", "Ops that move data but show no transit time."),
        MF_US_COLUMN("untimed_us", "The elapsed time of those ops."),
        MF_STR_COLUMN("plane_rule", "current or legacy; stored for the profile's own results.")),
};

const mf_table_decl kinds_table = {
    .name = "comm_kinds",
    .help = "Communication time by rank, group and kind of op.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(RANK_COLUMN, GROUP_COLUMNS,
                          MF_STR_COLUMN("kind", "Such as allreduce or alltoallv."), OPS_COLUMN,
                          OP_SUM_COLUMNS),
};

const mf_table_decl longest_ops_table = {
    .name = "comm_longest_ops",
    .help = "The longest communication ops of each profile.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(RANK_COLUMN, MF_INT_COLUMN("step", "", "The step in which it starts."),
                   MF_STR_COLUMN("op", "The name of the op."), GROUP_COLUMNS,
                   MF_US_COLUMN("start_us", "The start, since the Unix epoch."), OP_SUM_COLUMNS),
};

const mf_table_decl time_split_table = {
    .name = "comm_time_split",
    .help = "The parts of comm_summary as rows, for its chart.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(RANK_COLUMN, MF_STR_COLUMN("part", "transit, wait or idle."),
                          MF_US_COLUMN("time_us", "Summed over the rank's ops."),
                          MF_STR_COLUMN("label", "The label of the rank's input."),
                          MF_INT_COLUMN("source", "", "Tells two profiles of one rank apart.")),
};

const mf_table_decl group_links_table = {
    .name = "comm:links",
    .help = "Each rank's traffic by group and link, local copies included.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        RANK_COLUMN, MF_STR_COLUMN("group", "The communicator's hash, or its last digits."),
        MF_INT_COLUMN("src_in_group", "", "The recording rank, counted within the group."),
        MF_INT_COLUMN("dst_in_group", "", "Its peer, counted within the group."), SRC_COLUMN,
        DST_COLUMN, TRANSPORT_COLUMN, TRAFFIC_COLUMNS,
        MF_INT_COLUMN("world_size", "", "The number of ranks in the job, where known.")),
};

const mf_table_decl rank_packets_table = {
    .name = "comm:packets",
    .help = "Each rank's transfers by transport and class of size.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(RANK_COLUMN, TRANSPORT_COLUMN, PACKET_COLUMNS, PACKETS_COLUMN, TRAFFIC_COLUMNS),
};

const mf_table_decl transports_table = {
    .name = "comm_transports",
    .help = "The transfers of all ranks by transport.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(TRANSPORT_COLUMN, PACKETS_COLUMN, TRAFFIC_COLUMNS, BANDWIDTH_COLUMN),
};

const mf_table_decl bandwidth_table = {
    .name = "comm_bandwidth",
    .help = "The transfers of all ranks by transport and packet size.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(TRANSPORT_COLUMN, PACKET_COLUMNS, PACKETS_COLUMN, TRAFFIC_COLUMNS,
                          BANDWIDTH_COLUMN),
};

const mf_table_decl links_table = {
    .name = "comm_links",
    .help = "The traffic between two ranks, over all the groups that they share.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        SRC_COLUMN, DST_COLUMN, TRANSPORT_COLUMN, TRAFFIC_COLUMNS, BANDWIDTH_COLUMN,
        MF_STR_COLUMN("group", "Where the peer's global rank is unknown: its communicator."),
        MF_INT_COLUMN("dst_in_group", "", "The same: its number within that group.")),
};

const mf_table_decl scratch_links_table = {
    .name = "comm:scratch",
    .help = "Working space for comm_links; it ends empty.",
    .columns = (const mf_column_decl[]){{0}},
};

const mf_table_decl link_grid_table = {
    .name = "comm_link_grid",
    .help = "comm_links with one row for each two ranks, for its heat maps.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        SRC_COLUMN, MF_STR_COLUMN("peer", "A global rank, or a number within a group."),
        MF_INT_COLUMN("size_bytes", "bytes", "What was moved."),
        MF_REAL_COLUMN("size_mb", "MB", "The same, in 10^6 bytes."),
        MF_US_COLUMN("transit_us", "The summed time of the transfers."), BANDWIDTH_COLUMN),
};

const char *with_label(mf_context *ctx, const mf_table *table, const char *columns)
{
    return mf_column_find(table, "label") ? mf_format(ctx, "label,%s", columns) : columns;
}

static mf_buckets kept_groups(mf_context *ctx, kept_rows from, const char *keys)
{
    mf_buckets groups = mf_group_by(ctx, from.table, with_label(ctx, from.table, keys));
    size_t group_count = 0;
    uint32_t row_count = 0;
    for (size_t group = 0, place = 0; group < groups.count; group++) {
        const uint32_t start = row_count;
        for (const uint32_t end = groups.starts[group + 1]; place < end; place++) {
            if (!from.is_kept || from.is_kept[groups.rows[place]])
                groups.rows[row_count++] = groups.rows[place];
        }
        if (row_count > start)
            groups.starts[group_count++] = start;
    }
    groups.starts[group_count] = row_count;
    groups.count = group_count;
    return groups;
}

static void sum_column(const mf_buckets *groups, const int64_t *cells, int64_t *sums)
{
    for (size_t group = 0; group < groups->count; group++) {
        sums[group] = 0;
        for (size_t i = 0; i < mf_bucket_size(groups, group); i++) {
            const int64_t cell = cells[mf_bucket(groups, group)[i]];
            sums[group] = mf_add_ns(sums[group], cell == MF_NULL_INT ? 0 : cell);
        }
    }
}

/* Bytes per nanosecond are gigabytes per second. */
static void fill_bandwidth(mf_context *ctx, const mf_table *table, double *bandwidths)
{
    const int64_t *sizes_bytes = mf_ints(ctx, table, "size_bytes");
    const int64_t *times_ns = mf_ints(ctx, table, "transit_us");
    for (size_t row = 0; row < table->row_count; row++)
        bandwidths[row] = times_ns[row] > 0 ? mf_ratio(sizes_bytes[row], times_ns[row]) : NAN;
}

mf_table *sum_rows(mf_context *ctx, const mf_table_decl *decl, kept_rows from, const char *keys,
                   const char *sums)
{
    mf_table *table = mf_table_create(ctx, decl);
    const mf_column *label = mf_column_find(from.table, "label");
    if (label && !mf_column_find(table, "label"))
        mf_table_add_column(ctx, table, &label->decl);
    mf_buckets groups = kept_groups(ctx, from, keys);
    uint32_t *first_rows = MF_NEW(ctx, uint32_t, groups.count);
    for (size_t group = 0; group < groups.count; group++)
        first_rows[group] = mf_bucket(&groups, group)[0];
    mf_table_copy_rows(ctx, table, from.table, first_rows, groups.count);
    const mf_texts names = mf_split(ctx, sums, ',');
    for (size_t i = 0; i < names.count; i++)
        sum_column(&groups, mf_ints(ctx, from.table, names.items[i]),
                   mf_column_find(table, names.items[i])->ints);
    const mf_column *counts = mf_column_find(table, "ops");
    for (size_t group = 0; counts && group < groups.count; group++)
        counts->ints[group] = (int64_t)mf_bucket_size(&groups, group);
    const mf_column *bandwidths = mf_column_find(table, "bandwidth_gb_s");
    if (bandwidths)
        fill_bandwidth(ctx, table, bandwidths->reals);
    mf_buckets_release(ctx, &groups);
    return table;
}
