/* The device tables of one source, with the sets of time that every part of the analysis uses. */
#ifndef DEVICE_VIEW_H
#define DEVICE_VIEW_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/device.h>

typedef struct row_range {
    size_t first, end;
} row_range;

typedef struct device {
    int64_t rank;
    mf_str id;
    row_range tasks, steps, gaps;
    mf_intervals periods;                   /* what is analyzed */
    mf_intervals compute, comm, work, busy; /* work is the first two; busy adds the copies */
} device;

/* The devices of one rank. */
typedef struct rank_view {
    int64_t number;
    const device *devices;
    size_t device_count;
    row_range tasks, gaps;
    int64_t own_ns; /* the busy time of its devices, added up */
} rank_view;

typedef struct view {
    mf_context *ctx;
    const mf_table *spans, *tasks, *steps, *gaps;
    bool has_operator_types;
    /* By task. */
    const int64_t *starts, *ends;
    const mf_str *ops, *stages;
    uint8_t *kinds;
    uint32_t *step_rows; /* in `steps`, or MF_NO_GROUP */
    /* Each busy moment belongs to one task: compute before communication before copies, and among
     * equals the one that started first. So own times and idle time add up to the span. */
    int64_t *own_ns;
    MF_VECTOR(device) devices;
    MF_VECTOR(rank_view) ranks;
} view;

view view_create(mf_context *ctx);

static inline int64_t duration_ns(const view *self, size_t task)
{
    return mf_length_ns(self->starts[task], self->ends[task]);
}

static inline bool communicates(const view *self, size_t task)
{
    return mf_is_communication((mf_task_kind)self->kinds[task]);
}

static inline void add_ns(int64_t *sum_ns, int64_t more_ns)
{
    *sum_ns = mf_add_ns(*sum_ns, more_ns);
}

static inline int64_t mean_ns(int64_t sum_ns, size_t count)
{
    return count ? mf_add_ns(sum_ns, (int64_t)count / 2) / (int64_t)count : 0;
}

/* From the first start of a normal set to its last end; empty for an empty set. */
mf_interval extent_of(const mf_intervals *set);

#endif
