#include "lanes.h"

#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/search.h>

#define MAX_THREADS 8
#define MAX_STREAMS 8

mf_intervals critical_times(mf_context *ctx, size_t source_index, int64_t track)
{
    mf_intervals times = {0};
    const mf_table *path = mf_table_find(ctx, mf_time_path_table.name);
    if (!path)
        return times;
    const int64_t *owners = mf_ints(ctx, path, "owner");
    const int64_t *tracks = mf_ints(ctx, path, "track");
    const int64_t *starts_ns = mf_ints(ctx, path, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, path, "end_ns");
    for (size_t row = 0; row < path->row_count; row++) {
        if (owners[row] == (int64_t)source_index && tracks[row] == track)
            mf_intervals_add(ctx, &times, starts_ns[row], ends_ns[row]);
    }
    mf_intervals_normalize(ctx, &times);
    return times;
}

typedef struct candidate {
    lane own;
    uint32_t task;   /* any that it holds, or MF_NO_GROUP */
    bool is_active;  /* it has more than Python frames, which idle threads have too */
    int64_t task_ns; /* of its tasks */
    int64_t span_count;
    bool has_frames, has_operators;
} candidate;

static candidate survey(const trace *source, int64_t track, mf_interval window,
                        const uint32_t *task_of_span)
{
    candidate found = {{track, .spans = rows_with(source->spans, "track", track)}, MF_NO_GROUP};
    row_range *spans = &found.own.spans;
    spans->end = spans->first + mf_count_below(source->starts_ns + spans->first,
                                               spans->end - spans->first, window.end_ns);
    for (size_t span = spans->first; span < spans->end; span++) {
        const mf_span_role role = role_of(source, span);
        const bool is_task = task_of_span[span] != MF_NO_GROUP;
        if (source->ends_ns[span] <= window.start_ns || !(is_task || is_on_host(role)))
            continue;
        found.span_count++;
        found.has_frames |= role == MF_SPAN_FRAME;
        found.has_operators |= role == MF_SPAN_OPERATOR;
        found.own.is_host |= is_on_host(role);
        found.is_active |= role != MF_SPAN_FRAME && role != MF_SPAN_OVERHEAD;
        if (is_task) {
            found.task = task_of_span[span];
            found.task_ns = mf_add_ns(found.task_ns, overlap_ns(times_of(source, span), window));
        }
    }
    return found;
}

/* As work flows: from Python over operators and calls to the streams. The busiest come first. */
static int compare_candidates(const void *user, uint32_t a, uint32_t b)
{
    const candidate *left = (const candidate *)user + a;
    const candidate *right = (const candidate *)user + b;
    const int64_t keys[][2] = {{left->own.is_host, right->own.is_host},
                               {left->has_frames, right->has_frames},
                               {left->has_operators, right->has_operators},
                               {left->own.is_host ? left->span_count : left->task_ns,
                                right->own.is_host ? right->span_count : right->task_ns}};
    size_t key = 0;
    while (key + 1 < MF_COUNT_OF(keys) && keys[key][0] == keys[key][1])
        key++;
    return MF_COMPARE(keys[key][1], keys[key][0]);
}

static const char *name_of(const trace *source, const candidate *found, bool has_many_devices)
{
    mf_context *ctx = source->ctx;
    if (found->own.is_host)
        return mf_tr(ctx, "Thread %s",
                     mf_text(ctx, mf_strs(ctx, source->tracks, "tid")[found->own.track]));
    const char *stream = mf_text(ctx, mf_strs(ctx, source->tasks, "stream")[found->task]);
    const char *name = *stream >= '0' && *stream <= '9' ? mf_tr(ctx, "Stream %s", stream) : stream;
    if (!has_many_devices)
        return name;
    return mf_tr(ctx, "Device %s: %s",
                 mf_text(ctx, mf_strs(ctx, source->tasks, "device")[found->task]), name);
}

static bool has_lane_named(const lane_list *lanes, const char *name)
{
    for (size_t i = 0; i < lanes->shown.count; i++) {
        if (mf_equal(lanes->shown.items[i].name, name))
            return true;
    }
    return false;
}

/* Ascend's profiler lists one thread under several processes, such as "Python" and "CANN". */
static const char *unique_name(const trace *source, const lane_list *lanes, const char *name,
                               int64_t track)
{
    mf_context *ctx = source->ctx;
    const mf_str process = mf_strs(ctx, source->tracks, "process_name")[track];
    if (has_lane_named(lanes, name) && process != MF_NULL_STR)
        name = mf_format(ctx, "%s (%s)", name, mf_text(ctx, process));
    return has_lane_named(lanes, name) ? mf_format(ctx, "%s (%zu)", name, lanes->shown.count + 1)
                                       : name;
}

lane_list choose_lanes(const trace *source, int64_t rank, mf_interval window,
                       const uint32_t *task_of_span)
{
    mf_context *ctx = source->ctx;
    const int64_t *ranks = mf_find_ints(source->tracks, "rank");
    MF_VECTOR(candidate) found = {0};
    for (size_t track = 0; track < source->tracks->row_count; track++) {
        if (ranks && ranks[track] != MF_NULL_INT && ranks[track] != rank)
            continue;
        const candidate next = survey(source, (int64_t)track, window, task_of_span);
        if (next.is_active)
            *MF_PUSH(ctx, &found) = next;
    }
    uint32_t *order = mf_row_numbers(ctx, found.count);
    mf_sort_rows(ctx, order, found.count, compare_candidates, found.items);
    const row_range tasks = rows_with(source->tasks, "rank", rank);
    const mf_str *devices = mf_strs(ctx, source->tasks, "device");
    const bool has_many_devices =
        tasks.first < tasks.end && devices[tasks.first] != devices[tasks.end - 1];
    lane_list lanes = {0};
    size_t room[] = {MAX_STREAMS, MAX_THREADS};
    for (size_t i = 0; i < found.count; i++) {
        candidate *next = &found.items[order[i]];
        if (room[next->own.is_host] == 0) {
            lanes.hidden_count++;
            continue;
        }
        room[next->own.is_host]--;
        next->own.name =
            unique_name(source, &lanes, name_of(source, next, has_many_devices), next->own.track);
        *MF_PUSH(ctx, &lanes.shown) = next->own;
    }
    return lanes;
}
