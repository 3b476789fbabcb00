/* The findings about single ranks: slow ones, and those with hot experts. */
#include "job.h"

#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/ledger.h>

/* The steps of ranks that wait for each other differ in length by less than this factor. */
#define MAX_PACE_RATIO 1.25

mf_level severity_of(const job *self, int64_t cost_ns, int64_t whole_ns)
{
    return mf_ratio(cost_ns, whole_ns) > 2 * self->min_difference ? MF_HIGH : MF_MEDIUM;
}

const char *rank_name(const job *self, uint32_t index)
{
    mf_context *ctx = self->ctx;
    const mf_worker *of = &self->ranks.items[index].worker;
    const long long number = of->rank;
    const char *host = mf_text(ctx, of->host);
    if (of->device == MF_NULL_INT)
        return *host ? mf_format(ctx, "%lld (%s)", number, host) : mf_format(ctx, "%lld", number);
    return *host ? mf_tr(ctx, "%lld (%s, device %lld)", number, host, (long long)of->device)
                 : mf_tr(ctx, "%lld (device %lld)", number, (long long)of->device);
}

static void blame_rank(const job *self, mf_finding *finding, uint32_t index, const char *cause_text)
{
    const mf_worker *of = &self->ranks.items[index].worker;
    mf_finding_subject_int(finding, "rank", of->rank);
    if (cause_text)
        mf_finding_subject_text(finding, "cause", cause_text);
    if (of->host != MF_NULL_STR)
        mf_finding_subject_text(finding, "host", mf_text(self->ctx, of->host));
    if (of->device != MF_NULL_INT)
        mf_finding_subject_int(finding, "device", of->device);
    finding->explains = EXPLAINS;
}

static int64_t caused_ns(const rank *member)
{
    return mf_add_ns(member->waits[0].caused_ns, member->waits[1].caused_ns);
}

static void add_wait_evidence(const job *self, mf_finding *finding, const rank *member)
{
    mf_context *ctx = self->ctx;
    const wait_totals *waits = &member->waits[member->waits[0].matched_count == 0];
    if (waits->matched_count == 0)
        return;
    mf_finding_evidence(finding, waits_table.name,
                        mf_tr(ctx,
                              "It arrived last at %lld of %lld exchanges. The others' waits for it "
                              "add up to %s, and its own to %s.",
                              (long long)waits->last_count, (long long)waits->matched_count,
                              mf_duration_text(ctx, waits->caused_ns),
                              mf_duration_text(ctx, waits->waited_ns)));
}

static void add_time_evidence(const job *self, mf_finding *finding, const verdict *of)
{
    mf_context *ctx = self->ctx;
    const char *own = mf_duration_text(ctx, of->value_ns[MEASURE_OWN]);
    const char *peers = mf_duration_text(ctx, of->peers_ns[MEASURE_OWN]);
    mf_finding_evidence(
        finding, slow_ranks_table.name,
        of->cause == CAUSE_UNKNOWN
            ? mf_tr(ctx, "It spends %s of a step outside communication, and its peers %s.", own,
                    peers)
            : mf_tr(ctx,
                    "Its own time in a step is %s against its peers' %s: computing %s against %s, "
                    "free %s against %s.",
                    own, peers, mf_duration_text(ctx, of->value_ns[MEASURE_COMPUTE]),
                    mf_duration_text(ctx, of->peers_ns[MEASURE_COMPUTE]),
                    mf_duration_text(ctx, of->value_ns[MEASURE_FREE]),
                    mf_duration_text(ctx, of->peers_ns[MEASURE_FREE])));
    if (of->step_count > 1)
        mf_finding_evidence(
            finding, rank_steps_table.name,
            mf_tr(ctx, "It is slow in %zu of %zu steps.", of->slow_step_count, of->step_count));
}

/* Without operators, nothing shows whether the ranks form a pipeline. */
static bool may_be_a_stage(const job *self, const rank *member)
{
    return !self->model.knows_stages && member->verdict.cause != CAUSE_HOST && !self->has_calls;
}

static bool keeps_another_pace(const verdict *of)
{
    const int64_t own_ns = of->value_ns[MEASURE_LENGTH], peers_ns = of->peers_ns[MEASURE_LENGTH];
    return mf_ratio(MF_MAX(own_ns, peers_ns), MF_MIN(own_ns, peers_ns)) > MAX_PACE_RATIO;
}

static bool has_met_peers(const rank *member)
{
    return member->waits[0].matched_count + member->waits[1].matched_count > 0;
}

/* Duplicates, or unnamed ranks that nobody asked to compare, suggest a folder of several runs. */
static bool may_be_another_run(const job *self, const rank *member)
{
    const bool is_stray = !self->is_required && !(member->flags & MF_CAPTURE_NAMES_RANK);
    return (self->model.has_duplicates || is_stray) &&
           (!has_met_peers(member) || keeps_another_pace(&member->verdict));
}

static mf_level confidence_in(const job *self, const rank *member)
{
    const verdict *of = &member->verdict;
    if (may_be_another_run(self, member))
        return MF_LOW;
    const int doubt_count = (of->basis == BASIS_SHARES) + keeps_another_pace(of) +
                            (2 * of->slow_step_count < of->step_count) +
                            (may_be_a_stage(self, member) || self->model.has_missing_ranks) +
                            (member->waits[0].matched_count > 0 && caused_ns(member) == 0);
    return (mf_level)MF_MAX(MF_HIGH - doubt_count, MF_LOW);
}

static const char *command_on(const job *self, const char *command, const rank *member)
{
    mf_buffer text = mf_buffer_create(self->ctx);
    mf_putf(&text, "moeflow %s ", command);
    mf_put_shell_word(&text, mf_path_origin(self->ctx, self->ctx->sources[member->source]->path));
    return mf_buffer_text(&text);
}

/* The culprit's kernels against those of a rank that keeps the pace. */
static const char *diff_command(const job *self, const rank *member)
{
    for (const rank *peer = self->ranks.items; peer < self->ranks.items + self->ranks.count;
         peer++) {
        if (peer->peer_set != member->peer_set || peer->verdict.is_slow ||
            peer->source == member->source || !(peer->flags & MF_CAPTURE_HAS_KERNELS))
            continue;
        mf_buffer text = mf_buffer_create(self->ctx);
        mf_putf(&text, "%s ", command_on(self, "diff", peer));
        mf_put_shell_word(&text,
                          mf_path_origin(self->ctx, self->ctx->sources[member->source]->path));
        return mf_buffer_text(&text);
    }
    return NULL;
}

static void advise(const job *self, mf_finding *finding, const rank *member)
{
    mf_context *ctx = self->ctx;
    const bool has_kernels = member->flags & MF_CAPTURE_HAS_KERNELS;
    if (member->verdict.cause == CAUSE_HOST) {
        finding->advice =
            mf_tr(ctx, "Its device waits for the host. Look at that machine's CPU load, "
                       "core binding, data loading and garbage collection.");
        finding->next_command = has_kernels ? command_on(self, "analyze", member) : NULL;
    } else if (member->verdict.cause == CAUSE_COMPUTE) {
        finding->advice =
            mf_tr(ctx, "Its kernels take longer. Check the device's clock, temperature and "
                       "other tenants, then whether it gets more tokens or longer sequences.");
        finding->next_command = has_kernels ? diff_command(self, member) : NULL;
    } else {
        finding->advice =
            mf_tr(ctx, "Only communication was recorded. Capture the kernels too, or add "
                       "step_trace_time.csv, to tell compute from host.");
    }
}

static const char *title_of(const job *self, const indexes *folded)
{
    mf_context *ctx = self->ctx;
    const rank *worst = &self->ranks.items[folded->items[0]];
    const verdict *of = &worst->verdict;
    const char *excess = mf_duration_text(ctx, excess_ns(of, MEASURE_OWN));
    const int64_t step_ns = MF_MAX(of->peers_ns[MEASURE_LENGTH], of->value_ns[MEASURE_OWN]);
    const double percent = 100 * mf_ratio(excess_ns(of, MEASURE_OWN), step_ns);
    const char *reason = of->cause == CAUSE_HOST      ? mf_tr(ctx, "starved by the host")
                         : of->cause == CAUSE_COMPUTE ? mf_tr(ctx, "slow compute")
                                                      : mf_tr(ctx, "cause unknown");
    if (folded->count > 1)
        return mf_tr(ctx,
                     "Ranks %s on host %s hold the others up by up to %s per step (%.0f %%): %s",
                     rank_list_text(self, folded), mf_text(ctx, worst->worker.host), excess,
                     percent, reason);
    return mf_tr(ctx, "Rank %s holds the others up by %s per step (%.0f %%): %s",
                 rank_name(self, folded->items[0]), excess, percent, reason);
}

static void subject_ranks(const job *self, mf_finding *finding, const indexes *ranks)
{
    int64_t *list = MF_NEW(self->ctx, int64_t, ranks->count);
    for (size_t i = 0; i < ranks->count; i++)
        list[i] = self->ranks.items[ranks->items[i]].worker.rank;
    mf_sort_ints(self->ctx, list, ranks->count);
    mf_finding_subject_ints(finding, "ranks", list, ranks->count);
}

/* `folded` starts with the slowest. */
static void report_slow(job *self, const indexes *folded)
{
    mf_context *ctx = self->ctx;
    const rank *worst = &self->ranks.items[folded->items[0]];
    const verdict *of = &worst->verdict;
    mf_finding finding = mf_finding_create(
        ctx, "ranks.slow_rank",
        may_be_another_run(self, worst)
            ? MF_LOW
            : severity_of(self, excess_ns(of, MEASURE_OWN), of->peers_ns[MEASURE_LENGTH]));
    finding.impact_ns = verdict_total_ns(of, excess_ns(of, MEASURE_OWN));
    finding.confidence = confidence_in(self, worst);
    finding.title = title_of(self, folded);
    blame_rank(self, &finding, folded->items[0], cause_name(of->cause));
    if (folded->count > 1) {
        subject_ranks(self, &finding, folded);
        mf_finding_evidence(&finding, slow_ranks_table.name,
                            mf_tr(ctx,
                                  "%zu slow ranks share the host, which points at the machine. The "
                                  "slowest is rank %s.",
                                  folded->count, rank_name(self, folded->items[0])));
    }
    add_time_evidence(self, &finding, of);
    add_wait_evidence(self, &finding, worst);
    if (keeps_another_pace(of))
        mf_finding_evidence(&finding, slow_ranks_table.name,
                            mf_tr(ctx,
                                  "Its step lasts %s, and its peers' %s. The ranks of one job keep "
                                  "one pace, so check that they come from the same run.",
                                  mf_duration_text(ctx, of->value_ns[MEASURE_LENGTH]),
                                  mf_duration_text(ctx, of->peers_ns[MEASURE_LENGTH])));
    else if (may_be_another_run(self, worst))
        mf_finding_evidence(&finding, mf_rank_matches_table.name,
                            mf_tr(ctx,
                                  "The input may hold several runs, and no exchange shows that "
                                  "this rank ran with its peers."));
    if (may_be_a_stage(self, worst))
        mf_finding_evidence(&finding, stages_table.name,
                            mf_tr(ctx,
                                  "Pipeline stages are unknown, so all ranks were compared. In a "
                                  "pipeline, this may be a stage with more work."));
    advise(self, &finding, worst);
    mf_finding_add(ctx, &finding);
}

static void report_hot_experts(job *self, uint32_t index)
{
    mf_context *ctx = self->ctx;
    const verdict *of = &self->ranks.items[index].verdict;
    const int64_t cost_ns = verdict_total_ns(of, excess_ns(of, MEASURE_COMPUTE));
    const int64_t whole_ns = verdict_total_ns(of, of->peers_ns[MEASURE_LENGTH]);
    mf_finding finding =
        mf_finding_create(ctx, "ranks.expert_imbalance", severity_of(self, cost_ns, whole_ns));
    finding.impact_ns = cost_ns;
    finding.confidence = of->peers_ns[MEASURE_STEADY] > 0 ? MF_HIGH : MF_MEDIUM;
    blame_rank(self, &finding, index, NULL);
    mf_finding_subject_text(&finding, "pattern", "fixed");
    finding.title = mf_tr(
        ctx, "Rank %s holds hot experts, and the others wait %s for them (%.0f %% of the time)",
        rank_name(self, index), mf_duration_text(ctx, cost_ns), 100 * mf_ratio(cost_ns, whole_ns));
    mf_finding_evidence(
        &finding, slow_ranks_table.name,
        mf_tr(ctx,
              "Its expert matmuls take %s in a step against its peers' %s, and the kernels "
              "that do not depend on the routing %s against %s.",
              mf_duration_text(ctx, of->value_ns[MEASURE_EXPERTS]),
              mf_duration_text(ctx, of->peers_ns[MEASURE_EXPERTS]),
              mf_duration_text(ctx, of->value_ns[MEASURE_STEADY]),
              mf_duration_text(ctx, of->peers_ns[MEASURE_STEADY])));
    finding.advice =
        mf_tr(ctx, "Move its busiest experts to other ranks, or replicate them (EPLB).");
    mf_finding_add(ctx, &finding);
}

static int compare_excess(const void *user, uint32_t a, uint32_t b)
{
    const rank *ranks = user;
    return MF_COMPARE(excess_ns(&ranks[b].verdict, MEASURE_OWN),
                      excess_ns(&ranks[a].verdict, MEASURE_OWN));
}

/* Ranks that take turns, as in garbage collection, cost time although none is slow on average. */
static void report_slow_steps(const job *self)
{
    mf_context *ctx = self->ctx;
    indexes sometimes = {0};
    for (uint32_t i = 0; i < self->ranks.count; i++) {
        if (self->ranks.items[i].verdict.slow_step_count > 0)
            *MF_PUSH(ctx, &sometimes) = i;
    }
    if (sometimes.count == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "ranks.slow_steps", MF_INFO);
    finding.title = mf_tr(ctx, "No rank is slow throughout, but %zu rank(s) are in single steps",
                          sometimes.count);
    mf_finding_evidence(&finding, rank_steps_table.name,
                        mf_tr(ctx, "The rows with slow = 1 give the steps and the causes."));
    finding.advice =
        mf_tr(ctx, "If this recurs, look for garbage collection, logging and uneven batches.");
    mf_finding_add(ctx, &finding);
}

void report_slow_ranks(job *self, bool only_unmatched)
{
    mf_context *ctx = self->ctx;
    uint32_t *order = mf_row_numbers(ctx, self->ranks.count);
    mf_sort_rows(ctx, order, self->ranks.count, compare_excess, self->ranks.items);
    mf_groups hosts = mf_groups_create(ctx, 2);
    MF_VECTOR(indexes) folds = {0};
    for (size_t i = 0; i < self->ranks.count; i++) {
        const rank *member = &self->ranks.items[order[i]];
        if (!member->verdict.is_slow || (only_unmatched && has_met_peers(member)))
            continue;
        if (member->verdict.cause == CAUSE_COMPUTE && member->verdict.is_in_experts) {
            report_hot_experts(self, order[i]);
            continue;
        }
        const int64_t host = member->worker.host ? member->worker.host : -1 - (int64_t)i;
        const uint32_t fold = mf_groups_add(&hosts, MF_KEY(host, member->verdict.cause));
        if (fold >= folds.count)
            (void)MF_PUSH(ctx, &folds);
        *MF_PUSH(ctx, &folds.items[fold]) = order[i];
    }
    for (size_t i = 0; i < folds.count; i++)
        report_slow(self, &folds.items[i]);
    if (!only_unmatched && mf_culprit_level(ctx) == MF_INFO)
        report_slow_steps(self);
}
