/* The tasks and steps of a source's devices, as the passes of this plugin fill them in. */
#ifndef DEVICE_TASKS_WORK_H
#define DEVICE_TASKS_WORK_H

#include "rules.h"
#include "timeline.h"
#include <moeflow/sdk/timeline/device.h>

#define NO_STEP MF_NO_GROUP
#define NO_LAYER (-1)

typedef struct task {
    int64_t start_ns, end_ns;
    uint32_t span, launch_span, op_span;
    mf_str op, stage, range;
    uint32_t step; /* among the device's steps */
    int32_t layer;
    uint8_t kind;   /* mf_task_kind */
    uint8_t part;   /* layer_part */
    uint8_t traits; /* mf_kernel_trait */
    bool is_kept;   /* by the selection */
} task;

typedef struct step {
    int64_t number;
    mf_interval mark; /* nulls for an inferred step */
    mf_step_load load;
    mf_interval window; /* on the device */
    size_t task_count;
} step;

typedef MF_VECTOR(step) step_list;

typedef struct device {
    int64_t rank;
    mf_str id;
    task *tasks; /* by start */
    size_t task_count;
    step_list steps;
    const char *step_origin;
} device;

typedef struct work {
    task *tasks; /* device after device */
    size_t task_count;
    device *devices;
    size_t device_count;
} work;

/* For a timeline without device work. The second returns whether it added a finding. */
mf_status find_host_work(timeline *line, const mf_catalogue *rules, bool *is_found);
bool report_unrecognised(const timeline *line);

/* The passes, in their order. */
work collect_work(const timeline *line);
void find_launches(const timeline *line, const work *all);
void find_ranges(const timeline *line, const work *all);
mf_status classify_tasks(const timeline *line, const mf_catalogue *rules, const work *all);
mf_status find_steps(const timeline *line, const mf_catalogue *rules, const work *all);
void find_layers(const timeline *line, const device *self);
/* These publish the tables. */
void publish_tasks(const timeline *line, const work *all);
mf_status publish_gaps(const timeline *line, const mf_catalogue *rules, const work *all);
void publish_phases(const timeline *line, const work *all);

extern const mf_table_decl stage_phases_table;

/* The host span whose start is the moment that the program asked for the task, or NO_SPAN. On
 * Ascend a queue and a second thread lie between that operator and the launch. */
static inline uint32_t issuing_span(const timeline *line, const task *issued)
{
    return line->is_ascend && issued->op_span != NO_SPAN ? issued->op_span : issued->launch_span;
}

/* What stands for a task in the repeating sequence. Ascend numbers its names; on a GPU only the
 * whole name tells the uses of one template apart. */
static inline mf_str token_of(const timeline *line, const task *self)
{
    return line->is_ascend ? self->op : line->names[self->span];
}

#endif
