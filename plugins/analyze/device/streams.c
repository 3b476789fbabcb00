/* Durations on a stream that cannot be right. */
#include "parts.h"

/* Programmatic dependent launch overlaps neighbours a little. A broken duration does so by far. */
#define MAX_SUM_OVER_UNION 1.5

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
    /* The lane of an Ascend group is no stream, nor is a thread: their operators may run side by
     * side. */
    const stream_list streams =
        source->has_operator_types || mf_equal(mf_text(ctx, owner->id), MF_HOST_DEVICE)
            ? (stream_list){0}
            : measure_streams(source, owner->tasks);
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
