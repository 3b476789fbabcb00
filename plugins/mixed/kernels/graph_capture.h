/* Traces of graph capture, in which a serving engine launches each graph's kernels once, from
 * operators that have shapes. */
#ifndef KERNELS_GRAPH_CAPTURE_H
#define KERNELS_GRAPH_CAPTURE_H

#include "trace.h"

typedef struct captured_launch {
    int64_t span;
    mf_str kernel; /* MF_NULL_STR where the runtime does not say, as CUDA's does not */
    mf_str grid;
} captured_launch;

typedef struct captured_graph {
    const char *path;
    const host_calls *host;
    MF_VECTOR(captured_launch) launches;
    step_size size; /* one of its figures, or none */
    size_t place;   /* among the graphs of that size in its file */
    bool has_names;
    uint64_t name_sum;  /* the same in any order */
    uint64_t signature; /* of its operators and their shapes */
} captured_graph;

typedef struct graph_capture {
    MF_VECTOR(captured_graph) graphs;
    double world_size, cores;
} graph_capture;

static inline uint64_t hash_of_name(mf_str name)
{
    return mf_hash_bytes(&name, sizeof name, 0);
}

typedef MF_VECTOR(step_size) step_sizes;

/* Those of the option or beside the source, of its rank, that steps of these sizes may replay. */
mf_texts find_capture_files(const trace *run, const step_sizes *sizes);
mf_status read_capture_file(const trace *run, const char *path, graph_capture *capture);

#endif
