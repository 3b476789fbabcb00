/* Changes to the lengths of the graph's work, and what they gain. */
#ifndef WAIT_GRAPH_REPLAY_H
#define WAIT_GRAPH_REPLAY_H

#include "graph.h"

/* Factors for the work of one worker in one step or between two exchanges. */
typedef struct cell_factors {
    mf_packed cell_of_row;              /* null for a row in no cell */
    float (*factors)[WORK_CLASS_COUNT]; /* NULL for no such factors */
    bool *is_changed; /* by capture: some of its cells may have factors other than 1 */
} cell_factors;

enum { BY_STEP, BY_ROUND, CELL_KIND_COUNT };

/* All factors that apply to a part are multiplied. A wait of the host goes when its label's does.
 */
typedef struct change {
    double *factors; /* by label */
    cell_factors cells[CELL_KIND_COUNT];
} change;

/* One that changes nothing. */
change change_create(const graph *self);
void change_release(const graph *self, change *made);

/* The wall time with `strength` of the change: 1 for all of it. `made` may be NULL, and must be
 * until the ledger is written. */
int64_t replay_ns(graph *self, const change *made, double strength);

/* Called for each node of the critical path of the last replay, from the end. */
typedef struct path_visitor {
    int64_t *times_ns; /* by label: it adds the path's time */
    void (*piece)(void *user, const lane *own, mf_interval time); /* as captured; may be NULL */
    void *user;
} path_visitor;

/* `made` is that of the last replay. */
void follow_path(const graph *self, const change *made, const path_visitor *visitor);

#endif
