/* Ranks that compute longer than their peers throughout. */
#include "rank_findings.h"
#include "core_loads.h"

#include <math.h>
#include <moeflow/sdk/draft/ledger.h>

#define MIN_SURE_SLOWDOWN 1.5
enum { MAX_CULPRITS = 6, MIN_SURE_SAMPLES = 12 };

const char *const REASON_IDS[] = {NULL, "hot_experts", "more_work", "slow_worker"};

typedef struct culprit {
    index_list workers; /* the slowest first; several where they share a host and a reason */
    reason reason;
} culprit;

typedef MF_VECTOR(culprit) culprit_list;

static culprit_list list_culprits(const judge *self, const standing *all)
{
    mf_context *ctx = self->ctx;
    const mf_job *job = &self->graph->job;
    int64_t *keys = MF_NEW(ctx, int64_t, job->workers.count);
    for (size_t i = 0; i < job->workers.count; i++)
        keys[i] = -excess_of(all[i].own_ns, all[i].peers_ns);
    uint32_t *order = mf_row_numbers(ctx, job->workers.count);
    mf_sort_rows_by_key(ctx, order, job->workers.count, keys);
    mf_groups folds = mf_groups_create(ctx, 2);
    culprit_list found = {0};
    for (const uint32_t *worker = order; worker < order + job->workers.count; worker++) {
        const reason why = all[*worker].reason;
        const mf_str host = job->workers.items[*worker].host;
        if (why == REASON_NONE)
            continue;
        uint32_t fold = mf_groups_add(
            &folds, MF_KEY(why, why == REASON_SLOW_WORKER && host ? host : -1 - (int64_t)*worker));
        if (fold < found.count && keys[*worker] > keys[found.items[fold].workers.items[0]] / 2)
            fold = mf_groups_add(&folds, MF_KEY(why, -1 - (int64_t)*worker));
        if (fold >= found.count)
            MF_PUSH(ctx, &found)->reason = why;
        *MF_PUSH(ctx, &found.items[fold].workers) = *worker;
    }
    found.count = MF_MIN(found.count, MAX_CULPRITS);
    return found;
}

static bool has_worker(const index_list *workers, uint32_t worker)
{
    for (size_t i = 0; i < workers->count; i++) {
        if (workers->items[i] == worker)
            return true;
    }
    return false;
}

/* A rank's tokens are work for the experts of all ranks. What the rank has more than its peers
 * tells the part of their time that goes with their own tokens, and the rest goes with everybody's.
 */
void take_tokens_away(const judge *self, double size, const comparison *by, size_t index,
                      change *made)
{
    const cell *own = &by->cells.items[index];
    const uint32_t *members = mf_bucket(&by->slices, own->slice);
    const size_t count = mf_bucket_size(&by->slices, own->slice);
    if (!(size >= MIN_LARGER_SIZE) || !self->graph->moves_tokens)
        return;
    const double growth = mf_ratio(own->own_ns[WORK_EXPERTS], own->peers_ns[WORK_EXPERTS]) - 1;
    const double own_part = MF_MAX(MF_MIN(growth / (size - 1), 1), 0);
    const double factor = own_part + (1 - own_part) * (double)count / ((double)count - 1 + size);
    for (size_t i = 0; i < count; i++)
        factors_of_cell(self->graph, by, made, members[i])[WORK_EXPERTS] *= (float)factor;
}

static void cure(const judge *self, const standing *all, const culprit *of, change *made)
{
    const comparison *by = of->reason == REASON_HOT_EXPERTS ? fine_of(self) : coarse_of(self);
    for (size_t i = 0; i < by->cells.count; i++) {
        const cell *own = &by->cells.items[i];
        if (!has_worker(&of->workers, own->worker) || !is_compared(by, own))
            continue;
        if (of->reason == REASON_HOT_EXPERTS)
            spread_experts(self->graph, by, made, own->slice, 0);
        else
            make_like_peers(self->graph, by, made, i);
        if (of->reason == REASON_MORE_WORK)
            take_tokens_away(self, all[own->worker].other_size, by, i, made);
    }
    if (of->reason == REASON_SLOW_WORKER)
        speed_up_transfers(self, of->workers.items[0], made);
}

static void describe_slow(const judge *self, const culprit *of, const standing *own,
                          const char *gain, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const mf_worker *worker = &self->graph->job.workers.items[of->workers.items[0]];
    const char *ranks = ranks_text(self, &of->workers);
    const double slowdown = own->slowdown;
    const bool has_shapes = !isnan(own->other_size) || !isnan(own->expert_size);
    if (of->reason == REASON_MORE_WORK) {
        finding->title =
            own->is_sized_by_grids
                ? mf_tr(ctx,
                        "Rank %s has more work: its kernels' grids are %.1f times as large as its "
                        "peers', and the others wait %s",
                        ranks, own->other_size, gain)
                : mf_tr(ctx,
                        "Rank %s has more work: its inputs are %.1f times as large as its "
                        "peers', and the others wait %s",
                        ranks, own->other_size, gain);
        finding->advice = mf_tr(ctx, "Balance the tokens across ranks: pack or bucket sequences by "
                                     "length, and even out the batches.");
        return;
    }
    if (of->workers.count > 1)
        finding->title = mf_tr(ctx,
                               "Ranks %s on host %s are slow: they compute up to %.2f times as "
                               "long as their peers, who wait %s",
                               ranks, mf_text(ctx, worker->host), slowdown, gain);
    else if (has_shapes)
        finding->title = mf_tr(
            ctx,
            "Rank %s is slow: equal work takes %.2f times as long as on its peers, who wait %s",
            ranks, slowdown, gain);
    else
        finding->title =
            mf_tr(ctx, "Rank %s is slow: it computes %.2f times as long as its peers, who wait %s",
                  ranks, slowdown, gain);
    finding->advice = mf_tr(ctx, "Check whether another process shares its device or CPU core, "
                                 "then the clock and the temperature.");
    if (!has_shapes) {
        finding->advice = mf_tr(ctx,
                                "%s It may also have more tokens: a recording with shapes "
                                "(record_shapes=True) would tell.",
                                finding->advice);
        finding->confidence = MF_MEDIUM;
    }
}

static void add_evidence(judge *self, mf_finding *finding, const standing *own)
{
    mf_context *ctx = self->ctx;
    const cell *worst = &coarse_of(self)->cells.items[own->worst_cell];
    mf_finding_evidence(finding, NULL,
                        mf_tr(ctx, "It computes %s in all, and a typical peer %s.",
                              mf_duration_text(ctx, compute_ns(own->own_ns)),
                              mf_duration_text(ctx, compute_ns(own->peers_ns))));
    if (own->own_ns[WORK_EXPERTS] > 0 && own->peers_ns[WORK_STEADY] > 0)
        mf_finding_evidence(finding, NULL,
                            mf_tr(ctx,
                                  "Its expert matmuls take %.2f times as long as its peers', and "
                                  "the kernels that do not depend on the routing %.2f times.",
                                  mf_ratio(own->own_ns[WORK_EXPERTS], own->peers_ns[WORK_EXPERTS]),
                                  mf_ratio(own->own_ns[WORK_STEADY], own->peers_ns[WORK_STEADY])));
    if (!isnan(own->expert_size))
        mf_finding_evidence(
            finding, NULL,
            mf_tr(ctx,
                  "By the recorded shapes, its experts get %.2f times the tokens of its peers'.",
                  own->expert_size));
    const int64_t margin_ns = coarse_of(self)->kind == BY_ROUND
                                  ? 2 * mf_length_ns(worst->time.start_ns, worst->time.end_ns)
                                  : 0;
    show_place(self, finding, worst->capture,
               (mf_interval){mf_length_ns(margin_ns, worst->time.start_ns),
                             mf_add_ns(worst->time.end_ns, margin_ns)},
               mf_tr(ctx, "At its worst it computes %s longer than its peers.",
                     mf_duration_text(ctx, excess_of(worst->own_ns, worst->peers_ns))));
}

/* On a busy machine equal work differs by a quarter for a few steps, so that alone is never high.
 */
void allow_for_chance(mf_finding *finding, size_t sample_count, double slowdown)
{
    if (sample_count < MIN_SURE_SAMPLES && slowdown < MIN_SURE_SLOWDOWN) {
        finding->severity =
            MF_MIN(finding->severity, slowdown < MAX_CHANCE_SLOWDOWN ? MF_LOW : MF_MEDIUM);
        finding->confidence = MF_MEDIUM;
    }
}

static void report_culprit(judge *self, const culprit *of, const standing *own, const change *made,
                           int64_t gain_ns, int64_t alone_ns)
{
    mf_context *ctx = self->ctx;
    const uint32_t worker = of->workers.items[0];
    const bool is_hot = of->reason == REASON_HOT_EXPERTS;
    const char *ranks = ranks_text(self, &of->workers);
    const bool is_repeatable = of->reason == REASON_SLOW_WORKER && of->workers.count == 1;
    const remedy cured = {made, REASON_IDS[of->reason],
                          is_hot ? mf_tr(ctx, "the hot experts of rank %s", ranks)
                                 : mf_tr(ctx, "the lag of rank %s behind its peers", ranks),
                          .worker = worker,
                          .flags = is_repeatable ? mf_format(ctx, "--like-peers %s", ranks) : NULL};
    mf_finding finding = start_finding(self, is_hot ? "ranks.expert_imbalance" : "ranks.slow_rank",
                                       &cured, gain_ns, own->time_ns);
    weigh_hidden_part(self, &finding, alone_ns, own->time_ns);
    finding.explains = EXPLAINS_RANK;
    finding.symptom = is_hot ? "hot_experts" : NULL;
    if (of->reason == REASON_SLOW_WORKER && is_on_host(self, worker))
        allow_for_chance(&finding, MF_MIN(own->cell_count, (size_t)self->graph->step_count),
                         own->slowdown);
    subject_worker(self, &finding, worker);
    if (of->workers.count > 1)
        subject_workers(self, &finding, &of->workers);
    mf_finding_subject_text(&finding, is_hot ? "pattern" : "cause", is_hot ? "fixed" : "compute");
    mf_finding_subject_text(&finding, "reason", REASON_IDS[of->reason]);
    const char *wait = mf_duration_text(ctx, gain_ns > alone_ns / 2 ? gain_ns : alone_ns);
    if (is_hot) {
        finding.title =
            mf_tr(ctx, "Rank %s holds hot experts, and the others wait %s for them", ranks, wait);
        finding.advice = mf_tr(ctx, "Move its busiest experts to other ranks, or replicate them: "
                                    "`moeflow experts` plans that from the recorded loads.");
        finding.confidence =
            own->peers_ns[WORK_STEADY] > 0 && !self->graph->guesses_experts ? MF_HIGH : MF_MEDIUM;
    } else {
        describe_slow(self, of, own, wait, &finding);
    }
    add_evidence(self, &finding, own);
    add_finding(self, &finding);
}

/* The causes on the host, and all culprits but one, which may be none of them. */
static change cure_others(const judge *self, const standing *all, const culprit_list *culprits,
                          size_t spared)
{
    change made = change_create(self->graph);
    for (size_t label = 0; label < self->graph->entries.count; label++)
        made.factors[label] = self->reported.factors[label];
    for (size_t i = 0; i < culprits->count; i++) {
        if (i != spared)
            cure(self, all, &culprits->items[i], &made);
    }
    return made;
}

/* Its comparison with the peers includes host code that has a finding of its own. */
static bool has_reported_code(const judge *self, uint32_t worker)
{
    for (size_t label = 0; label < self->graph->entries.count; label++) {
        const entry *of = &self->graph->entries.items[label];
        if (of->worker == worker && of->work == WORK_HOST && self->reported.factors[label] < 1)
            return is_on_host(self, worker);
    }
    return false;
}

static void judge_culprits(judge *self, standing *all, const culprit_list *culprits,
                           int64_t all_gain_ns)
{
    for (size_t i = 0; i < culprits->count; i++) {
        const culprit *of = &culprits->items[i];
        const standing *own = &all[of->workers.items[0]];
        change made = change_create(self->graph), others = cure_others(self, all, culprits, i);
        cure(self, all, of, &made);
        const int64_t solo_ns = gain_of(self, &made),
                      alone_ns = mf_length_ns(gain_of(self, &others), all_gain_ns);
        const int64_t gain_ns = MF_MAX(
            has_reported_code(self, of->workers.items[0]) ? MF_MIN(solo_ns, alone_ns) : solo_ns, 0);
        if (is_worth_telling(self, MF_MAX(gain_ns, alone_ns), own->time_ns))
            report_culprit(self, of, own, &made, gain_ns, alone_ns);
        change_release(self->graph, &made);
        change_release(self->graph, &others);
    }
}

void judge_ranks(judge *self)
{
    if (coarse_of(self)->cells.count == 0)
        return;
    standing *all = find_standings(self);
    const culprit_list culprits = list_culprits(self, all);
    if (culprits.count > 0) {
        change cured = cure_others(self, all, &culprits, SIZE_MAX);
        judge_culprits(self, all, &culprits, gain_of(self, &cured));
        change_release(self->graph, &cured);
    }
    judge_turns(self, all);
}
