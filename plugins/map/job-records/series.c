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

static void publish_stretches(mf_context *ctx, const activity *work, const channel *of)
{
    mf_table *table = mf_table_create(ctx, &mf_job_stretches_table);
    const call *all = work->calls.items;
    for (size_t i = 0; i < of->count; i++) {
        const int64_t to_ns = all[of->calls[i]].end_ns;
        const int64_t from_ns = i == 0 ? to_ns : MF_MIN(all[of->calls[i - 1]].end_ns, to_ns);
        const int64_t kept_ns = work->periods.count == 0
                                    ? mf_length_ns(from_ns, to_ns)
                                    : mf_intervals_covered_ns(&work->periods, from_ns, to_ns);
        MF_APPEND(ctx, table, mf_cell_int(mf_intervals_covered_ns(&work->compute, from_ns, to_ns)),
                  mf_cell_int(kept_ns - mf_intervals_covered_ns(&work->busy, from_ns, to_ns)),
                  mf_cell_int(mf_intervals_covered_ns(&work->steady, from_ns, to_ns)));
    }
}

typedef struct expert_pass {
    size_t place, kernel_count;
    int64_t step, time_ns, layer;
} expert_pass;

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
static size_t publish_expert_passes(mf_context *ctx, const activity *work, const channel *of)
{
    MF_VECTOR(expert_pass) passes = {0};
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
    mf_table *table = mf_table_create(ctx, &mf_job_expert_passes_table);
    for (const expert_pass *at = passes.items; at < passes.items + passes.count; at++)
        MF_APPEND(ctx, table, mf_cell_count(at->place), mf_cell_int(at->time_ns),
                  mf_cell_count(at->kernel_count), mf_cell_int(at->layer));
    mf_free(ctx, passes.items);
    return passes.count;
}

static void publish_channel(const source_facts *source, const activity *work,
                            const mf_operator_name *names, channel *of)
{
    mf_context *ctx = source->ctx;
    mf_table *table = mf_table_create(ctx, &mf_job_calls_table);
    const bool has_tasks = work->calls.items[of->calls[0]].task != MF_NO_GROUP;
    int64_t *call_of_task =
        has_tasks ? mf_table_create(ctx, &mf_job_task_calls_table)->columns[0].ints : NULL;
    mf_groups labels = mf_groups_create(ctx, 3);
    for (size_t i = 0; i < of->count; i++) {
        const call *next = &work->calls.items[of->calls[i]];
        const mf_operator_name *name = &names[of->calls[i]];
        const size_t row =
            MF_APPEND(ctx, table, mf_cell_int(next->start_ns), mf_cell_int(next->end_ns),
                      mf_cell_int(next->step), mf_cell_int(next->bytes), mf_cell_str(name->kind),
                      mf_cell_str(name->serial));
        if (call_of_task)
            call_of_task[next->task] = (int64_t)row;
        if (name->serial != MF_NULL_STR)
            mf_groups_add(&labels, MF_KEY(next->step, name->kind, name->serial));
        if (mf_intervals_covered_ns(&work->experts, next->start_ns, next->end_ns) > 0)
            of->flags |= MF_EXCHANGE_OVERLAPS;
    }
    of->flags |= labels.count == of->count ? MF_EXCHANGE_NAMED : 0;
    mf_groups_release(&labels);
    const bool has_work = of->flags & MF_EXCHANGE_MAIN && source->has_peers;
    const bool has_stretches = has_work && of->count <= MAX_STRETCHES;
    if (has_stretches)
        publish_stretches(ctx, work, of);
    const size_t pass_count = has_work ? publish_expert_passes(ctx, work, of) : 0;
    MF_APPEND(ctx, mf_table_create(ctx, &mf_job_series_table), mf_cell_count(of->count),
              mf_cell_count(has_stretches ? of->count : 0), mf_cell_count(pass_count),
              mf_cell_str(of->name), mf_cell_int(of->flags));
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

size_t publish_series(const source_facts *source, const activity *work)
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
