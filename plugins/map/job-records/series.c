/* Sorts a device's calls into series, and publishes them with the work between them. */
#include "capture.h"

/* Stretches serve captures that begin or end apart. Of a longer one, that is a small part. */
#define MAX_STRETCHES 4096
#define OWN_SERIES_FLAGS                                                                           \
    (MF_EXCHANGE_P2P | MF_EXCHANGE_SENDS | MF_EXCHANGE_RECEIVES | MF_EXCHANGE_INFERRED)

typedef struct channel {
    mf_str name;
    int flags;
    size_t token_call_count;
    uint32_t *calls;
    size_t count;
} channel;

/* What the device did from the end of the call before to the end of this one. */
static void measure_stretch(const activity *work, const channel *of, size_t place, int64_t *row)
{
    const call *all = work->calls.items;
    const int64_t to_ns = all[of->calls[place]].end_ns;
    const int64_t from_ns = place == 0 ? to_ns : MF_MIN(all[of->calls[place - 1]].end_ns, to_ns);
    const int64_t kept_ns = work->periods.count == 0
                                ? mf_length_ns(from_ns, to_ns)
                                : mf_intervals_covered_ns(&work->periods, from_ns, to_ns);
    row[MF_WORK_COMPUTE_NS] = mf_intervals_covered_ns(&work->compute, from_ns, to_ns);
    row[MF_WORK_FREE_NS] = kept_ns - mf_intervals_covered_ns(&work->busy, from_ns, to_ns);
    row[MF_WORK_STEADY_NS] = mf_intervals_covered_ns(&work->steady, from_ns, to_ns);
}

typedef struct expert_pass {
    size_t place, kernel_count;
    int64_t step, time_ns, layer;
} expert_pass;

typedef MF_VECTOR(expert_pass) expert_passes;

/* Where the timeline gave no layers, a step's calls after experts are counted. A first step that
 * the capture cuts into has the last layers of the second. */
static void number_layers(expert_pass *passes, size_t count)
{
    size_t step_ends[2] = {0};
    for (size_t i = 0, step = 0; i < count; i++) {
        step += i > 0 && passes[i].step != passes[i - 1].step;
        if (step < 2)
            step_ends[step] = i + 1;
    }
    const size_t cut_count = step_ends[1] > 2 * step_ends[0] ? step_ends[0] : 0;
    bool has_all = true;
    for (size_t i = cut_count; i < count; i++)
        has_all &= passes[i].layer != MF_NULL_INT;
    for (size_t i = 0; !has_all && i < count; i++) {
        const bool goes_on = i > 0 && passes[i].step == passes[i - 1].step;
        passes[i].layer = goes_on ? passes[i - 1].layer + 1 : 0;
    }
    for (size_t i = 0; i < cut_count; i++)
        passes[i].layer = passes[step_ends[1] - cut_count + i].layer;
}

/* Kernels go by launch order, which is the same on all ranks even where work overlaps. */
static expert_passes find_expert_passes(mf_context *ctx, const activity *work, const channel *of)
{
    expert_passes passes = {0};
    const expert_kernel *kernels = work->expert_kernels.items;
    for (size_t i = 0, kernel = 0; i < of->count; i++) {
        const call *next = &work->calls.items[of->calls[i]];
        expert_pass pass = {.place = i, .step = next->step};
        for (; kernel < work->expert_kernels.count && kernels[kernel].start_ns <= next->start_ns;
             kernel++) {
            pass.time_ns = mf_add_ns(pass.time_ns, kernels[kernel].duration_ns);
            pass.kernel_count++;
            pass.layer = kernels[kernel].layer;
        }
        if (pass.kernel_count > 0)
            *MF_PUSH(ctx, &passes) = pass;
    }
    number_layers(passes.items, passes.count);
    return passes;
}

static void publish_work(mf_context *ctx, const activity *work, const channel *of)
{
    const expert_passes passes = find_expert_passes(ctx, work, of);
    mf_packer rows = mf_packer_create(ctx, MF_WORK_COUNT);
    for (size_t place = 0, next = 0; place < of->count; place++) {
        const expert_pass pass = next < passes.count && passes.items[next].place == place
                                     ? passes.items[next++]
                                     : (expert_pass){.layer = MF_NULL_INT};
        int64_t row[MF_WORK_COUNT] = {[MF_WORK_COMPUTE_NS] = MF_NULL_INT,
                                      [MF_WORK_FREE_NS] = MF_NULL_INT,
                                      [MF_WORK_EXPERTS_NS] = pass.time_ns,
                                      [MF_WORK_STEADY_NS] = MF_NULL_INT,
                                      [MF_WORK_EXPERT_KERNELS] = (int64_t)pass.kernel_count,
                                      [MF_WORK_LAYER] = pass.layer};
        if (of->count <= MAX_STRETCHES)
            measure_stretch(work, of, place, row);
        mf_packer_add(&rows, row);
    }
    mf_packer_publish(&rows, &mf_job_work_table);
    mf_free(ctx, passes.items);
}

static void publish_channel(source_facts *source, const activity *work,
                            const mf_operator_name *names, const channel *of)
{
    mf_context *ctx = source->ctx;
    const call *all = work->calls.items;
    mf_series_record series = {of->name, of->flags,
                               of->flags & MF_EXCHANGE_MAIN && source->has_peers};
    for (size_t i = 0; i < of->count; i++) {
        const call *next = &all[of->calls[i]];
        *MF_PUSH(ctx, &series.calls) = (mf_call_record){next->start_ns, next->end_ns, next->step,
                                                        next->bytes, names[of->calls[i]]};
        if (mf_intervals_covered_ns(&work->experts, next->start_ns, next->end_ns) > 0)
            series.flags |= MF_EXCHANGE_OVERLAPS;
    }
    const size_t first_call = source->call_count;
    source->call_count += of->count;
    mf_series_publish(ctx, &series);
    mf_free(ctx, series.calls.items);
    if (series.has_work)
        publish_work(ctx, work, of);
    if (all[of->calls[0]].task == MF_NO_GROUP)
        return;
    int64_t *call_of_task = mf_table_create(ctx, &mf_job_task_calls_table)->columns[0].ints;
    for (size_t i = 0; i < of->count; i++)
        call_of_task[all[of->calls[i]].task] = (int64_t)(first_call + i);
}

/* The main series is the one that carries the tokens, else the longest. */
static bool is_better_main(const channel *a, const channel *b)
{
    if (!b || a->flags & OWN_SERIES_FLAGS)
        return !(a->flags & OWN_SERIES_FLAGS);
    return a->token_call_count != b->token_call_count ? a->token_call_count > b->token_call_count
                                                      : a->count > b->count;
}

static int compare_issues(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const call *)user)[a].issue_ns, ((const call *)user)[b].issue_ns);
}

size_t publish_series(source_facts *source, const activity *work)
{
    mf_context *ctx = source->ctx;
    const size_t count = work->calls.count;
    const mf_str fused = mf_intern(ctx, MF_FUSED_CHANNEL);
    mf_operator_name *names = MF_NEW(ctx, mf_operator_name, count);
    uint32_t *channel_of = MF_NEW(ctx, uint32_t, count);
    mf_groups keys = mf_groups_create(ctx, 3);
    MF_VECTOR(channel) channels = {0};
    for (size_t i = 0; i < count; i++) {
        const call *next = &work->calls.items[i];
        names[i] = source->is_ascend && !(next->flags & MF_EXCHANGE_FUSED)
                       ? mf_operator_name_of(ctx, mf_text(ctx, next->name))
                       : (mf_operator_name){next->name};
        const int how = next->flags & (MF_EXCHANGE_FUSED | MF_EXCHANGE_INFERRED);
        const mf_str ungrouped = how == MF_EXCHANGE_FUSED ? fused : names[i].kind;
        const mf_str name = next->group ? next->group : ungrouped;
        channel_of[i] =
            mf_groups_add(&keys, MF_KEY(name, next->flags & OWN_SERIES_FLAGS, next->lane));
        if (channel_of[i] >= channels.count)
            *MF_PUSH(ctx, &channels) = (channel){name, next->group ? MF_EXCHANGE_GROUPED : 0};
        channels.items[channel_of[i]].flags |= next->flags;
        channels.items[channel_of[i]].token_call_count +=
            (next->flags & MF_EXCHANGE_ALL_TO_ALL) != 0;
    }
    mf_buckets buckets = mf_bucket_rows(ctx, channel_of, count, channels.count);
    channel *main = NULL;
    for (size_t i = 0; i < channels.count; i++) {
        channel *at = &channels.items[i];
        at->calls = buckets.rows + buckets.starts[i];
        at->count = mf_bucket_size(&buckets, i);
        mf_sort_rows(ctx, at->calls, at->count, compare_issues, work->calls.items);
        main = is_better_main(at, main) ? at : main;
    }
    if (main)
        main->flags |= MF_EXCHANGE_MAIN;
    for (size_t i = 0; i < channels.count; i++)
        publish_channel(source, work, names, &channels.items[i]);
    mf_buckets_release(ctx, &buckets);
    mf_groups_release(&keys);
    mf_free(ctx, channel_of);
    mf_free(ctx, names);
    return channels.count;
}
