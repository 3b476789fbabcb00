/* Findings from a scheduler trace alone: first by runnable wait, then by rate. */
#include "advice.h"
#include "parts.h"

#include <moeflow/sdk/general/stream.h>

/* Runnable wait, as a share of the trace. */
#define MEDIUM_WAIT_SHARE 0.02
#define HIGH_WAIT_SHARE 0.10
/* A thread that gets nineteen of every twenty moments that it asks for is not starved. */
#define MIN_WAIT_SHARE_OF_DEMAND 0.05
#define MIN_WAIT_NS 1000000
/* Rates are not judged for a thread that ran less. */
#define MIN_ON_CPU_NS 5000000
#define MIN_ON_CPU_SHARE 0.01
#define MAX_WAIT_FINDINGS 5
#define MAX_FINDINGS_PER_RATE 5
#define NAMED_HOLDERS 3

typedef struct judge {
    mf_context *ctx;
    record trace;
    const records *waits, *holders, *rates, *irqs;
    advisor advice;
    bool has_blame; /* gap blame says which threads matter to the device */
    size_t finding_count;
} judge;

static mf_finding finding_on(const judge *self, const char *rule, mf_level severity, record thread)
{
    mf_finding finding =
        mf_finding_create(self->ctx, rule, self->has_blame ? MF_MIN(severity, MF_LOW) : severity);
    mf_finding_subject_int(&finding, "tid", int_of(thread, "tid"));
    finding.confidence = int_of(self->trace, "is_whole") ? MF_HIGH : MF_MEDIUM;
    return finding;
}

static void add_finding(judge *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    if (self->trace.table->row_count > 1) {
        const char *path = mf_stream_name(ctx->sources[int_of(self->trace, "source")]->path);
        mf_finding_subject_text(finding, "path", path);
        mf_finding_evidence(finding, summary_table.name, mf_tr(ctx, "The trace is %s.", path));
    }
    mf_finding_add(ctx, finding);
    self->finding_count++;
}

/* Up to `limit` rows of one thread. */
static records rows_of(mf_context *ctx, const records *all, int64_t tid, size_t limit)
{
    records found = {0};
    for (size_t i = 0; i < all->count && found.count < limit; i++) {
        if (int_of(all->items[i], "tid") == tid)
            *MF_PUSH(ctx, &found) = all->items[i];
    }
    return found;
}

static void report_wait(judge *self, record wait, const records *holds)
{
    mf_context *ctx = self->ctx;
    const record longest = holds->items[0];
    const bool is_holder_known = int_of(longest, "by_tid") != MF_NULL_INT;
    const bool is_high = real_of(wait, "wait_share") >= HIGH_WAIT_SHARE && is_holder_known;
    mf_finding finding =
        finding_on(self, "host.runnable_wait", is_high ? MF_HIGH : MF_MEDIUM, wait);
    /* The thread may have run on a CPU whose events are missing. */
    if (is_holder_known)
        mf_finding_subject_int(&finding, "by_tid", int_of(longest, "by_tid"));
    else
        finding.confidence = MF_LOW;
    finding.impact_ns = int_of(wait, "wait_us");
    finding.title = mf_tr(ctx, "Thread %s waited %s for a CPU, longest behind %s",
                          thread_text(wait), duration_of(wait, "wait_us"), holder_text(longest));
    if (int_of(longest, "by_tid") == 0)
        finding.title = mf_tr(ctx, "Thread %s waited %s for a CPU, longest while that CPU was idle",
                              thread_text(wait), duration_of(wait, "wait_us"));
    mf_finding_evidence(&finding, waits_table.name,
                        mf_tr(ctx,
                              "It was runnable without a CPU for %.1f %% of the trace, and ran for "
                              "%s. Its longest wait was %s.",
                              100 * real_of(wait, "wait_share"), duration_of(wait, "on_cpu_us"),
                              duration_of(wait, "max_wait_us")));
    for (size_t i = 0; i < holds->count; i++)
        mf_finding_evidence(&finding, holders_table.name,
                            mf_tr(ctx, "For %s the CPU was held by %s, mainly CPU %lld.",
                                  duration_of(holds->items[i], "held_us"),
                                  holder_text(holds->items[i]),
                                  (long long)int_of(holds->items[i], "cpu")));
    if (!(int_of(self->trace, "knowledge") & KNOWS_WAKES))
        mf_finding_evidence(&finding, coverage_table.name,
                            mf_tr(ctx, "Its waits after wake-ups are unknown, and come on top."));
    finding.advice = advise_on_holder(&self->advice, longest);
    add_finding(self, &finding);
}

static void judge_waits(judge *self)
{
    for (size_t i = 0; i < self->waits->count && self->finding_count < MAX_WAIT_FINDINGS; i++) {
        const record wait = self->waits->items[i];
        const int64_t wait_ns = int_of(wait, "wait_us");
        if (real_of(wait, "wait_share") < MEDIUM_WAIT_SHARE || wait_ns < MIN_WAIT_NS ||
            int_of(wait, "held_us") == MF_NULL_INT)
            return;
        if (is_kernel_thread(text_of(wait, "comm")) ||
            mf_ratio(wait_ns, mf_add_ns(wait_ns, int_of(wait, "on_cpu_us"))) <
                MIN_WAIT_SHARE_OF_DEMAND)
            continue;
        const records holds = rows_of(self->ctx, self->holders, int_of(wait, "tid"), NAMED_HOLDERS);
        if (holds.count > 0)
            report_wait(self, wait, &holds);
    }
}

static void explain_switches(judge *self, record thread, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const long long switches = int_of(thread, "switches");
    const long long preempted = int_of(thread, "preempted");
    finding->title = mf_tr(ctx, "Thread %s is switched out %.0f times a second",
                           thread_text(thread), real_of(thread, "switches_per_s"));
    if (preempted != MF_NULL_INT)
        mf_finding_evidence(
            finding, rates_table.name,
            mf_tr(ctx, "%lld of its %lld switches were preemptions.", preempted, switches));
    if (preempted > switches / 2)
        finding->advice = advise_pinning(&self->advice, int_of(thread, "tid"), MF_NULL_INT);
    else
        finding->advice =
            mf_tr(ctx,
                  "Look for a contended lock or the GIL, and hand it work in larger pieces. `perf "
                  "record -g -e sched:sched_switch -t %lld` shows where it blocks.",
                  (long long)int_of(thread, "tid"));
}

static void explain_moves(judge *self, record thread, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->title = mf_tr(ctx, "Thread %s moves to another CPU %.0f times a second",
                           thread_text(thread), real_of(thread, "moves_per_s"));
    const long long moves = int_of(thread, "moves");
    mf_finding_evidence(
        finding, rates_table.name,
        int_of(self->trace, "knowledge") & KNOWS_MIGRATIONS
            ? mf_tr(ctx, "It was migrated %lld times, and each time left its caches behind.", moves)
            : mf_tr(ctx, "Migrations are unknown, but it resumed on another CPU %lld times.",
                    moves));
    finding->advice = advise_pinning(&self->advice, int_of(thread, "tid"), MF_NULL_INT);
}

static void explain_interrupts(judge *self, record thread, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->title = mf_tr(ctx, "Interrupts take %.1f %% of the CPU time of thread %s",
                           100 * real_of(thread, "irq_share"), thread_text(thread));
    finding->impact_ns = int_of(thread, "irq_us");
    const records hits = rows_of(ctx, self->irqs, int_of(thread, "tid"), NAMED_HOLDERS);
    for (size_t i = 0; i < hits.count; i++)
        mf_finding_evidence(finding, thread_irqs_table.name,
                            mf_tr(ctx, "%s hit it %lld time(s), for %s.", irq_text(hits.items[i]),
                                  (long long)int_of(hits.items[i], "count"),
                                  duration_of(hits.items[i], "time_us")));
    if (hits.count > 0)
        finding->advice = advise_on_irq(&self->advice, hits.items[0]);
}

typedef struct rate_rule {
    const char *rule;
    const char *column;
    double warning, severe;
    const char *limits;
    /* The count or time behind the rate. Too little of it makes any rate in a short trace. */
    const char *amount;
    int64_t min_amount;
    void (*explain)(judge *self, record thread, mf_finding *finding);
} rate_rule;

static bool is_over_limit(const judge *self, const rate_rule *rule, record thread)
{
    const int64_t on_cpu_ns = int_of(thread, "on_cpu_us");
    return real_of(thread, rule->column) >= rule->warning &&
           int_of(thread, rule->amount) >= rule->min_amount && on_cpu_ns >= MIN_ON_CPU_NS &&
           mf_ratio(on_cpu_ns, int_of(self->trace, "length_ns")) >= MIN_ON_CPU_SHARE &&
           !is_kernel_thread(text_of(thread, "comm"));
}

static void judge_rate(judge *self, const rate_rule *rule)
{
    mf_context *ctx = self->ctx;
    const records *threads = self->rates;
    uint32_t *over = MF_NEW(ctx, uint32_t, threads->count);
    int64_t *amounts = MF_NEW(ctx, int64_t, threads->count);
    int64_t *levels = MF_NEW(ctx, int64_t, threads->count);
    size_t count = 0;
    for (uint32_t i = 0; i < threads->count; i++) {
        if (!is_over_limit(self, rule, threads->items[i]))
            continue;
        over[count++] = i;
        amounts[i] = -int_of(threads->items[i], rule->amount);
        levels[i] = real_of(threads->items[i], rule->column) > rule->severe ? -MF_MEDIUM : -MF_LOW;
    }
    mf_sort_rows_by_key(ctx, over, count, amounts);
    mf_sort_rows_by_key(ctx, over, count, levels);
    for (size_t i = 0; i < MF_MIN(count, MAX_FINDINGS_PER_RATE); i++) {
        const record thread = threads->items[over[i]];
        mf_finding finding = finding_on(self, rule->rule, (mf_level)-levels[over[i]], thread);
        rule->explain(self, thread, &finding);
        mf_finding_evidence(
            &finding, rates_table.name,
            mf_tr(ctx, "%s %zu thread(s) reach the first limit.", rule->limits, count));
        add_finding(self, &finding);
    }
}

static void judge_rates(judge *self)
{
    mf_context *ctx = self->ctx;
    const rate_rule rules[] = {
        {"host.context_switches", "switches_per_s", 1000, 5000,
         mf_tr(ctx, "1,000 a second is a warning, and above 5,000 is severe."), "switches", 50,
         explain_switches},
        {"host.migrations", "moves_per_s", 10, 50,
         mf_tr(ctx, "10 a second is a warning, and above 50 is severe."), "moves", 10,
         explain_moves},
        {"host.interrupt_share", "irq_share", 0.01, 0.05,
         mf_tr(ctx, "1 %% is a warning, and above 5 %% is severe."), "irq_us", 250000,
         explain_interrupts},
    };
    for (size_t i = 0; i < MF_COUNT_OF(rules); i++)
        judge_rate(self, &rules[i]);
}

static bool *find_blamed_traces(mf_context *ctx)
{
    bool *has_blame = MF_NEW(ctx, bool, ctx->source_count);
    const mf_table *attempts = mf_table_find(ctx, attempts_table.name);
    for (size_t row = 0; attempts && row < attempts->row_count; row++) {
        const record attempt = {ctx, attempts, row};
        has_blame[int_of(attempt, "trace")] |= mf_equal(text_of(attempt, "status"), "aligned");
    }
    return has_blame;
}

void judge_threads(mf_context *ctx)
{
    const mf_table *traces = mf_table_get(ctx, traces_table.name);
    const records *waits = records_by_source(ctx, &waits_table);
    const records *holders = records_by_source(ctx, &holders_table);
    const records *rates = records_by_source(ctx, &rates_table);
    const records *irqs = records_by_source(ctx, &thread_irqs_table);
    const records *cpus = records_by_source(ctx, &cpus_table);
    const bool *has_blame = find_blamed_traces(ctx);
    bool is_all_well = true;
    for (size_t row = 0; row < traces->row_count; row++) {
        const record described = {ctx, traces, row};
        const int64_t source = int_of(described, "source");
        judge self = {ctx,
                      described,
                      &waits[source],
                      &holders[source],
                      &rates[source],
                      &irqs[source],
                      advisor_create(ctx, &cpus[source]),
                      .has_blame = has_blame[source]};
        judge_waits(&self);
        judge_rates(&self);
        is_all_well &= self.finding_count == 0 && !self.has_blame &&
                       int_of(described, "knowledge") & KNOWS_STATES;
    }
    if (is_all_well)
        mf_note(ctx, "As far as the recorded events tell, no host thread is short of CPU.");
}
