/* How each worker's compute stands against its peers', and why. */
#ifndef WAIT_GRAPH_STANDINGS_H
#define WAIT_GRAPH_STANDINGS_H

#include "judge.h"

/* Inputs this many times as large are more work. */
#define MIN_LARGER_SIZE 1.08
/* On a busy machine, equal work differs by up to so much. */
#define MAX_CHANCE_SLOWDOWN 1.2

typedef enum reason {
    REASON_NONE,
    REASON_HOT_EXPERTS,
    REASON_MORE_WORK,
    REASON_SLOW_WORKER
} reason;

/* Sums over the cells in which the worker is compared. */
typedef struct standing {
    int64_t own_ns[WORK_CLASS_COUNT], peers_ns[WORK_CLASS_COUNT];
    int64_t time_ns;
    size_t cell_count, outlier_count;
    int64_t outlier_ns;                   /* its excess in the cells where it stands out */
    double excess_squares, dense_squares; /* the second without the experts */
    double slowdown;                      /* against its peers */
    uint32_t worst_cell;
    /* Its inputs against its peers', for the experts and for the rest; NaN without shapes. */
    double expert_size, other_size;
    bool is_sized_by_grids; /* the second is that of its kernels' grids */
    reason reason;          /* none unless it is slow throughout */
} standing;

static inline int64_t excess_of(const int64_t *own_ns, const int64_t *peers_ns)
{
    return mf_length_ns(compute_ns(peers_ns), compute_ns(own_ns));
}

/* One for each worker. */
standing *find_standings(const judge *self);
/* Whether the cell's time is beyond what chance gives: its compute, or only that of its experts. */
bool stands_out(const comparison *by, const cell *own, bool in_experts);
/* Its inputs against the smallest of its step; NaN without shapes. */
double size_in_step(const comparison *by, const cell *own);
/* A slow device slows all kernels alike, and hot experts leave the others alone. */
bool is_in_experts(const int64_t *own_ns, const int64_t *peers_ns);

#endif
