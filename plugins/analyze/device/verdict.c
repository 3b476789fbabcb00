/* The triage verdict, and the findings that say where its time goes. */
#include "sums.h"

#include <math.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/general/next_command.h>
#include <moeflow/sdk/report/chart_data.h>
#include <moeflow/sdk/vendor/step_times.h>

/* Of the devices' time. */
#define NOTABLE_SHARE 0.05
/* Causes of the ledger. */
#define MAY_BE_TRANSFER "transfer,waiting_for_peers,unknown"
#define ON_THE_DEVICE "compute,transfer"

enum { MAX_NAMES_LISTED = 3 };

typedef struct job {
    mf_context *ctx;
    const mf_table *triage;
    MF_VECTOR(uint32_t) rows; /* of the devices that have a verdict */
    double compute_pct, exposed_pct, free_pct;
    int64_t whole_ns, exposed_ns;
} job;

static int64_t sum_of(const job *self, const char *column)
{
    return sum_rows(mf_ints(self->ctx, self->triage, column), self->rows.items, self->rows.count);
}

/* Every device counts alike, as in Ascend's script. */
static double mean_pct(const job *self, const char *column)
{
    int64_t hundredths = 0;
    for (size_t i = 0; i < self->rows.count; i++)
        hundredths += llround(100 * mf_reals(self->ctx, self->triage, column)[self->rows.items[i]]);
    return round((double)hundredths / (double)self->rows.count) / 100;
}

static const char *per_device(const job *self, int64_t sum_ns)
{
    return mf_duration_text(self->ctx, mean_ns(sum_ns, self->rows.count));
}

/* Some tables are lacking for the devices that have only stored step times. */
static size_t timeline_count(const job *self)
{
    const mf_table *steps = mf_table_find(self->ctx, steps_table.name);
    return steps ? mf_group_by(self->ctx, steps, "source,rank,device").count : 0;
}

/* "a 3.1 ms, b 1.2 ms" on a mean device; NULL for none. */
static const char *list_largest(const job *self, const char *table, const char *name_column,
                                const char *column)
{
    mf_context *ctx = self->ctx;
    const named_sums sums = largest_sums(ctx, table, name_column, column);
    const size_t device_count = timeline_count(self);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(sums.count, MAX_NAMES_LISTED); i++) {
        const char *name = mf_text(ctx, sums.items[i].name);
        mf_putf(&list, "%s%s %s", i ? ", " : "",
                mf_equal(name_column, "stage") ? mf_chart_word(ctx, name) : name,
                mf_duration_text(ctx, mean_ns(sums.items[i].sum, device_count)));
    }
    return sums.count ? mf_buffer_text(&list) : NULL;
}

static mf_finding start_verdict(const job *self, const char *rule, mf_level severity,
                                const char *column)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, rule, severity);
    mf_finding_evidence(&finding, triage_table.name,
                        mf_tr(ctx, "Compute %.2f%%, exposed communication %.2f%%, free %.2f%%.",
                              self->compute_pct, self->exposed_pct, self->free_pct));
    if (self->rows.count < 2 || !column)
        return finding;
    const double *shares_pct = mf_reals(ctx, self->triage, column);
    uint32_t highest = self->rows.items[0], lowest = highest;
    for (size_t i = 1; i < self->rows.count; i++) {
        const uint32_t row = self->rows.items[i];
        highest = shares_pct[row] > shares_pct[highest] ? row : highest;
        lowest = shares_pct[row] < shares_pct[lowest] ? row : lowest;
    }
    const int64_t *ranks = mf_ints(ctx, self->triage, "rank");
    mf_finding_evidence(&finding, triage_table.name,
                        mf_tr(ctx,
                              "Over %zu devices, the deciding share runs from %.2f%% on rank %lld "
                              "to %.2f%% on rank %lld.",
                              self->rows.count, shares_pct[lowest], (long long)ranks[lowest],
                              shares_pct[highest], (long long)ranks[highest]));
    return finding;
}

static void tell_overlap(const job *self, mf_finding *finding)
{
    const int64_t overlap_ns = sum_of(self, "overlap_us");
    const int64_t comm_ns = mf_add_ns(overlap_ns, sum_of(self, "exposed_comm_us"));
    if (comm_ns > 0)
        mf_finding_evidence(finding, breakdown_table.name,
                            mf_tr(self->ctx, "Compute hides %.2f%% of the %s of communication.",
                                  100 * mf_ratio(overlap_ns, comm_ns), per_device(self, comm_ns)));
}

static void tell_longest_gap(mf_context *ctx, mf_finding *finding)
{
    const mf_table *gaps = mf_table_find(ctx, gaps_table.name);
    if (!gaps || gaps->row_count == 0)
        return;
    const uint32_t row = mf_table_order(ctx, gaps, "-gap_us")[0];
    mf_finding_evidence(finding, gaps->name,
                        mf_tr(ctx, "The longest gap is %s, on rank %lld before %s (%s).",
                              mf_duration_text(ctx, mf_ints(ctx, gaps, "gap_us")[row]),
                              (long long)mf_ints(ctx, gaps, "rank")[row],
                              mf_text(ctx, mf_strs(ctx, gaps, "next_kernel")[row]),
                              mf_text(ctx, mf_strs(ctx, gaps, "cause")[row])));
}

/* The part of the critical path that has one of these causes; NaN without a ledger of several
 * ranks. */
static double path_share(const job *self, const char *causes)
{
    mf_context *ctx = self->ctx;
    const mf_table *ledger = mf_table_find(ctx, mf_time_ledger_table.name);
    double share = ledger && self->rows.count > 1 ? 0 : NAN;
    for (size_t row = 0; ledger && row < ledger->row_count; row++) {
        if (mf_list_contains(causes, mf_text(ctx, mf_strs(ctx, ledger, "cause")[row])))
            share += mf_reals(ctx, ledger, "share")[row];
    }
    return share;
}

/* "Host-bound" is the triage's name for much free time. The launches say whether it is earned. */
static void explain_free_time(const job *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const int64_t free_ns = sum_of(self, "free_us");
    const int64_t late_ns = sum_of(self, "host_late_us"), copy_ns = sum_of(self, "copy_us");
    const int64_t queued_ns = sum_of(self, "queued_us"), wait_ns = sum_of(self, "stream_wait_us");
    const int64_t unknown_ns = free_ns - late_ns - copy_ns - queued_ns - wait_ns;
    const int64_t largest_ns =
        MF_MAX(MF_MAX(late_ns, copy_ns), MF_MAX(MF_MAX(queued_ns, wait_ns), unknown_ns));
    if (unknown_ns < free_ns)
        mf_finding_evidence(finding, triage_table.name,
                            mf_tr(ctx,
                                  "Of the free time, %s precedes a late launch, %s is copies, %s "
                                  "lies between queued tasks and %s waits for another stream.",
                                  per_device(self, late_ns), per_device(self, copy_ns),
                                  per_device(self, queued_ns), per_device(self, wait_ns)));
    finding->confidence = late_ns >= free_ns / 2 ? MF_HIGH : MF_MEDIUM;
    if (largest_ns == late_ns)
        finding->advice =
            mf_tr(ctx, "Launch less: capture graphs, fuse small kernels or raise the "
                       "batch size, and take data loading off the critical path. "
                       "Recording stacks and shapes slows the host, so check without.");
    else if (largest_ns == copy_ns)
        finding->advice =
            mf_tr(ctx, "Copies hold up the kernels. Use pinned memory and a stream of "
                       "their own, or keep the data on the device.");
    else if (largest_ns == queued_ns)
        finding->advice = mf_tr(ctx, "The host is ahead, and the device loses time between tasks. "
                                     "Fuse small kernels or capture graphs.");
    else if (largest_ns == wait_ns)
        finding->advice = mf_tr(ctx, "The host is ahead, and streams wait for each other. Look at "
                                     "the events between them at the longest gaps.");
    else
        finding->advice = mf_tr(ctx, "The launches are not on record, so the cause is unknown. "
                                     "Profile with CPU activity, and keep the timeline.");
}

static bool has_accelerator(const job *self)
{
    const mf_str *devices = mf_strs(self->ctx, self->triage, "device");
    for (size_t i = 0; i < self->rows.count; i++) {
        if (!mf_equal(mf_text(self->ctx, devices[self->rows.items[i]]), MF_HOST_DEVICE))
            return true;
    }
    return false;
}

/* Nothing is launched there, so free time is the code between the operators. */
static void tell_time_outside_operators(const job *self, mf_finding *finding)
{
    finding->title = mf_tr(
        self->ctx, "%.1f%% of the time passes outside operators and communication", self->free_pct);
    finding->advice = mf_tr(self->ctx, "Look at the code between the operators; a recording with "
                                       "Python stacks (with_stack=True) names it.");
}

static void report_host_bound(const job *self)
{
    mf_finding finding = start_verdict(self, "device.host_bound", MF_MEDIUM, "free_pct");
    finding.title = mf_tr(self->ctx,
                          "Host-bound: the device neither computes nor communicates for %.1f%% of "
                          "the time",
                          self->free_pct);
    finding.impact_ns = mean_ns(sum_of(self, "free_us"), self->rows.count);
    finding.symptom = "idle";
    if (has_accelerator(self))
        explain_free_time(self, &finding);
    else
        tell_time_outside_operators(self, &finding);
    if (path_share(self, ON_THE_DEVICE) > 1 - 2 * NOTABLE_SHARE) {
        finding.severity = MF_LOW;
        finding.advice = mf_tr(
            self->ctx, "The critical path is kernels and transfers, so a faster host would gain "
                       "little: the free devices wait for other ranks, or records are missing.");
    }
    tell_longest_gap(self->ctx, &finding);
    const char *calls = list_largest(self, mf_host_calls_table.name, "name", "self_us");
    if (calls)
        mf_finding_evidence(&finding, mf_host_calls_table.name,
                            mf_tr(self->ctx, "The host spends most time in: %s.", calls));
    mf_finding_add(self->ctx, &finding);
}

/* NULL when this run has compared the ranks already. */
static const char *ranks_command(const job *self)
{
    return self->rows.count > 1 && !mf_table_find(self->ctx, "slow_ranks")
               ? mf_command_on_sources(self->ctx, "ranks", NULL)
               : NULL;
}

/* Returns the time in receives, where a pipeline stage waits for its neighbour. */
static int64_t tell_bubble(const job *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const int64_t bubble_ns = sum_column(ctx, mf_table_find(ctx, mf_step_trace_table.name),
                                         mf_step_time_name(MF_STEP_BUBBLE));
    if (mf_ratio(bubble_ns, self->whole_ns) >= NOTABLE_SHARE)
        mf_finding_evidence(
            finding, mf_step_trace_table.name,
            mf_tr(ctx, "Receives, the pipeline's bubble, take %s.", per_device(self, bubble_ns)));
    return bubble_ns;
}

static void tell_scatter(const job *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->severity = MF_LOW;
    mf_finding_evidence(finding, mf_time_ledger_table.name,
                        mf_tr(ctx,
                              "Transfers hold at most %.1f%% of the critical path. The rest is "
                              "waiting for whichever rank comes last.",
                              100 * path_share(self, MAY_BE_TRANSFER)));
    finding->advice = mf_tr(ctx, "A faster network would gain little. Overlap the exchanges with "
                                 "compute, so that small delays of one rank stop no other.");
}

static void explain_exposure(const job *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    finding->impact_ns = mean_ns(self->exposed_ns, self->rows.count);
    tell_overlap(self, finding);
    const named_sums stages =
        largest_sums(ctx, mf_stage_summary_table.name, "stage", "exposed_comm_us");
    const char *stage = stages.count ? mf_text(ctx, stages.items[0].name) : NULL;
    if (stage) {
        mf_finding_subject_text(finding, "stage", stage);
        mf_finding_evidence(
            finding, mf_stage_summary_table.name,
            mf_tr(ctx, "Exposed communication by stage: %s.",
                  list_largest(self, mf_stage_summary_table.name, "stage", "exposed_comm_us")));
    }
    const bool moves_tokens = stage && mf_list_contains("dispatch,combine", stage);
    if (tell_bubble(self, finding) > sum_of(self, "exposed_comm_us") / 3)
        finding->advice = mf_tr(ctx, "Pipeline stages wait for each other. Use more micro-batches "
                                     "or an interleaved schedule, and balance the stages.");
    else if (path_share(self, MAY_BE_TRANSFER) < 2 * NOTABLE_SHARE)
        tell_scatter(self, finding);
    else if (!moves_tokens && !ranks_command(self) && self->rows.count > 1)
        finding->advice = mf_tr(
            ctx, "Overlap the communication with compute, or send fewer and larger messages.");
    else if (moves_tokens)
        finding->advice = mf_tr(ctx, "Dispatch and combine include the wait for the slowest rank, "
                                     "so check the balance of the experts first. Then hide them "
                                     "behind a second micro-batch or the shared expert.");
    else
        finding->advice = mf_tr(ctx, "A collective includes the wait for the slowest rank, so "
                                     "compare the ranks first. Then overlap it with compute, or "
                                     "send fewer and larger messages.");
    finding->next_command = ranks_command(self);
}

static void report_exposure(const job *self, bool is_verdict)
{
    mf_context *ctx = self->ctx;
    mf_finding finding =
        is_verdict
            ? start_verdict(self, "device.communication_bound", MF_MEDIUM, "exposed_comm_pct")
            : mf_finding_create(ctx, "device.exposed_communication", MF_MEDIUM);
    finding.title =
        is_verdict
            ? mf_tr(ctx, "Communication-bound: %.1f%% of the time is exposed communication",
                    self->exposed_pct)
            : mf_tr(ctx, "Exposed communication takes %.1f%% of the time", self->exposed_pct);
    explain_exposure(self, &finding);
    finding.symptom = "waiting";
    mf_finding_add(ctx, &finding);
}

static void report_busy(const job *self, bool is_compute_bound)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = is_compute_bound
                             ? start_verdict(self, "device.compute_bound", MF_INFO, "compute_pct")
                             : start_verdict(self, "device.no_bottleneck", MF_INFO, NULL);
    finding.title =
        is_compute_bound
            ? mf_tr(ctx, "Compute-bound: kernels compute for %.1f%% of the time", self->compute_pct)
            : mf_tr(ctx, "No bottleneck: neither the host, compute nor communication dominates");
    tell_overlap(self, &finding);
    const char *stages = list_largest(self, mf_stage_summary_table.name, "stage", "own_us");
    const char *operators = list_largest(self, mf_operator_stats_table.name, "op", "own_us");
    if (stages && operators) {
        mf_finding_evidence(&finding, mf_stage_summary_table.name,
                            mf_tr(ctx, "The longest stages: %s.", stages));
        mf_finding_evidence(&finding, mf_operator_stats_table.name,
                            mf_tr(ctx, "The longest operators: %s.", operators));
    }
    finding.advice = mf_tr(ctx, "Further gains lie in the longest kernels. Check them against the "
                                "roofline with `moeflow kernels`.");
    mf_finding_add(ctx, &finding);
}

static void report_unknown(mf_context *ctx)
{
    mf_finding finding = mf_finding_create(ctx, "device.bound_unknown", MF_INFO);
    finding.title = mf_tr(ctx, "No compute kernel is on record, so the bottleneck is unknown");
    mf_finding_evidence(&finding, triage_table.name,
                        mf_tr(ctx, "What shows as free time may well be compute."));
    finding.advice = mf_tr(ctx, "Analyze a timeline that holds the kernels too.");
    mf_finding_add(ctx, &finding);
}

static void report_syncs(const job *self)
{
    mf_context *ctx = self->ctx;
    const named_sums syncs = largest_sums(ctx, idle_causes_table.name, "sync", "total_us");
    if (syncs.count == 0 || mf_ratio(syncs.items[0].sum, self->whole_ns) < NOTABLE_SHARE)
        return;
    const char *call = mf_text(ctx, syncs.items[0].name);
    mf_finding finding = mf_finding_create(ctx, "device.host_sync", MF_MEDIUM);
    mf_finding_subject_text(&finding, "sync", call);
    finding.symptom = "sync";
    finding.confidence = MF_MEDIUM;
    finding.impact_ns = MF_MIN(mean_ns(syncs.items[0].sum, self->rows.count),
                               mean_ns(sum_of(self, "free_us"), self->rows.count));
    finding.title = mf_tr(ctx, "The device runs dry after the host waits for it in %s", call);
    mf_finding_evidence(&finding, idle_causes_table.name,
                        mf_tr(ctx,
                              "Gaps that open during this call and end with a late launch add up "
                              "to %s.",
                              per_device(self, syncs.items[0].sum)));
    finding.advice = mf_tr(ctx, "While it waits, the host cannot launch ahead. Look for .item(), "
                                ".cpu(), nonzero() and token counts read back per expert, and keep "
                                "those values on the device.");
    mf_finding_add(ctx, &finding);
}

static void report_peer_waits(const job *self)
{
    mf_context *ctx = self->ctx;
    const int64_t wait_ns =
        sum_column(ctx, mf_table_find(ctx, mf_stage_summary_table.name), "peer_wait_us");
    if (mf_ratio(wait_ns, self->whole_ns) < NOTABLE_SHARE)
        return;
    mf_finding finding = mf_finding_create(ctx, "device.peer_wait", MF_MEDIUM);
    finding.confidence = MF_MEDIUM;
    finding.impact_ns = mean_ns(wait_ns, self->rows.count);
    finding.title = mf_tr(ctx, "Waiting for other ranks before exchanges takes %.1f%% of the time",
                          100 * mf_ratio(wait_ns, self->whole_ns));
    mf_finding_evidence(
        &finding, mf_stage_summary_table.name,
        mf_tr(ctx, "Notify and barrier kernels that no compute hides: %s.",
              list_largest(self, mf_stage_summary_table.name, "stage", "peer_wait_us")));
    finding.advice = mf_tr(ctx, "These kernels move no tokens, so suspect a late rank and not a "
                                "slow link. Compare the traces of all ranks with `moeflow ranks`.");
    finding.next_command = ranks_command(self);
    finding.symptom = "waiting";
    mf_finding_add(ctx, &finding);
}

static void leave_start_up_out(job *self)
{
    mf_context *ctx = self->ctx;
    const int64_t exposed_ns = sum_of(self, "exposed_comm_us");
    const int64_t waited_ns =
        MF_MIN(sum_column(ctx, mf_table_find(ctx, "start_up_waits"), "time_ns"), exposed_ns);
    self->exposed_ns = exposed_ns - waited_ns;
    if (waited_ns == 0)
        return;
    self->whole_ns -= waited_ns;
    self->compute_pct = 100 * mf_ratio(sum_of(self, "compute_us"), self->whole_ns);
    self->exposed_pct = 100 * mf_ratio(self->exposed_ns, self->whole_ns);
    self->free_pct = 100 * mf_ratio(sum_of(self, "free_us"), self->whole_ns);
}

void judge_bound(mf_context *ctx)
{
    job self = {.ctx = ctx, .triage = mf_table_get(ctx, triage_table.name)};
    for (uint32_t row = 0; row < self.triage->row_count; row++) {
        if (mf_ints(ctx, self.triage, "compute_us")[row] > 0)
            *MF_PUSH(ctx, &self.rows) = row;
    }
    if (self.rows.count == 0) {
        report_unknown(ctx);
        return;
    }
    self.compute_pct = mean_pct(&self, "compute_pct");
    self.exposed_pct = mean_pct(&self, "exposed_comm_pct");
    self.free_pct = mean_pct(&self, "free_pct");
    self.whole_ns = mf_add_ns(mf_add_ns(sum_of(&self, "compute_us"), sum_of(&self, "free_us")),
                              sum_of(&self, "exposed_comm_us"));
    leave_start_up_out(&self);
    const bound verdict = bound_of(self.compute_pct, self.exposed_pct, self.free_pct);
    if (verdict == BOUND_HOST)
        report_host_bound(&self);
    else if (verdict != BOUND_COMMUNICATION)
        report_busy(&self, verdict == BOUND_COMPUTE);
    if (self.exposed_pct > MAX_EXPOSED_PCT)
        report_exposure(&self, verdict == BOUND_COMMUNICATION);
    report_syncs(&self);
    report_peer_waits(&self);
}
