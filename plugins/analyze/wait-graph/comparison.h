/* The same work on peers: each worker's time in each step, or in each round between two exchanges,
 * beside that of the others who took part. */
#ifndef WAIT_GRAPH_COMPARISON_H
#define WAIT_GRAPH_COMPARISON_H

#include "replay.h"

/* One worker in one step or round. */
typedef struct cell {
    uint32_t slice, capture, worker;
    mf_interval time;
    int64_t elements; /* of the inputs that do not depend on the routing; 0 when unknown */
    int64_t own_ns[WORK_CLASS_COUNT];
    int64_t peers_ns[WORK_CLASS_COUNT]; /* the median of the others */
} cell;

typedef struct comparison {
    int kind; /* BY_STEP or BY_ROUND */
    MF_VECTOR(cell) cells;
    mf_buckets slices;     /* the cells that are compared with each other: two or more, or none */
    mf_packed cell_of_row; /* null for a row in no cell */
} comparison;

/* Either may have no cells: steps need marks, and rounds an exchange between peers. */
comparison compare_steps(const graph *self);
comparison compare_rounds(const graph *self);

static inline int64_t compute_ns(const int64_t *times_ns)
{
    return mf_add_ns(mf_add_ns(times_ns[WORK_EXPERTS], times_ns[WORK_STEADY]),
                     times_ns[WORK_OTHER]);
}

static inline bool is_compared(const comparison *self, const cell *own)
{
    return mf_bucket_size(&self->slices, own->slice) > 1;
}

/* The change's factors for these cells, made on first use. */
float *factors_of_cell(const graph *self, const comparison *by, change *made, size_t index);
/* Gives the cell its peers' times. */
void make_like_peers(const graph *self, const comparison *by, change *made, size_t index);
/* Leaves `kept` of each worker's distance from the slice's mean time in the experts. */
void spread_experts(const graph *self, const comparison *by, change *made, size_t slice,
                    double kept);

#endif
