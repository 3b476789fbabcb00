/* These findings say where communication time goes. Naming a slow rank or link is for `ranks`. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/general/next_command.h>

#define WAIT_BOUND_SHARE 0.5
/* A rank stands out when it waits less than this share of the median. */
#define STANDOUT_SHARE 0.5
/* Small packets are slow below this share of their transport's best class. */
#define SLOW_PACKET_SHARE 0.5
/* What they must cost, of the elapsed time. */
#define SMALL_PACKET_SHARE 0.1

typedef struct totals {
    int64_t ops, elapse_ns, transit_ns, wait_ns, sync_ns, untimed_ops, untimed_ns;
    bool has_current_rule; /* on a rank with untimed ops */
} totals;

static int64_t sum_of(mf_context *ctx, const mf_table *table, const char *column)
{
    const int64_t *cells = mf_ints(ctx, table, column);
    int64_t sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum = mf_add_ns(sum, cells[row]);
    return sum;
}

static bool could_change_rule(mf_context *ctx, const mf_table *summary)
{
    const mf_str current = mf_intern(ctx, "current");
    for (size_t row = 0; row < summary->row_count; row++) {
        if (mf_strs(ctx, summary, "plane_rule")[row] == current &&
            mf_ints(ctx, summary, "untimed_ops")[row] > 0)
            return true;
    }
    return false;
}

static double percent(int64_t part, int64_t whole)
{
    return 100 * mf_ratio(part, whole);
}

static void report_untimed_ops(mf_context *ctx, const totals *all)
{
    if (all->untimed_ops == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "comm.no_transit", MF_LOW);
    finding.title = mf_tr(ctx,
                          "%zu of %zu communication ops move data but show no transit time, so "
                          "their idle time is overstated",
                          (size_t)all->untimed_ops, (size_t)all->ops);
    mf_finding_evidence(&finding, summary_table.name,
                        mf_tr(ctx,
                              "Their data moves on other planes than the one that is timed. They "
                              "take %.0f%% of the communication time.",
                              percent(all->untimed_ns, all->elapse_ns)));
    finding.advice =
        all->has_current_rule
            ? mf_tr(ctx, "Do not read their idle time as a host problem. Try --plane-rule legacy, "
                         "which times a plane that moves data.")
            : mf_tr(ctx, "Do not read their idle time as a host problem. Bandwidths and links "
                         "count every plane, and hold.");
    mf_warn(ctx, "%s", mf_tr(ctx, "%s. %s", finding.title, finding.advice));
    mf_finding_add(ctx, &finding);
}

static void add_least_waiting_rank(mf_context *ctx, const mf_table *summary, mf_finding *finding)
{
    const int64_t *elapses_ns = mf_ints(ctx, summary, "elapse_us");
    const int64_t *waits_ns = mf_ints(ctx, summary, "wait_us");
    const int64_t *op_counts = mf_ints(ctx, summary, "ops");
    size_t least = 0;
    for (size_t row = 1; row < summary->row_count; row++) {
        if (op_counts[row] != op_counts[0])
            return;
        least = elapses_ns[row] < elapses_ns[least] ? row : least;
    }
    const int64_t median_ns = mf_median(ctx, waits_ns, summary->row_count);
    if (mf_ratio(waits_ns[least], median_ns) >= STANDOUT_SHARE || median_ns <= 0)
        return;
    const char *text =
        mf_tr(ctx,
              "Rank %d waits least, %s against a median of %s, as does a rank that "
              "the others wait for.",
              (int)mf_ints(ctx, summary, "rank")[least], mf_duration_text(ctx, waits_ns[least]),
              mf_duration_text(ctx, median_ns));
    mf_finding_evidence(finding, summary_table.name, text);
    mf_note(ctx, "%s", text);
}

static void report_waiting(mf_context *ctx, const mf_table *summary, const totals *all)
{
    if (mf_ratio(all->wait_ns, all->elapse_ns) < WAIT_BOUND_SHARE)
        return;
    mf_finding finding = mf_finding_create(ctx, "comm.waiting", MF_LOW);
    finding.confidence = all->untimed_ops > 0 ? MF_MEDIUM : MF_HIGH;
    finding.impact_ns = mf_median(ctx, mf_ints(ctx, summary, "wait_us"), summary->row_count);
    finding.title = mf_tr(ctx, "%.0f%% of the communication time is spent waiting for other ranks",
                          percent(all->wait_ns, all->elapse_ns));
    mf_finding_evidence(&finding, summary_table.name,
                        mf_tr(ctx,
                              "Over all ranks, %s is wait and %s is transit. %.0f%% of the wait "
                              "comes before any data moves.",
                              mf_duration_text(ctx, all->wait_ns),
                              mf_duration_text(ctx, all->transit_ns),
                              percent(all->sync_ns, all->wait_ns)));
    add_least_waiting_rank(ctx, summary, &finding);
    finding.advice =
        mf_ratio(all->sync_ns, all->wait_ns) >= WAIT_BOUND_SHARE
            ? mf_tr(ctx, "The ranks arrive at different times, so faster links would "
                         "not help. Find the rank that arrives last, from the profiles "
                         "of all ranks.")
            : mf_tr(ctx, "The ranks wait between transfers, for the slowest part of "
                         "each round. Look for a slow link or uneven message sizes.");
    if (summary->row_count > 1)
        finding.next_command = mf_command_on_sources(ctx, "ranks", NULL);
    mf_finding_add(ctx, &finding);
}

/* `rows` are one transport's classes, ascending. Transfers overlap, so the cost is a bound. */
static void report_small_packets(mf_context *ctx, const mf_table *bandwidth, const uint32_t *rows,
                                 size_t count, const totals *all, size_t rank_count)
{
    const double *speeds = mf_reals(ctx, bandwidth, "bandwidth_gb_s");
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = speeds[rows[i]] > speeds[rows[best]] || isnan(speeds[rows[best]]) ? i : best;
    int64_t packets = 0;
    int64_t size_bytes = 0;
    int64_t time_ns = 0;
    for (const uint32_t *row = rows; row < rows + best; row++) {
        if (!(speeds[*row] < SLOW_PACKET_SHARE * speeds[rows[best]]))
            continue;
        packets = mf_add_ns(packets, mf_ints(ctx, bandwidth, "packets")[*row]);
        size_bytes = mf_add_ns(size_bytes, mf_ints(ctx, bandwidth, "size_bytes")[*row]);
        time_ns = mf_add_ns(time_ns, mf_ints(ctx, bandwidth, "transit_us")[*row]);
    }
    const double speed = mf_ratio(size_bytes, time_ns);
    const double lost_ns = packets > 0 ? (double)time_ns * (1 - speed / speeds[rows[best]]) : 0;
    if (!(lost_ns > SMALL_PACKET_SHARE * (double)all->elapse_ns))
        return;
    const char *transport = mf_text(ctx, mf_strs(ctx, bandwidth, "transport")[rows[0]]);
    mf_finding finding = mf_finding_create(ctx, "comm.small_packets", MF_LOW);
    mf_finding_subject_text(&finding, "transport", transport);
    finding.confidence = MF_MEDIUM;
    finding.impact_ns = (lost_ns < (double)all->elapse_ns ? (int64_t)lost_ns : all->elapse_ns) /
                        (int64_t)rank_count;
    finding.title =
        mf_tr(ctx, "Small packets use %s at %.0f%% of the bandwidth that large ones reach",
              transport, 100 * speed / speeds[rows[best]]);
    mf_finding_evidence(
        &finding, bandwidth_table.name,
        mf_tr(ctx, "%zu small transfers take %s at %.2f GB/s; those of %s reach %.2f GB/s.",
              (size_t)packets, mf_duration_text(ctx, time_ns), speed,
              mf_text(ctx, mf_strs(ctx, bandwidth, "packet_size")[rows[best]]),
              speeds[rows[best]]));
    finding.advice = mf_tr(ctx, "Send fewer and larger messages: fuse tensors, raise the bucket or "
                                "batch size, or check that HCCL_BUFFSIZE does not cut them up.");
    mf_finding_add(ctx, &finding);
}

void write_findings(mf_context *ctx, const mf_table *summary, const mf_table *bandwidth)
{
    const totals all = {sum_of(ctx, summary, "ops"),        sum_of(ctx, summary, "elapse_us"),
                        sum_of(ctx, summary, "transit_us"), sum_of(ctx, summary, "wait_us"),
                        sum_of(ctx, summary, "sync_us"),    sum_of(ctx, summary, "untimed_ops"),
                        sum_of(ctx, summary, "untimed_us"), could_change_rule(ctx, summary)};
    /* Labelled inputs are runs to compare, and have no common verdict. */
    if (all.elapse_ns <= 0 || mf_column_find(summary, "label"))
        return;
    mf_note(ctx, "Communication: %zu ops on %zu rank(s), %s each; %.0f%% transit, %.0f%% wait.",
            (size_t)all.ops, mf_group_by(ctx, summary, "rank").count,
            mf_duration_text(ctx, all.elapse_ns / (int64_t)summary->row_count),
            percent(all.transit_ns, all.elapse_ns), percent(all.wait_ns, all.elapse_ns));
    report_untimed_ops(ctx, &all);
    report_waiting(ctx, summary, &all);
    const mf_buckets transports = mf_group_by(ctx, bandwidth, "transport");
    for (size_t i = 0; i < transports.count; i++)
        report_small_packets(ctx, bandwidth, mf_bucket(&transports, i),
                             mf_bucket_size(&transports, i), &all, summary->row_count);
}
