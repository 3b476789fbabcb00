/* How a device's time divides into compute, communication and idle time. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/vendor/step_times.h>

void write_breakdown(const view *source, const rank_view *rank)
{
    mf_context *ctx = source->ctx;
    device all = {0};
    for (const device *at = rank->devices; at < rank->devices + rank->device_count; at++) {
        mf_intervals_add_all(ctx, &all.periods, &at->periods);
        mf_intervals_add_all(ctx, &all.busy, &at->busy);
        mf_intervals_add_all(ctx, &all.compute, &at->compute);
        mf_intervals_add_all(ctx, &all.comm, &at->comm);
    }
    mf_intervals *const sets[] = {&all.periods, &all.busy, &all.compute, &all.comm};
    for (size_t i = 0; i < MF_COUNT_OF(sets); i++)
        mf_intervals_normalize(ctx, sets[i]);
    int64_t sum_ns = 0, last_end_ns = -INT64_MAX, first_start_ns = INT64_MAX;
    size_t comm_count = 0;
    for (size_t task = rank->tasks.first; task < rank->tasks.end; task++) {
        add_ns(&sum_ns, duration_ns(source, task));
        comm_count += communicates(source, task);
        first_start_ns = MF_MIN(first_start_ns, source->starts[task]);
        last_end_ns = MF_MAX(last_end_ns, source->ends[task]);
    }
    const bool is_in_pieces = rank->devices[0].periods.count > 1;
    const int64_t span_ns = is_in_pieces ? mf_intervals_length_ns(&all.periods)
                                         : mf_length_ns(first_start_ns, last_end_ns);
    const int64_t busy_ns = mf_intervals_length_ns(&all.busy);
    const int64_t comm_ns = mf_intervals_length_ns(&all.comm);
    const int64_t overlap_ns = mf_intervals_overlap_ns(&all.comm, &all.compute);
    MF_APPEND(ctx, mf_table_create(ctx, &breakdown_table), mf_cell_int(rank->number),
              mf_cell_int(span_ns), mf_cell_int(busy_ns), mf_cell_int(span_ns - busy_ns),
              mf_cell_int(mf_intervals_length_ns(&all.compute)), mf_cell_int(comm_ns),
              mf_cell_int(overlap_ns), mf_cell_int(comm_ns - overlap_ns),
              mf_cell_real(comm_ns ? round(1e4 * mf_ratio(overlap_ns, comm_ns)) / 100 : NAN),
              mf_cell_count(rank->tasks.end - rank->tasks.first), mf_cell_count(comm_count),
              mf_cell_int(sum_ns));
    for (size_t i = 0; i < MF_COUNT_OF(sets); i++)
        mf_intervals_release(ctx, sets[i]);
}

bound bound_of(double compute_pct, double exposed_pct, double free_pct)
{
    if (free_pct > MAX_FREE_PCT)
        return BOUND_HOST;
    if (compute_pct > MIN_COMPUTE_PCT)
        return BOUND_COMPUTE;
    return exposed_pct > MAX_EXPOSED_PCT ? BOUND_COMMUNICATION : BOUND_NONE;
}

enum { HOST_LATE, QUEUED, STREAM_WAIT, CAUSE_COUNT };

typedef struct triage {
    int64_t rank;
    mf_str device;
    int64_t compute_ns, exposed_ns, free_ns, overlap_ns;
    int64_t copy_ns, idle_ns[CAUSE_COUNT]; /* null without a timeline */
} triage;

static void add_triage(mf_context *ctx, const triage *self)
{
    static const char *const NAMES[] = {"host", "compute", "communication", "none", "unknown"};
    const int64_t whole_ns =
        mf_add_ns(mf_add_ns(self->compute_ns, self->exposed_ns), self->free_ns);
    const double compute_pct = round(1e4 * mf_ratio(self->compute_ns, whole_ns)) / 100;
    const double exposed_pct = round(1e4 * mf_ratio(self->exposed_ns, whole_ns)) / 100;
    const double free_pct = round(1e4 * mf_ratio(self->free_ns, whole_ns)) / 100;
    /* Without a kernel on record, all compute would pass for free time. */
    const bound verdict =
        self->compute_ns > 0 ? bound_of(compute_pct, exposed_pct, free_pct) : BOUND_UNKNOWN;
    MF_APPEND(ctx, mf_table_create(ctx, &triage_table), mf_cell_int(self->rank),
              mf_cell_str(self->device), mf_cell_text(NAMES[verdict]), mf_cell_real(compute_pct),
              mf_cell_real(exposed_pct), mf_cell_real(free_pct), mf_cell_int(self->compute_ns),
              mf_cell_int(self->exposed_ns), mf_cell_int(self->free_ns),
              mf_cell_int(self->overlap_ns), mf_cell_int(self->copy_ns),
              mf_cell_int(self->idle_ns[HOST_LATE]), mf_cell_int(self->idle_ns[QUEUED]),
              mf_cell_int(self->idle_ns[STREAM_WAIT]));
}

void write_triage(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    const mf_interval extent = extent_of(&owner->work);
    const int64_t work_ns = mf_intervals_length_ns(&owner->work);
    const int64_t compute_ns = mf_intervals_length_ns(&owner->compute);
    triage found = {
        .rank = owner->rank,
        .device = owner->id,
        .compute_ns = compute_ns,
        .exposed_ns = work_ns - compute_ns,
        .free_ns =
            mf_intervals_covered_ns(&owner->periods, extent.start_ns, extent.end_ns) - work_ns,
        .overlap_ns = mf_intervals_overlap_ns(&owner->comm, &owner->compute),
        .copy_ns = mf_intervals_covered_ns(&owner->busy, extent.start_ns, extent.end_ns) - work_ns};
    const mf_str names[CAUSE_COUNT] = {mf_intern(ctx, "host_late"), mf_intern(ctx, "queued"),
                                       mf_intern(ctx, "stream_wait")};
    const mf_str *causes = mf_strs(ctx, source->gaps, "cause");
    const int64_t *starts = mf_ints(ctx, source->gaps, "start_ns");
    const int64_t *ends = mf_ints(ctx, source->gaps, "end_ns");
    for (size_t gap = owner->gaps.first; gap < owner->gaps.end; gap++) {
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
            if (causes[gap] == names[cause] && starts[gap] >= extent.start_ns &&
                ends[gap] <= extent.end_ns)
                add_ns(&found.idle_ns[cause], mf_length_ns(starts[gap], ends[gap]));
        }
    }
    add_triage(ctx, &found);
}

static int64_t stored_sum_ns(mf_context *ctx, const mf_table *stored, const mf_buckets *devices,
                             size_t which, mf_step_time time)
{
    const int64_t *times_ns = mf_ints(ctx, stored, mf_step_time_name(time));
    int64_t sum_ns = 0;
    for (size_t i = 0; i < mf_bucket_size(devices, which); i++)
        add_ns(&sum_ns, MF_MAX(times_ns[mf_bucket(devices, which)[i]], 0));
    return sum_ns;
}

void write_stored_triage(mf_context *ctx, const mf_table *stored_times)
{
    const mf_buckets devices = mf_group_by(ctx, stored_times, "rank,Device_id");
    for (size_t i = 0; i < devices.count; i++) {
        const uint32_t first = mf_bucket(&devices, i)[0];
        const triage found = {
            .rank = mf_ints(ctx, stored_times, "rank")[first],
            .device = mf_strs(ctx, stored_times, "Device_id")[first],
            .compute_ns = stored_sum_ns(ctx, stored_times, &devices, i, MF_STEP_COMPUTING),
            .exposed_ns = stored_sum_ns(ctx, stored_times, &devices, i, MF_STEP_NOT_OVERLAPPED),
            .free_ns = stored_sum_ns(ctx, stored_times, &devices, i, MF_STEP_FREE),
            .overlap_ns = stored_sum_ns(ctx, stored_times, &devices, i, MF_STEP_OVERLAPPED),
            .copy_ns = MF_NULL_INT,
            .idle_ns = {MF_NULL_INT, MF_NULL_INT, MF_NULL_INT}};
        add_triage(ctx, &found);
    }
}
