/* Follows each wait back to the work that released it, and finds the critical path. */
#include "chain.h"

#define HELP "Follows the profile's waits to their causes, and finds the critical path."
#define LAUNCH MF_INT_COLUMN("launch", "", "The launch's number in this run, from 0.")
#define RANK MF_INT_COLUMN("rank", "", "The rank.")
#define CORE_GROUP MF_STR_COLUMN("core_group", "The core group.")
#define CORE_ID MF_INT_COLUMN("core_id", "", "The core's id.")
#define PHASE MF_STR_COLUMN("phase", "The phase.")
#define WAITING_PHASE MF_STR_COLUMN("phase", "The phase that waits.")
#define SEQ MF_INT_COLUMN("seq", "", "The number in the span's name.")
#define CATEGORY MF_STR_COLUMN("category", "The phase's category.")
#define ROLE MF_STR_COLUMN("role", "What its own time is: work, wait, mixed or container.")
#define START MF_NS_COLUMN("start_ns", "On the rank's clock.")
#define END MF_NS_COLUMN("end_ns", "On the rank's clock.")
#define CORES MF_INT_COLUMN("cores", "", "The cores that wait.")
#define WAIT                                                                                       \
    MF_US_COLUMN("wait_us", "The mean per core. A mixed phase that waits for other ranks counts "  \
                            "whole.")
#define CAUSE_PHASE MF_STR_COLUMN("cause_phase", "The phase that takes most of the way there.")

const mf_table_decl span_waits = {
    "spans", "The waiting in each span.", MF_TABLE_EXTENDS,
    MF_COLUMNS(
        MF_NS_COLUMN("waited_ns", "The part of its self time that waits; null if unknown."))};

const mf_table_decl steps_table = {
    STEPS_TABLE, "The steps of the paths within each rank.", MF_TABLE_CROSSES,
    MF_COLUMNS(
        MF_INT_COLUMN("next", "", "The source's row of the step before it in time."), START, END,
        CORE_GROUP, CORE_ID, PHASE, CATEGORY, MF_INT_COLUMN("role", "", "An mf_role."), SEQ,
        MF_INT_COLUMN("remote", "", "What it may wait for on other ranks."),
        MF_NS_COLUMN("worked_ns", "Where another core held it up, its own core's work so far."))};

const mf_table_decl heads_table = {
    HEADS_TABLE, "Where the paths within each rank end.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("launch_id", "", "The launch's number in the trace."), RANK,
               MF_INT_COLUMN("kind", "", "The rank's end, a release or a wait."),
               MF_INT_COLUMN("step", "", "The source's row of the path's latest step."), START, END,
               WAITING_PHASE, SEQ, MF_NS_COLUMN("mean_ns", "The wait per core."), CORES)};

const mf_table_decl nodes_table = {
    "launch_nodes", "The steps of the paths as a wait graph, launch by launch, for replays.", 0,
    MF_COLUMNS(
        LAUNCH, RANK, CORE_GROUP, CORE_ID,
        MF_STR_COLUMN("phase", "Null for a rank's start, and for all that a core did so far."), SEQ,
        MF_NS_COLUMN("work_ns", "Its length, unless that is waiting."),
        MF_NS_COLUMN("end_ns", "After the first rank's start."),
        MF_INT_COLUMN("waits", "", "Its rows in launch_waits; a rank's start has none."))};

const mf_table_decl waits_table = {
    "launch_waits", "What the rows of launch_nodes wait for, in their order.", 0,
    MF_COLUMNS(MF_INT_COLUMN("awaited", "", "A node, counted from the first of its launch."),
               MF_NS_COLUMN("slack_ns", "How long before the last of its waits this one ended."))};

const mf_table_decl critical_path_table = {
    "critical_path", "The steps that set each launch's wall time, in order.", MF_TABLE_RESULT,
    MF_COLUMNS(LAUNCH, MF_US_COLUMN("start_us", "After the first rank's start."),
               MF_US_COLUMN("duration_us", "For a wait, the time from its release to its end."),
               RANK, CORE_GROUP, CORE_ID, PHASE, SEQ, CATEGORY, ROLE)};

const mf_table_decl path_phases_table = {
    "critical_path_phases", "The critical path's time by phase.", MF_TABLE_RESULT,
    MF_COLUMNS(PHASE, CATEGORY, ROLE, MF_US_COLUMN("time_us", "The mean per launch."),
               MF_REAL_COLUMN("share", "ratio", "Of the wall time."),
               MF_INT_COLUMN("rank", "", "The rank that has most of it."))};

const mf_table_decl chains_table = {
    "wait_chains", "Each rank's waits, and what held up the longest of each.", MF_TABLE_RESULT,
    MF_COLUMNS(LAUNCH, RANK, WAITING_PHASE, CORES, WAIT,
               MF_STR_COLUMN("echo_of", "The wait that this one only repeats."),
               MF_INT_COLUMN("cause_rank", "", "The rank of the cause; empty when unknown."),
               MF_STR_COLUMN("cause_core_group", "The core group of the cause."),
               MF_INT_COLUMN("cause_core_id", "", "The core of the cause."), CAUSE_PHASE,
               MF_INT_COLUMN("cause_seq", "", "The number in the name of its longest span."),
               MF_US_COLUMN("cause_us", "Its time during that wait."))};

const mf_table_decl causes_table = {
    "wait_causes", "The waits by their cause, with echoes folded in.", MF_TABLE_RESULT,
    MF_COLUMNS(WAITING_PHASE, WAIT,
               MF_INT_COLUMN("waiting_ranks", "", "The ranks that wait, summed over launches."),
               MF_INT_COLUMN("cause_rank", "", "The rank waited for; empty for each rank's own."),
               CAUSE_PHASE, MF_STR_COLUMN("echo", "A wait that only repeats this one."),
               MF_US_COLUMN("core_time_us", "The wait over all cores, per launch."))};

static mf_status prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(check_wait_rules(ctx, candidates.items[i]));
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "wait-chain",
    .help = HELP,
    .needs = MF_NEEDS(MF_CORE_RUN_NEEDS, {"cores", "clock_offset_ns"},
                      {"spans", "seq", MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&span_waits, &steps_table, &heads_table),
    .prepare = prepare,
    .run = follow_ranks,
    .brings = "clock",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "wait-chain",
    .help = HELP,
    .needs = MF_NEEDS({STEPS_TABLE}, {HEADS_TABLE}, {"launches"}, {"rank_clocks"}),
    .produces = MF_PRODUCES(&critical_path_table, &path_phases_table, &chains_table, &causes_table,
                            &nodes_table, &waits_table, MF_REPORT_TABLES),
    .run = join_ranks,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
