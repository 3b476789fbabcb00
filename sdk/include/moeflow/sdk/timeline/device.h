/* The work of an accelerator, in the same tables for every profiler. The mapper `device-tasks`
 * makes them. They do not cross, and hold only what the run's selection keeps. */
#ifndef MOEFLOW_SDK_DEVICE_H
#define MOEFLOW_SDK_DEVICE_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* The `device` of a worker without an accelerator, whose tasks are its outermost operators. */
#define MF_HOST_DEVICE "cpu"

/* Kernels, communication operators and copies, each once, by rank, device and start. */
extern const mf_table_decl mf_device_tasks_table;
/* Every time that a device runs no task, in the same order. */
extern const mf_table_decl mf_device_gaps_table;
/* The steps that own a task, in the same order. Those of one device never overlap. */
extern const mf_table_decl mf_device_steps_table;
/* From a device's first start to its last end; in pieces where a selection leaves steps out. */
extern const mf_table_decl mf_device_periods_table;
/* The spans of the tasks that a selection leaves out. */
extern const mf_table_decl mf_device_left_out_table;
/* From `step-times` and the input `cluster`, in the columns of step_trace_time.csv. */
extern const mf_table_decl mf_stored_step_times_table;

typedef enum mf_task_kind {
    MF_TASK_COMPUTE,
    MF_TASK_COMM,       /* a collective of HCCL, NCCL or the like */
    MF_TASK_P2P,        /* a send or a receive */
    MF_TASK_FUSED_COMM, /* a kernel that communicates: MoeDistribute*, DeepEP */
    MF_TASK_COPY,
    MF_TASK_KIND_COUNT
} mf_task_kind;

/* The text in the column `kind`. */
const char *mf_task_kind_name(mf_task_kind kind);
/* That column of `device_tasks` as `mf_task_kind` values, one for each row. */
uint8_t *mf_task_kinds(mf_context *ctx, const mf_table *tasks);

static inline bool mf_is_communication(mf_task_kind kind)
{
    return kind != MF_TASK_COMPUTE && kind != MF_TASK_COPY;
}

/* Reads N from the PyTorch profiler's "ProfilerStep#N". */
bool mf_parse_step_mark(const char *name, int64_t *step);

MF_END_DECLS

#endif
