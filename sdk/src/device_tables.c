#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/vendor/step_times.h>
#include <string.h>

#define RANK_AND_DEVICE                                                                            \
    MF_INT_COLUMN("rank", "", "The rank."),                                                        \
        MF_STR_COLUMN("device", "The device's id on its host; null when unknown.")

const mf_table_decl mf_device_tasks_table = {
    .name = "device_tasks",
    .help = "Kernels, communication operators and copies, by rank, device and start.",
    .columns = MF_COLUMNS(
        RANK_AND_DEVICE, MF_INT_COLUMN("span", "", "The task's row in spans."),
        MF_STR_COLUMN("stream", "The stream, or the lane of a communication group."),
        MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end."),
        MF_STR_COLUMN("name", "The raw name."),
        MF_STR_COLUMN("op", "The Ascend operator type, or the GPU function without arguments."),
        MF_STR_COLUMN("kind", "compute, comm, p2p, fused_comm or copy."),
        MF_STR_COLUMN("stage", "The stage of the layer, from the profile; never null."),
        MF_INT_COLUMN("step", "", "The step that launched it; null outside steps."),
        MF_INT_COLUMN("layer", "", "The layer within the step, from 0; null outside layers."),
        MF_INT_COLUMN("launch_span", "", "The launch call, as a row of spans."),
        MF_INT_COLUMN("op_span", "", "The framework operator that issued it, as a row of spans."),
        MF_STR_COLUMN("range", "The shortest host annotation around the launch."),
        MF_STR_COLUMN("group", "The communication group."),
        MF_STR_COLUMN("group_ranks", "The group's ranks, as the profiler wrote them."),
        MF_STR_COLUMN("role", "peer_wait for a kernel that only waits for other ranks."),
        {"traits", MF_INT, 0, MF_COLUMN_HIDDEN, "", "Its mf_kernel_trait bits."}),
};

const mf_table_decl mf_device_gaps_table = {
    .name = "device_gaps",
    .help = "The times when a device runs no task, each with the launch of the task that ends it.",
    .columns = MF_COLUMNS(
        RANK_AND_DEVICE, MF_INT_COLUMN("step", "", "The step of the next task."),
        MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end."),
        MF_INT_COLUMN("previous_task", "", "The task that ended last, as a row of device_tasks."),
        MF_INT_COLUMN("next_task", "", "The task that ends the gap, as a row of device_tasks."),
        MF_STR_COLUMN("next_kernel", "The op of that task."),
        MF_STR_COLUMN("cause", "host_late, queued, stream_wait or unknown."),
        MF_NS_COLUMN("launch_ns", "The start of the next task's launch call."),
        MF_INT_COLUMN("launch_tid", "", "The thread of that call."),
        MF_NS_COLUMN("issue_ns", "When the framework issued the task; the launch on a GPU."),
        MF_INT_COLUMN("issue_tid", "", "The thread that issued it."),
        MF_STR_COLUMN("sync", "The call in which the host waited for the device until the gap.")),
};

const mf_table_decl mf_device_steps_table = {
    .name = "device_steps",
    .help = "The steps of each device.",
    .columns = MF_COLUMNS(
        RANK_AND_DEVICE, MF_INT_COLUMN("step", "", "The mark's number, else counted from 0."),
        MF_STR_COLUMN("origin", "marks, annotations, iterations, graph_launches or repetition."),
        MF_STR_COLUMN("mode", "prefill, decode, mixed or idle, in a serving trace."),
        MF_INT_COLUMN("batch", "", "Requests in the step."),
        MF_INT_COLUMN("tokens", "", "Tokens in the step."),
        MF_NS_COLUMN("start_ns", "The start on the device."),
        MF_NS_COLUMN("end_ns", "The end on the device."),
        MF_NS_COLUMN("mark_start_ns", "The start of the step's mark or annotation."),
        MF_NS_COLUMN("mark_end_ns", "Its end.")),
};

const mf_table_decl mf_device_periods_table = {
    .name = "device_periods",
    .help = "The stretches of each device's time that are analyzed.",
    .columns = MF_COLUMNS(RANK_AND_DEVICE, MF_NS_COLUMN("start_ns", "The first task's start."),
                          MF_NS_COLUMN("end_ns", "The last task's end.")),
};

const mf_table_decl mf_device_left_out_table = {
    .name = "device_left_out",
    .help = "The tasks that the selection leaves out.",
    .columns = MF_COLUMNS(MF_INT_COLUMN("span", "", "The task's row in spans.")),
};

/* In the order of `mf_step_time`. */
#define STEP_TIMES                                                                                 \
    MF_US_COLUMN("Computing", "The union of kernels, fused dispatch and combine included."),       \
        MF_US_COLUMN("Communication(Not Overlapped)", "Communication while nothing computes."),    \
        MF_US_COLUMN("Overlapped", "Communication while a kernel computes."),                      \
        MF_US_COLUMN("Communication", "The union of communication operators, waiting included."),  \
        MF_US_COLUMN("Free", "Neither computing nor communication; copies count as free."),        \
        MF_US_COLUMN("Stage", "From the first start to the last end, less the bubble."),           \
        MF_US_COLUMN("Bubble", "The total of receive operators."),                                 \
        MF_US_COLUMN("Communication(Not Overlapped and Exclude Receive)",                          \
                     "Communication that is not overlapped, less the bubble."),                    \
        MF_US_COLUMN("Preparing", "From the step's mark on the host to its first kernel.")

#define STEP_TRACE_COLUMNS                                                                         \
    MF_STR_COLUMN("Device_id", "The device's id on its host."),                                    \
        MF_INT_COLUMN("Step", "", "The step; empty when there are none."), STEP_TIMES,             \
        MF_INT_COLUMN("rank", "", "The rank.")

const mf_table_decl mf_step_trace_table = {
    .name = "step_trace_time",
    .help = "Each step by the definitions of the Ascend profiler.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(STEP_TRACE_COLUMNS),
};

const mf_table_decl mf_stored_step_times_table = {
    .name = "stored_step_times",
    .help = "The step times that the profiler stored, for an input without a full timeline.",
    .columns = MF_COLUMNS(STEP_TRACE_COLUMNS),
};

const char *mf_step_time_name(mf_step_time time)
{
    enum { FIRST_TIME_COLUMN = 2 };
    return mf_step_trace_table.columns[FIRST_TIME_COLUMN + time].name;
}

const char *mf_task_kind_name(mf_task_kind kind)
{
    static const char *const NAMES[] = {"compute", "comm", "p2p", "fused_comm", "copy"};
    return NAMES[kind];
}

uint8_t *mf_task_kinds(mf_context *ctx, const mf_table *tasks)
{
    const mf_str *names = mf_strs(ctx, tasks, "kind");
    uint8_t *kinds = MF_NEW(ctx, uint8_t, tasks->row_count);
    for (int kind = MF_TASK_COMM; kind < MF_TASK_KIND_COUNT; kind++) {
        const mf_str name = mf_intern(ctx, mf_task_kind_name((mf_task_kind)kind));
        for (size_t row = 0; row < tasks->row_count; row++)
            kinds[row] = names[row] == name ? (uint8_t)kind : kinds[row];
    }
    return kinds;
}

bool mf_parse_step_mark(const char *name, int64_t *step)
{
    static const char PREFIX[] = "ProfilerStep#";
    if (!mf_starts_with(name, PREFIX))
        return false;
    const char *digits = name + sizeof PREFIX - 1;
    return mf_parse_int(digits, strlen(digits), step);
}
