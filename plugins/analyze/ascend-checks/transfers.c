/* RDMA transfers that are sent again, and copies of unaligned sizes, from the tables of `comm-ops`.
 */
#include "checks.h"

#include <math.h>

/* As the stalls of `comm-ops`. */
#define LONG_OP_NS INT64_C(4000000000)
/* Unaligned copies are slow below this share of the rate of aligned ones of their class. */
#define SLOW_SHARE 0.8
/* Of the time of all copies: what they must lose, or with nothing to compare, what they must take.
 */
#define LEAST_LOSS 0.05
#define LEAST_UNCOMPARED_SHARE 0.2

#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank.")
#define OP_COLUMNS                                                                                 \
    RANK_COLUMN, MF_INT_COLUMN("step", "", "The step."),                                           \
        MF_STR_COLUMN("group", "The communicator."), MF_STR_COLUMN("op", "The name of the op.")

const mf_table_decl stalls_table = {
    .name = "ascend_stalls",
    .help = "The RDMA transfers that take 4 s or more, at less than 1 GB/s.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(OP_COLUMNS, MF_INT_COLUMN("size_bytes", "bytes", "What was moved."),
                          MF_US_COLUMN("transit_us", "The time of the transfer.")),
};

const mf_table_decl long_ops_table = {
    .name = "ascend-checks:ops",
    .help = "The ops of 4 s or more, and a row without an op for each group that a rank is in.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(OP_COLUMNS),
};

const mf_table_decl alignment_table = {
    .name = "ascend_alignment",
    .help = "The copies between ranks in each class of size that has some of an unaligned size.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(RANK_COLUMN, MF_STR_COLUMN("transport", "HCCS, PCIE, SIO or SDMA."),
                   MF_STR_COLUMN("packet_size", "The class of the copies by size."),
                   MF_INT_COLUMN("packets", "", "The unaligned copies."),
                   MF_US_COLUMN("transit_us", "Their summed time."),
                   MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "Their bandwidth."),
                   MF_REAL_COLUMN("aligned_gb_s", "GB/s", "That of the aligned copies."),
                   MF_US_COLUMN("all_copies_us", "The time of the rank's copies of any size.")),
};

static void read_long_ops(mf_context *ctx, const mf_table *ops)
{
    const int64_t *elapses_ns = mf_ints(ctx, ops, "elapse_us");
    const mf_buckets groups = mf_group_by(ctx, ops, "rank,group");
    mf_table *table = mf_table_create(ctx, &long_ops_table);
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t row = *mf_bucket(&groups, group);
        MF_APPEND(ctx, table, mf_cell_int(mf_ints(ctx, ops, "rank")[row]), mf_cell_int(MF_NULL_INT),
                  mf_cell_str(mf_strs(ctx, ops, "group")[row]));
    }
    for (uint32_t row = 0; row < ops->row_count; row++) {
        if (elapses_ns[row] >= LONG_OP_NS)
            mf_table_copy_rows(ctx, table, ops, &row, 1);
    }
}

static int64_t sum_of(mf_context *ctx, const mf_table *table, const char *column,
                      const mf_buckets *groups, size_t group)
{
    const int64_t *cells = mf_ints(ctx, table, column);
    int64_t sum = 0;
    for (size_t i = 0; i < mf_bucket_size(groups, group); i++)
        sum = mf_add_ns(sum, MF_MAX(cells[mf_bucket(groups, group)[i]], 0));
    return sum;
}

static void read_alignment(mf_context *ctx, const mf_table *packets)
{
    const int64_t *ranks = mf_ints(ctx, packets, "rank");
    const mf_str *transports = mf_strs(ctx, packets, "transport");
    const int64_t *times_ns = mf_ints(ctx, packets, "transit_us");
    const mf_buckets classes = mf_group_by(ctx, packets, "rank,transport,packet_size");
    for (size_t group = 0; group < classes.count; group++) {
        const uint32_t first = *mf_bucket(&classes, group);
        const int64_t time_ns = sum_of(ctx, packets, "unaligned_us", &classes, group);
        const int64_t size_bytes = sum_of(ctx, packets, "unaligned_bytes", &classes, group);
        const int64_t aligned_ns = sum_of(ctx, packets, "transit_us", &classes, group) - time_ns;
        const int64_t aligned_bytes =
            sum_of(ctx, packets, "size_bytes", &classes, group) - size_bytes;
        if (time_ns == 0)
            continue;
        const mf_str rdma = mf_intern(ctx, "RDMA");
        int64_t all_ns = 0;
        for (size_t row = 0; row < packets->row_count; row++)
            all_ns = mf_add_ns(all_ns, ranks[row] == ranks[first] && transports[row] != rdma
                                           ? MF_MAX(times_ns[row], 0)
                                           : 0);
        MF_APPEND(ctx, mf_table_create(ctx, &alignment_table), mf_cell_int(ranks[first]),
                  mf_cell_str(transports[first]),
                  mf_cell_str(mf_strs(ctx, packets, "packet_size")[first]),
                  mf_cell_int(sum_of(ctx, packets, "unaligned_packets", &classes, group)),
                  mf_cell_int(time_ns), mf_cell_real(mf_ratio(size_bytes, time_ns)),
                  mf_cell_real(aligned_bytes > 0 && aligned_ns > 0
                                   ? mf_ratio(aligned_bytes, aligned_ns)
                                   : NAN),
                  mf_cell_int(all_ns));
    }
}

void read_transfers(mf_context *ctx)
{
    const mf_table *ops = mf_table_find(ctx, "source_comm_ops");
    const mf_table *stalls = mf_table_find(ctx, "source_comm_stalls");
    const mf_table *packets = mf_table_find(ctx, "source_comm_packets");
    if (ops)
        read_long_ops(ctx, ops);
    if (stalls && stalls->row_count > 0)
        mf_table_copy_rows(ctx, mf_table_create(ctx, &stalls_table), stalls, NULL,
                           stalls->row_count);
    if (packets)
        read_alignment(ctx, packets);
}

/* How many captured ranks have a row that is alike in these columns, for each stall. */
static size_t *count_ranks(mf_context *ctx, const mf_table *stalls, const mf_table *ops,
                           const char *columns)
{
    const uint32_t *first_rows = mf_join_rows(ctx, ops, stalls, columns);
    const uint32_t *own_first_rows = mf_join_rows(ctx, stalls, stalls, columns);
    const int64_t *ranks = mf_ints(ctx, ops, "rank");
    size_t *counts = MF_NEW(ctx, size_t, stalls->row_count);
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t row = 0; row < ops->row_count; row++) {
        const size_t seen_count = seen.count;
        if (first_rows[row] != MF_NO_GROUP &&
            mf_groups_add(&seen, MF_KEY(first_rows[row], ranks[row])) == seen_count)
            counts[first_rows[row]]++;
    }
    for (size_t row = 0; row < stalls->row_count; row++)
        counts[row] = counts[own_first_rows[row]];
    return counts;
}

/* A transfer also stands still while its peer is late, but then that peer's op is short. */
void report_stalls(mf_context *ctx)
{
    const mf_table *stalls = mf_table_find(ctx, stalls_table.name);
    const mf_table *ops = mf_table_find(ctx, long_ops_table.name);
    if (!stalls || !ops)
        return;
    const size_t *member_counts = count_ranks(ctx, stalls, ops, "group");
    const size_t *long_counts = count_ranks(ctx, stalls, ops, "group,op");
    const int64_t *times_ns = mf_ints(ctx, stalls, "transit_us");
    const uint32_t *order = mf_table_order(ctx, stalls, "-transit_us");
    const uint32_t *first_of_op = mf_join_rows(ctx, stalls, stalls, "group,op");
    bool *is_counted = MF_NEW(ctx, bool, stalls->row_count);
    size_t worst = 0;
    size_t op_count = 0;
    int64_t lost_ns = 0;
    for (const uint32_t *row = order; row < order + stalls->row_count; row++) {
        if (long_counts[*row] < member_counts[*row] || is_counted[first_of_op[*row]])
            continue;
        is_counted[first_of_op[*row]] = true;
        worst = op_count++ == 0 ? *row : worst;
        lost_ns = mf_add_ns(lost_ns, times_ns[*row]);
    }
    if (op_count == 0)
        return;
    const bool has_peers = member_counts[worst] > 1;
    const int64_t rank = mf_ints(ctx, stalls, "rank")[worst];
    mf_finding finding =
        mf_finding_create(ctx, "ascend.retransmission", has_peers ? MF_HIGH : MF_MEDIUM);
    finding.confidence = has_peers ? MF_MEDIUM : MF_LOW;
    finding.impact_ns = lost_ns;
    mf_finding_subject_int(&finding, "rank", rank);
    finding.title = mf_tr(
        ctx, "An RDMA transfer of rank %d stands still for %s, which looks like a retransmission",
        (int)rank, mf_duration_text(ctx, times_ns[worst]));
    mf_finding_evidence(&finding, stalls->name,
                        mf_tr(ctx,
                              "It moves %lld bytes in %s; %zu op(s) have such a transfer. By "
                              "default, a lost packet is sent again after about 4 s.",
                              (long long)mf_ints(ctx, stalls, "size_bytes")[worst],
                              mf_text(ctx, mf_strs(ctx, stalls, "op")[worst]), op_count));
    mf_finding_evidence(&finding, stalls->name,
                        has_peers ? mf_tr(ctx,
                                          "The op takes that long on all %zu captured ranks of its "
                                          "group, so none of them is merely late.",
                                          member_counts[worst])
                                  : mf_tr(ctx, "No other rank of its group is captured, and one "
                                               "that is late would look the same."));
    finding.advice =
        mf_tr(ctx, "Look for dropped and resent packets with `hccn_tool -i DEVICE -stat -g` on "
                   "both sides. Check the cable, and that PFC is on for the priority of "
                   "HCCL_RDMA_TC and HCCL_RDMA_SL in the cards and the switches.");
    mf_finding_add(ctx, &finding);
}

/* Copies on several links overlap, so what they lose is a bound, and the finding stays low. */
void report_alignment(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, alignment_table.name);
    const uint32_t *order = table ? mf_table_order(ctx, table, "-transit_us") : NULL;
    for (size_t i = 0; table && i < table->row_count; i++) {
        const size_t row = order[i];
        const int64_t time_ns = mf_ints(ctx, table, "transit_us")[row];
        const double share = mf_ratio(time_ns, mf_ints(ctx, table, "all_copies_us")[row]);
        const double rate = mf_reals(ctx, table, "bandwidth_gb_s")[row];
        const double aligned_rate = mf_reals(ctx, table, "aligned_gb_s")[row];
        const bool is_compared = !isnan(aligned_rate);
        if (is_compared ? rate >= SLOW_SHARE * aligned_rate ||
                              share * (1 - rate / aligned_rate) < LEAST_LOSS
                        : share < LEAST_UNCOMPARED_SHARE)
            continue;
        const char *transport = mf_text(ctx, mf_strs(ctx, table, "transport")[row]);
        mf_finding finding = mf_finding_create(ctx, "ascend.unaligned", MF_LOW);
        finding.confidence = is_compared ? MF_MEDIUM : MF_LOW;
        finding.impact_ns =
            is_compared ? llround((double)time_ns * (1 - rate / aligned_rate)) : MF_NULL_INT;
        mf_finding_subject_text(&finding, "transport", transport);
        finding.title = is_compared
                            ? mf_tr(ctx,
                                    "Unaligned copies, whose size is no multiple of 512 bytes, use "
                                    "%s at %.0f%% of the bandwidth of the others",
                                    transport, 100 * rate / aligned_rate)
                            : mf_tr(ctx,
                                    "Unaligned copies, whose size is no multiple of 512 bytes, "
                                    "take %.0f%% of the time of all copies between ranks",
                                    100 * share);
        mf_finding_evidence(&finding, "comm_bandwidth",
                            mf_tr(ctx, "On rank %d, %lld such copies of %s take %s at %.2f GB/s.",
                                  (int)mf_ints(ctx, table, "rank")[row],
                                  (long long)mf_ints(ctx, table, "packets")[row],
                                  mf_text(ctx, mf_strs(ctx, table, "packet_size")[row]),
                                  mf_duration_text(ctx, time_ns), rate));
        finding.advice = mf_tr(
            ctx,
            "Pad the tensors or buckets so that each rank's share is a multiple of 512 bytes.");
        mf_finding_add(ctx, &finding);
        return;
    }
}
