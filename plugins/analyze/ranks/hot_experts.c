/* The findings about expert load: a rank that is hot throughout, or ranks that take turns. */
#include "layers.h"

#define RULE "ranks.expert_imbalance"

static bool is_fixed(const expert_group *group, const rank *member)
{
    return member->hot_pass_count > 0 &&
           (double)member->hot_pass_count >= FIXED_SHARE * (double)group->hot_passes.count;
}

static bool is_hot_in_total(const rank *member)
{
    return member->verdict.is_slow && member->verdict.cause == CAUSE_COMPUTE &&
           member->verdict.is_in_experts;
}

static bool matters(const job *self, const expert_group *group, int64_t cost_ns)
{
    return mf_ratio(cost_ns, group->time_ns) > self->min_difference;
}

/* The one picture goes to the costliest culprit, and slow ranks are reported later. */
static bool is_outweighed(const job *self, int64_t cost_ns)
{
    for (const rank *at = self->ranks.items; at < self->ranks.items + self->ranks.count; at++) {
        if (at->verdict.is_slow && !is_hot_in_total(at) &&
            verdict_total_ns(&at->verdict, excess_ns(&at->verdict, MEASURE_OWN)) > cost_ns)
            return true;
    }
    return false;
}

typedef struct rotation {
    const expert_group *group;
    int64_t cost_ns;
    size_t pass_count;
    indexes ranks;
    uint32_t costliest;
} rotation;

/* The imbalanced passes that no fixed culprit explains. `costs_ns` has a cell for every rank. */
static rotation rotation_in(const job *self, const expert_group *group, int64_t *costs_ns)
{
    rotation found = {.group = group};
    for (size_t i = 0; i < group->hot_passes.count; i++) {
        const hot_pass *pass = &group->hot_passes.items[i];
        if (is_fixed(group, &self->ranks.items[pass->rank]))
            continue;
        if (costs_ns[pass->rank] == 0)
            *MF_PUSH(self->ctx, &found.ranks) = pass->rank;
        costs_ns[pass->rank] = mf_add_ns(costs_ns[pass->rank], pass->surplus_ns);
        found.cost_ns = mf_add_ns(found.cost_ns, pass->surplus_ns);
        if (found.pass_count++ == 0 || costs_ns[pass->rank] > costs_ns[found.costliest])
            found.costliest = pass->rank;
    }
    return found;
}

static void report_rotation(job *self, const rotation *worst, size_t group_count, int64_t own_ns)
{
    mf_context *ctx = self->ctx;
    const expert_group *group = worst->group;
    const bool is_by_layer = group->has_repeats && group->rotating_layer_count == 0;
    mf_finding finding =
        mf_finding_create(ctx, RULE, severity_of(self, worst->cost_ns, group->time_ns));
    finding.impact_ns = worst->cost_ns;
    blame_rank(self, &finding, worst->costliest, NULL);
    mf_finding_subject_text(&finding, "pattern", "rotating");
    subject_ranks(self, &finding, &worst->ranks);
    finding.title = mf_tr(
        ctx,
        "Hot experts rotate among %zu ranks, and the layers wait %s for them (%.0f %% of the time)",
        worst->ranks.count, mf_duration_text(ctx, worst->cost_ns),
        100 * mf_ratio(worst->cost_ns, group->time_ns));
    mf_finding_evidence(
        &finding, layer_steps_table.name,
        mf_tr(ctx,
              "In %zu of %zu passes through a layer, the expert matmuls of one rank stand "
              "out. Rank %s costs most, with %s.",
              worst->pass_count, group->pass_count, rank_name(self, worst->costliest),
              mf_duration_text(ctx, own_ns)));
    if (group->has_repeats)
        mf_finding_evidence(
            &finding, layers_table.name,
            is_by_layer ? mf_tr(ctx, "Each layer keeps its hot rank from step to step.")
                        : mf_tr(ctx, "In %zu layers the hot rank also changes from step to step.",
                                group->rotating_layer_count));
    if (group_count > 1)
        mf_finding_evidence(
            &finding, layers_table.name,
            mf_tr(ctx, "%zu expert groups are affected; the figures are those of ranks %s.",
                  group_count, rank_list_text(self, &group->ranks)));
    if (!is_outweighed(self, worst->cost_ns))
        request_excerpt(self, &finding, worst->costliest);
    finding.advice =
        is_by_layer || !group->has_repeats
            ? mf_tr(ctx,
                    "Place or replicate the experts of each layer by their measured load (EPLB).")
            : mf_tr(
                  ctx,
                  "The load moves, so a fixed placement will not cure it. Rebalance while running, "
                  "strengthen the router's balancing, or route more tokens at a time.");
    mf_finding_add(ctx, &finding);
}

/* `group` is NULL when no layers were matched. */
static void report_fixed(job *self, uint32_t index, const expert_group *group)
{
    mf_context *ctx = self->ctx;
    rank *member = &self->ranks.items[index];
    const verdict *of = &member->verdict;
    const int64_t surplus_ns = excess_ns(of, MEASURE_COMPUTE);
    const bool is_in_total = is_hot_in_total(member) || !group;
    const int64_t cost_ns = is_in_total ? verdict_total_ns(of, surplus_ns) : member->hot_surplus_ns;
    const int64_t whole_ns =
        is_in_total ? verdict_total_ns(of, of->peers_ns[MEASURE_LENGTH]) : group->time_ns;
    mf_finding finding = mf_finding_create(ctx, RULE, severity_of(self, cost_ns, whole_ns));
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
    if (group && is_fixed(group, member))
        mf_finding_evidence(
            &finding, layers_table.name,
            mf_tr(ctx, "The culprit is fixed: it is hot in %zu of %zu passes through a layer.",
                  member->hot_pass_count, group->pass_count));
    add_wait_evidence(self, &finding, member);
    if (!is_outweighed(self, cost_ns))
        request_excerpt(self, &finding, index);
    finding.advice =
        mf_tr(ctx, "Move its busiest experts to other ranks, or replicate them (EPLB).");
    mf_finding_add(ctx, &finding);
    member->is_named_as_hot = is_hot_in_total(member);
}

/* Among many ranks, small differences add up to a loss that has no culprit. */
static void report_scatter(const job *self, const expert_groups *groups)
{
    mf_context *ctx = self->ctx;
    const expert_group *worst = NULL;
    for (const expert_group *at = groups->items; at < groups->items + groups->count; at++)
        worst =
            matters(self, at, at->lost_ns) && (!worst || at->lost_ns > worst->lost_ns) ? at : worst;
    if (!worst)
        return;
    mf_finding finding = mf_finding_create(ctx, "ranks.expert_scatter", MF_INFO);
    finding.impact_ns = worst->lost_ns;
    finding.title = mf_tr(
        ctx, "Uneven expert load costs %s (%.0f %% of the time), but no rank stands out",
        mf_duration_text(ctx, worst->lost_ns), 100 * mf_ratio(worst->lost_ns, worst->time_ns));
    mf_finding_evidence(&finding, layers_table.name,
                        mf_tr(ctx, "In every layer, ranks %s wait for whichever has the most work.",
                              rank_list_text(self, &worst->ranks)));
    finding.advice =
        mf_tr(ctx, "More tokens in a step, or more experts on each rank, even the load out.");
    mf_finding_add(ctx, &finding);
}

void report_hot_experts(job *self, const expert_groups *groups)
{
    int64_t *costs_ns = MF_NEW(self->ctx, int64_t, self->ranks.count);
    bool *is_judged = MF_NEW(self->ctx, bool, self->ranks.count);
    rotation worst = {0};
    size_t rotating_count = 0;
    for (const expert_group *group = groups->items; group < groups->items + groups->count;
         group++) {
        const rotation found = rotation_in(self, group, costs_ns);
        const bool rotates = found.ranks.count > 1 && matters(self, group, found.cost_ns);
        rotating_count += rotates;
        worst = rotates && found.cost_ns > worst.cost_ns ? found : worst;
        for (size_t i = 0; i < group->ranks.count; i++) {
            const uint32_t index = group->ranks.items[i];
            rank *member = &self->ranks.items[index];
            const bool is_steady_culprit = is_fixed(group, member);
            is_judged[index] = true;
            if (rotates && !is_steady_culprit)
                member->is_named_as_hot = is_hot_in_total(member);
            else if (is_hot_in_total(member) ||
                     (is_steady_culprit && matters(self, group, member->hot_surplus_ns)))
                report_fixed(self, index, group);
        }
    }
    for (uint32_t i = 0; i < self->ranks.count; i++) {
        if (!is_judged[i] && is_hot_in_total(&self->ranks.items[i]))
            report_fixed(self, i, NULL);
    }
    if (rotating_count > 0)
        report_rotation(self, &worst, rotating_count, costs_ns[worst.costliest]);
    bool has_slow_rank = false;
    for (size_t i = 0; i < self->ranks.count; i++)
        has_slow_rank |= self->ranks.items[i].verdict.is_slow;
    if (!has_slow_rank && !self->has_culprit)
        report_scatter(self, groups);
}
