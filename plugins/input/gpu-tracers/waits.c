/* Links from the tasks that were waited for. A process numbers its calls in order, so one pass over
 * tasks and waits by correlation knows what each stream held when each wait was issued. */
#include "state.h"

#include <moeflow/sdk/draft/search.h>
#include <stdlib.h>

void capture_add_wait(capture *self, const gpu_wait *wait)
{
    process *owner = &self->processes.items[wait->process];
    if (wait->correlation != MF_NULL_INT && owner->tasks.count > 0)
        *MF_PUSH(self->ctx, &owner->waits) = (recorded_wait){*wait, NO_SPAN, 0};
}

static int compare_waits(const void *a, const void *b)
{
    const gpu_wait *left = &((const recorded_wait *)a)->wait;
    const gpu_wait *right = &((const recorded_wait *)b)->wait;
    return left->correlation != right->correlation
               ? MF_COMPARE(left->correlation, right->correlation)
               : MF_COMPARE(left->kind, right->kind);
}

static void sort_waits(process *owner)
{
    if (!owner->are_waits_sorted && owner->waits.count > 0)
        qsort(owner->waits.items, owner->waits.count, sizeof(recorded_wait), compare_waits);
    owner->are_waits_sorted = true;
}

void note_blocking_call(capture *self, const host_span *call, int64_t correlation, uint32_t span)
{
    process *owner = &self->processes.items[call->process];
    sort_waits(owner);
    recorded_wait *waits = owner->waits.items;
    const size_t at =
        MF_COUNT_ITEMS_BELOW(waits, owner->waits.count, wait.correlation, correlation);
    if (at < owner->waits.count && waits[at].wait.correlation == correlation) {
        waits[at].call_span = span;
        waits[at].call_start_ns = call->start_ns;
    }
}

/* Tasks, as places in those of the process. */
typedef struct stream_state {
    uint32_t last;    /* the one that ends last of all that the stream holds or waits for */
    uint32_t awaited; /* what its next task must wait for */
} stream_state;

typedef struct sweep {
    capture *capture;
    const launched_task *tasks;
    mf_groups stream_keys, event_keys, device_keys;
    MF_VECTOR(stream_state) streams;
    MF_VECTOR(uint32_t) event_tasks, device_tasks;
} sweep;

static uint32_t later(const sweep *self, uint32_t a, uint32_t b)
{
    return a == NO_TASK || (b != NO_TASK && self->tasks[b].end_ns >= self->tasks[a].end_ns) ? b : a;
}

static stream_state *stream_of(sweep *self, int64_t stream)
{
    const uint32_t known = mf_groups_add(&self->stream_keys, &stream);
    if (known == self->streams.count)
        *MF_PUSH(self->capture->ctx, &self->streams) = (stream_state){NO_TASK, NO_TASK};
    return &self->streams.items[known];
}

static uint32_t *task_of_event(sweep *self, int64_t event)
{
    const uint32_t known = mf_groups_add(&self->event_keys, &event);
    if (known == self->event_tasks.count)
        *MF_PUSH(self->capture->ctx, &self->event_tasks) = NO_TASK;
    return &self->event_tasks.items[known];
}

static uint32_t *task_of_device(sweep *self, int64_t device)
{
    const uint32_t known = mf_groups_add(&self->device_keys, &device);
    if (known == self->device_tasks.count)
        *MF_PUSH(self->capture->ctx, &self->device_tasks) = NO_TASK;
    return &self->device_tasks.items[known];
}

static void add_link(const sweep *self, uint32_t task, uint32_t span, const char *cat)
{
    mf_timeline_add_link(self->capture->timeline, self->tasks[task].span, span,
                         mf_intern(self->capture->ctx, cat));
}

static void pass_task(sweep *self, uint32_t task)
{
    const launched_task *launched = &self->tasks[task];
    const lane *place = &self->capture->lanes.items[launched->track];
    stream_state *stream = stream_of(self, place->stream);
    if (stream->awaited != NO_TASK && self->tasks[stream->awaited].track != launched->track)
        add_link(self, stream->awaited, launched->span, STREAM_WAIT_LINK);
    *stream = (stream_state){later(self, stream->last, task), NO_TASK};
    uint32_t *last_of_device = task_of_device(self, place->device);
    *last_of_device = later(self, *last_of_device, task);
}

static void pass_wait(sweep *self, const recorded_wait *recorded)
{
    const gpu_wait *wait = &recorded->wait;
    stream_state *stream = stream_of(self, wait->stream);
    uint32_t awaited = stream->last;
    if (wait->kind == WAIT_RECORD) {
        if (wait->event != MF_NULL_INT)
            *task_of_event(self, wait->event) = stream->last;
        return;
    }
    if (wait->kind == WAIT_HOST_FOR_DEVICE)
        awaited = *task_of_device(self, wait->device);
    else if (wait->kind != WAIT_HOST_FOR_STREAM)
        awaited = *task_of_event(self, wait->event);
    if (wait->kind == WAIT_STREAM_FOR_EVENT)
        *stream = (stream_state){later(self, stream->last, awaited),
                                 later(self, stream->awaited, awaited)};
    else if (awaited != NO_TASK && recorded->call_span != NO_SPAN &&
             self->tasks[awaited].end_ns > recorded->call_start_ns)
        add_link(self, awaited, recorded->call_span, SYNC_LINK);
}

void link_waits(capture *self, uint32_t process_number)
{
    mf_context *ctx = self->ctx;
    process *owner = &self->processes.items[process_number];
    if (owner->waits.count == 0)
        return;
    sort_waits(owner);
    sweep state = {self, owner->tasks.items, .stream_keys = mf_groups_create(ctx, 1),
                   .event_keys = mf_groups_create(ctx, 1), .device_keys = mf_groups_create(ctx, 1)};
    size_t next_wait = 0;
    for (uint32_t task = 0; task <= owner->tasks.count; task++) {
        const bool is_past = task == owner->tasks.count;
        for (; next_wait < owner->waits.count &&
               (is_past || owner->waits.items[next_wait].wait.correlation <
                               owner->tasks.items[task].correlation);
             next_wait++)
            pass_wait(&state, &owner->waits.items[next_wait]);
        if (!is_past)
            pass_task(&state, task);
    }
    mf_groups_release(&state.event_keys);
    mf_free(ctx, state.event_tasks.items);
}
