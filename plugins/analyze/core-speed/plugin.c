/* Tells a core that is slow from one that was dealt more tiles. */
#include "speed.h"

#define HELP "Compares each core's work per tile with that of its peers."
#define UNKNOWN_TILES "unknown"
#define LAUNCH_ID MF_INT_COLUMN("launch_id", "", "The launch's number in the trace.")
#define LAUNCH MF_INT_COLUMN("launch", "", "The launch's number in this run, from 0.")
#define RANK MF_INT_COLUMN("rank", "", "The rank.")
#define CORE_GROUP MF_STR_COLUMN("core_group", "The core group.")
#define CORE_COLUMNS                                                                               \
    RANK, CORE_GROUP, MF_INT_COLUMN("core_id", "", "The core's id."),                              \
        MF_US_COLUMN("work_us", "Its work, without waits."),                                       \
        MF_US_COLUMN("expected_us", "What its peers need for the same tiles."),                    \
        MF_US_COLUMN("excess_us", "The difference."),                                              \
        MF_REAL_COLUMN("slowness", "", "Its work over the expected."),                             \
        MF_STR_COLUMN("phase", "Where the excess is largest."),                                    \
        MF_INT_COLUMN("unit", "", "The physical unit that the core belongs to.")
#define WORK_COLUMNS                                                                               \
    RANK, CORE_GROUP, MF_STR_COLUMN("core_kind", "The kind of core, such as cube or vector."),     \
        MF_STR_COLUMN("phase", "The phase."),                                                      \
        MF_US_COLUMN("per_core_us", "The work of the median core, without waits."),                \
        MF_US_COLUMN("per_tile_us",                                                                \
                     "The work per tile, or per span, without that of slow cores."),               \
        MF_US_COLUMN("uneven_us", "What the core with most tiles does beyond the mean.")

const mf_table_decl source_cores_table = {SOURCE_CORES_TABLE, "The slow cores of one source.",
                                          MF_TABLE_CROSSES, MF_COLUMNS(LAUNCH_ID, CORE_COLUMNS)};
const mf_table_decl source_work_table = {SOURCE_WORK_TABLE, "The work of one source.",
                                         MF_TABLE_CROSSES, MF_COLUMNS(LAUNCH_ID, WORK_COLUMNS)};

static const mf_table_decl slow_cores_table = {
    "slow_cores", "The cores that need at least 10% longer than their peers.", MF_TABLE_RESULT,
    MF_COLUMNS(LAUNCH, CORE_COLUMNS)};
static const mf_table_decl rank_work_table = {"rank_work",
                                              "The work of each rank's typical core, by phase.",
                                              MF_TABLE_RESULT, MF_COLUMNS(LAUNCH, WORK_COLUMNS)};

static mf_status check_profile(mf_context *ctx, const mf_node *profile)
{
    const mf_node *work = mf_node_get(profile, "work");
    const mf_node *tiles = mf_node_get(work, "tiles");
    MF_TRY(mf_node_check_keys(ctx, work, "tiles"));
    MF_TRY(mf_node_expect(ctx, tiles, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(tiles); i++) {
        const mf_node *entry = &tiles->items[i];
        if (entry->kind == MF_NODE_NULL)
            continue;
        MF_TRY(mf_profile_check_phase_key(ctx, profile, entry));
        MF_TRY(mf_node_expect(ctx, entry, MF_NODE_SCALAR));
        if (!mf_equal(entry->text, UNKNOWN_TILES))
            MF_TRY(mf_profile_check_phases(ctx, profile, entry));
    }
    return MF_OK;
}

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(check_profile(ctx, candidates.items[i]));
    return MF_OK;
}

static mf_status publish(mf_context *ctx)
{
    mf_copy_by_launch(ctx, mf_table_create(ctx, &slow_cores_table),
                      mf_table_get(ctx, SOURCE_CORES_TABLE));
    mf_copy_by_launch(ctx, mf_table_create(ctx, &rank_work_table),
                      mf_table_get(ctx, SOURCE_WORK_TABLE));
    mf_report_section(ctx,
                      &(mf_section){MF_ORDER_EVIDENCE + 11, "Slow Cores", NULL,
                                    slow_cores_table.name, NULL, "-excess_us", .in_prompt = true});
    mf_report_section(ctx, &(mf_section){MF_ORDER_DETAIL + 7, "Work By Rank", NULL,
                                         rank_work_table.name, NULL, "-per_core_us"});
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "core-speed",
    .help = HELP,
    .needs = MF_NEEDS(MF_CORE_RUN_NEEDS, {"spans", "self_ns,waited_ns"},
                      {"spans", "expert", MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&source_cores_table, &source_work_table),
    .prepare = prepare,
    .run = compare_cores,
    .brings = "expert-load",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "core-speed",
    .help = HELP,
    .needs = MF_NEEDS({SOURCE_CORES_TABLE}, {SOURCE_WORK_TABLE}, {"rank_clocks"}),
    .produces = MF_PRODUCES(&slow_cores_table, &rank_work_table, MF_REPORT_TABLES),
    .run = publish,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
