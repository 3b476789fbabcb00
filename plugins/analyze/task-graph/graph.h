/* Tasks that a scheduler puts on cores once their dependencies are done. Each is a span. */
#ifndef TASK_GRAPH_GRAPH_H
#define TASK_GRAPH_GRAPH_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/wait_graph.h>

/* For the `free_group` of a replay. */
#define NO_GROUP MF_NULL_STR
#define EVERY_GROUP UINT32_MAX

typedef struct task_graph {
    mf_context *ctx;
    uint32_t task_count;
    const int64_t *starts, *ends, *tracks, *link_origins;
    const mf_str *names;
    mf_str *groups;       /* the kind of core */
    mf_buckets links;     /* the dependencies of each task */
    int64_t *dispatch_ns; /* from when its dependencies and its core were done to its start */
    int64_t origin_ns, wall_ns;
} task_graph;

/* False for a source that declares no dependencies. */
bool task_graph_read(mf_context *ctx, task_graph *self);
bool has_dependencies(const task_graph *self);

/* The wall time when no task of `free_group` queues for a core, and dispatch takes `dispatch_pct`
 * of its time. The other tasks keep their cores and their order on them. */
int64_t replay_wall_ns(const task_graph *self, mf_str free_group, int dispatch_pct);
/* The same with a shift for each task: the time that its dispatch takes, plus the change of its
 * length. It frees them. */
int64_t *create_shifts(const task_graph *self);
int64_t replay_shifts(const task_graph *self, mf_str free_group, int64_t *shifts_ns);

/* One task of the chain of dependencies that ends last. Its parts follow each other. */
typedef struct path_step {
    uint32_t task;
    int64_t queue_ns, dispatch_ns, run_ns;
} path_step;

typedef MF_VECTOR(path_step) task_path;

/* Latest first. It covers the wall time. */
task_path find_path(const task_graph *self);

#endif
