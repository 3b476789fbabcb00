/* What a new placement would give, what limits it, and which experts are hot. */
#include "study.h"
#include "tables.h"

#include <moeflow/sdk/draft/gains.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/next_command.h>

/* Shares of the busiest rank's tokens that a placement takes away. Without a profile they set the
 * severity; experts take about half of a step. */
#define HIGH_RELIEF 0.2
#define MEDIUM_RELIEF 0.1
#define LEAST_RELIEF 0.02
/* From here, a plan is held back by its slots or its nodes. */
#define LIMITED_IMBALANCE 1.05
/* The ranks in the suggested command, where nothing says how many there are. */
#define EXAMPLE_RANKS 8
/* One expert that is hottest in so many layers, and in three of four, is no chance. */
#define CONSTANT_LAYERS 6

typedef struct outcome {
    int ranks, slots, experts, nodes, layers, present_ranks, held_out;
    int64_t moves;
    const char *present;
    double imbalance, new_imbalance, planned_imbalance;
} outcome;

static outcome read_outcome(mf_context *ctx, const mf_table *plan)
{
    return (outcome){(int)*mf_ints(ctx, plan, "ranks"),
                     (int)*mf_ints(ctx, plan, "slots"),
                     (int)*mf_ints(ctx, plan, "experts"),
                     (int)*mf_ints(ctx, plan, "nodes"),
                     (int)*mf_ints(ctx, plan, "layers"),
                     (int)*mf_ints(ctx, plan, "present_ranks"),
                     (int)*mf_ints(ctx, plan, "held_out"),
                     *mf_ints(ctx, plan, "moves"),
                     ctx->host->text(ctx, *mf_strs(ctx, plan, "present")),
                     *mf_reals(ctx, plan, "imbalance"),
                     *mf_reals(ctx, plan, "new_imbalance"),
                     *mf_reals(ctx, plan, "planned_imbalance")};
}

static void add_replay(mf_context *ctx, mf_finding *finding)
{
    const mf_gain gain = mf_find_gain(ctx, "placement", NULL);
    if (!gain.is_replayed)
        return;
    if (!gain.is_found) {
        finding->severity = MF_MIN(finding->severity, MF_LOW);
        mf_finding_evidence(
            finding, mf_cause_gains_table.name,
            mf_tr(ctx, "The profile shows no rank that is late by its experts, so the gain in step "
                       "time is unknown. That takes the profiles of several ranks."));
        return;
    }
    const int64_t count = MF_MAX(gain.step_count, 1);
    const char *after = mf_duration_text(ctx, (gain.before_ns - gain.gain_ns) / count);
    const char *before = mf_duration_text(ctx, gain.before_ns / count);
    const char *text =
        gain.step_count > 0
            ? mf_tr(ctx,
                    "Replayed with that balance, a step of the profile takes %s instead of %s.",
                    after, before)
            : mf_tr(ctx, "Replayed with that balance, the profile takes %s instead of %s.", after,
                    before);
    finding->impact_ns = gain.gain_ns;
    finding->explains = "idle,slow_step,waiting,hot_experts";
    finding->severity = mf_severity_of_gain(gain.gain_ns, gain.before_ns);
    mf_finding_evidence(finding, mf_cause_gains_table.name, text);
    mf_note(ctx, "%s", text);
}

static void add_basis(mf_context *ctx, mf_finding *finding, const outcome *plan)
{
    const char *trust = plan->held_out > 0
                            ? mf_tr(ctx,
                                    "The figures are for %d load(s) that the plan has not seen. On "
                                    "what it was made from, it reaches %.3f.",
                                    plan->held_out, plan->planned_imbalance)
                            : mf_tr(ctx, "A plan flatters the load that it was made from. Give a "
                                         "second load, recorded later, to see what remains.");
    mf_note(ctx, "%s", trust);
    mf_finding_evidence(finding, loads_table.name, trust);
    mf_finding_evidence(
        finding, balance_table.name,
        plan->present
            ? mf_tr(ctx, "The present placement is %s.", plan->present)
            : mf_tr(ctx, "No placement is given, so the experts are taken to lie in order."));
    if (plan->moves != MF_NULL_INT)
        mf_finding_evidence(
            finding, balance_table.name,
            mf_tr(ctx,
                  "%lld of the %d slots of all layers get an expert that is new to their rank.",
                  (long long)plan->moves, plan->slots * plan->layers));
}

static const char *loading_advice(mf_context *ctx, const outcome *plan)
{
    return mf_tr(ctx,
                 "Start SGLang with `--init-expert-location %s --ep-num-redundant-experts %d`. "
                 "Give %s to vllm-ascend as `expert_map_path`, or to MindIE as `expert_map_file`.",
                 mf_shell_word(ctx, mf_path_join(ctx, ctx->output_dir, PLACEMENT_FILE)),
                 plan->slots - plan->experts, mf_path_join(ctx, ctx->output_dir, DEPLOYMENT_FILE));
}

static void report_plan(mf_context *ctx, const outcome *plan)
{
    const double relief = 1 - plan->new_imbalance / plan->imbalance;
    const bool has_same_ranks = plan->ranks == plan->present_ranks;
    const bool is_gain = has_same_ranks && relief >= LEAST_RELIEF;
    mf_finding finding = mf_finding_create(ctx, is_gain ? "experts.imbalance" : "experts.placement",
                                           !is_gain                  ? MF_INFO
                                           : relief >= HIGH_RELIEF   ? MF_HIGH
                                           : relief >= MEDIUM_RELIEF ? MF_MEDIUM
                                                                     : MF_LOW);
    finding.confidence = plan->held_out > 0 ? MF_HIGH : MF_MEDIUM;
    finding.advice = loading_advice(ctx, plan);
    mf_finding_subject_int(&finding, "rank_count", plan->ranks);
    mf_finding_subject_int(&finding, "slots", plan->slots);
    if (is_gain) {
        finding.title = mf_tr(ctx,
                              "Hot experts give the busiest of %d ranks %.2f times the mean load; "
                              "a new placement brings that to %.2f",
                              plan->ranks, plan->imbalance, plan->new_imbalance);
    } else if (has_same_ranks) {
        finding.title = mf_tr(ctx,
                              "A new placement gains nothing: the busiest of %d ranks has %.2f "
                              "times the mean load, and would have %.2f",
                              plan->ranks, plan->imbalance, plan->new_imbalance);
        finding.advice = mf_tr(ctx, "Keep the present placement.");
    } else {
        finding.title =
            mf_tr(ctx,
                  "The busiest of %d ranks would have %.2f times the mean load; that of the "
                  "present %d has %.2f",
                  plan->ranks, plan->new_imbalance, plan->present_ranks, plan->imbalance);
    }
    add_basis(ctx, &finding, plan);
    if (is_gain)
        add_replay(ctx, &finding);
    mf_finding_add(ctx, &finding);
}

static void report_limit(mf_context *ctx, const outcome *plan)
{
    if (plan->planned_imbalance < LIMITED_IMBALANCE)
        return;
    const int spare_count = plan->slots - plan->experts;
    mf_finding finding = mf_finding_create(ctx, "experts.limited", MF_INFO);
    finding.title = plan->nodes > 1
                        ? mf_tr(ctx,
                                "With %d spare slots and groups kept within %d nodes, the plan "
                                "gets no lower than %.2f",
                                spare_count, plan->nodes, plan->planned_imbalance)
                        : mf_tr(ctx, "With %d spare slots, the plan gets no lower than %.2f",
                                spare_count, plan->planned_imbalance);
    mf_finding_evidence(&finding, hot_experts_table.name,
                        mf_tr(ctx,
                              "A rank's even share is the load of %.1f mean experts, in %d slots.",
                              (double)plan->experts / plan->ranks, plan->slots / plan->ranks));
    finding.advice = plan->nodes > 1
                         ? mf_tr(ctx, "Compare with a plan without --nodes, which sends more "
                                      "tokens between nodes, and with more slots.")
                         : mf_tr(ctx, "If memory allows, give each rank a further slot, for more "
                                      "copies of the hot experts.");
    if (plan->nodes == 1)
        finding.next_command = mf_command_on_sources(
            ctx, "experts",
            mf_format(ctx, "--ranks %d --slots %d", plan->ranks, plan->slots + plan->ranks));
    mf_finding_add(ctx, &finding);
}

static void report_hot_experts(mf_context *ctx, bool has_plan)
{
    const mf_table *hot = mf_table_get(ctx, hot_experts_table.name);
    const mf_table *heat = mf_table_get(ctx, heat_table.name);
    if (heat->row_count == 0 || (has_plan && hot->row_count == 0))
        return;
    const size_t row = *mf_table_order(ctx, heat, "-times_mean");
    const int64_t layer = mf_ints(ctx, heat, "layer")[row];
    const int64_t expert = mf_ints(ctx, heat, "expert")[row];
    mf_finding finding =
        mf_finding_create(ctx, "experts.hot", has_plan || hot->row_count == 0 ? MF_INFO : MF_LOW);
    mf_finding_subject_int(&finding, "layer", layer);
    mf_finding_subject_int(&finding, "expert", expert);
    finding.title = mf_tr(
        ctx,
        "The hottest expert, number %d of layer %d, has %.2f times the mean tokens of its layer",
        (int)expert, (int)layer, mf_reals(ctx, heat, "times_mean")[row]);
    mf_finding_evidence(&finding, hot->name,
                        mf_tr(ctx,
                              "%zu of the %zu experts of all layers have at least twice the mean.",
                              hot->row_count, heat->row_count));
    if (!has_plan)
        finding.advice =
            mf_tr(ctx, "What that costs depends on the ranks. For a placement, give the whole load "
                       "and the size of the expert-parallel group as --ranks.");
    if (!has_plan && *mf_ints(ctx, mf_table_get(ctx, loads_table.name), "experts") > EXAMPLE_RANKS)
        finding.next_command =
            mf_command_on_sources(ctx, "experts", mf_format(ctx, "--ranks %d", EXAMPLE_RANKS));
    mf_finding_add(ctx, &finding);
}

/* The routers of different layers are independent, so one expert cannot be hottest in nearly all.
 */
static void report_constant_expert(mf_context *ctx)
{
    const mf_table *balance = mf_table_get(ctx, balance_table.name);
    const mf_buckets loads = mf_group_by(ctx, balance, "load");
    const int64_t *experts = mf_ints(ctx, balance, "hottest_expert");
    const double *times_mean = mf_reals(ctx, balance, "expert_imbalance");
    for (size_t group = 0; group < loads.count; group++) {
        const uint32_t *rows = mf_bucket(&loads, group);
        const size_t layer_count = mf_bucket_size(&loads, group);
        int64_t *hottest = MF_NEW(ctx, int64_t, layer_count);
        for (size_t i = 0; i < layer_count; i++)
            hottest[i] = times_mean[rows[i]] >= HOT_TIMES_MEAN ? experts[rows[i]] : -1;
        mf_sort_ints(ctx, hottest, layer_count);
        const int64_t expert = hottest[layer_count / 2];
        const size_t count = mf_count_below(hottest, layer_count, expert + 1) -
                             mf_count_below(hottest, layer_count, expert);
        if (expert < 0 || count < CONSTANT_LAYERS || 4 * count < 3 * layer_count)
            continue;
        const char *name = mf_text(ctx, mf_strs(ctx, balance, "load")[rows[0]]);
        mf_finding finding = mf_finding_create(ctx, "experts.constant", MF_LOW);
        finding.confidence = MF_MEDIUM;
        mf_finding_subject_int(&finding, "expert", expert);
        mf_finding_subject_text(&finding, "load", name);
        finding.title = mf_tr(ctx,
                              "Expert %d is the hottest in %zu of %zu layers, which suggests "
                              "padding or a shared expert",
                              (int)expert, count, layer_count);
        mf_finding_evidence(&finding, balance->name, mf_tr(ctx, "The load is %s.", name));
        finding.advice =
            mf_tr(ctx, "Check whether padding or warm-up tokens are routed there. If so, mask them "
                       "or record again: copies of that expert would only spread wasted work.");
        mf_finding_add(ctx, &finding);
    }
}

void write_findings(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, plan_table.name);
    const bool has_plan = table && table->row_count > 0;
    if (has_plan) {
        const outcome plan = read_outcome(ctx, table);
        report_plan(ctx, &plan);
        report_limit(ctx, &plan);
    }
    report_constant_expert(ctx);
    report_hot_experts(ctx, has_plan);
}
