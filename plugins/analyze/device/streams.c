/* What is seen stream by stream: durations that cannot be right, and a picture of one step. */
#include "parts.h"

#define EXCERPT "device_timeline"
/* Programmatic dependent launch overlaps neighbours a little. A broken duration does so by far. */
#define MAX_SUM_OVER_UNION 1.5

enum { MAX_STREAM_LANES = 8 };

typedef struct stream {
    mf_str name;
    int64_t sum_ns, union_ns, end_ns;
    size_t longest; /* a task */
} stream;

typedef MF_VECTOR(stream) stream_list;

static stream_list measure_streams(const view *source, row_range tasks)
{
    const mf_str *names = mf_strs(source->ctx, source->tasks, "stream");
    mf_groups seen = mf_groups_create(source->ctx, 1);
    stream_list streams = {0};
    for (size_t task = tasks.first; task < tasks.end; task++) {
        const uint32_t index = mf_groups_add(&seen, MF_KEY(names[task]));
        if (index >= streams.count)
            *MF_PUSH(source->ctx, &streams) = (stream){names[task], 0, 0, -INT64_MAX, task};
        stream *at = &streams.items[index];
        add_ns(&at->sum_ns, duration_ns(source, task));
        const int64_t start_ns = MF_MAX(at->end_ns, source->starts[task]);
        at->end_ns = MF_MAX(start_ns, source->ends[task]);
        add_ns(&at->union_ns, mf_length_ns(start_ns, at->end_ns));
        if (duration_ns(source, task) > duration_ns(source, at->longest))
            at->longest = task;
    }
    return streams;
}

void check_streams(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    /* The lane of an Ascend group is no stream: its operators may run side by side. */
    const stream_list streams =
        source->has_operator_types ? (stream_list){0} : measure_streams(source, owner->tasks);
    const stream *worst = NULL;
    for (size_t i = 0; i < streams.count; i++) {
        const stream *at = &streams.items[i];
        if (mf_ratio(at->sum_ns, at->union_ns) > MAX_SUM_OVER_UNION &&
            (!worst || at->sum_ns - at->union_ns > worst->sum_ns - worst->union_ns))
            worst = at;
    }
    if (!worst)
        return;
    mf_finding finding = mf_finding_create(ctx, "data.overlapping_kernels", MF_LOW);
    finding.confidence = MF_MEDIUM;
    mf_finding_subject_int(&finding, "rank", owner->rank);
    mf_finding_subject_text(&finding, "stream", mf_text(ctx, worst->name));
    finding.title = mf_tr(ctx, "Kernels on stream %s of rank %lld overlap each other",
                          mf_text(ctx, worst->name), (long long)owner->rank);
    mf_finding_evidence(
        &finding, mf_kernel_stats_table.name,
        mf_tr(ctx, "They add up to %s but cover only %s. The longest is %s, with %s.",
              mf_duration_text(ctx, worst->sum_ns), mf_duration_text(ctx, worst->union_ns),
              mf_text(ctx, source->ops[worst->longest]),
              mf_duration_text(ctx, duration_ns(source, worst->longest))));
    finding.advice = mf_tr(ctx, "ROCm sometimes records a duration far too long. Check the longest "
                                "kernels before you trust their totals.");
    mf_finding_add(ctx, &finding);
}

/* The step of median length, or all that is analyzed. */
static mf_interval typical_window(const view *source, const device *owner, const char **group)
{
    mf_context *ctx = source->ctx;
    const size_t count = owner->steps.end - owner->steps.first;
    *group = mf_tr(ctx, "Rank %lld", (long long)owner->rank);
    if (count == 0)
        return extent_of(&owner->periods);
    const int64_t *starts = mf_ints(ctx, source->steps, "start_ns") + owner->steps.first;
    const int64_t *ends = mf_ints(ctx, source->steps, "end_ns") + owner->steps.first;
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        lengths_ns[i] = mf_length_ns(starts[i], ends[i]);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, lengths_ns);
    const uint32_t median = order[count / 2];
    *group = mf_tr(ctx, "Rank %lld, step %lld", (long long)owner->rank,
                   (long long)mf_ints(ctx, source->steps, "step")[owner->steps.first + median]);
    return (mf_interval){starts[median], ends[median]};
}

static void add_lane(const view *source, row_range tasks, mf_str name, mf_lane lane)
{
    mf_context *ctx = source->ctx;
    const mf_str *names = mf_strs(ctx, source->tasks, "stream");
    MF_VECTOR(mf_lane_span) spans = {0};
    for (size_t task = tasks.first; task < tasks.end; task++) {
        if (names[task] == name)
            *MF_PUSH(ctx, &spans) = (mf_lane_span){source->starts[task], source->ends[task],
                                                   source->ops[task], source->stages[task]};
    }
    const char *text = mf_text(ctx, name);
    lane.name = mf_ends_with(text, "Communication") ? text : mf_tr(ctx, "Stream %s", text);
    mf_report_lane(ctx, &lane, spans.items, spans.count);
    mf_free(ctx, spans.items);
}

static int compare_streams(const void *user, uint32_t a, uint32_t b)
{
    const stream *streams = user;
    return MF_COMPARE(streams[b].union_ns, streams[a].union_ns);
}

void write_excerpt(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    mf_lane lane = {.excerpt = EXCERPT};
    lane.window = typical_window(source, owner, &lane.group);
    lane.origin_ns = lane.window.start_ns;
    row_range tasks = owner->tasks;
    while (tasks.first < tasks.end && source->ends[tasks.first] <= lane.window.start_ns)
        tasks.first++;
    while (tasks.end > tasks.first && source->starts[tasks.end - 1] >= lane.window.end_ns)
        tasks.end--;
    const stream_list streams = measure_streams(source, tasks);
    uint32_t *order = mf_row_numbers(ctx, streams.count);
    mf_sort_rows(ctx, order, streams.count, compare_streams, streams.items);
    for (size_t i = 0; i < MF_MIN(streams.count, MAX_STREAM_LANES); i++)
        add_lane(source, tasks, streams.items[order[i]].name, lane);
    mf_report_excerpt(ctx, &(mf_excerpt){.order = MF_ORDER_EVIDENCE + 44,
                                         .id = EXCERPT,
                                         .title = "Device Timeline",
                                         .text = "The busiest streams of the first device, by "
                                                 "stage. With steps, it shows the median one."});
}
