/* Ranks that compute longer than their peers now and then. */
#include "rank_findings.h"

#include <moeflow/sdk/draft/ledger.h>

/* The cells that stand out on workers that are not slow throughout. */
typedef struct turns {
    index_list workers;             /* the costliest first */
    size_t cell_count, equal_count; /* the second of those whose shapes show equal work */
    uint32_t worst_cell;
    int64_t own_ns[WORK_CLASS_COUNT], peers_ns[WORK_CLASS_COUNT];
    change change;
} turns;

static void take_turn(const comparison *by, uint32_t index, bool in_experts, turns *found)
{
    const cell *own = &by->cells.items[index], *worst = &by->cells.items[found->worst_cell];
    if (found->cell_count++ == 0 ||
        excess_of(own->own_ns, own->peers_ns) > excess_of(worst->own_ns, worst->peers_ns))
        found->worst_cell = index;
    for (size_t work = 0; work < WORK_CLASS_COUNT; work++) {
        found->own_ns[work] = mf_add_ns(found->own_ns[work], own->own_ns[work]);
        found->peers_ns[work] = mf_add_ns(found->peers_ns[work], own->peers_ns[work]);
    }
    found->equal_count += !in_experts && size_in_step(by, own) < MIN_LARGER_SIZE;
}

/* With only the slowest cured, the next would take its place. */
static void level_slice(const judge *self, const standing *all, const comparison *by, size_t slice,
                        change *made)
{
    const uint32_t *members = mf_bucket(&by->slices, slice);
    uint32_t slowest = members[0];
    for (const uint32_t *index = members; index < members + mf_bucket_size(&by->slices, slice);
         index++) {
        const cell *own = &by->cells.items[*index];
        slowest = compute_ns(own->own_ns) > compute_ns(by->cells.items[slowest].own_ns) ? *index
                                                                                        : slowest;
        if (all[own->worker].reason == REASON_NONE && excess_of(own->own_ns, own->peers_ns) > 0)
            make_like_peers(self->graph, by, made, *index);
    }
    take_tokens_away(self, size_in_step(by, &by->cells.items[slowest]), by, slowest, made);
}

static turns find_turns(const judge *self, const standing *all, bool in_experts)
{
    mf_context *ctx = self->ctx;
    const comparison *by = in_experts ? fine_of(self) : coarse_of(self);
    const size_t count = self->graph->job.workers.count;
    turns found = {.change = change_create(self->graph)};
    int64_t *costs_ns = MF_NEW(ctx, int64_t, count);
    bool *is_uneven = MF_NEW(ctx, bool, by->slices.count);
    for (uint32_t i = 0; i < by->cells.count; i++) {
        const cell *own = &by->cells.items[i];
        if (all[own->worker].reason != REASON_NONE || !stands_out(by, own, in_experts) ||
            is_in_experts(own->own_ns, own->peers_ns) != in_experts)
            continue;
        take_turn(by, i, in_experts, &found);
        is_uneven[own->slice] = true;
        costs_ns[own->worker] =
            mf_length_ns(excess_of(own->own_ns, own->peers_ns), costs_ns[own->worker]);
    }
    for (size_t slice = 0; slice < by->slices.count; slice++) {
        if (is_uneven[slice] && in_experts)
            spread_experts(self->graph, by, &found.change, slice, 0);
        else if (is_uneven[slice])
            level_slice(self, all, by, slice, &found.change);
    }
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, costs_ns);
    bool *is_on_path = MF_NEW(ctx, bool, count);
    for (const entry *at = self->graph->entries.items;
         at < self->graph->entries.items + self->graph->entries.count; at++) {
        if (at->work < WORK_HOST && at->path_ns > 0)
            is_on_path[at->worker] = true;
    }
    /* Where nobody waits for a rank, it may stand out at no cost. */
    for (size_t i = 0; i < count && costs_ns[order[i]] < 0; i++) {
        if (is_on_path[order[i]] || i == 0)
            *MF_PUSH(ctx, &found.workers) = order[i];
    }
    return found;
}

static void report_turns(judge *self, const turns *found, bool in_experts, int64_t gain_ns,
                         int64_t whole_ns)
{
    mf_context *ctx = self->ctx;
    const comparison *by = in_experts ? fine_of(self) : coarse_of(self);
    const bool rotates = found->workers.count > 1;
    const char *ranks = ranks_text(self, &found->workers), *gain = mf_duration_text(ctx, gain_ns);
    const bool is_jitter = 2 * found->equal_count > found->cell_count;
    const char *id = REASON_IDS[in_experts  ? REASON_HOT_EXPERTS
                                : is_jitter ? REASON_SLOW_WORKER
                                            : REASON_MORE_WORK];
    const remedy cured = {&found->change, id,
                          in_experts ? mf_tr(ctx, "the uneven load of the experts")
                                     : mf_tr(ctx, "the lag of each step's slowest ranks"),
                          .worker = NONE};
    mf_finding finding = start_finding(self,
                                       in_experts ? "ranks.expert_imbalance"
                                       : rotates  ? "ranks.rotating_straggler"
                                                  : "ranks.slow_steps",
                                       &cured, gain_ns, whole_ns);
    allow_for_chance(&finding, found->cell_count,
                     mf_ratio(compute_ns(found->own_ns), compute_ns(found->peers_ns)));
    finding.confidence =
        in_experts && !self->graph->guesses_experts ? finding.confidence : MF_MEDIUM;
    finding.explains = EXPLAINS_RANK;
    subject_worker(self, &finding, found->workers.items[0]);
    if (rotates)
        subject_workers(self, &finding, &found->workers);
    mf_finding_subject_text(&finding, "pattern", rotates ? "rotating" : "fixed");
    mf_finding_subject_text(&finding, "reason", id);
    if (in_experts) {
        finding.title =
            rotates
                ? mf_tr(ctx, "Hot experts rotate among ranks %s, and the layers wait %s for them",
                        ranks, gain)
                : mf_tr(ctx,
                        "Rank %s holds hot experts in some layers, and the others wait %s for them",
                        ranks, gain);
        finding.advice =
            mf_tr(ctx, "Place or replicate the experts of each layer by their measured load "
                       "(`moeflow experts`). Where the load moves from step to step, rebalance "
                       "while running or strengthen the router's balancing.");
    } else if (is_jitter) {
        finding.title =
            mf_tr(ctx, "Equal work takes longer now and then on rank(s) %s, and the others wait %s",
                  ranks, gain);
        finding.advice = mf_tr(ctx, "If a second capture shows it too, look for other processes on "
                                    "these devices or cores, and for throttling.");
        finding.severity = finding.severity == MF_HIGH ? MF_MEDIUM : MF_LOW;
    } else {
        finding.title =
            rotates
                ? mf_tr(ctx,
                        "The straggler rotates: work is uneven, a different rank of %s is slowest "
                        "from step to step, and the others wait %s",
                        ranks, gain)
                : mf_tr(ctx,
                        "Rank %s computes longer than its peers in some steps, and they wait %s",
                        ranks, gain);
        finding.advice = mf_tr(ctx, "The usual reason is sequences of uneven length: balance the "
                                    "tokens across the ranks of each step.");
    }
    mf_finding_evidence(
        &finding, NULL,
        mf_tr(ctx,
              "A rank stands out from its peers %zu time(s), with %s of compute against their %s.",
              found->cell_count, mf_duration_text(ctx, compute_ns(found->own_ns)),
              mf_duration_text(ctx, compute_ns(found->peers_ns))));
    const cell *worst = &by->cells.items[found->worst_cell];
    const int64_t margin_ns =
        by->kind == BY_ROUND ? mf_length_ns(worst->time.start_ns, worst->time.end_ns) : 0;
    show_place(self, &finding, worst->capture,
               (mf_interval){mf_length_ns(margin_ns, worst->time.start_ns),
                             mf_add_ns(worst->time.end_ns, margin_ns)},
               mf_tr(ctx, "At its worst it computes %s longer than its peers.",
                     mf_duration_text(ctx, excess_of(worst->own_ns, worst->peers_ns))));
    add_finding(self, &finding);
}

/* Among many ranks, small differences add up to a loss that has no culprit. */
static void judge_scatter(judge *self)
{
    mf_context *ctx = self->ctx;
    const comparison *by = fine_of(self);
    change made = change_create(self->graph);
    for (size_t slice = 0; slice < by->slices.count; slice++)
        spread_experts(self->graph, by, &made, slice, 0);
    const int64_t gain_ns = gain_of(self, &made);
    const double share = mf_ratio(gain_ns, self->graph->wall_ns);
    if (share >= self->min_share) {
        const remedy cured = {&made, REASON_IDS[REASON_HOT_EXPERTS],
                              mf_tr(ctx, "the uneven load of the experts"), .worker = NONE};
        mf_finding finding =
            start_finding(self, "ranks.expert_scatter", &cured, gain_ns, self->graph->wall_ns);
        finding.severity = MF_INFO;
        finding.title =
            mf_tr(ctx, "Uneven expert load costs %s (%.0f %% of the time), but no rank stands out",
                  mf_duration_text(ctx, gain_ns), 100 * share);
        finding.advice =
            mf_tr(ctx, "More tokens in a step, or more experts on each rank, even the load out.");
        add_finding(self, &finding);
    }
    change_release(self->graph, &made);
}

void judge_turns(judge *self, const standing *all)
{
    bool names_turns = false;
    for (int in_experts = 0; in_experts < 2; in_experts++) {
        turns found = find_turns(self, all, in_experts);
        const int64_t whole_ns = found.workers.count > 0 ? all[found.workers.items[0]].time_ns : 0;
        const int64_t gain_ns = found.workers.count > 0 ? gain_of(self, &found.change) : 0;
        if (is_worth_telling(self, gain_ns, whole_ns)) {
            report_turns(self, &found, in_experts, gain_ns, whole_ns);
            names_turns = true;
        }
        change_release(self->graph, &found.change);
    }
    if (mf_culprit_level(self->ctx) < MF_MEDIUM && !names_turns && self->graph->moves_tokens &&
        !self->graph->guesses_experts)
        judge_scatter(self);
}
