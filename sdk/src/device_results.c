#include <moeflow/sdk/draft/device_results.h>
#include <moeflow/sdk/general/tables.h>

#define SPREAD                                                                                     \
    MF_US_COLUMN("avg_us", "The mean duration."), MF_US_COLUMN("min_us", "The shortest."),         \
        MF_US_COLUMN("max_us", "The longest."),                                                    \
        MF_REAL_COLUMN("share", "ratio", "The own time over the rank's busy time.")

const mf_table_decl mf_stage_summary_table = {
    "stage_summary", "Device time per stage of the layer.", MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_RANK_COLUMN, MF_STAGE_COLUMN, MF_TASK_TOTAL_COLUMNS,
        MF_REAL_COLUMN("share", "ratio", "The own time over the rank's busy time."),
        MF_US_COLUMN("union_us", "The time that at least one of them runs."),
        MF_US_COLUMN("comm_us", "The union of those that communicate."), MF_EXPOSED_COMM_COLUMN,
        MF_US_COLUMN("peer_wait_us", "Own time of kernels that only wait for other ranks."))};

const mf_table_decl mf_kernel_stats_table = {
    "kernel_stats", "Device time per kernel name.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("name", "The kernel's name."), MF_OP_COLUMN,
               MF_TASK_KIND_COLUMN, MF_STAGE_COLUMN, MF_TASK_TOTAL_COLUMNS, SPREAD)};

const mf_table_decl mf_operator_stats_table = {
    "operator_stats", "Device time per operator type or GPU function.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_OP_COLUMN,
               MF_STR_COLUMN("core_type", "The kind of Ascend core that runs it."),
               MF_TASK_KIND_COLUMN, MF_STAGE_COLUMN, MF_TASK_TOTAL_COLUMNS, SPREAD)};

const mf_table_decl mf_host_calls_table = {
    "host_calls", "Host time per framework operator and runtime call.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("name", "The operator or call."),
               MF_STR_COLUMN("level", "operator or runtime."), MF_INT_COLUMN("count", "", "Calls."),
               MF_US_COLUMN("total_us", "Their durations, added up."),
               MF_US_COLUMN("self_us", "The total less the calls nested in them."))};

const mf_table_decl mf_stated_totals_table = {
    .name = "stated_totals",
    .help = "The rows of a summary table.",
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("device", "", "The device, where the table states it."),
        MF_STR_COLUMN("level", "kernel, operator (an Ascend operator type), copy or call."),
        MF_STR_COLUMN("name", "The name."),
        MF_STR_COLUMN("core_type", "The kind of Ascend core that runs it."),
        MF_INT_COLUMN("count", "", "How often it ran."),
        MF_NS_COLUMN("total_ns", "Its durations, added up."),
        MF_NS_COLUMN("min_ns", "The shortest."), MF_NS_COLUMN("max_ns", "The longest.")),
};
