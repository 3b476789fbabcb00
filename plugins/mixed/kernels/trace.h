/* The tasks of a trace, while they are given the shapes of their operators. */
#ifndef KERNELS_TRACE_H
#define KERNELS_TRACE_H

#include "gather.h"
#include "host_calls.h"

#include <moeflow/sdk/timeline/device.h>

/* One call of an operator that has a cost, with all the tasks that it started. */
typedef struct operator_call {
    mf_str op, dims, types, values;
    uint8_t source; /* a shape_source */
    bool has_task, leaves_device;
    uint32_t first_task, longest_task;
    int64_t duration_ns;
} operator_call;

/* Where a task was launched. For a task of a graph, that may be a place in the graph's capture. */
typedef struct launch_site {
    const host_calls *host;
    int64_t span; /* or MF_NULL_INT */
    mf_str grid;  /* as JSON */
} launch_site;

typedef struct step_size {
    int64_t requests, tokens; /* or MF_NULL_INT */
} step_size;

typedef struct trace {
    mf_context *ctx;
    const settings *asked;
    name_patterns *patterns;
    host_calls host;
    arg_texts args;
    double world_size, cores;

    size_t count;
    const int64_t *spans, *starts, *ends, *launch_spans, *ranks, *steps;
    const mf_str *names, *stages, *devices, *grids;
    const uint8_t *kinds;
    const uint32_t *lanes;
    mf_groups step_keys; /* rank, device and step */
    MF_VECTOR(step_size) step_sizes;

    launch_site
        *captured_sites; /* by task; NULL without a capture, and without a host where none fits */
    uint32_t *call_of_task;
    MF_VECTOR(operator_call) calls;
} trace;

static inline int64_t task_ns(const trace *self, size_t task)
{
    return mf_length_ns(self->starts[task], self->ends[task]);
}

launch_site site_of_task(const trace *self, size_t task);
step_size step_size_of_task(const trace *self, size_t task);
/* A call without tasks. Returns its place in `calls`. */
uint32_t add_call(trace *self, const mf_str texts[MF_LAUNCH_TEXT_COUNT], shape_source source);

/* Each gives calls to tasks that have none yet. */
mf_status shape_from_graph_capture(trace *self);
mf_status shape_experts(trace *self, const projection_pairs *pairs);
mf_status shape_dense_matmuls(trace *self);

#endif
