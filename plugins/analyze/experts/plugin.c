/* The balance of expert loads, and a better placement. These are two steps, since the replay of a
 * profile comes between the plan and its report. */
#include "study.h"
#include "tables.h"

#include <moeflow/sdk/draft/gains.h>

#define MAX_COUNT 4096
#define MAX_DENSE_LAYERS 256

static mf_status check_count(mf_context *ctx, const char *name, int64_t least, int64_t most)
{
    const int64_t value = mf_option_int(ctx, name);
    if (value == MF_NULL_INT || (value >= least && value <= most))
        return MF_OK;
    return mf_bad_config(ctx, mf_option_node(ctx, name), "%s must be from %lld to %lld, not %lld",
                         name, (long long)least, (long long)most, (long long)value);
}

static mf_status check_options(mf_context *ctx)
{
    static const char *const counts[] = {"ranks", "slots", "nodes", "groups"};
    for (size_t i = 0; i < MF_COUNT_OF(counts); i++)
        MF_TRY(check_count(ctx, counts[i], 1, MAX_COUNT));
    MF_TRY(check_count(ctx, "dense_layers", 0, MAX_DENSE_LAYERS));
    const double tolerance = mf_option_real(ctx, "tolerance");
    if (!(tolerance >= 0 && tolerance <= 1))
        return mf_bad_config(ctx, mf_option_node(ctx, "tolerance"),
                             "tolerance must be from 0 to 100%%");
    const int64_t ranks = mf_option_int(ctx, "ranks");
    const int64_t slots = mf_option_int(ctx, "slots");
    if (ranks == MF_NULL_INT || slots == MF_NULL_INT || slots % ranks == 0)
        return MF_OK;
    mf_hint(ctx, "--slots counts those of all ranks; try --slots %lld",
            (long long)(slots / ranks + 1) * ranks);
    return mf_bad_config(ctx, NULL, "%lld ranks do not divide %lld slots", (long long)ranks,
                         (long long)slots);
}

static bool asks_for_plan(mf_context *ctx)
{
    return mf_option_node(ctx, "ranks") || mf_option_node(ctx, "slots");
}

/* Files that do not fit fail a run that asks for a plan. Any other keeps the rest of its results.
 */
static mf_status report_problem(const study *self)
{
    mf_context *ctx = self->ctx;
    const bool is_lone_part =
        self->loads.count > 0 && is_partial(self->loads.items) && !self->present.name;
    if (asks_for_plan(ctx) || (mf_option_bool(ctx, "required") && !is_lone_part)) {
        mf_hint(ctx, "%s", self->hint);
        return mf_fail(ctx, "%s", self->problem);
    }
    mf_warn(ctx, "no placement is planned: %s", self->problem);
    mf_finding finding = mf_finding_create(ctx, "data.expert_files", MF_LOW);
    finding.title = mf_tr(ctx, "No placement is planned: %s", self->problem);
    finding.advice = mf_tr(ctx, "To get one, %s.", self->hint);
    mf_finding_evidence(&finding, "sources", self->problem);
    mf_finding_add(ctx, &finding);
    return MF_OK;
}

static mf_status plan(mf_context *ctx)
{
    study self = {ctx};
    if (!mf_table_find(ctx, "expert_files") || !mf_table_find(ctx, "expert_cells")) {
        if (!mf_option_bool(ctx, "required") && !asks_for_plan(ctx))
            return mf_skip(ctx, "no input is an expert load");
        if (!mf_option_bool(ctx, "required"))
            mf_hint(ctx, "--ranks and --slots are for expert loads; --rank keeps some ranks");
    } else if (gather_files(&self) && self.loads.count > 0 && fit_loads_together(&self)) {
        make_plan(&self);
    }
    if (self.loads.count == 0)
        refuse(
            &self, mf_tr(ctx, "no input is a load of routed experts"),
            mf_tr(ctx, "add SGLang's logical_count, a tensor of vLLM, or MindIE's decode_N.csv"));
    if (self.problem)
        MF_TRY(report_problem(&self));
    if (self.loads.count == 0)
        return MF_OK;
    if (!self.basis.tokens)
        self.basis = self.loads.items[0];
    mf_table_create(ctx, &balance_table);
    write_results(&self);
    return self.plan.slots ? write_placement_files(&self) : MF_OK;
}

static mf_status report(mf_context *ctx)
{
    if (mf_option_text(ctx, "title"))
        mf_report_title(ctx, mf_option_text(ctx, "title"));
    write_findings(ctx);
    describe(ctx);
    return MF_OK;
}

static const mf_component planner = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "placement",
    .help = "Weighs expert loads, and writes a placement that balances them.",
    .options = MF_OPTIONS(
        {"ranks", MF_OPTION_COUNT, NULL,
         "The ranks that hold the experts; else those of the files."},
        {"slots", MF_OPTION_COUNT, NULL,
         "The slots of a layer on all ranks; else no more than now."},
        {"nodes", MF_OPTION_COUNT, "1", "Keep each group of experts within one of so many nodes."},
        {"groups", MF_OPTION_COUNT, "8", "With nodes: the groups of the model's router."},
        {"held_out", MF_OPTION_COUNT, NULL,
         "Only test on so many of the last loads; else a quarter."},
        {"phase", MF_OPTION_TEXT, NULL, "The loads to plan for; else decode.", "prefill, decode"},
        {"tolerance", MF_OPTION_REAL, "0.3%", "The balance that may be given up for fewer moves."},
        {"dense_layers", MF_OPTION_COUNT, "0",
         "Put so many layers before a load that has none without experts."},
        {"required", MF_OPTION_BOOL, "false",
         "Fail without a load, and on files that do not fit."}),
    .needs = MF_NEEDS({"expert_files", NULL, MF_NEED_OPTIONAL},
                      {"expert_cells", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&balance_table, &loads_table, &hot_experts_table, &heat_table,
                            &plan_table, &rebalance_table, &mf_findings_table),
    .prepare = check_options,
    .run = plan,
};

static const mf_component reporter = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "experts",
    .help = "Reports the hot experts and what a new placement gives, with a profile in step time.",
    .options = MF_OPTIONS({"title", MF_OPTION_TEXT, NULL, "The heading of the report."}),
    .needs = MF_NEEDS({"expert_balance"}, {"expert_loads"}, {"hot_experts"}, {"expert_heat"},
                      {"expert_plan", NULL, MF_NEED_OPTIONAL}, MF_GAINS_NEEDS),
    .produces = MF_PRODUCES(MF_REPORT_TABLES),
    .run = report,
    .brings = "placement",
};

MF_PLUGIN(MOEFLOW_VERSION, &planner, &reporter)
