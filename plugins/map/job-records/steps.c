/* How a device spent its steps. */
#include "capture.h"

#include <string.h>

static int compare_starts(const void *user, uint32_t a, uint32_t b)
{
    const step_window *windows = user;
    return MF_COMPARE(windows[a].time.start_ns, windows[b].time.start_ns);
}

/* In time order, without the work outside steps. A step lasts until the next one starts, if the
 * timeline between them was kept. */
static step_windows joined_windows(mf_context *ctx, const activity *work, const step_windows *all)
{
    uint32_t *order = mf_row_numbers(ctx, all->count);
    mf_sort_rows(ctx, order, all->count, compare_starts, all->items);
    step_windows joined = {0};
    for (size_t i = 0; i < all->count; i++) {
        const step_window *next = &all->items[order[i]];
        if (next->step == MF_NULL_INT && all->count > 1)
            continue;
        step_window *last = joined.count > 0 ? &joined.items[joined.count - 1] : NULL;
        const int64_t start_ns = next->time.start_ns;
        if (last && (start_ns <= last->time.end_ns ||
                     (work->periods.count == 0
                          ? mf_add_ns(last->step, 1) == next->step
                          : mf_intervals_covered_ns(&work->periods, last->time.end_ns, start_ns) ==
                                mf_length_ns(last->time.end_ns, start_ns))))
            last->time.end_ns = start_ns;
        *MF_PUSH(ctx, &joined) = *next;
    }
    return joined;
}

static int64_t within(const mf_intervals *set, const step_window *window)
{
    return mf_intervals_covered_ns(set, window->time.start_ns, window->time.end_ns);
}

/* Without a timeline, the table of Ascend's tools has only these three. */
static void fill_times(mf_job_step *step, const activity *work, const step_window *window)
{
    for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
        step->times_ns[time] = MF_NULL_INT;
    step->times_ns[MF_STEP_COMMUNICATION] = within(&work->operators, window);
    step->times_ns[MF_STEP_BUBBLE] = window->receive_ns;
    step->times_ns[MF_STEP_STAGE] = step->parts_ns[MF_PART_LENGTH] - window->receive_ns;
}

static mf_groups index_steps(mf_context *ctx, const mf_job_steps *steps)
{
    mf_groups places = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < steps->count; i++)
        mf_groups_add(&places, &steps->items[i].step);
    return places;
}

measured_steps measure_steps(mf_context *ctx, const activity *work, const step_windows *windows)
{
    const step_windows joined = joined_windows(ctx, work, windows);
    mf_intervals kernels = {0};
    mf_intervals_add_all(ctx, &kernels, &work->compute);
    mf_intervals_add_all(ctx, &kernels, &work->fused);
    mf_intervals_normalize(ctx, &kernels);
    measured_steps made = {.fused_ns = MF_NEW(ctx, int64_t, joined.count)};
    for (const step_window *at = joined.items; at < joined.items + joined.count; at++) {
        const int64_t length_ns = mf_length_ns(at->time.start_ns, at->time.end_ns);
        const int64_t compute_ns = within(&work->compute, at);
        const int64_t fused_ns = within(&kernels, at) - compute_ns;
        made.fused_ns[made.steps.count] = fused_ns;
        mf_job_step *step = MF_PUSH(ctx, &made.steps);
        *step = (mf_job_step){
            at->step,
            at->call_count,
            {[MF_PART_LENGTH] = length_ns,
             [MF_PART_COMPUTE] = compute_ns,
             [MF_PART_FREE] = length_ns - within(&work->busy, at),
             [MF_PART_EXPERTS] = within(&work->experts, at),
             [MF_PART_STEADY] = within(&work->steady, at),
             [MF_PART_COMMUNICATION] = mf_add_ns(within(&work->operators, at), fused_ns)}};
        for (int part = MF_PART_COMPUTE; work->compute.count == 0 && part <= MF_PART_STEADY; part++)
            step->parts_ns[part] = MF_NULL_INT;
        fill_times(step, work, at);
    }
    mf_intervals_release(ctx, &kernels);
    return made;
}

void add_step_times(mf_context *ctx, mf_job_steps *steps, row_range tasks)
{
    const mf_step_rows rows = mf_step_times_measure(ctx, tasks.first, tasks.end);
    mf_groups places = index_steps(ctx, steps);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t place = mf_groups_find(&places, &rows.items[i].step);
        if (place < steps->count)
            memcpy(steps->items[place].times_ns, rows.items[i].times_ns,
                   sizeof rows.items[i].times_ns);
    }
    mf_groups_release(&places);
}

/* `whole_ns` is the Computing of all the stored steps that `measured` stands for. A step table
 * books fused kernels there. */
static void annotate_step(mf_job_step *stored, const mf_job_step *measured, int64_t fused_ns,
                          int64_t whole_ns)
{
    int64_t *parts_ns = stored->parts_ns;
    const double share = mf_ratio(parts_ns[MF_PART_COMPUTE], whole_ns);
    const int64_t unfused_ns = MF_MAX(measured->parts_ns[MF_PART_COMPUTE], 0);
    const int64_t booked_ns =
        mf_scaled_ns(MF_MAX(MF_MIN(whole_ns - unfused_ns, fused_ns), 0), share);
    stored->call_count = measured->call_count;
    for (int part = MF_PART_EXPERTS; part <= MF_PART_STEADY; part++)
        parts_ns[part] = mf_scaled_ns(MF_MAX(measured->parts_ns[part], 0), share);
    parts_ns[MF_PART_COMPUTE] -= booked_ns;
    parts_ns[MF_PART_COMMUNICATION] = mf_add_ns(parts_ns[MF_PART_COMMUNICATION], booked_ns);
}

static mf_job_step sum_of(const mf_job_steps *steps)
{
    mf_job_step sum = {.call_count = MF_NULL_INT};
    for (size_t i = 0; i < steps->count; i++) {
        for (size_t part = 0; part < MF_PART_COUNT; part++)
            sum.parts_ns[part] =
                mf_add_ns(sum.parts_ns[part], MF_MAX(steps->items[i].parts_ns[part], 0));
    }
    return sum;
}

void annotate_steps(mf_context *ctx, mf_job_steps *stored, const measured_steps *measured,
                    bool has_marks)
{
    mf_groups places = index_steps(ctx, &measured->steps);
    bool do_steps_agree = has_marks;
    for (size_t i = 0; i < stored->count; i++)
        do_steps_agree &= mf_groups_find(&places, &stored->items[i].step) != MF_NO_GROUP;
    const mf_job_step all_measured = sum_of(&measured->steps);
    const int64_t all_stored_ns = sum_of(stored).parts_ns[MF_PART_COMPUTE];
    int64_t all_fused_ns = 0;
    for (size_t i = 0; i < measured->steps.count; i++)
        all_fused_ns = mf_add_ns(all_fused_ns, measured->fused_ns[i]);
    for (mf_job_step *at = stored->items; at < stored->items + stored->count; at++) {
        const uint32_t place = mf_groups_find(&places, &at->step);
        if (do_steps_agree)
            annotate_step(at, &measured->steps.items[place], measured->fused_ns[place],
                          at->parts_ns[MF_PART_COMPUTE]);
        else
            annotate_step(at, &all_measured, all_fused_ns, all_stored_ns);
    }
    mf_groups_release(&places);
}
