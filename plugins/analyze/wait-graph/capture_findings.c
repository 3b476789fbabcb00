/* The capture is judged before the job: time in which records are missing, or the profiler works.
 */
#include "suspects.h"

#include <moeflow/sdk/draft/ledger.h>

static bool never(const judge *self, mf_str cause_id)
{
    (void)self;
    (void)cause_id;
    return false;
}

typedef struct graph_tally {
    int64_t launch_count, empty_count;
    const char *call;
} graph_tally;

static graph_tally tally_graphs(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, empty_graphs_table.name);
    graph_tally sum = {0};
    for (size_t row = 0; table && row < table->row_count; row++) {
        sum.launch_count += mf_ints(ctx, table, "launches")[row];
        sum.empty_count += mf_ints(ctx, table, "empty")[row];
        sum.call = mf_text(ctx, mf_strs(ctx, table, "name")[0]);
    }
    return sum;
}

static const char *graph_advice(mf_context *ctx)
{
    return mf_tr(ctx, "Record fewer steps, so that the profiler's buffers hold them "
                      "all, or use a profiler that traces the kernels of graphs.");
}

/* A step that has lost all its tasks is not on the path. */
static void report_empty_steps(const judge *self)
{
    mf_context *ctx = self->ctx;
    const graph_tally sum = tally_graphs(ctx);
    if (sum.empty_count == 0)
        return;
    const bool is_notable = mf_ratio(sum.empty_count, sum.launch_count) >= 2 * self->min_share;
    mf_finding finding =
        mf_finding_create(ctx, "data.graph_kernels_missing", is_notable ? MF_MEDIUM : MF_LOW);
    finding.explains = EXPLAINS_HOST;
    finding.title = mf_tr(ctx, "The kernels of %lld of %lld graph launches (%s) are not recorded",
                          (long long)sum.empty_count, (long long)sum.launch_count, sum.call);
    mf_finding_evidence(&finding, NULL, mf_tr(ctx, "The device only looks idle while they run."));
    finding.advice = graph_advice(ctx);
    mf_finding_add(ctx, &finding);
}

static bool tell_empty_graphs(const judge *self, mf_finding *finding, const char *time)
{
    mf_context *ctx = self->ctx;
    const graph_tally sum = tally_graphs(ctx);
    if (sum.empty_count == 0)
        return false;
    finding->rule = "data.graph_kernels_missing";
    finding->title = mf_tr(
        ctx,
        "The kernels of %lld of %lld graph launches (%s) are not recorded, so %s only look idle",
        (long long)sum.empty_count, (long long)sum.launch_count, sum.call, time);
    finding->advice = graph_advice(ctx);
    return true;
}

static void report(judge *self, suspect *of, bool is_overhead)
{
    mf_context *ctx = self->ctx;
    examine(self, of);
    const char *time = mf_duration_text(ctx, of->path_ns);
    const double share = mf_ratio(of->path_ns, self->graph->wall_ns);
    mf_finding finding =
        mf_finding_create(ctx, is_overhead ? "data.profiler_overhead" : "data.unrecorded_work",
                          share >= 0.5               ? MF_HIGH
                          : share >= self->min_share ? MF_MEDIUM
                                                     : MF_LOW);
    finding.explains = share >= 2 * self->min_share ? EXPLAINS_HOST ",waiting" : NULL;
    finding.confidence = is_overhead ? MF_HIGH : MF_MEDIUM;
    if (is_overhead) {
        finding.title = mf_tr(ctx, "The profiler's own work (%s) holds the job up for %s",
                              mf_text(ctx, of->largest->detail), time);
        finding.advice = mf_tr(
            ctx, "This time is not the job's. Give the profiler warm-up steps, and record fewer.");
    } else if (!tell_empty_graphs(self, &finding, time)) {
        finding.title = of->largest->detail ? mf_tr(ctx,
                                                    "For %s the host waits in %s for a device that "
                                                    "shows nothing: that gap is unexplained",
                                                    time, mf_text(ctx, of->largest->detail))
                                            : mf_tr(ctx,
                                                    "For %s the device has work queued and shows "
                                                    "nothing: that gap is unexplained",
                                                    time);
        finding.advice = mf_tr(
            ctx, "The device probably ran work that the trace lacks: from before the capture, from "
                 "another process, or lost by the profiler. Record whole steps, after a warm-up.");
    }
    mf_finding_evidence(
        &finding, mf_time_ledger_table.name,
        mf_tr(ctx, "That is %.0f %% of the critical path, and no fault of the job.", 100 * share));
    show_suspect(self, &finding, of);
    mf_finding_add(ctx, &finding);
    change_release(self->graph, &of->change);
}

static void list_start_up_waits(const judge *self)
{
    const mf_job *job = &self->graph->job;
    for (uint32_t exchange = 0; exchange < job->exchanges.count; exchange++) {
        const int64_t shortest_ns = job->exchange_flags[exchange] & MF_EXCHANGE_START_UP
                                        ? shortest_call_ns(self->graph, exchange)
                                        : MF_NULL_INT;
        for (size_t i = 0;
             shortest_ns != MF_NULL_INT && i < mf_bucket_size(&job->exchanges, exchange); i++) {
            const uint32_t call = mf_bucket(&job->exchanges, exchange)[i];
            MF_APPEND(self->ctx, mf_table_create(self->ctx, &mf_start_up_waits_table),
                      mf_cell_int(rank_of(self->graph, mf_job_series_of(job, call)->worker)),
                      mf_cell_int(call_duration_ns(self->graph, call) - shortest_ns));
        }
    }
}

static void report_cut_waits(const judge *self)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const bool spoils = mf_ratio(unexplained_ns(job), job->wall_ns) > MAX_UNKNOWN_SHARE;
    mf_finding finding =
        mf_finding_create(ctx, "data.contradicting_waits", spoils ? MF_MEDIUM : MF_INFO);
    finding.explains = spoils ? EXPLAINS_HOST ",waiting" : NULL;
    finding.title = mf_tr(
        ctx, "%zu wait(s) contradict the order of the records, so the ranks are not fully checked",
        job->waits.cut_count);
    mf_finding_evidence(&finding, mf_time_ledger_table.name,
                        mf_tr(ctx, "No record explains %s of the critical path (%.0f %%).",
                              mf_duration_text(ctx, unexplained_ns(job)),
                              100 * mf_ratio(unexplained_ns(job), job->wall_ns)));
    finding.advice =
        mf_tr(ctx, "Calls may be matched wrongly: see rank_matches.csv. Check that the profiles "
                   "are of one run, and that all ranks call their groups in one order.");
    mf_finding_add(ctx, &finding);
}

void judge_capture(judge *self)
{
    if (self->graph->waits.cut_count > 0)
        report_cut_waits(self);
    list_start_up_waits(self);
    bool tells_gaps = false;
    const suspect_list all = list_suspects(self, never);
    for (suspect *at = all.items; at < all.items + all.count; at++) {
        const char *id = mf_text(self->ctx, at->cause.id);
        if (mf_list_contains(CAUSE_UNRECORDED "," CAUSE_OVERHEAD, id) &&
            is_worth_telling(self, at->path_ns, self->graph->wall_ns)) {
            report(self, at, mf_equal(id, CAUSE_OVERHEAD));
            tells_gaps |= mf_equal(id, CAUSE_UNRECORDED);
        }
    }
    if (!tells_gaps)
        report_empty_steps(self);
}
