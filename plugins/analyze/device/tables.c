#include "tables.h"

#include <moeflow/sdk/draft/device_results.h>
#include <moeflow/sdk/general/tables.h>

#define DEVICE MF_STR_COLUMN("device", "The device's id on its host.")
#define MODE MF_STR_COLUMN("mode", "prefill, decode, mixed or idle, in a serving trace.")
#define WORKLOAD                                                                                   \
    MODE, MF_INT_COLUMN("batch", "", "Requests in the step."),                                     \
        MF_INT_COLUMN("tokens", "", "Tokens in the step.")
#define LAUNCHED                                                                                   \
    MF_INT_COLUMN("kernels", "", "Kernels and communication operators that it launched."),         \
        MF_NS_COLUMN("sum_ns", "Their durations, added up."),                                      \
        MF_NS_COLUMN("comm_ns", "The part of that which is communication."),                       \
        MF_NS_COLUMN("own_ns", "Device time that is theirs alone.")
#define QUANTILES                                                                                  \
    MF_US_COLUMN("p50_us", "The median."), MF_US_COLUMN("p99_us", "The 99th percentile."),         \
        MF_US_COLUMN("max_us", "The longest.")

const mf_table_decl breakdown_table = {
    "device_breakdown", "How the device time of each rank divides.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN,
               MF_NS_COLUMN("span_ns", "From the first task's start to the last one's end."),
               MF_NS_COLUMN("busy_ns", "The union of all tasks, copies included."),
               MF_NS_COLUMN("idle_ns", "The span less the busy time."),
               MF_NS_COLUMN("compute_ns", "The union of compute kernels."),
               MF_NS_COLUMN("comm_ns", "The union of communication, fused kernels included."),
               MF_NS_COLUMN("overlap_ns", "Communication while a kernel computes."),
               MF_NS_COLUMN("exposed_comm_ns", "Communication while nothing computes."),
               MF_REAL_COLUMN("overlap_pct", "%", "The overlap over the communication."),
               MF_INT_COLUMN("tasks", "", "Kernels, communication operators and copies."),
               MF_INT_COLUMN("comm_tasks", "", "Those that communicate."),
               MF_NS_COLUMN("sum_ns", "The durations of all tasks, added up."))};

const mf_table_decl triage_table = {
    "triage", "What bounds each device, from its first kernel to its last.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, DEVICE,
               MF_STR_COLUMN("verdict", "host, compute, communication, none or unknown."),
               MF_REAL_COLUMN("compute_pct", "%", "The share of compute."),
               MF_REAL_COLUMN("exposed_comm_pct", "%", "The share of exposed communication."),
               MF_REAL_COLUMN("free_pct", "%", "The share of free time."),
               MF_US_COLUMN("compute_us", "The union of compute kernels."), MF_EXPOSED_COMM_COLUMN,
               MF_US_COLUMN("free_us", "Neither compute nor communication runs."),
               MF_US_COLUMN("overlap_us", "Communication while a kernel computes."),
               MF_US_COLUMN("copy_us", "Free time in which a copy runs."),
               MF_US_COLUMN("host_late_us", "Free time before a task that was launched late."),
               MF_US_COLUMN("queued_us", "Free time before a task that was queued already."),
               MF_US_COLUMN("stream_wait_us", "Free time spent waiting for another stream."))};

const mf_table_decl steps_table = {
    "steps", "The time of each step on each device.", MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_RANK_COLUMN, DEVICE, MF_INT_COLUMN("step", "", "The step; empty when there are none."),
        WORKLOAD,
        MF_STR_COLUMN("origin", "marks, annotations or iterations; graph_launches or "
                                "repetition for inferred steps."),
        MF_INT_COLUMN("layers", "", "The layers that the kernel sequence shows."),
        MF_NS_COLUMN("start_ns", "The start, in the trace's clock."),
        MF_US_COLUMN("step_us", "Compute, exposed communication, copies and idle time."),
        MF_US_COLUMN("compute_us", "The union of compute kernels."),
        MF_US_COLUMN("comm_us", "The union of communication, fused kernels included."),
        MF_US_COLUMN("overlap_us", "Communication while a kernel computes."),
        MF_EXPOSED_COMM_COLUMN, MF_US_COLUMN("copy_us", "Time in which only copies run."),
        MF_US_COLUMN("idle_us", "Time in which nothing runs."),
        MF_US_COLUMN("period_us", "From its start to the next step's; empty for the last."))};

const mf_table_decl layers_table = {
    "layers", "The time of each layer, over all steps.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MODE, MF_INT_COLUMN("layer", "", "The place in the step, from 0."),
               MF_INT_COLUMN("runs", "", "How often it ran."), QUANTILES,
               MF_US_COLUMN("compute_us", "Compute in a mean run."),
               MF_US_COLUMN("expert_us", "The part of that which the experts take."),
               MF_US_COLUMN("exposed_comm_us", "Exposed communication in a mean run."))};

const mf_table_decl ranges_table = {
    "kernels_by_range", "Kernels by the shortest host annotation around their launch.",
    MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("range", "The annotation; empty outside all."),
               LAUNCHED)};

const mf_table_decl host_operators_table = {
    "kernels_by_operator", "Kernels by the framework operator that issued them.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("operator", "The operator; empty outside all."),
               LAUNCHED)};

const mf_table_decl step_work_table = {
    "step_work", "The tasks of all steps that have one workload, by kernel.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_RANK_COLUMN, WORKLOAD,
               MF_STR_COLUMN("kernel", "The Ascend operator type, or the GPU kernel's name."),
               MF_OP_COLUMN, MF_TASK_KIND_COLUMN, MF_STAGE_COLUMN, MF_TASK_TOTAL_COLUMNS)};

const mf_table_decl gaps_table = {
    "idle_gaps", "The longest times in which a device runs nothing.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, DEVICE, MF_INT_COLUMN("step", "", "The step of the next task."),
               MF_NS_COLUMN("start_ns", "The start, in the trace's clock."),
               MF_US_COLUMN("gap_us", "The length."),
               MF_STR_COLUMN("cause", "host_late, queued, stream_wait or unknown."),
               MF_US_COLUMN("launch_delay_us", "From the gap's start to the next task's launch; "
                                               "negative when it was launched before."),
               MF_STR_COLUMN("previous_kernel", "The task that ended last."),
               MF_STR_COLUMN("next_kernel", "The task that ends the gap."),
               MF_STR_COLUMN("operator", "The framework operator that issued that task."),
               MF_STR_COLUMN("range", "The host annotation around its launch."),
               MF_INT_COLUMN("tid", "", "The host thread that issued it."),
               MF_STR_COLUMN("sync", "The call in which the host waited for the device before."))};

const mf_table_decl idle_causes_table = {
    "idle_causes", "All idle gaps, by their cause.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("cause", "host_late, queued, stream_wait or unknown."),
               MF_STR_COLUMN("sync", "The call in which the host waited for the device before."),
               MF_INT_COLUMN("gaps", "", "Gaps."), MF_US_COLUMN("total_us", "Their total length."),
               MF_US_COLUMN("max_us", "The longest."))};

const mf_table_decl step_summary_table = {
    "step_summary", "Step times over all ranks.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("mode", "all, or prefill, decode, mixed or idle in a serving trace."),
               MF_INT_COLUMN("steps", "", "Steps, counted on every device."), QUANTILES,
               MF_US_COLUMN("mean_us", "The mean."),
               MF_US_COLUMN("compute_us", "Compute in a mean step."),
               MF_US_COLUMN("exposed_comm_us", "Exposed communication in a mean step."),
               MF_US_COLUMN("idle_us", "Idle time in a mean step."),
               MF_REAL_COLUMN("share", "ratio", "Their part of the time of all steps."),
               MF_REAL_COLUMN("mean_batch", "", "Requests in a mean step."),
               MF_REAL_COLUMN("tokens_per_s", "1/s", "Tokens that a device handles in a second."),
               MF_US_COLUMN("period_us", "The median from a step's start to the next step's."))};

const mf_table_decl step_stages_table = {
    "step_stages", "Where the time of a mean step goes.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("mode", "all, or prefill, decode, mixed or idle in a serving trace."),
               MF_STR_COLUMN("stage", "The stage of the layer, or idle."),
               MF_US_COLUMN("own_us", "Its own time in a mean step."),
               MF_REAL_COLUMN("share", "ratio", "Its part of the step."),
               MF_US_COLUMN("exposed_comm_us", "Exposed communication in a mean step."),
               MF_US_COLUMN("total_us", "Its tasks' durations in a mean step, hidden or not."))};

const mf_table_decl device_time_table = {
    "device_time", "The parts of the triage, for its chart.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_RANK_COLUMN, MF_STR_COLUMN("part", "What the device does."),
               MF_US_COLUMN("time_us", "For how long."))};
