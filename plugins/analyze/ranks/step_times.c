/* The times of a device's steps, by the rules of Ascend's step_trace_time.csv. */
#include "capture.h"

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

step_records measure_steps(mf_context *ctx, const activity *work, step_windows *windows)
{
    const step_windows joined = joined_windows(ctx, work, windows);
    mf_intervals kernels = {0};
    mf_intervals_add_all(ctx, &kernels, &work->compute);
    mf_intervals_add_all(ctx, &kernels, &work->fused);
    mf_intervals_normalize(ctx, &kernels);
    step_records records = {0};
    for (const step_window *at = joined.items; at < joined.items + joined.count; at++) {
        step_record record = step_record_create(at->step);
        int64_t *times_ns = record.times_ns;
        const int64_t length_ns = mf_length_ns(at->time.start_ns, at->time.end_ns);
        record.exchange_count = at->exchange_count;
        times_ns[TIME_COMMUNICATION] = within(&work->operators, at);
        times_ns[TIME_BUBBLE] = at->receive_ns;
        times_ns[TIME_STAGE] = length_ns - at->receive_ns;
        times_ns[TIME_FUSED] = within(&kernels, at) - within(&work->compute, at);
        if (work->compute.count > 0) {
            const int64_t exposed_ns = within(&work->busy, at) - within(&kernels, at);
            times_ns[TIME_COMPUTING] = within(&kernels, at);
            times_ns[TIME_NOT_OVERLAPPED] = exposed_ns;
            times_ns[TIME_OVERLAPPED] = times_ns[TIME_COMMUNICATION] - exposed_ns;
            times_ns[TIME_FREE] = length_ns - within(&work->busy, at);
            times_ns[TIME_EXCLUDING_RECEIVE] = MF_MAX(exposed_ns - at->receive_ns, 0);
            times_ns[TIME_PREPARING] = at->preparing_ns;
            times_ns[TIME_EXPERTS] = within(&work->experts, at);
            times_ns[TIME_STEADY] = within(&work->steady, at);
        }
        *MF_PUSH(ctx, &records) = record;
    }
    mf_intervals_release(ctx, &kernels);
    return records;
}

static step_record sum_of(const step_records *records)
{
    step_record sum = {.exchange_count = MF_NULL_INT};
    for (size_t i = 0; i < records->count; i++) {
        for (size_t time = 0; time < TIME_COUNT; time++)
            sum.times_ns[time] =
                mf_add_ns(sum.times_ns[time], MF_MAX(records->items[i].times_ns[time], 0));
    }
    return sum;
}

/* `whole_ns` is the Computing of all the stored steps that `measured` stands for. */
static void annotate_step(step_record *stored, const step_record *measured, int64_t whole_ns)
{
    int64_t *times_ns = stored->times_ns;
    const double share = mf_ratio(times_ns[TIME_COMPUTING], whole_ns);
    const int64_t fused_ns = measured->times_ns[TIME_FUSED];
    const int64_t unfused_ns = MF_MAX(measured->times_ns[TIME_COMPUTING], fused_ns) - fused_ns;
    stored->exchange_count = measured->exchange_count;
    times_ns[TIME_EXPERTS] = scaled_ns(MF_MAX(measured->times_ns[TIME_EXPERTS], 0), share);
    times_ns[TIME_STEADY] = scaled_ns(MF_MAX(measured->times_ns[TIME_STEADY], 0), share);
    times_ns[TIME_FUSED] = scaled_ns(MF_MAX(MF_MIN(whole_ns - unfused_ns, fused_ns), 0), share);
}

void annotate_steps(mf_context *ctx, step_records *stored, const step_records *measured,
                    bool has_marks)
{
    mf_groups places = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < measured->count; i++)
        mf_groups_add(&places, &measured->items[i].step);
    bool do_steps_agree = has_marks;
    for (size_t i = 0; i < stored->count; i++)
        do_steps_agree &= mf_groups_find(&places, &stored->items[i].step) != MF_NO_GROUP;
    const step_record all_measured = sum_of(measured);
    const int64_t all_stored_ns = sum_of(stored).times_ns[TIME_COMPUTING];
    for (step_record *at = stored->items; at < stored->items + stored->count; at++) {
        if (do_steps_agree)
            annotate_step(at, &measured->items[mf_groups_find(&places, &at->step)],
                          at->times_ns[TIME_COMPUTING]);
        else
            annotate_step(at, &all_measured, all_stored_ns);
    }
    mf_groups_release(&places);
}
