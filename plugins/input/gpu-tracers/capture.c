/* Processes, tracks, tasks and calls. */
#include "state.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/draft/search.h>
#include <string.h>

enum { LANE_THREAD = -1, LANE_LOOSE_RANGES = -2 };
enum { NAME_IS_COLLECTIVE = 1, NAME_BLOCKS = 2, NAME_LAUNCHES_GRAPH = 4 };

mf_status capture_check_options(mf_context *ctx)
{
    mf_pattern *pattern = NULL;
    MF_TRY(mf_pattern_compile(ctx, mf_option_node(ctx, "step_ranges"), &pattern));
    return mf_pattern_compile(ctx, mf_option_node(ctx, "rank_ranges"), &pattern);
}

mf_status capture_create(mf_context *ctx, const char *record_hint, capture **self)
{
    capture *made = *self = MF_NEW(ctx, capture, 1);
    *made = (capture){.ctx = ctx,
                      .record_hint = record_hint,
                      .cats = {mf_intern(ctx, "kernel"), mf_intern(ctx, "gpu_memcpy"),
                               mf_intern(ctx, "gpu_memset"), mf_intern(ctx, "cuda_runtime"),
                               mf_intern(ctx, "cpu_op"), mf_intern(ctx, "user_annotation"),
                               mf_intern(ctx, "overhead")},
                      .process_keys = mf_groups_create(ctx, 1),
                      .lane_keys = mf_groups_create(ctx, 4),
                      .grid_keys = mf_groups_create(ctx, 3),
                      .name_keys = mf_groups_create(ctx, 1),
                      .range_keys = mf_groups_create(ctx, 1)};
    mf_declare_pytorch_roles(ctx);
    mf_declare_link_type(ctx, STREAM_WAIT_LINK, MF_LINK_STREAM_WAIT);
    mf_declare_link_type(ctx, SYNC_LINK, MF_LINK_SYNC);
    MF_TRY(mf_pattern_compile(ctx, mf_option_node(ctx, "step_ranges"), &made->step_pattern));
    MF_TRY(mf_pattern_compile(ctx, mf_option_node(ctx, "rank_ranges"), &made->rank_pattern));
    return mf_timeline_create(ctx, &made->timeline);
}

mf_timeline *capture_timeline(const capture *self)
{
    return self->timeline;
}

static int64_t or_zero(int64_t number)
{
    return number == MF_NULL_INT ? 0 : number;
}

static mf_str number_text(mf_context *ctx, int64_t number)
{
    char text[MF_NUMBER_BYTES];
    return mf_intern_bytes(ctx, text, (size_t)(mf_write_int(text, or_zero(number)) - text));
}

uint32_t capture_process(capture *self, int64_t key, int64_t pid)
{
    mf_context *ctx = self->ctx;
    const uint32_t number = mf_groups_add(&self->process_keys, &key);
    if (number < self->processes.count)
        return number;
    mf_str label = number_text(ctx, pid);
    /* Processes of two hosts or containers may have one pid. */
    for (size_t i = 0; i < number && label == number_text(ctx, pid); i++) {
        if (self->processes.items[i].label == label)
            label = mf_intern(ctx, mf_format(ctx, "%" PRId64 ".%" PRIu32, or_zero(pid), number));
    }
    *MF_PUSH(ctx, &self->processes) = (process){.pid = pid, .label = label, .rank = MF_NULL_INT};
    return number;
}

void capture_name_device(capture *self, int64_t device, const char *name, int64_t core_count)
{
    mf_context *ctx = self->ctx;
    const char *prefix = mf_format(ctx, "deviceProperties.%" PRId64, or_zero(device));
    if (name && *name)
        mf_timeline_set_metadata(self->timeline, mf_format(ctx, "%s.name", prefix), name);
    if (core_count > 0)
        mf_timeline_set_metadata(self->timeline, mf_format(ctx, "%s.numSms", prefix),
                                 mf_text(ctx, number_text(ctx, core_count)));
}

/* Tracks are made here alone, so the timeline numbers them as `lane_keys` does. */
static uint32_t add_lane(capture *self, const lane *made, mf_str pid, const char *tid)
{
    *MF_PUSH(self->ctx, &self->lanes) = *made;
    return mf_timeline_track(self->timeline, pid, mf_intern(self->ctx, tid));
}

uint32_t thread_track(capture *self, const host_span *span)
{
    const int64_t thread = or_zero(span->thread);
    const int64_t kind = span->ends_elsewhere ? LANE_LOOSE_RANGES : LANE_THREAD;
    const uint32_t track = mf_groups_add(&self->lane_keys, MF_KEY(span->process, kind, thread, 0));
    if (track < self->lanes.count)
        return track;
    return add_lane(
        self, &(lane){.process = span->process, .device = MF_NULL_INT},
        self->processes.items[span->process].label,
        mf_format(self->ctx, "%" PRId64 "%s", thread, span->ends_elsewhere ? " ranges" : ""));
}

void capture_name_thread(capture *self, uint32_t process_number, int64_t thread, mf_str name)
{
    const uint32_t track =
        mf_groups_find(&self->lane_keys, MF_KEY(process_number, LANE_THREAD, thread, 0));
    if (track != MF_NO_GROUP)
        mf_timeline_name_thread(self->timeline, track, name);
}

/* rocprofv3 gives the stream 0 to all that it cannot place, and older versions give none. The first
 * queue with such a task stands for the default stream, and each other queue for a stream. */
static int64_t queue_apart(capture *self, const gpu_task *task, int64_t device)
{
    if (or_zero(task->stream) != 0 || task->queue == MF_NULL_INT)
        return MF_NULL_INT;
    const uint32_t first =
        mf_groups_find(&self->lane_keys, MF_KEY(task->process, device, 0, MF_NULL_INT));
    return first == MF_NO_GROUP || self->lanes.items[first].queue == task->queue ? MF_NULL_INT
                                                                                 : task->queue;
}

static uint32_t stream_track(capture *self, const gpu_task *task)
{
    mf_context *ctx = self->ctx;
    const int64_t device = MF_MAX(task->device, 0);
    const int64_t stream = or_zero(task->stream);
    const int64_t queue = queue_apart(self, task, device);
    const uint32_t track =
        mf_groups_add(&self->lane_keys, MF_KEY(task->process, device, stream, queue));
    if (track < self->lanes.count)
        return track;
    const char *owner = mf_text(ctx, self->processes.items[task->process].label);
    const mf_str pid = mf_intern(ctx, mf_format(ctx, "%s GPU %" PRId64, owner, device));
    const char *tid = queue == MF_NULL_INT ? mf_format(ctx, "%" PRId64, stream)
                                           : mf_format(ctx, "0.%" PRId64, queue);
    add_lane(self, &(lane){task->process, device, stream, task->queue, 0}, pid, tid);
    mf_timeline_name_process(self->timeline, pid,
                             mf_intern(ctx, mf_format(ctx, "GPU %" PRId64, device)));
    mf_timeline_name_thread(self->timeline, track,
                            mf_intern(ctx, mf_format(ctx, "stream %s", tid)));
    return track;
}

static uint8_t traits_of(capture *self, mf_str name)
{
    const uint32_t known = mf_groups_add(&self->name_keys, MF_KEY(name));
    if (known == self->name_traits.count) {
        const char *text = mf_text(self->ctx, name);
        *MF_PUSH(self->ctx, &self->name_traits) =
            (uint8_t)((strstr(text, "nccl") || strstr(text, "rccl") ? NAME_IS_COLLECTIVE : 0) |
                      (strstr(text, "Synchronize") ? NAME_BLOCKS : 0) |
                      (strstr(text, "GraphLaunch") ? NAME_LAUNCHES_GRAPH : 0));
    }
    return self->name_traits.items[known];
}

static const char *grid_text(capture *self, const int64_t grid[3])
{
    if (grid[0] <= 0)
        return NULL;
    const uint32_t known = mf_groups_add(&self->grid_keys, grid);
    if (known == self->grids.count)
        *MF_PUSH(self->ctx, &self->grids) =
            mf_format(self->ctx, "[%" PRId64 ", %" PRId64 ", %" PRId64 "]", grid[0],
                      MF_MAX(grid[1], 1), MF_MAX(grid[2], 1));
    return self->grids.items[known];
}

uint32_t add_task_span(capture *self, const gpu_task *task, uint32_t track, const char *exchange,
                       const char *group)
{
    const mf_str cats[] = {self->cats.kernel, self->cats.kernel, self->cats.copy, self->cats.fill};
    char size[MF_NUMBER_BYTES + 1] = {0};
    if (task->size_bytes > 0)
        mf_write_int(size, task->size_bytes);
    const mf_span_arg args[] = {{"grid", grid_text(self, task->grid)},
                                {"bytes", *size ? size : NULL},
                                {"Collective name", exchange},
                                {"Process Group Name", group}};
    return mf_timeline_add_span(self->timeline,
                                &(mf_span){track, task->start_ns, task->end_ns, task->name,
                                           cats[task->kind], args, MF_COUNT_OF(args)});
}

static bool has_time(capture *self, int64_t start_ns, int64_t end_ns)
{
    /* CUPTI writes two zeros for what it could not time. */
    const bool is_timed = start_ns != MF_NULL_INT && end_ns >= start_ns && (start_ns || end_ns);
    self->timeless_count += !is_timed;
    return is_timed;
}

/* A launcher, a frontend or a data loader is no rank. */
static bool is_worker(capture *self, uint32_t process_number)
{
    const bool works =
        self->kernel_count == 0 || self->processes.items[process_number].kernel_count > 0;
    self->bystander_count += !works;
    return works;
}

bool keeps_host_span(capture *self, const host_span *span)
{
    return is_worker(self, span->process) && has_time(self, span->start_ns, span->end_ns);
}

void capture_add_task(capture *self, const gpu_task *task)
{
    process *owner = &self->processes.items[task->process];
    const bool is_kernel = task->kind == TASK_KERNEL || task->kind == TASK_GRAPH;
    if ((!is_kernel && !is_worker(self, task->process)) ||
        !has_time(self, task->start_ns, task->end_ns))
        return;
    const int64_t duration_ns = mf_length_ns(task->start_ns, task->end_ns);
    owner->kernel_count += is_kernel;
    self->kernel_count += is_kernel;
    self->task_ns = mf_add_ns(self->task_ns, duration_ns);
    if (task->kind == TASK_GRAPH) {
        self->graph_ns = mf_add_ns(self->graph_ns, duration_ns);
        self->graph_count++;
    }
    launched_task added = {task->correlation, task->end_ns, stream_track(self, task),
                           .launch_span = NO_SPAN,
                           .is_collective = traits_of(self, task->name) & NAME_IS_COLLECTIVE};
    self->lanes.items[added.track].task_count++;
    if (added.is_collective) {
        added.span = (uint32_t)self->collectives.count;
        *MF_PUSH(self->ctx, &self->collectives) =
            (collective){*task, added.track, .launch_ns = MF_NULL_INT};
    } else {
        added.span = add_task_span(self, task, added.track, NULL, NULL);
    }
    *MF_PUSH(self->ctx, &owner->tasks) = added;
}

void capture_begin_host(capture *self)
{
    mf_context *ctx = self->ctx;
    for (process *at = self->processes.items; at < self->processes.items + self->processes.count;
         at++) {
        const size_t count = at->tasks.count;
        int64_t *keys = MF_NEW(ctx, int64_t, count);
        for (size_t i = 0; i < count; i++)
            keys[i] = at->tasks.items[i].correlation;
        uint32_t *order = mf_row_numbers(ctx, count);
        mf_sort_rows_by_key(ctx, order, count, keys);
        mf_free(ctx, keys);
        launched_task *sorted = MF_NEW(ctx, launched_task, count);
        for (size_t i = 0; i < count; i++)
            sorted[i] = at->tasks.items[order[i]];
        mf_free(ctx, order);
        mf_free(ctx, at->tasks.items);
        at->tasks.items = sorted;
        at->tasks.capacity = count;
    }
}

/* The first task whose correlation is not below this one. Most calls come in that order. */
static size_t first_task_from(const process *owner, int64_t correlation)
{
    const launched_task *tasks = owner->tasks.items;
    const size_t next = owner->next_task;
    if (next > 0 && next < owner->tasks.count && tasks[next - 1].correlation < correlation &&
        correlation <= tasks[next].correlation)
        return next;
    return MF_COUNT_ITEMS_BELOW(tasks, owner->tasks.count, correlation, correlation);
}

void capture_add_call(capture *self, const host_span *span, mf_str name, int64_t correlation)
{
    if (!keeps_host_span(self, span))
        return;
    const uint32_t track = thread_track(self, span);
    const uint32_t call =
        mf_timeline_add_span(self->timeline, &(mf_span){track, span->start_ns, span->end_ns, name,
                                                        self->cats.call, NULL, 0});
    self->call_count++;
    if (correlation == MF_NULL_INT)
        return;
    const uint8_t traits = traits_of(self, name);
    if (traits & NAME_BLOCKS)
        note_blocking_call(self, span, correlation, call);
    process *owner = &self->processes.items[span->process];
    size_t at = first_task_from(owner, correlation);
    for (; at < owner->tasks.count && owner->tasks.items[at].correlation == correlation; at++) {
        launched_task *task = &owner->tasks.items[at];
        if (task->launch_span != NO_SPAN)
            break;
        task->launch_span = call;
        if (task->is_collective && !(traits & NAME_LAUNCHES_GRAPH)) {
            self->collectives.items[task->span].launch_track = track;
            self->collectives.items[task->span].launch_ns = span->start_ns;
        }
    }
    owner->next_task = at;
}

void capture_add_overhead(capture *self, const host_span *span, mf_str name)
{
    if (keeps_host_span(self, span))
        mf_timeline_add_span(self->timeline,
                             &(mf_span){thread_track(self, span), span->start_ns, span->end_ns,
                                        name, self->cats.overhead, NULL, 0});
}

static void link_launches(capture *self, process *owner)
{
    const mf_str cat = mf_intern(self->ctx, LAUNCH_LINK);
    for (size_t i = 0; i < owner->tasks.count; i++) {
        launched_task *task = &owner->tasks.items[i];
        if (task->is_collective)
            task->span = self->collectives.items[task->span].span;
        if (task->launch_span != NO_SPAN)
            mf_timeline_add_link(self->timeline, task->launch_span, task->span, cat);
    }
}

mf_status capture_finish(capture *self)
{
    mf_context *ctx = self->ctx;
    MF_TRY(self->status);
    add_steps(self);
    add_collectives(self);
    if (mf_timeline_span_count(self->timeline) == 0) {
        mf_hint(ctx, "record again with `%s`", self->record_hint);
        return mf_fail(ctx, "%s: nothing to analyze: it holds no timed kernel, copy, call or range",
                       ctx->source->path);
    }
    for (uint32_t i = 0; i < self->processes.count; i++) {
        link_launches(self, &self->processes.items[i]);
        link_waits(self, i);
        mf_free(ctx, self->processes.items[i].tasks.items);
        mf_free(ctx, self->processes.items[i].waits.items);
    }
    place_tracks(self);
    report_capture(self);
    mf_timeline_finish(self->timeline);
    return MF_OK;
}
