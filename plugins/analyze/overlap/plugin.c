/* Which phases run at the same time, over the whole trace and within each rank. */
#include "overlap.h"
#include <moeflow/sdk.h>

#define DEFAULT_MAX_PHASES 256

static mf_status read_max_phases(mf_context *ctx, const mf_node *profile, size_t *max_phases)
{
    const mf_node *own = mf_option_node(ctx, "max_phases");
    const mf_node *node = own ? own : mf_node_get(mf_node_get(profile, "overlap"), "max_phases");
    int64_t value = DEFAULT_MAX_PHASES;
    MF_TRY(mf_node_int(ctx, node, &value));
    *max_phases = (size_t)value;
    return value >= 2 ? MF_OK : mf_bad_config(ctx, node, "max_phases must be at least 2");
}

static mf_status check_profile(mf_context *ctx, const mf_node *profile)
{
    const mf_node *settings = mf_node_get(profile, "overlap");
    const mf_node *pairs = mf_node_get(settings, "pairs");
    MF_TRY(mf_node_check_keys(ctx, settings, "max_phases,pairs"));
    MF_TRY(mf_node_expect(ctx, pairs, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(pairs); i++) {
        if (pairs->items[i].kind != MF_NODE_LIST || pairs->items[i].count != 2)
            return mf_bad_config(ctx, &pairs->items[i], "expected two phases, as in [a, b]");
        MF_TRY(mf_profile_check_phases(ctx, profile, &pairs->items[i]));
    }
    return read_max_phases(ctx, profile, &(size_t){0});
}

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(check_profile(ctx, candidates.items[i]));
    return MF_OK;
}

static void describe(mf_context *ctx, bool is_cut, size_t max_phases)
{
    const char *cut_text =
        mf_tr(ctx, "Only the %zu phases with the largest unions are paired.", max_phases);
    mf_report_section(
        ctx, &(mf_section){
                 MF_ORDER_DETAIL + 17, "High Overlap Pairs", is_cut ? cut_text : NULL,
                 overlap_summary_table.name,
                 "phase_a,phase_b,overlap_us,overlap_ratio_a,overlap_ratio_b,union_us_a,union_us_b",
                 .in_prompt = true});
    mf_report_section(ctx, &(mf_section){MF_ORDER_DETAIL + 18, "Low Overlap Pairs", NULL,
                                         low_overlap_table.name});
    mf_report_section(ctx, &(mf_section){MF_ORDER_DETAIL + 19, "Overlap Within A Rank",
                                         "Ranks that drift apart make serial phases look "
                                         "overlapped in the tables above. Here they cannot.",
                                         rank_overlap_table.name});
}

static mf_status run(mf_context *ctx)
{
    mf_phased phased;
    size_t max_phases = 0;
    MF_TRY(mf_phased_read(ctx, &phased));
    MF_TRY(read_max_phases(ctx, phased.profile, &max_phases));
    const mf_intervals *unions = mf_phased_unions(ctx, &phased);
    write_overlap_summary(ctx, &phased, unions, max_phases);
    if (mf_find_ints(phased.spans, "rank"))
        write_rank_overlap(ctx, &phased, unions,
                           mf_node_get(mf_node_get(phased.profile, "overlap"), "pairs"));
    describe(ctx, phased.phases.count > max_phases, max_phases);
    return MF_OK;
}

static const mf_component overlap = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "overlap",
    .help = "Measures how long pairs of phases run at the same time.",
    .options =
        MF_OPTIONS({"max_phases", MF_OPTION_COUNT, NULL,
                    "Pair this many of the longest phases (default: the profile's, or 256)."}),
    .needs = MF_NEEDS(MF_PHASED_NEEDS, {"spans", "rank", MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&overlap_summary_table, &low_overlap_table, &rank_overlap_table,
                            MF_REPORT_TABLES),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &overlap)
