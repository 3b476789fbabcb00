/* Running steps on threads, each as soon as its tables are there. Every step sees what it would if
 * the levels ran one after another, and rows are joined in the order of the tasks, so no result
 * depends on timing. */
#ifndef CORE_RUN_FLOW_H
#define CORE_RUN_FLOW_H

#include "host/call.h"

typedef struct flow_task {
    call *call;
    size_t level;
    mf_status status; /* beforehand MF_OK, or MF_NOT_APPLICABLE for a task that is not to run */
    bool has_clashed; /* it ran, but a table of its own did not fit the one of that name */
} flow_task;

typedef struct flow {
    flow_task *tasks; /* by level */
    size_t task_count;
    store *tables;
    mf_status (*run)(void *user, call *step_call);
    /* Whether a table is of use after the last task. The others are freed as early as can be. */
    bool (*is_kept)(void *user, const mf_table *table);
    void *user;
} flow;

/* Tasks after one that fails may not run, and their status means nothing. */
void flow_run(mf_context *ctx, const flow *plan);

static inline bool flow_has_run(const flow_task *task)
{
    return task->status == MF_OK || task->status == MF_GATE_FAILED;
}

static inline bool flow_is_skipped(const flow_task *task)
{
    return task->status == MF_NOT_APPLICABLE && task->call->component->kind != MF_INPUT;
}

#endif
