/* Runs of one kernel with one grid and one set of shapes do the same work. Those without overlap
 * give its own time, if they agree with each other and nearly all of the overlapped ones take
 * longer. */
#include "contention.h"

#define MAX_ALONE_OVERLAP 0.05
#define MIN_SHARED_OVERLAP 0.5
#define MIN_SLOWDOWN 1.1
#define MAX_ALONE_SCATTER 1.15
enum { MIN_RUNS = 3 };

static double overlap_of(const worker *self, size_t task)
{
    const int64_t start_ns = self->source->task_starts[task],
                  end_ns = self->source->task_ends[task];
    return mf_ratio(mf_intervals_covered_ns(&self->communication, start_ns, end_ns),
                    mf_length_ns(start_ns, end_ns));
}

/* The kernel's own time, or null when the runs show no contention. */
static int64_t time_alone_ns(const worker *self, const uint32_t *places, size_t count,
                             const float *overlaps)
{
    const source *owner = self->source;
    time_list alone = {0}, shared = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t task = self->first_task + places[i];
        time_list *runs = overlaps[places[i]] <= MAX_ALONE_OVERLAP ? &alone : &shared;
        if (runs == &alone || overlaps[places[i]] >= MIN_SHARED_OVERLAP)
            *MF_PUSH(owner->ctx, runs) =
                mf_length_ns(owner->task_starts[task], owner->task_ends[task]);
    }
    int64_t own_ns = MF_NULL_INT;
    if (MF_MIN(alone.count, shared.count) >= MIN_RUNS) {
        mf_sort_ints(owner->ctx, alone.items, alone.count);
        mf_sort_ints(owner->ctx, shared.items, shared.count);
        const int64_t high_ns = mf_quantile_sorted(alone.items, alone.count, 0.9);
        if (mf_ratio(high_ns, mf_quantile_sorted(alone.items, alone.count, 0.1)) <=
                MAX_ALONE_SCATTER &&
            mf_ratio(mf_quantile_sorted(shared.items, shared.count, 0.2), high_ns) >= MIN_SLOWDOWN)
            own_ns = mf_quantile_sorted(alone.items, alone.count, 0.5);
    }
    mf_free(owner->ctx, alone.items);
    mf_free(owner->ctx, shared.items);
    return own_ns;
}

int64_t *find_contention(const worker *self)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const mf_str *grids = mf_find_strs(owner->spans, "arg.grid");
    const mf_str *shapes = mf_find_strs(owner->spans, "arg.Input Dims");
    if (self->communication.count == 0 || (!grids && !shapes))
        return NULL;
    const size_t count = self->end_task - self->first_task;
    mf_groups kernels = mf_groups_create(ctx, 2);
    uint32_t *kernel_of = MF_NEW(ctx, uint32_t, count);
    float *overlaps = MF_NEW(ctx, float, count);
    for (size_t place = 0, task = self->first_task; place < count; place++, task++) {
        const int64_t span = owner->task_spans[task], op = owner->op_spans[task];
        const uint64_t work = (uint64_t)(grids ? grids[span] : 0) << 32 |
                              (shapes && op != MF_NULL_INT ? shapes[op] : 0);
        const bool is_known = owner->kinds[task] == MF_TASK_COMPUTE && work != 0;
        kernel_of[place] = is_known
                               ? mf_groups_add(&kernels, MF_KEY(owner->names[span], (int64_t)work))
                               : MF_NO_GROUP;
        overlaps[place] = is_known ? (float)overlap_of(self, task) : 0;
    }
    mf_buckets runs = mf_bucket_rows(ctx, kernel_of, count, kernels.count);
    int64_t *lost_ns = NULL;
    for (size_t kernel = 0; kernel < runs.count; kernel++) {
        const uint32_t *places = mf_bucket(&runs, kernel);
        const int64_t own_ns = time_alone_ns(self, places, mf_bucket_size(&runs, kernel), overlaps);
        for (size_t i = 0; own_ns != MF_NULL_INT && i < mf_bucket_size(&runs, kernel); i++) {
            const size_t task = self->first_task + places[i];
            lost_ns = lost_ns ? lost_ns : MF_NEW(ctx, int64_t, count);
            if (overlaps[places[i]] > MAX_ALONE_OVERLAP)
                lost_ns[places[i]] = mf_length_ns(
                    own_ns, mf_length_ns(owner->task_starts[task], owner->task_ends[task]));
        }
    }
    mf_buckets_release(ctx, &runs);
    mf_groups_release(&kernels);
    mf_free(ctx, kernel_of);
    mf_free(ctx, overlaps);
    return lost_ns;
}
