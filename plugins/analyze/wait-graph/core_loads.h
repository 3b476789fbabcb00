/* Without an accelerator, one core computes, runs the code in between and moves the data. Another
 * process that shares it may take its time from any of these, so they are compared together. */
#ifndef WAIT_GRAPH_CORE_LOADS_H
#define WAIT_GRAPH_CORE_LOADS_H

#include "judge.h"

/* For each call of an exchange, since captures may differ in length. */
typedef struct core_load {
    int64_t busy_ns, transfer_ns; /* the first includes the second, but no reported cause */
    int64_t call_count;
} core_load;

/* Against the median of its peers; 1 with an accelerator, or without peers. */
typedef struct core_pace {
    double slowdown, transfer_slowdown;
} core_pace;

bool loads_core(const judge *self, const entry *of);
/* By worker. The caller frees them. */
core_load *find_core_loads(const judge *self);
core_pace pace_of(const judge *self, const core_load *loads, uint32_t worker);
/* Adds to a change that gives the worker its peers' times: they all wait for its data. */
void speed_up_transfers(const judge *self, uint32_t worker, change *made);

#endif
