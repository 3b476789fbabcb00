/* The cores' buffers in each file format, at the scenario's output path. */
#ifndef MOEFLOW_MODEL_WRITERS_H
#define MOEFLOW_MODEL_WRITERS_H

#include "launch.h"
#include <stdio.h>

/* The cores of one rank that a trace calls `core_type`, in order of `core_id`. */
static inline int type_core_count(const scenario *plan, int type)
{
    return plan->group_count == 2 && type != CUBE ? 2 * plan->unit_count : plan->unit_count;
}

static inline const core *type_core(const launch *run, int rank, int type, int core_id)
{
    if (run->plan->group_count == 2 && type != CUBE)
        return &run->devices[rank].cores[VECTOR_RECV + core_id % 2][core_id / 2];
    return &run->devices[rank].cores[type][core_id];
}

void write_collector_trace(const launch *run);
void write_raw_buffers(const launch *run);

/* SGLang's files hold many launches, one after the other. */
typedef struct sglang_writer {
    FILE *files[MAX_RANKS];
    int64_t elapsed_ns;
} sglang_writer;

sglang_writer sglang_open(const scenario *plan);
void sglang_add_launch(sglang_writer *writer, const launch *run);
void sglang_close(sglang_writer *writer, const scenario *plan);

#endif
