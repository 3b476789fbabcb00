/* step_trace_time.csv as torch_npu computes it. Fused kernels count as computing there, and a
 * stretch of computing, communication or free time belongs wholly to the step in which it starts.
 */
#include "parts.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/step_times.h>

enum { COMPUTING, COMMUNICATION, NOT_OVERLAPPED, FREE, LANE_COUNT };

typedef struct step_span {
    int64_t number, mark_start_ns;
    mf_interval range;
    int64_t bubble_ns;
} step_span;

typedef struct lanes {
    mf_intervals sets[LANE_COUNT];
    size_t next[LANE_COUNT]; /* steps come in time order */
} lanes;

static lanes find_lanes(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    lanes self = {0};
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        const mf_task_kind kind = (mf_task_kind)source->kinds[task];
        const bool is_operator = kind == MF_TASK_COMM || kind == MF_TASK_P2P;
        if (kind != MF_TASK_COPY)
            mf_intervals_add(ctx, &self.sets[is_operator ? COMMUNICATION : COMPUTING],
                             source->starts[task], source->ends[task]);
    }
    self.sets[NOT_OVERLAPPED] =
        mf_intervals_subtract(ctx, &self.sets[COMMUNICATION], &self.sets[COMPUTING]);
    mf_interval extent = extent_of(&owner->work);
    mf_intervals analyzed =
        mf_intervals_intersect(ctx, &owner->periods, &(mf_intervals){&extent, 1, 1, false});
    self.sets[FREE] = mf_intervals_subtract(ctx, &analyzed, &owner->work);
    return self;
}

static bool is_receive(const view *source, size_t task)
{
    if (source->kinds[task] != MF_TASK_P2P)
        return false;
    const int64_t sides = mf_ints(source->ctx, source->tasks, "traits")[task] &
                          (MF_KERNEL_SENDS | MF_KERNEL_RECEIVES);
    return sides == MF_KERNEL_RECEIVES;
}

/* A step runs from its first kernel to the end of its last one or of its mark. */
static step_span *find_step_spans(const view *source, const device *owner, size_t count)
{
    mf_context *ctx = source->ctx;
    const bool has_steps = owner->steps.end > owner->steps.first;
    step_span *steps = MF_NEW(ctx, step_span, count);
    for (size_t i = 0; i < count; i++) {
        const size_t row = owner->steps.first + i;
        steps[i] = (step_span){MF_NULL_INT, MF_NULL_INT, {INT64_MAX, MF_NULL_INT}, 0};
        if (!has_steps)
            continue;
        steps[i].number = mf_ints(ctx, source->steps, "step")[row];
        steps[i].mark_start_ns = mf_ints(ctx, source->steps, "mark_start_ns")[row];
        steps[i].range.end_ns = mf_ints(ctx, source->steps, "mark_end_ns")[row];
    }
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        if (source->kinds[task] == MF_TASK_COPY ||
            (has_steps && source->step_rows[task] == MF_NO_GROUP))
            continue;
        step_span *step = &steps[has_steps ? source->step_rows[task] - owner->steps.first : 0];
        step->range.start_ns = MF_MIN(step->range.start_ns, source->starts[task]);
        step->range.end_ns = MF_MAX(step->range.end_ns, source->ends[task]);
        if (is_receive(source, task))
            add_ns(&step->bubble_ns, duration_ns(source, task));
    }
    return steps;
}

/* Adds up the stretches of a lane that start in `range`, and widens `extent` to hold them. */
static int64_t take_lane_ns(lanes *self, size_t lane, mf_interval range, mf_interval *extent)
{
    const mf_intervals *set = &self->sets[lane];
    int64_t sum_ns = 0;
    size_t *next = &self->next[lane];
    for (; *next < set->count && set->items[*next].start_ns < range.end_ns; ++*next) {
        const mf_interval stretch = set->items[*next];
        if (stretch.start_ns < range.start_ns)
            continue;
        add_ns(&sum_ns, mf_length_ns(stretch.start_ns, stretch.end_ns));
        extent->start_ns = MF_MIN(extent->start_ns, stretch.start_ns);
        extent->end_ns = MF_MAX(extent->end_ns, stretch.end_ns);
    }
    return sum_ns;
}

static void add_step(mf_context *ctx, const device *owner, const step_span *step, lanes *all)
{
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    int64_t sums_ns[LANE_COUNT];
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        sums_ns[lane] = take_lane_ns(all, lane, step->range, &extent);
    const int64_t length_ns = MF_MAX(mf_length_ns(extent.start_ns, extent.end_ns), 0);
    MF_APPEND(ctx, mf_table_create(ctx, &mf_step_trace_table), mf_cell_str(owner->id),
              mf_cell_int(step->number), mf_cell_int(sums_ns[COMPUTING]),
              mf_cell_int(sums_ns[NOT_OVERLAPPED]),
              mf_cell_int(sums_ns[COMMUNICATION] - sums_ns[NOT_OVERLAPPED]),
              mf_cell_int(sums_ns[COMMUNICATION]), mf_cell_int(sums_ns[FREE]),
              mf_cell_int(length_ns - step->bubble_ns), mf_cell_int(step->bubble_ns),
              mf_cell_int(MF_MAX(sums_ns[NOT_OVERLAPPED] - step->bubble_ns, 0)),
              mf_cell_int(step->mark_start_ns == MF_NULL_INT
                              ? MF_NULL_INT
                              : mf_length_ns(step->mark_start_ns, step->range.start_ns)),
              mf_cell_int(owner->rank));
}

void write_step_trace(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    const size_t count = MF_MAX(owner->steps.end - owner->steps.first, 1);
    const step_span *steps = find_step_spans(source, owner, count);
    lanes all = find_lanes(source, owner);
    mf_table_create(ctx, &mf_step_trace_table);
    for (size_t i = 0; i < count; i++) {
        if (steps[i].range.start_ns != INT64_MAX)
            add_step(ctx, owner, &steps[i], &all);
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        mf_intervals_release(ctx, &all.sets[lane]);
}
