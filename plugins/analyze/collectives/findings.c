/* Many small messages, and a size that is slow. */
#include "parts.h"

#include <moeflow/sdk/draft/gains.h>

/* Of a rank's time. What is below is no finding. */
#define LEAST_SHARE 0.02
/* For small messages that cannot be merged: their latency is the price of the parallel plan. */
#define LEAST_DEPENDENT_SHARE 0.1
#define MANY_CALLS 16

typedef struct messages_view {
    const mf_table *table;
    const mf_str *collectives;
    const int64_t *group_sizes, *bytes, *counts, *least_ns, *walls_ns;
    const int64_t *is_small, *merged_counts, *merged_ns, *better_bytes, *expected_ns;
} messages_view;

static const char *size_text(mf_context *ctx, int64_t size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    while (unit + 1 < MF_COUNT_OF(units) && size_bytes >> 10 * (unit + 1) > 0)
        unit++;
    return mf_format(ctx, "%.4g %s", (double)size_bytes / (double)(INT64_C(1) << 10 * unit),
                     units[unit]);
}

static int64_t times_count(int64_t time_ns, int64_t count)
{
    return count > 0 && time_ns > INT64_MAX / count ? INT64_MAX : time_ns * count;
}

/* Without a replay the saving may hide behind computing, so it is a bound, and no more than low.
 * False when the gain is not worth a finding. */
static bool rate_finding(mf_context *ctx, mf_finding *finding, const char *cause,
                         const char *collective, int64_t saved_ns, int64_t wall_ns)
{
    const mf_gain gain = mf_find_gain(ctx, cause, collective);
    finding->impact_ns = gain.is_replayed ? MF_MIN(gain.gain_ns, saved_ns) : saved_ns;
    finding->severity =
        gain.is_found ? mf_severity_of_gain(finding->impact_ns, gain.before_ns) : MF_LOW;
    mf_finding_subject_text(finding, "collective", collective);
    return mf_ratio(finding->impact_ns, gain.is_found ? gain.before_ns : wall_ns) >= LEAST_SHARE;
}

typedef struct small_calls {
    int64_t count, merged_count, merged_ns, transfer_ns, largest_bytes, wall_ns;
} small_calls;

static void report_small(mf_context *ctx, const char *collective, const small_calls *small)
{
    mf_finding finding = mf_finding_create(ctx, "comm.small_messages", MF_LOW);
    finding.confidence = MF_MEDIUM;
    mf_finding_evidence(&finding, collectives_table.name,
                        mf_tr(ctx,
                              "On one rank, %lld calls of up to %s take %s without their waiting. "
                              "Latency sets that time, not their size.",
                              (long long)small->count, size_text(ctx, small->largest_bytes),
                              mf_duration_text(ctx, small->transfer_ns)));
    if (rate_finding(ctx, &finding, SMALL_CAUSE, collective, small->merged_ns, small->wall_ns) &&
        small->merged_count >= MANY_CALLS) {
        finding.title =
            mf_tr(ctx,
                  "Many small messages: %lld %s calls of up to %s each follow another, and could "
                  "be merged",
                  (long long)small->merged_count, collective, size_text(ctx, small->largest_bytes));
        finding.advice =
            mf_tr(ctx, "Send them as one message: flatten the tensors into a buffer, coalesce the "
                       "calls, or raise the size of the gradient buckets.");
    } else if (mf_ratio(small->transfer_ns - small->merged_ns, small->wall_ns) >=
               LEAST_DEPENDENT_SHARE) {
        finding.severity = MF_LOW;
        finding.impact_ns = MF_NULL_INT;
        finding.title =
            mf_tr(ctx,
                  "Many small messages: %lld %s calls of up to %s are bound by latency, and run "
                  "for %.0f%% of the time",
                  (long long)small->count, collective, size_text(ctx, small->largest_bytes),
                  100 * mf_ratio(small->transfer_ns, small->wall_ns));
        finding.advice =
            mf_tr(ctx, "Work lies between them, and faster links would not help. For gradients, "
                       "raise the size of the buckets. Otherwise give each call more tokens, use a "
                       "smaller group, or turn on the engine's low-latency collectives.");
    } else {
        return;
    }
    mf_finding_add(ctx, &finding);
}

/* Of each collective, the capture with the least: the others' times hold more waiting. */
static void report_small_messages(mf_context *ctx, const messages_view *all)
{
    const mf_buckets groups = mf_group_by(ctx, all->table, "collective,source,rank");
    mf_groups collectives = mf_groups_create(ctx, 1);
    small_calls *least = MF_NEW(ctx, small_calls, groups.count);
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t *rows = mf_bucket(&groups, group);
        small_calls sum = {.wall_ns = all->walls_ns[*rows]};
        for (const uint32_t *row = rows; row < rows + mf_bucket_size(&groups, group); row++) {
            if (!all->is_small[*row])
                continue;
            sum.count += all->counts[*row];
            sum.merged_count += all->merged_counts[*row];
            sum.merged_ns = mf_add_ns(sum.merged_ns, all->merged_ns[*row]);
            sum.transfer_ns =
                mf_add_ns(sum.transfer_ns, times_count(all->least_ns[*row], all->counts[*row]));
            sum.largest_bytes = MF_MAX(sum.largest_bytes, all->bytes[*row]);
        }
        small_calls *kept = &least[mf_groups_add(&collectives, MF_KEY(all->collectives[*rows]))];
        if (sum.count >= MANY_CALLS && (kept->count == 0 || sum.transfer_ns < kept->transfer_ns))
            *kept = sum;
    }
    for (size_t i = 0; i < collectives.count; i++) {
        if (least[i].count > 0)
            report_small(ctx, mf_text(ctx, (mf_str)*mf_groups_key(&collectives, i)), &least[i]);
    }
}

static int64_t lost_ns(const messages_view *all, size_t row)
{
    return all->expected_ns[row] == MF_NULL_INT
               ? 0
               : times_count(all->least_ns[row] - all->expected_ns[row], all->counts[row]);
}

static void report_slow(mf_context *ctx, const messages_view *all, size_t row, size_t witness_count)
{
    const char *collective = mf_text(ctx, all->collectives[row]);
    const bool has_all_ranks = witness_count > 1 && (int64_t)witness_count >= all->group_sizes[row];
    mf_finding finding = mf_finding_create(ctx, "comm.slow_size", MF_LOW);
    if (!rate_finding(ctx, &finding, SLOW_CAUSE, collective, lost_ns(all, row), all->walls_ns[row]))
        return;
    const char *size = size_text(ctx, all->bytes[row]);
    const char *better = size_text(ctx, all->better_bytes[row]);
    mf_finding_subject_int(&finding, "bytes", all->bytes[row]);
    finding.confidence = has_all_ranks ? MF_HIGH : MF_MEDIUM;
    finding.severity = has_all_ranks ? finding.severity : MF_MIN(finding.severity, MF_MEDIUM);
    finding.title =
        mf_tr(ctx,
              "The rate of %s collapses at %s: it takes %.1f times as long as messages of %s show "
              "to be needed",
              collective, size, mf_ratio(all->least_ns[row], all->expected_ns[row]), better);
    mf_finding_evidence(&finding, collectives_table.name,
                        mf_tr(ctx,
                              "The fastest of its %lld calls takes %s, at %.2f GB/s. Cut or padded "
                              "to %s, it would take %s.",
                              (long long)all->counts[row],
                              mf_duration_text(ctx, all->least_ns[row]),
                              mf_ratio(all->bytes[row], all->least_ns[row]), better,
                              mf_duration_text(ctx, all->expected_ns[row])));
    if (!has_all_ranks)
        mf_finding_evidence(&finding, collectives_table.name,
                            mf_tr(ctx, "A rank that was not captured and is always as late for "
                                       "this call would look the same."));
    finding.advice =
        mf_tr(ctx, "Time that size alone, with nccl-tests or HCCL's test tool. If it is slow there "
                   "too, change the size, or the algorithm or buffer that the library picks for "
                   "it: NCCL_ALGO and NCCL_PROTO, or HCCL_ALGO and HCCL_BUFFSIZE.");
    mf_finding_add(ctx, &finding);
}

/* A size must be slow on every rank that has it: one on which it is fast arrives last. Of each
 * collective the size that loses most is reported. */
static void report_slow_sizes(mf_context *ctx, const messages_view *all)
{
    const mf_buckets groups = mf_group_by(ctx, all->table, "collective,group,bytes");
    mf_groups collectives = mf_groups_create(ctx, 1);
    struct {
        size_t row, witness_count;
    } *worst = mf_alloc(ctx, groups.count, sizeof *worst);
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t *rows = mf_bucket(&groups, group);
        size_t least = *rows;
        for (size_t i = 0; i < mf_bucket_size(&groups, group); i++)
            least = lost_ns(all, rows[i]) < lost_ns(all, least) ? rows[i] : least;
        const uint32_t place = mf_groups_add(&collectives, MF_KEY(all->collectives[least]));
        if (lost_ns(all, least) >
            (worst[place].witness_count > 0 ? lost_ns(all, worst[place].row) : 0)) {
            worst[place].row = least;
            worst[place].witness_count = mf_bucket_size(&groups, group);
        }
    }
    for (size_t i = 0; i < collectives.count; i++) {
        if (worst[i].witness_count > 0)
            report_slow(ctx, all, worst[i].row, worst[i].witness_count);
    }
}

void write_findings(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, messages_table.name);
    /* Labelled inputs are runs to compare, and have no common verdict. */
    if (!table || mf_column_find(table, "label"))
        return;
    const messages_view all = {table,
                               mf_strs(ctx, table, "collective"),
                               mf_ints(ctx, table, "group_size"),
                               mf_ints(ctx, table, "bytes"),
                               mf_ints(ctx, table, "count"),
                               mf_ints(ctx, table, "least_ns"),
                               mf_ints(ctx, table, "wall_ns"),
                               mf_ints(ctx, table, "is_small"),
                               mf_ints(ctx, table, "merged"),
                               mf_ints(ctx, table, "merged_ns"),
                               mf_ints(ctx, table, "better_bytes"),
                               mf_ints(ctx, table, "expected_ns")};
    report_small_messages(ctx, &all);
    report_slow_sizes(ctx, &all);
}
