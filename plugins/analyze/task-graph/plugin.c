/* Tells apart what can limit a graph of tasks: its dependencies, its cores, and dispatch. */
#include "task_limits.h"

#include <moeflow/sdk/draft/ledger.h>

#define NAME "task-graph"
#define HELP "Says whether dependencies, a kind of core or dispatch limits a graph of tasks."
#define CORE_GROUP MF_STR_COLUMN("core_group", "The core group.")

const mf_table_decl limits_table = {
    "task_limits", "What each limit of a task graph needs, and the run without it.",
    MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("limit", "capacity, dependencies or dispatch."), CORE_GROUP,
               MF_INT_COLUMN("cores", "", "The cores of that group."),
               MF_US_COLUMN("wall_us", "From the first task's start to the last one's end."),
               MF_US_COLUMN("needs_us", "The work of a core, the longest chain of tasks, or the "
                                        "path's waits for dispatch."),
               MF_US_COLUMN("without_us", "The wall time with unlimited cores of that group, with "
                                          "evenly spread work, or with instant dispatch."),
               MF_STR_COLUMN("largest", "The tasks with most of that work, or of the path."),
               MF_US_COLUMN("largest_us", "Their part of it."))};

const mf_table_decl task_path_table = {
    "task_path", "The chain of dependencies that ends last, in order.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_US_COLUMN("start_us", "The task's start, after that of the first task."),
               MF_STR_COLUMN("name", "The name."), CORE_GROUP,
               MF_US_COLUMN("queue_us", "From the end of its dependencies until its core is free."),
               MF_US_COLUMN("dispatch_us", "From then to its start."),
               MF_US_COLUMN("run_us", "Its duration."))};

const mf_table_decl replays_table = {
    "task_replays", "The wall time of a task graph with a change.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("cause", "The cause; empty for the changes that were asked for."),
               MF_STR_COLUMN("detail", "The tasks' name, or those changes."),
               MF_NS_COLUMN("halved_ns", "The wall time with the cause halved."),
               MF_NS_COLUMN("gone_ns", "The wall time without the cause."))};

static const mf_option OPTIONS[] = {
    {"scale", MF_OPTION_LIST, NULL,
     "Changes to replay in place of the findings, each as SELECTOR:FACTOR."},
    {0}};

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = HELP,
    .options = OPTIONS,
    .needs = MF_NEEDS({"spans", "core", 0}, {"spans", "selected", MF_NEED_OPTIONAL},
                      {"cores", "core_group", 0}, {"links", NULL, 0}, {"categories", NULL, 0},
                      {"metadata", NULL, 0}),
    .produces = MF_PRODUCES(&limits_table, &task_path_table, &replays_table),
    .run = measure_limits,
    .brings = "core-group",
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = HELP,
    .options = OPTIONS,
    .needs = MF_NEEDS({"task_limits", NULL, 0}, {"task_path", NULL, MF_NEED_OPTIONAL},
                      {"task_replays", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_time_ledger_table, &mf_cause_gains_table, &mf_what_if_table,
                            MF_REPORT_TABLES),
    .run = judge_limits,
};

MF_PLUGIN(MOEFLOW_VERSION, &per_source, &overall)
