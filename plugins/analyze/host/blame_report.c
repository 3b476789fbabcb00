/* Findings and sections from the blamed gaps. */
#include "advice.h"
#include "outline.h"
#include "parts.h"

#define EVIDENCE (MF_ORDER_EVIDENCE + 70)
#define MAX_FINDINGS_PER_CAUSE 8
#define MAX_NOTED_RANKS 4
#define NEVER 2.0

typedef struct reporter {
    mf_context *ctx;
    mf_groups pairs; /* by trace and profile, beside `aligned` */
    records aligned;
    advisor *advisors;  /* by trace */
    uint32_t knowledge; /* of any aligned trace */
} reporter;

typedef struct cause_rule {
    const char *cause, *rule;
    /* Shares of the time that both recordings cover. */
    double low, medium, high;
    /* So much in one gap is worth a low finding, however long the recording. */
    int64_t notable_ns;
    void (*explain)(const reporter *self, record blamed, mf_finding *finding);
} cause_rule;

static advisor *advisor_for(const reporter *self, record blamed)
{
    return &self->advisors[int_of(blamed, "source")];
}

static void explain_descheduled(const reporter *self, record blamed, mf_finding *finding)
{
    mf_finding_subject_int(finding, "by_tid", int_of(blamed, "by_tid"));
    finding->title =
        mf_tr(blamed.ctx, "Rank %lld's device sat idle for %s while thread %s was displaced by %s",
              (long long)int_of(blamed, "rank"), duration_of(blamed, "time_us"),
              thread_text(blamed), holder_text(blamed));
    if (int_of(blamed, "by_tid") == 0)
        finding->title = mf_tr(
            self->ctx,
            "Rank %lld's device sat idle for %s while thread %s was runnable on an idle CPU",
            (long long)int_of(blamed, "rank"), duration_of(blamed, "time_us"), thread_text(blamed));
    if (int_of(blamed, "by_tid") == MF_NULL_INT)
        finding->confidence = MF_LOW;
    finding->advice = advise_on_holder(advisor_for(self, blamed), blamed);
}

static void explain_interrupted(const reporter *self, record blamed, mf_finding *finding)
{
    mf_finding_subject_text(finding, "irq_kind", text_of(blamed, "irq_kind"));
    mf_finding_subject_int(finding, "irq_number", int_of(blamed, "irq_number"));
    finding->title = mf_tr(
        blamed.ctx, "Rank %lld's device sat idle for %s while thread %s was interrupted by %s",
        (long long)int_of(blamed, "rank"), duration_of(blamed, "time_us"), thread_text(blamed),
        irq_text(blamed));
    finding->advice = advise_on_irq(advisor_for(self, blamed), blamed);
}

static void explain_asleep(const reporter *self, record blamed, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const int64_t waker = int_of(blamed, "by_tid");
    const bool is_by_irq = int_of(blamed, "irq_number") != MF_NULL_INT;
    if (waker != MF_NULL_INT)
        mf_finding_subject_int(finding, "by_tid", waker);
    finding->title = mf_tr(ctx,
                           "Rank %lld's device sat idle for %s while thread %s slept, until %s "
                           "woke it",
                           (long long)int_of(blamed, "rank"), duration_of(blamed, "time_us"),
                           thread_text(blamed), is_by_irq ? irq_text(blamed) : holder_text(blamed));
    if (waker > 0)
        finding->advice =
            mf_tr(ctx,
                  "It waits for %s, through a lock, the GIL or a queue. See in "
                  "host_waits whether that thread is short of CPU; if not, let it work "
                  "further ahead, as by prefetching.",
                  holder_text(blamed));
    else
        finding->advice =
            mf_tr(ctx,
                  "It waits for a timer, for I/O or for the device. `perf record -g -e "
                  "sched:sched_switch -t %lld` shows the call that blocks.",
                  (long long)int_of(blamed, "tid"));
}

static void explain_host_code(const reporter *self, record blamed, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->title = mf_tr(
        ctx, "Rank %lld's device sat idle for %s while thread %s ran slow host code",
        (long long)int_of(blamed, "rank"), duration_of(blamed, "time_us"), thread_text(blamed));
    finding->advice =
        mf_tr(ctx, "The thread had its CPU, so pinning will not help. Launch less often "
                   "(graph mode, fused operators, larger batches) and remove "
                   "synchronizing calls. Profiling with stacks also slows the host.");
    if (!(self->knowledge & KNOWS_IRQS))
        mf_finding_evidence(
            finding, coverage_table.name,
            mf_tr(ctx, "Interrupts are unknown; any that hit the thread are counted here."));
}

static void explain_unknown(const reporter *self, record blamed, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->title = mf_tr(ctx,
                           "The scheduler trace does not say what thread %lld did while rank "
                           "%lld's device waited %s for it",
                           (long long)int_of(blamed, "tid"), (long long)int_of(blamed, "rank"),
                           duration_of(blamed, "time_us"));
    finding->impact_ns = MF_NULL_INT;
    if (*text_of(blamed, "comm"))
        finding->advice = mf_tr(ctx, "Record wake-ups too, and with a buffer that loses no event.");
    else
        finding->advice = mf_tr(ctx, "The trace lacks this thread. Record all CPUs and, for a "
                                     "container, give --pid-mapping.");
}

static const cause_rule cause_rules[] = {
    {"descheduled", "host.descheduled", 0.002, 0.01, 0.10, 100000, explain_descheduled},
    {"interrupted", "host.interrupted", 0.002, 0.01, 0.10, 100000, explain_interrupted},
    {"asleep", "host.asleep", 0.02, 0.10, NEVER, 1000000, explain_asleep},
    {"host_code", "host.slow_code", 0.05, 0.20, NEVER, INT64_MAX, explain_host_code},
    {"unknown", "data.blame_unknown", 0.05, NEVER, NEVER, INT64_MAX, explain_unknown},
};

/* What one cause cost one thread, whoever was behind it. */
typedef struct burden {
    int64_t time_ns;
    double share;
    size_t row_count;
} burden;

/* Many small displacers add up, so a thread's largest row stands for its whole burden. */
static burden *weigh_rows(mf_context *ctx, const mf_table *blame)
{
    burden *burdens = MF_NEW(ctx, burden, blame->row_count);
    const mf_buckets threads = mf_group_by(ctx, blame, "source,profile,rank,cause,tid");
    for (size_t group = 0; group < threads.count; group++) {
        const uint32_t *rows = mf_bucket(&threads, group); /* the largest first */
        for (size_t i = 0; i < mf_bucket_size(&threads, group); i++) {
            const record blamed = {ctx, blame, rows[i]};
            const burden own = {int_of(blamed, "time_us"), real_of(blamed, "share"), 1};
            burden *whole = &burdens[rows[0]];
            *whole =
                (burden){mf_add_ns(whole->time_ns, own.time_ns), whole->share + own.share, i + 1};
            if (i > 0)
                burdens[rows[i]] = own;
        }
    }
    return burdens;
}

static void report_cause(const reporter *self, const cause_rule *rule, record blamed, burden weight)
{
    mf_context *ctx = self->ctx;
    const int64_t source = int_of(blamed, "source");
    const record lined_up =
        self->aligned
            .items[mf_groups_find(&self->pairs, MF_KEY(source, int_of(blamed, "profile")))];
    const mf_level severity = weight.share >= rule->high     ? MF_HIGH
                              : weight.share >= rule->medium ? MF_MEDIUM
                                                             : MF_LOW;
    mf_finding finding = mf_finding_create(ctx, rule->rule, severity);
    mf_parse_level(text_of(lined_up, "confidence"), &finding.confidence);
    mf_finding_subject_int(&finding, "tid", int_of(blamed, "tid"));
    finding.impact_ns = int_of(blamed, "time_us");
    rule->explain(self, blamed, &finding);
    if (finding.confidence == MF_LOW)
        finding.severity = MF_MIN(finding.severity, MF_MEDIUM);
    mf_finding_evidence(
        &finding, blame_table.name,
        mf_tr(ctx,
              "That is %.1f %% of the %s that both recordings cover, in %lld gap(s) "
              "that waited for this thread; the most in one gap is %s.",
              100 * real_of(blamed, "share"), duration_of(lined_up, "overlap_us"),
              (long long)int_of(blamed, "gaps"), duration_of(blamed, "max_us")));
    if (weight.row_count > 1)
        mf_finding_evidence(
            &finding, blame_table.name,
            mf_tr(ctx,
                  "With %zu other thread(s) or interrupt(s), this cause costs it %s, or %.1f %%.",
                  weight.row_count - 1, mf_duration_text(ctx, weight.time_ns), 100 * weight.share));
    mf_finding_evidence(&finding, alignment_table.name, alignment_text(lined_up));
    mf_finding_add(ctx, &finding);
}

static void report_causes(const reporter *self, const mf_table *blame)
{
    const uint32_t *rows = mf_table_order(self->ctx, blame, "-time_us");
    const burden *burdens = weigh_rows(self->ctx, blame);
    for (const cause_rule *rule = cause_rules; rule < cause_rules + MF_COUNT_OF(cause_rules);
         rule++) {
        for (size_t i = 0, count = 0; i < blame->row_count && count < MAX_FINDINGS_PER_CAUSE; i++) {
            const record blamed = {self->ctx, blame, rows[i]};
            if (!mf_equal(text_of(blamed, "cause"), rule->cause) ||
                int_of(blamed, "tid") == MF_NULL_INT ||
                (burdens[rows[i]].share < rule->low && int_of(blamed, "max_us") < rule->notable_ns))
                continue;
            report_cause(self, rule, blamed, burdens[rows[i]]);
            count++;
        }
    }
}

static const char *duration_if_known(const reporter *self, uint32_t needed, record rank,
                                     const char *column)
{
    return self->knowledge & needed ? duration_of(rank, column) : mf_tr(self->ctx, "unknown");
}

/* Adds the causes up by rank. */
static void publish_idle(const reporter *self, const mf_table *blame)
{
    mf_context *ctx = self->ctx;
    mf_table *idle = mf_table_create(ctx, &idle_table);
    const mf_buckets ranks = mf_group_by(ctx, blame, "rank");
    const mf_column *total = mf_column_find(idle, "idle_us");
    for (size_t group = 0; group < ranks.count; group++) {
        const uint32_t *rows = mf_bucket(&ranks, group);
        MF_APPEND(ctx, idle, mf_cell_int(int_of((record){ctx, blame, rows[0]}, "rank")));
        for (size_t i = 1; i < idle->column_count; i++)
            idle->columns[i].ints[group] = 0;
        for (size_t i = 0; i < mf_bucket_size(&ranks, group); i++) {
            const record blamed = {ctx, blame, rows[i]};
            const mf_column *part =
                mf_column_find(idle, mf_format(ctx, "%s_us", text_of(blamed, "cause")));
            part->ints[group] = mf_add_ns(part->ints[group], int_of(blamed, "time_us"));
            total->ints[group] = mf_add_ns(total->ints[group], int_of(blamed, "time_us"));
        }
    }
    mf_table_sort(ctx, idle, "rank");
    for (size_t row = 0; row < idle->row_count && idle->row_count <= MAX_NOTED_RANKS; row++) {
        const record rank = {ctx, idle, row};
        mf_note(ctx,
                "Rank %lld is idle for %s while traced. Descheduled: %s; interrupted: %s; asleep: "
                "%s; host code: %s.",
                (long long)int_of(rank, "rank"), duration_of(rank, "idle_us"),
                duration_if_known(self, KNOWS_STATES, rank, "descheduled_us"),
                duration_if_known(self, KNOWS_IRQS, rank, "interrupted_us"),
                duration_if_known(self, KNOWS_WAKES, rank, "asleep_us"),
                duration_of(rank, "host_code_us"));
    }
}

static void describe_blame(const reporter *self)
{
    mf_context *ctx = self->ctx;
    const outline shown = {.ctx = ctx, .knowledge = self->knowledge};
    add_section(
        &shown, &idle_table, 0,
        (mf_section){
            EVIDENCE, mf_tr(ctx, "Why The Device Waited"),
            mf_tr(ctx,
                  "The device's idle time while the scheduler was traced, by what the thread that "
                  "owed it the next task was doing. Queued gaps did not wait for the host."),
            .in_prompt = true});
    mf_report_section(ctx, &(mf_section){EVIDENCE + 1, "Device Idle Time By Thread And Cause",
                                         .table = blame_table.name,
                                         .columns = "rank,cause,time_us,share,gaps,max_us,tid,comm,"
                                                    "by_tid,by_comm,irq_name,cpu",
                                         .sort = "-time_us", .in_prompt = true});
    add_section(
        &shown, &gaps_table, 0,
        (mf_section){EVIDENCE + 2, mf_tr(ctx, "Gaps That Waited For The Host"),
                     mf_tr(ctx, "Those in which a thread was descheduled longest come first."),
                     .sort = "-descheduled_us,-interrupted_us,-gap_us"});
    mf_report_chart(ctx, &(mf_chart){EVIDENCE, "host_blame", "stacked", "Why The Device Waited",
                                     blame_table.name, "rank", "cause", .value = "time_us"});
    mf_report_color(ctx, "host_code", "#4e9a6b");
    mf_report_color(ctx, "asleep", "#5b8fd1");
    mf_report_color(ctx, "after_launch", "#9a86c4");
    mf_report_color(ctx, "queued", "#7f8c99");
    mf_report_color(ctx, "gap", "#7f8c99");
}

mf_status report_blame(mf_context *ctx)
{
    const mf_table *attempts = mf_table_find(ctx, attempts_table.name);
    if (!attempts)
        return mf_skip(ctx, "it needs both a device profile and a scheduler trace with switches");
    reporter self = {ctx, mf_groups_create(ctx, 2), report_alignment(ctx, attempts),
                     .advisors = MF_NEW(ctx, advisor, ctx->source_count)};
    mf_report_section(ctx, &(mf_section){EVIDENCE + 3, "Clock Alignment",
                                         "An offset is right when the profile's threads are on a "
                                         "CPU whenever one of their events starts.",
                                         .table = alignment_table.name});
    const mf_table *blame = mf_table_find(ctx, blame_table.name);
    if (!blame)
        return MF_OK;
    const records *cpus = records_by_source(ctx, &cpus_table);
    const records *traces = records_by_source(ctx, &traces_table);
    for (size_t i = 0; i < self.aligned.count; i++) {
        const int64_t source = int_of(self.aligned.items[i], "trace");
        mf_groups_add(&self.pairs, MF_KEY(source, int_of(self.aligned.items[i], "profile")));
        if (traces[source].count > 0)
            self.knowledge |= (uint32_t)int_of(traces[source].items[0], "knowledge");
        if (!self.advisors[source].ctx)
            self.advisors[source] = advisor_create(ctx, &cpus[source]);
    }
    report_causes(&self, blame);
    publish_idle(&self, blame);
    describe_blame(&self);
    return MF_OK;
}
