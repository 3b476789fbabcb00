/* The load of each expert on each rank, from tile counts, token counts and self time. */
#include "experts.h"

#include <moeflow/sdk/timeline/timeline.h>

#define HELP "Measures each expert's load on each rank, from tiles, tokens and self time."
#define RANK MF_INT_COLUMN("rank", "", "The rank.")
#define EXPERT MF_INT_COLUMN("expert", "", "The expert's index on its rank.")
#define TILES MF_INT_COLUMN("tiles", "", "Its tiles in the second matmul, on all cores.")
#define TOKENS MF_INT_COLUMN("tokens", "", "The tokens that it received, where the trace has them.")
#define CUBE MF_US_COLUMN("cube_us", "Work on it per cube core, without waits.")
#define VECTOR MF_US_COLUMN("vector_us", "Work on it per vector core, without waits.")
#define SEND MF_US_COLUMN("send_us", "This rank's sending to that index on all ranks, per core.")
#define END                                                                                        \
    {                                                                                              \
        "end_ns", MF_INT, 0, MF_COLUMN_HIDDEN, "ns", "When the cubes end it, in the trace."        \
    }

const mf_table_decl span_experts = {"spans", "The expert that each span works on.",
                                    MF_TABLE_EXTENDS, MF_COLUMNS(EXPERT)};

const mf_table_decl source_experts_table = {
    SOURCE_EXPERTS_TABLE, "The experts of one source.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("launch_id", "", "The launch's number in the trace."), RANK, EXPERT,
               TILES, TOKENS, CUBE, VECTOR, SEND, END)};

static const mf_table_decl expert_load_table = {
    "expert_load", "The load of each expert in each launch.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("launch", "", "The launch's number in this run, from 0."), RANK,
               EXPERT, MF_INT_COLUMN("global_expert", "", "Rank x experts per rank + expert."),
               TILES, TOKENS, CUBE, VECTOR, SEND, END)};

static const mf_table_decl charted_experts_table = {
    "expert-load:means", "The bars of the chart of experts.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("rank", "The rank."), MF_STR_COLUMN("expert", "The expert."), CUBE)};

const char *tokens_column(mf_context *ctx, const mf_node *profile)
{
    return mf_format(ctx, "arg.%s",
                     mf_node_text(mf_node_get(profile, "experts"), "tokens_arg", ""));
}

static mf_status prepare(mf_context *ctx)
{
    static const char *const phase_keys[] = {"by_seq", "by_order", "tiles", "sends"};
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++) {
        const mf_node *profile = candidates.items[i];
        const mf_node *experts = mf_node_get(profile, "experts");
        const mf_node *tokens_arg = mf_node_get(experts, "tokens_arg");
        MF_TRY(mf_node_check_keys(ctx, experts, "by_seq,by_order,tiles,sends,tokens_arg"));
        for (size_t key = 0; key < MF_COUNT_OF(phase_keys); key++)
            MF_TRY(mf_profile_check_phases(ctx, profile, mf_node_get(experts, phase_keys[key])));
        MF_TRY(mf_node_expect(ctx, tokens_arg, MF_NODE_SCALAR));
        if (tokens_arg)
            mf_want_arg(ctx, tokens_column(ctx, profile), tokens_arg->text, MF_INT, 0);
    }
    return MF_OK;
}

static void number_globally(mf_context *ctx, mf_table *table)
{
    const int64_t *ranks = mf_ints(ctx, table, "rank");
    const int64_t *experts = mf_ints(ctx, table, "expert");
    int64_t *globals = mf_column_find(table, "global_expert")->ints;
    int64_t per_rank = 0;
    for (size_t row = 0; row < table->row_count; row++)
        per_rank = MF_MAX(per_rank, experts[row] + 1);
    for (size_t row = 0; row < table->row_count; row++) {
        if (ranks[row] >= 0 && ranks[row] <= INT32_MAX)
            globals[row] = ranks[row] * per_rank + experts[row];
    }
}

static void chart_means(mf_context *ctx, const mf_table *table)
{
    const int64_t *warmups = mf_ints(ctx, mf_table_get(ctx, "launches"), "is_warmup");
    const int64_t *launches = mf_ints(ctx, table, "launch");
    const int64_t *cube_ns = mf_ints(ctx, table, "cube_us");
    const mf_buckets experts = mf_group_by(ctx, table, "rank,expert");
    mf_table *means = mf_table_create(ctx, &charted_experts_table);
    for (size_t i = 0; i < experts.count; i++) {
        const uint32_t *rows = mf_bucket(&experts, i);
        int64_t sum_ns = 0;
        int64_t count = 0;
        for (size_t j = 0; j < mf_bucket_size(&experts, i); j++) {
            if (cube_ns[rows[j]] != MF_NULL_INT && !warmups[launches[rows[j]]]) {
                sum_ns = mf_add_ns(sum_ns, cube_ns[rows[j]]);
                count++;
            }
        }
        const long long rank = mf_ints(ctx, table, "rank")[rows[0]];
        const long long expert = mf_ints(ctx, table, "expert")[rows[0]];
        if (count > 0)
            MF_APPEND(ctx, means, mf_cell_text(mf_format(ctx, "rank %lld", rank)),
                      mf_cell_text(mf_tr(ctx, "expert %lld", expert)), mf_cell_int(sum_ns / count));
    }
    mf_report_chart(
        ctx, &(mf_chart){MF_ORDER_EVIDENCE + 10, "expert_load", "stacked", "Expert Load By Rank",
                         means->name, "rank", "expert", "cube_us",
                         .text = "Matmul time per cube core and launch. One long piece is a hot "
                                 "expert; a bar that is longer in every piece is a slow device."});
}

static mf_status publish(mf_context *ctx)
{
    const mf_table *found = mf_table_get(ctx, SOURCE_EXPERTS_TABLE);
    mf_table *table = mf_table_create(ctx, &expert_load_table);
    mf_copy_by_launch(ctx, table, found);
    number_globally(ctx, table);
    if (table->row_count > 0)
        chart_means(ctx, table);
    mf_report_section(ctx, &(mf_section){MF_ORDER_EVIDENCE + 10, "Expert Load",
                                         "Tiles grow in steps with the tokens, whatever the speed "
                                         "of the device; time grows with both.",
                                         table->name, NULL, "-cube_us", .in_prompt = true});
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "expert-load",
    .help = HELP,
    .needs = MF_NEEDS(MF_CORE_RUN_NEEDS, {"spans", "self_ns,waited_ns"},
                      {"spans", "seq", MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&span_experts, &source_experts_table),
    .prepare = prepare,
    .run = measure_experts,
    .brings = "self-time,wait-chain",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "expert-load",
    .help = HELP,
    .needs = MF_NEEDS({SOURCE_EXPERTS_TABLE}, {"launches"}, {"rank_clocks"}),
    .produces = MF_PRODUCES(&expert_load_table, &charted_experts_table, MF_REPORT_TABLES),
    .run = publish,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
