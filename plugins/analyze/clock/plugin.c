/* Puts the cores of a rank, and the ranks of a launch, on one clock. */
#include "clock.h"

#include <moeflow/sdk/timeline/timeline.h>

#define HELP "Finds the launches, and aligns the clocks of cores and ranks."
#define RANK MF_INT_COLUMN("rank", "", "The rank.")
#define LAUNCH MF_INT_COLUMN("launch", "", "The launch's number in this run, from 0.")
#define LAUNCH_ID MF_INT_COLUMN("launch_id", "", "Its number in the trace; 0 when there is none.")
#define IS_WARMUP MF_INT_COLUMN("is_warmup", "", "1 for a warm-up launch, which is not judged.")
#define DURATION MF_US_COLUMN("duration_us", "From the rank's first span to its last.")
#define CORE_SKEW                                                                                  \
    MF_US_COLUMN("core_skew_us", "From its first core's start to its last one's; empty without "   \
                                 "raw counters.")
#define ENTRY_PHASE MF_STR_COLUMN("entry_phase", "The early wait for every other rank.")
#define ENTRY_WAIT MF_US_COLUMN("entry_wait_us", "Its mean length per core.")
#define ENTRY_END MF_NS_COLUMN("entry_end_ns", "From the rank's start to the early wait's end.")
#define EXIT_PHASE MF_STR_COLUMN("exit_phase", "The final wait for every other rank.")
#define EXIT_WAIT MF_US_COLUMN("exit_wait_us", "Its mean length per core.")
#define ORIGIN MF_NS_COLUMN("origin_ns", "The rank's start on the trace's clock.")

const mf_table_decl core_offsets = {
    "cores", "The clock of each core.", MF_TABLE_EXTENDS,
    MF_COLUMNS(MF_NS_COLUMN("clock_offset_ns", "Add it to the core's times to get its rank's."))};

/* Its instants count from the origin. */
const mf_table_decl anchors_table = {
    ANCHORS_TABLE, "The instants that ranks share, on each rank's own clock.", MF_TABLE_CROSSES,
    MF_COLUMNS(
        LAUNCH_ID, RANK, IS_WARMUP, MF_STR_COLUMN("profile", "The profile."), ORIGIN, DURATION,
        CORE_SKEW, ENTRY_PHASE, ENTRY_WAIT,
        MF_NS_COLUMN("entry_start_ns", "When the last core begins the early wait."), ENTRY_END,
        MF_INT_COLUMN("entry_is_pure", "", "1 when the early wait holds no work."), EXIT_PHASE,
        EXIT_WAIT, MF_NS_COLUMN("exit_start_ns", "When the last core begins the final wait."),
        MF_NS_COLUMN("exit_end_ns", "When the final wait ends."))};

const mf_table_decl launches_table = {
    "launches", "The launches of the kernel, each with all of its ranks.", MF_TABLE_RESULT,
    MF_COLUMNS(LAUNCH, MF_INT_COLUMN("source", "", "The source of its first rank."), LAUNCH_ID,
               IS_WARMUP, MF_STR_COLUMN("profile", "The profile."),
               MF_INT_COLUMN("ranks", "", "How many ranks were traced."),
               MF_US_COLUMN("wall_us", "From the first rank's start to the last one's end."))};

const mf_table_decl rank_clocks_table = {
    "rank_clocks", "When each rank started and finished, on the clock of its launch.",
    MF_TABLE_RESULT,
    MF_COLUMNS(LAUNCH, RANK, MF_US_COLUMN("offset_us", "How long after the first rank it started."),
               MF_STR_COLUMN("aligned_on", "The phase whose end gave the offset; empty for none."),
               MF_US_COLUMN("arrival_us", "When its last core reached the final wait."), DURATION,
               CORE_SKEW, ENTRY_PHASE, ENTRY_WAIT, EXIT_PHASE, EXIT_WAIT,
               MF_INT_COLUMN("source", "", "The source."), LAUNCH_ID, ORIGIN, ENTRY_END)};

const char *counter_column(mf_context *ctx, const mf_node *profile, const char *key)
{
    return mf_format(ctx, "arg.%s", mf_node_text(mf_node_get(profile, "clock"), key, ""));
}

static mf_status want_counter(mf_context *ctx, const mf_node *profile, const char *key,
                              mf_type type)
{
    const mf_node *name = mf_node_get(mf_node_get(profile, "clock"), key);
    MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
    if (name)
        mf_want_arg(ctx, counter_column(ctx, profile, key), name->text, type, 0);
    return MF_OK;
}

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++) {
        const mf_node *profile = candidates.items[i];
        const mf_node *clock = mf_node_get(profile, "clock");
        MF_TRY(
            mf_node_check_keys(ctx, clock, "start_cycle_arg,cycles_per_us_arg,entry,exit,slack"));
        MF_TRY(want_counter(ctx, profile, "start_cycle_arg", MF_INT));
        MF_TRY(want_counter(ctx, profile, "cycles_per_us_arg", MF_REAL));
        MF_TRY(mf_profile_check_phases(ctx, profile, mf_node_get(clock, "entry")));
        MF_TRY(mf_profile_check_phases(ctx, profile, mf_node_get(clock, "exit")));
        MF_TRY(mf_node_duration_ns(ctx, mf_node_get(clock, "slack"), &(int64_t){0}));
    }
    return mf_core_runs_prepare(ctx);
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "clock",
    .help = HELP,
    .needs = MF_NEEDS(MF_CORE_RUN_NEEDS, {"metadata", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&core_offsets, &anchors_table),
    .prepare = prepare,
    .run = measure_anchors,
    .brings = "core-group",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "clock",
    .help = HELP,
    .needs = MF_NEEDS({ANCHORS_TABLE}),
    .produces = MF_PRODUCES(&launches_table, &rank_clocks_table, MF_REPORT_TABLES),
    .run = align_ranks,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
