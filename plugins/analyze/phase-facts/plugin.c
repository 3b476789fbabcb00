/* The first things to know of any trace, judged by self time and not by unions. */
#include "facts.h"

#include <moeflow/sdk/timeline/profile.h>

#define WAITING_GROUPS 3

static const mf_table_decl highlights_table = {"highlights", "The main statistics, as sentences.",
                                               0,
                                               MF_COLUMNS(MF_STR_COLUMN("text", "One sentence."))};
/* These three take all columns of the summaries whose rows they hold. */
static const mf_table_decl main_phase_table = {"bottleneck_phase",
                                               "The row of phase_summary for the main phase.", 0,
                                               MF_COLUMNS(MF_STR_COLUMN("phase", "The phase."))};
static const mf_table_decl main_category_table = {
    "bottleneck_category", "The row of category_summary for the main category.", 0,
    MF_COLUMNS(MF_STR_COLUMN("category", "The category."))};
static const mf_table_decl waiting_groups_table = {
    "wait_by_core_group", "The rows of category_core_group_summary with the most waiting.", 0,
    MF_COLUMNS(MF_STR_COLUMN("category", "The category."))};

static void copy_summary(mf_context *ctx, const mf_table_decl *decl, const char *summary_name,
                         mf_str key, size_t max_rows)
{
    const mf_table *summary = mf_table_find(ctx, summary_name);
    if (!summary)
        return;
    const mf_str *keys = mf_strs(ctx, summary, decl->columns[0].name);
    mf_table *table = mf_table_create(ctx, decl);
    for (size_t i = 0; i < summary->column_count; i++) {
        const mf_column_decl *column = &summary->columns[i].decl;
        if (!mf_column_find(table, column->name) && !mf_equal(column->name, "source"))
            mf_table_add_column(ctx, table, column);
    }
    const uint32_t *order = mf_table_order(ctx, summary, "source,-union_us,-total_us");
    for (size_t i = 0; i < summary->row_count && table->row_count < max_rows; i++) {
        if (key && keys[order[i]] == key)
            mf_table_copy_rows(ctx, table, summary, &order[i], 1);
    }
}

/* On a device, the longest stage may be communication that compute hides. Own time counts only
 * what is exposed. Returns that stage's cell in `column` of phase_summary, or MF_NULL_STR. */
static mf_str main_stage_name(mf_context *ctx, const char *column)
{
    const mf_table *stages = mf_table_find(ctx, "stage_summary");
    const mf_table *phases = mf_table_find(ctx, "phase_summary");
    if (!stages || !phases || !mf_node_get(mf_profile(ctx), "phases_from"))
        return MF_NULL_STR;
    const mf_str *names = mf_strs(ctx, stages, "stage");
    const int64_t *own_ns = mf_ints(ctx, stages, "own_us");
    int64_t *sums_ns = MF_NEW(ctx, int64_t, mf_string_count(ctx));
    mf_str best = MF_NULL_STR;
    for (size_t row = 0; row < stages->row_count; row++) {
        sums_ns[names[row]] = mf_add_ns(sums_ns[names[row]], MF_MAX(own_ns[row], 0));
        best = sums_ns[names[row]] > sums_ns[best] ? names[row] : best;
    }
    mf_free(ctx, sums_ns);
    for (size_t row = 0; row < phases->row_count; row++) {
        if (mf_strs(ctx, phases, "phase")[row] == best)
            return mf_strs(ctx, phases, column)[row];
    }
    return MF_NULL_STR;
}

/* Where waits are known, most self time may be their echo, so the critical path decides. */
static mf_str main_name(mf_context *ctx, const char *column)
{
    const mf_table *path = mf_table_find(ctx, "critical_path_phases");
    const mf_str container = mf_intern(ctx, "container");
    const bool has_waits = mf_node_get(mf_profile(ctx), "waits");
    int64_t *sums_ns = MF_NEW(ctx, int64_t, mf_string_count(ctx));
    mf_str best = MF_NULL_STR;
    for (size_t row = 0; path && has_waits && row < path->row_count; row++) {
        const mf_str name = mf_strs(ctx, path, column)[row];
        if (mf_strs(ctx, path, "role")[row] == container)
            continue;
        sums_ns[name] = mf_add_ns(sums_ns[name], mf_ints(ctx, path, "time_us")[row]);
        best = sums_ns[name] > sums_ns[best] ? name : best;
    }
    mf_free(ctx, sums_ns);
    best = best ? best : main_stage_name(ctx, column);
    if (best)
        return best;
    const ranking found = rank_by_self_time(ctx, column, KEEP_ALL_BUT_CONTAINERS);
    return found.names.count > 0 ? found.names.items[0].name : MF_NULL_STR;
}

/* For a profile that brings no findings of its own, where no ledger says more. */
static void report_main_phase(mf_context *ctx, const char *const *facts, const char *const *tables,
                              size_t count)
{
    const mf_node *profile = mf_profile(ctx);
    const ranking phases = rank_by_self_time(ctx, "phase", KEEP_ALL_BUT_CONTAINERS);
    if (mf_node_get(profile, "diagnosis") || mf_node_get(profile, "rules") ||
        mf_node_get(profile, "phases_from") || phases.names.count == 0 ||
        mf_table_find(ctx, "time_ledger"))
        return;
    const ranked *main = &phases.names.items[0];
    mf_finding finding = mf_finding_create(ctx, "trace.main_phase", MF_INFO);
    mf_finding_subject_text(&finding, "phase", mf_text(ctx, main->name));
    finding.title =
        mf_tr(ctx, "The most self time is in %s: %.1f%% of core time", mf_text(ctx, main->name),
              100 * mf_ratio(main->self_ns, phases.core_time_ns));
    finding.advice =
        mf_tr(ctx, "Start with this phase. To get causes and not only figures, describe "
                   "the waits in a profile; `moeflow profiles new` drafts one.");
    for (size_t i = 0; i < count; i++) {
        if (facts[i] && tables[i])
            mf_finding_evidence(&finding, tables[i], facts[i]);
    }
    mf_finding_add(ctx, &finding);
}

static mf_status run(mf_context *ctx)
{
    const mf_str phase = main_name(ctx, "phase");
    copy_summary(ctx, &main_phase_table, "phase_summary", phase, 1);
    copy_summary(ctx, &main_category_table, "category_summary", main_name(ctx, "category"), 1);
    copy_summary(ctx, &waiting_groups_table, "category_core_group_summary", mf_intern(ctx, "wait"),
                 WAITING_GROUPS);

    const char *const facts[] = {phases_fact(ctx), categories_fact(ctx),   waits_fact(ctx),
                                 groups_fact(ctx), busiest_core_fact(ctx), overlap_fact(ctx),
                                 bubble_fact(ctx), names_fact(ctx, phase)};
    static const char *const evidence_tables[MF_COUNT_OF(facts)] = {"phase_shares", NULL, NULL,
                                                                    "category_shares", "core_time"};
    for (size_t i = 0; i < MF_COUNT_OF(facts); i++) {
        if (facts[i])
            MF_APPEND(ctx, mf_table_create(ctx, &highlights_table), mf_cell_text(facts[i]));
    }
    report_main_phase(ctx, facts, evidence_tables, MF_COUNT_OF(facts));
    return MF_OK;
}

static const mf_component phase_facts = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "phase-facts",
    .help = "Names the main phase, category, core, missing overlap and bubble of any trace.",
    .needs = MF_NEEDS(
        {"core_spread"}, {"phase_summary", NULL, MF_NEED_OPTIONAL},
        {"category_summary", NULL, MF_NEED_OPTIONAL}, {"name_summary", NULL, MF_NEED_OPTIONAL},
        {"category_core_group_summary", NULL, MF_NEED_OPTIONAL},
        {"core_time", NULL, MF_NEED_OPTIONAL}, {"rank_overlap", NULL, MF_NEED_OPTIONAL},
        {"critical_path_phases", NULL, MF_NEED_OPTIONAL}, {"stage_summary", NULL, MF_NEED_OPTIONAL},
        {"time_ledger", NULL, MF_NEED_OPTIONAL}, {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&highlights_table, &main_phase_table, &main_category_table,
                            &waiting_groups_table, &mf_findings_table),
    .run = run,
    .brings = "self-time",
};

MF_PLUGIN(MOEFLOW_VERSION, &phase_facts)
