/* The time in a parent phase that none of its children covers, on any core and rank. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/phased.h>

static const mf_table_decl bubble_summary_table = {
    "bubble_summary", "The time in each parent phase that no child phase covers.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("parent_phase", "The parent."),
               MF_US_COLUMN("parent_union_us", "Its union over all cores and ranks."),
               MF_US_COLUMN("child_covered_us", "The part that a child covers on any core."),
               MF_US_COLUMN("bubble_us", "The rest: untraced, and not necessarily idle."),
               MF_REAL_COLUMN("bubble_ratio", "", "The bubble over the parent's union."),
               MF_INT_COLUMN("gap_count", "", "The pieces that the bubble is in."),
               MF_US_COLUMN("max_gap_us", "The longest piece."))};

static const mf_node *parents_of(const mf_node *profile)
{
    const mf_node *bubbles = mf_node_get(profile, "bubbles");
    return bubbles ? bubbles : mf_node_get(profile, "nesting");
}

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++) {
        const mf_node *parents = parents_of(candidates.items[i]);
        MF_TRY(mf_node_expect(ctx, parents, MF_NODE_MAP));
        for (size_t j = 0; j < mf_node_count(parents); j++) {
            MF_TRY(mf_profile_check_phase_key(ctx, candidates.items[i], &parents->items[j]));
            MF_TRY(mf_profile_check_phases(ctx, candidates.items[i], &parents->items[j]));
        }
    }
    return MF_OK;
}

static void add_bubble(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                       size_t parent, const mf_node *children)
{
    const bool *is_child = mf_phased_match(ctx, phased, children);
    mf_intervals covered = {0};
    for (size_t phase = 0; phase < phased->phases.count; phase++) {
        if (is_child[phase] && phase != parent)
            mf_intervals_add_all(ctx, &covered, &unions[phase]);
    }
    mf_intervals_normalize(ctx, &covered);
    mf_intervals gaps = mf_intervals_subtract(ctx, &unions[parent], &covered);
    const int64_t parent_ns = mf_intervals_length_ns(&unions[parent]);
    const int64_t bubble_ns = mf_intervals_length_ns(&gaps);
    int64_t max_gap_ns = 0;
    for (size_t i = 0; i < gaps.count; i++)
        max_gap_ns = MF_MAX(max_gap_ns, mf_length_ns(gaps.items[i].start_ns, gaps.items[i].end_ns));
    MF_APPEND(ctx, mf_table_create(ctx, &bubble_summary_table),
              mf_cell_str(phased->phases.items[parent].name), mf_cell_int(parent_ns),
              mf_cell_int(parent_ns - bubble_ns), mf_cell_int(bubble_ns),
              mf_cell_real(mf_ratio(bubble_ns, parent_ns)), mf_cell_count(gaps.count),
              mf_cell_int(max_gap_ns));
    mf_intervals_release(ctx, &gaps);
    mf_intervals_release(ctx, &covered);
}

static mf_status run(mf_context *ctx)
{
    mf_phased phased;
    MF_TRY(mf_phased_read(ctx, &phased));
    const mf_node *parents = parents_of(phased.profile);
    const mf_intervals *unions = parents ? mf_phased_unions(ctx, &phased) : NULL;
    for (size_t i = 0; unions && i < parents->count; i++) {
        const mf_str name = mf_intern(ctx, parents->items[i].key);
        for (size_t phase = 0; phase < phased.phases.count; phase++) {
            if (phased.phases.items[phase].name == name)
                add_bubble(ctx, &phased, unions, phase, &parents->items[i]);
        }
    }
    mf_table_sort(ctx, mf_table_create(ctx, &bubble_summary_table), "-bubble_us,-bubble_ratio");
    mf_report_section(ctx, &(mf_section){MF_ORDER_DETAIL + 15, "Bubble Summary",
                                         parents ? "A child on any core or rank covers its parent "
                                                   "here; Core Time has the bubbles of each core."
                                                 : "The profile names no parent phases.",
                                         bubble_summary_table.name, .in_prompt = true});
    return MF_OK;
}

static const mf_component bubble = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "bubble",
    .help = "Finds the time in the profile's parent phases that no child covers.",
    .needs = MF_NEEDS(MF_PHASED_NEEDS),
    .produces = MF_PRODUCES(&bubble_summary_table, MF_REPORT_TABLES),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &bubble)
