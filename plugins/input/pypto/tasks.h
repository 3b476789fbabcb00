/* The tasks of a PyPTO run, from deps.json and the records. */
#ifndef PYPTO_TASKS_H
#define PYPTO_TASKS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

#define DEPENDENCY_LINK "dependency"

/* A task runs as one block or as many, each a span. */
typedef struct block {
    uint32_t task;
    int64_t start_ns, end_ns;
} block;

typedef struct task {
    int64_t cube_kernel, vector_kernel; /* negative for none */
} task;

typedef struct task_set {
    mf_context *ctx;
    mf_groups ids;
    MF_VECTOR(task) tasks;
    MF_VECTOR(block) blocks; /* by span */
} task_set;

/* The number of the task with that id, which is made on first use. */
uint32_t task_of(task_set *self, mf_json_value id);
void read_kernels(task_set *self, mf_json_value tasks);
mf_status link_dependencies(task_set *set, mf_json_value edges, mf_timeline *timeline);

#endif
