/* What totals can tell without a timeline. Times are means over the ranks. */
#include "parts.h"

#include <moeflow/sdk/draft/ledger.h>
#include <string.h>

#define OPERATORS "operator_stats"

typedef struct totals {
    mf_context *ctx;
    const mf_table *table;
    const int64_t *ranks, *counts, *totals_ns, *longest_ns, *above_least_ns;
    const mf_str *ops, *core_types, *kinds, *stages;
    int64_t rank_count, kernel_ns;
} totals;

typedef struct group_sum {
    uint32_t first, least_waiting; /* rows */
    int64_t count, total_ns, above_least_ns, longest_ns;
} group_sum;

static group_sum sum_group(const totals *self, const mf_buckets *groups, size_t group)
{
    const uint32_t *rows = mf_bucket(groups, group);
    group_sum sum = {rows[0], rows[0], 0, 0, 0, 0};
    for (size_t i = 0; i < mf_bucket_size(groups, group); i++) {
        sum.count = mf_add_ns(sum.count, self->counts[rows[i]]);
        sum.total_ns = mf_add_ns(sum.total_ns, self->totals_ns[rows[i]]);
        sum.above_least_ns = mf_add_ns(sum.above_least_ns, self->above_least_ns[rows[i]]);
        sum.longest_ns = MF_MAX(sum.longest_ns, self->longest_ns[rows[i]]);
        if (self->totals_ns[rows[i]] < self->totals_ns[sum.least_waiting])
            sum.least_waiting = rows[i];
    }
    return sum;
}

/* The mean duration over the least. */
static double spread_of(const group_sum *sum)
{
    return mf_ratio(sum->total_ns, MF_MAX(sum->total_ns - sum->above_least_ns, 1));
}

static mf_finding create_finding(const totals *self, const char *rule, int64_t impact_ns)
{
    mf_finding finding =
        mf_finding_create(self->ctx, rule, mf_severity_of_gain(impact_ns, self->kernel_ns));
    finding.impact_ns = impact_ns;
    return finding;
}

/* `steady` is an exchange that runs as often and stays near its own minimum, or NULL. */
static void report_wait(const totals *self, const group_sum *sum, const group_sum *steady)
{
    mf_context *ctx = self->ctx;
    const char *op = mf_text(ctx, self->ops[sum->first]);
    const int64_t wait_ns = sum->above_least_ns / self->rank_count;
    mf_finding finding = create_finding(self, "summary.peer_wait", wait_ns);
    finding.confidence = steady ? MF_MEDIUM : MF_LOW;
    finding.severity = steady ? finding.severity : MF_MIN(finding.severity, MF_MEDIUM);
    finding.symptom = "waiting";
    mf_finding_subject_text(&finding, "op", op);
    finding.title =
        mf_tr(ctx, "%s waits for other ranks for an estimated %s, %.0f%% of the kernel time", op,
              mf_duration_text(ctx, wait_ns), 100 * mf_ratio(wait_ns, self->kernel_ns));
    finding.advice = mf_tr(ctx, "Look for the rank that arrives last, and not for a faster kernel: "
                                "record a timeline on every rank, and analyze them together.");
    mf_finding_evidence(
        &finding, OPERATORS,
        mf_tr(ctx,
              "Its mean of %s is %.1f times its minimum. The estimate takes the minimum for the "
              "transfer, and the rest for waiting.",
              mf_duration_text(ctx, sum->total_ns / sum->count), spread_of(sum)));
    mf_finding_evidence(
        &finding, OPERATORS,
        steady ? mf_tr(ctx,
                       "%s runs as often and takes only %.1f times its own minimum, so messages of "
                       "different sizes do not explain it.",
                       mf_text(ctx, self->ops[steady->first]), spread_of(steady))
               : mf_tr(ctx, "Messages of different sizes would look the same in a summary."));
    if (sum->longest_ns >= wait_ns / 2) {
        finding.severity = MF_LOW;
        mf_finding_evidence(&finding, OPERATORS,
                            mf_tr(ctx,
                                  "One call of %s makes most of it: the ranks may have started "
                                  "recording at different times.",
                                  mf_duration_text(ctx, sum->longest_ns)));
    } else if (self->totals_ns[sum->least_waiting] < sum->total_ns / self->rank_count / 2) {
        const int64_t rank = self->ranks[sum->least_waiting];
        mf_finding_subject_int(&finding, "rank", rank);
        finding.title =
            mf_tr(ctx, "%s; rank %lld waits least, and is likely the one that they wait for",
                  finding.title, (long long)rank);
        const int64_t source = mf_ints(ctx, self->table, "source")[sum->least_waiting];
        mf_finding_evidence(&finding, OPERATORS,
                            mf_tr(ctx, "In %s it takes only %s.", ctx->sources[source]->path,
                                  mf_duration_text(ctx, self->totals_ns[sum->least_waiting])));
    }
    mf_finding_add(ctx, &finding);
}

static void find_waits(const totals *self)
{
    mf_context *ctx = self->ctx;
    const double least_spread = mf_option_real(ctx, "wait_spread");
    const mf_buckets ops = mf_group_by(ctx, self->table, "op");
    MF_VECTOR(group_sum) exchanges = {0};
    for (size_t i = 0; i < ops.count; i++) {
        const group_sum sum = sum_group(self, &ops, i);
        if (sum.above_least_ns > 0)
            *MF_PUSH(ctx, &exchanges) = sum;
    }
    for (size_t i = 0; i < exchanges.count; i++) {
        const group_sum *sum = &exchanges.items[i], *steady = NULL;
        if (spread_of(sum) < least_spread ||
            mf_severity_of_gain(sum->above_least_ns / self->rank_count, self->kernel_ns) == MF_LOW)
            continue;
        for (size_t j = 0; j < exchanges.count; j++) {
            const group_sum *other = &exchanges.items[j];
            if (other->count == sum->count && spread_of(other) < least_spread)
                steady = other;
        }
        report_wait(self, sum, steady);
    }
}

static void find_ai_cpu_operators(const totals *self)
{
    mf_context *ctx = self->ctx;
    const mf_buckets ops = mf_group_by(ctx, self->table, "op,core_type");
    for (size_t i = 0; i < ops.count; i++) {
        const group_sum sum = sum_group(self, &ops, i);
        const int64_t time_ns = sum.total_ns / self->rank_count;
        if (!mf_equal(mf_text(ctx, self->core_types[sum.first]), "AI_CPU") ||
            !mf_equal(mf_text(ctx, self->kinds[sum.first]), "compute") ||
            mf_severity_of_gain(time_ns, self->kernel_ns) == MF_LOW)
            continue;
        const char *op = mf_text(ctx, self->ops[sum.first]);
        mf_finding finding = create_finding(self, "summary.ai_cpu", time_ns);
        mf_finding_subject_text(&finding, "op", op);
        finding.title = mf_tr(ctx, "%s runs on the AI CPU, for %.0f%% of the kernel time", op,
                              100 * mf_ratio(time_ns, self->kernel_ns));
        finding.advice = mf_tr(ctx, "Use a data type or an operator that the AI cores support.");
        mf_finding_evidence(&finding, OPERATORS,
                            mf_tr(ctx, "It runs %lld times, for %s on average.",
                                  (long long)sum.count,
                                  mf_duration_text(ctx, sum.total_ns / MF_MAX(sum.count, 1))));
        mf_finding_add(ctx, &finding);
    }
}

/* A launch also takes long when the device's queue is full, so only short kernels count. */
static void find_eager_launches(const totals *self)
{
    enum { SHORT_KERNEL_NS = 20000 };
    mf_context *ctx = self->ctx;
    const mf_table *calls = mf_table_find(ctx, mf_host_calls_table.name);
    int64_t launch_ns = 0, launch_count = 0;
    for (size_t row = 0; calls && row < calls->row_count; row++) {
        if (!strstr(mf_text(ctx, mf_strs(ctx, calls, "name")[row]), "LaunchKernel"))
            continue;
        launch_ns = mf_add_ns(launch_ns, mf_ints(ctx, calls, "total_us")[row] / self->rank_count);
        launch_count =
            mf_add_ns(launch_count, mf_ints(ctx, calls, "count")[row] / self->rank_count);
    }
    if (launch_count == 0 || self->kernel_ns == 0 || launch_ns <= self->kernel_ns ||
        self->kernel_ns / launch_count > SHORT_KERNEL_NS)
        return;
    mf_finding finding =
        create_finding(self, "summary.eager_launches", launch_ns - self->kernel_ns);
    finding.severity = MF_MIN(finding.severity, MF_MEDIUM);
    finding.confidence = MF_MEDIUM;
    finding.title =
        mf_tr(ctx, "Launching the kernels takes longer than running them: %s against %s",
              mf_duration_text(ctx, launch_ns), mf_duration_text(ctx, self->kernel_ns));
    finding.advice = mf_tr(ctx, "Capture the step in a graph, or fuse small kernels.");
    mf_finding_evidence(&finding, calls->name,
                        mf_tr(ctx, "There are %lld launches; the totals include any warm-up.",
                              (long long)launch_count));
    mf_finding_add(ctx, &finding);
}

static void report_overview(const totals *self)
{
    mf_context *ctx = self->ctx;
    const mf_buckets stages = mf_group_by(ctx, self->table, "stage");
    group_sum largest = {0};
    for (size_t i = 0; i < stages.count; i++) {
        const group_sum sum = sum_group(self, &stages, i);
        largest = sum.total_ns > largest.total_ns ? sum : largest;
    }
    mf_finding finding = mf_finding_create(ctx, "summary.no_timeline", MF_LOW);
    finding.title =
        largest.total_ns == 0
            ? mf_tr(ctx, "The summary has no kernel times; only its host calls are listed")
            : mf_tr(ctx,
                    "The largest stage is %s, with %.0f%% of the kernel time; idle time, steps and "
                    "overlap were not checked",
                    mf_text(ctx, self->stages[largest.first]),
                    100 * mf_ratio(largest.total_ns / self->rank_count, self->kernel_ns));
    finding.advice = mf_tr(ctx, "A summary has no timeline. Analyze the profile that it came from "
                                "to see what the device waits for.");
    mf_finding_evidence(
        &finding, mf_stage_summary_table.name,
        mf_tr(ctx, "Kernels and copies take %s in all.", mf_duration_text(ctx, self->kernel_ns)));
    mf_finding_add(ctx, &finding);
}

static void describe_report(mf_context *ctx)
{
    static const mf_section SECTIONS[] = {
        {MF_ORDER_EVIDENCE + 40, "Stages In The Summary",
         "Nothing says which kernels overlap, so the shares are of the durations added up.",
         "stage_summary", "rank,stage,count,total_us,share", "-total_us", .in_prompt = true},
        {MF_ORDER_EVIDENCE + 41, "Operators In The Summary", NULL, OPERATORS,
         "rank,op,core_type,stage,count,total_us,avg_us,min_us,max_us,share", "-total_us",
         .in_prompt = true}};
    for (size_t i = 0; i < MF_COUNT_OF(SECTIONS); i++)
        mf_report_section(ctx, &SECTIONS[i]);
    mf_report_chart(ctx, &(mf_chart){MF_ORDER_EVIDENCE + 40, "summary_stages", "stacked",
                                     "Kernel Time By Stage", "stage_summary", "rank", "stage",
                                     "total_us"});
}

mf_status judge_totals(mf_context *ctx)
{
    const mf_table *table = mf_table_get(ctx, summary_operators_table.name);
    totals self = {ctx,
                   table,
                   mf_ints(ctx, table, "rank"),
                   mf_ints(ctx, table, "count"),
                   mf_ints(ctx, table, "total_ns"),
                   mf_ints(ctx, table, "max_ns"),
                   mf_ints(ctx, table, "above_least_ns"),
                   mf_strs(ctx, table, "op"),
                   mf_strs(ctx, table, "core_type"),
                   mf_strs(ctx, table, "kind"),
                   mf_strs(ctx, table, "stage"),
                   (int64_t)MF_MAX(mf_group_by(ctx, table, "rank").count, 1),
                   0};
    for (size_t row = 0; row < table->row_count; row++)
        self.kernel_ns = mf_add_ns(self.kernel_ns, self.totals_ns[row]);
    self.kernel_ns /= self.rank_count;
    find_waits(&self);
    find_ai_cpu_operators(&self);
    find_eager_launches(&self);
    report_overview(&self);
    describe_report(ctx);
    return MF_OK;
}
