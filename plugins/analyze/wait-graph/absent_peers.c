/* A late peer whose profile is absent. A collective's tasks name the peer that they waited for, but
 * in a ring that is only the neighbour. It is a culprit where the captured ranks agree on it. */
#include "judge.h"

#include <moeflow/sdk/draft/ledger.h>

/* Of a rank's waits for named peers. */
#define MIN_AGREEMENT 0.6

typedef struct late_peer {
    int64_t rank; /* or null */
    bool is_global;
    index_list workers;
    int64_t waited_ns;
} late_peer;

/* Returns false where the group's ranks are not declared, and the number is that within the group.
 */
static bool global_rank(const graph *self, const mf_table *table, size_t row, int64_t *rank)
{
    const mf_ranks members =
        mf_job_group_ranks(&self->job, mf_strs(self->ctx, table, "group")[row]);
    *rank = mf_ints(self->ctx, table, "peer")[row];
    if ((size_t)*rank >= members.count)
        return false;
    *rank = members.items[*rank];
    return true;
}

static late_peer find_late_peer(const graph *self)
{
    mf_context *ctx = self->ctx;
    int64_t *waits_ns = MF_NEW(ctx, int64_t, self->job.captures.count);
    const mf_table *table = mf_table_find(ctx, peer_waits_table.name);
    late_peer found = {MF_NULL_INT};
    int64_t *all_ns = MF_NEW(ctx, int64_t, self->job.captures.count);
    const uint32_t *order =
        table && table->row_count ? mf_table_order(ctx, table, "-waited_ns") : NULL;
    for (size_t i = 0; order && i < table->row_count; i++) {
        const uint32_t capture = capture_of_row(self, table, order[i]);
        const int64_t waited_ns = mf_ints(ctx, table, "waited_ns")[order[i]];
        int64_t rank = 0;
        const bool is_global = global_rank(self, table, order[i], &rank);
        if (capture == NONE)
            continue;
        if (found.rank == MF_NULL_INT)
            found = (late_peer){rank, is_global};
        all_ns[capture] = mf_add_ns(all_ns[capture], waited_ns);
        waits_ns[capture] = mf_add_ns(waits_ns[capture], rank == found.rank ? waited_ns : 0);
    }
    for (size_t capture = 0; capture < self->job.captures.count; capture++) {
        if (all_ns[capture] > 0 && mf_ratio(waits_ns[capture], all_ns[capture]) < MIN_AGREEMENT)
            return (late_peer){MF_NULL_INT};
        if (all_ns[capture] > 0)
            *MF_PUSH(ctx, &found.workers) = self->job.captures.items[capture].worker;
        found.waited_ns = MF_MAX(found.waited_ns, waits_ns[capture]);
    }
    return found.workers.count > 1 && mf_job_find_worker(&self->job, found.rank) == MF_NO_GROUP
               ? found
               : (late_peer){MF_NULL_INT};
}

/* A rank waits inside a call for so long as the absent peer is later than it. What remains after
 * the last captured arrival is the call's node, and all of that but the transfer is such waiting.
 */
void weigh_absent_peers(graph *self)
{
    const size_t count = self->job.captures.count;
    int64_t *waits_ns = MF_NEW(self->ctx, int64_t, count);
    const mf_table *table = mf_table_find(self->ctx, peer_waits_table.name);
    if (!table || (self->job.workers.count > 1 && !self->job.has_missing_ranks))
        return;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t capture = capture_of_row(self, table, row);
        int64_t rank = 0;
        global_rank(self, table, row, &rank);
        if (capture != NONE && mf_job_find_worker(&self->job, rank) == MF_NO_GROUP)
            waits_ns[capture] =
                mf_add_ns(waits_ns[capture], mf_ints(self->ctx, table, "waited_ns")[row]);
    }
    int64_t *calls_ns = MF_NEW(self->ctx, int64_t, count),
            *nodes_ns = MF_NEW(self->ctx, int64_t, count);
    for (size_t call = 0; call < self->job.calls.count; call++) {
        if (self->row_of_call[call] == NONE)
            continue;
        const uint32_t capture = lane_of_row(self, self->row_of_call[call])->capture;
        calls_ns[capture] = mf_add_ns(calls_ns[capture], call_duration_ns(self, call));
        nodes_ns[capture] = mf_add_ns(nodes_ns[capture], release_ns(self, call));
    }
    for (size_t capture = 0; capture < count; capture++) {
        const int64_t transfers_ns = MF_MAX(mf_length_ns(waits_ns[capture], calls_ns[capture]), 0);
        self->absent_share[capture] =
            mf_ratio(MF_MAX(mf_length_ns(transfers_ns, nodes_ns[capture]), 0), nodes_ns[capture]);
    }
}

static void show_longest_call(judge *self, mf_finding *finding)
{
    const graph *job = self->graph;
    size_t longest = SIZE_MAX;
    for (size_t call = 0; call < job->job.calls.count; call++) {
        if (job->row_of_call[call] != NONE &&
            (longest == SIZE_MAX || release_ns(job, call) > release_ns(job, longest)))
            longest = call;
    }
    if (longest != SIZE_MAX)
        show_place(
            self, finding, lane_of_row(job, job->row_of_call[longest])->capture,
            call_time(job, longest),
            mf_tr(self->ctx,
                  "The longest of these exchanges goes on for %s after the last captured rank has "
                  "arrived.",
                  mf_duration_text(self->ctx, release_ns(job, longest))));
}

static void report_late_peer(judge *self, const late_peer *late, const remedy *made,
                             int64_t gain_ns)
{
    mf_context *ctx = self->ctx;
    mf_finding finding =
        start_finding(self, "ranks.absent_peer", made, gain_ns, self->graph->wall_ns);
    mf_finding_subject_int(&finding, "rank", late->rank);
    finding.title = mf_tr(
        ctx, "Rank %lld, whose profile is absent, is late: ranks %s wait %s for it",
        (long long)late->rank, ranks_text(self, &late->workers), mf_duration_text(ctx, gain_ns));
    mf_finding_evidence(&finding, mf_time_ledger_table.name,
                        mf_tr(ctx,
                              "The longest waits in the collectives of every captured rank name "
                              "that peer, for up to %s.",
                              mf_duration_text(ctx, late->waited_ns)));
    if (!late->is_global)
        mf_finding_evidence(&finding, mf_time_ledger_table.name,
                            mf_tr(ctx, "The number counts within the group, whose global ranks the "
                                       "profiles do not declare."));
    finding.advice = mf_tr(ctx, "Add the profile of rank %lld, which will show what holds it up.",
                           (long long)late->rank);
    finding.explains = "waiting";
    show_longest_call(self, &finding);
    add_finding(self, &finding);
}

static void report_estimate(judge *self, const remedy *made, int64_t gain_ns)
{
    mf_context *ctx = self->ctx;
    mf_finding finding =
        start_finding(self, "cause." CAUSE_PEERS, made, gain_ns, self->graph->wall_ns);
    finding.severity = MF_MIN(finding.severity, MF_MEDIUM);
    finding.confidence = MF_MEDIUM;
    mf_finding_subject_text(&finding, "reason", CAUSE_PEERS);
    finding.title =
        mf_tr(ctx,
              "About %s (%.0f %% of the time) of the communication is waiting for other ranks, by "
              "an estimate",
              mf_duration_text(ctx, gain_ns), 100 * mf_ratio(gain_ns, self->graph->wall_ns));
    mf_finding_evidence(&finding, mf_time_ledger_table.name,
                        mf_tr(ctx, "The shortest of equal exchanges is taken for the transfer, and "
                                   "the rest for waiting."));
    finding.advice =
        mf_tr(ctx, "Add the profiles of all ranks, over the same steps, to see which one is late.");
    finding.explains = finding.symptom = "waiting";
    show_longest_call(self, &finding);
    add_finding(self, &finding);
}

void judge_absent_peers(judge *self)
{
    mf_context *ctx = self->ctx;
    graph *job = self->graph;
    const mf_str waiting = mf_intern(ctx, CAUSE_PEERS);
    change made = change_create(job);
    int64_t path_ns = 0;
    for (size_t label = 0; label < job->entries.count; label++) {
        made.factors[label] = job->entries.items[label].cause != waiting;
        path_ns =
            mf_add_ns(path_ns, made.factors[label] == 0 ? job->entries.items[label].path_ns : 0);
    }
    const late_peer late = find_late_peer(job);
    const bool lacks_peers = job->job.has_missing_ranks || job->job.workers.count == 1;
    const bool is_asked = late.rank != MF_NULL_INT || (lacks_peers && !self->is_for_ranks);
    const int64_t gain_ns =
        is_asked && is_worth_telling(self, path_ns, job->wall_ns) ? gain_of(self, &made) : 0;
    const remedy without = {&made, CAUSE_PEERS, mf_tr(ctx, "the waiting for other ranks"),
                            .worker = NONE, .flags = "--scale cause=" CAUSE_PEERS ":0"};
    if (is_worth_telling(self, gain_ns, job->wall_ns) && late.rank != MF_NULL_INT)
        report_late_peer(self, &late, &without, gain_ns);
    else if (is_worth_telling(self, gain_ns, job->wall_ns))
        report_estimate(self, &without, gain_ns);
    change_release(job, &made);
}
