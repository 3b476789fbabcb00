/* A worker's lanes: its streams, and the threads that feed them. */
#include "source.h"

#include <string.h>

enum { MAX_PARALLEL_CALLS = 8 };

static uint32_t add_lane(worker *self, bool is_thread, size_t track, mf_str device)
{
    *MF_PUSH(self->source->ctx, &self->lanes) = (lane){.is_thread = is_thread,
                                                       .track = (uint32_t)track,
                                                       .device = device,
                                                       .end_ns = self->window.start_ns};
    return (uint32_t)self->lanes.count - 1;
}

/* One thread may be several tracks, as in an Ascend timeline. */
static bool is_same_thread(const source *owner, size_t a, size_t b)
{
    const mf_str *tids = mf_strs(owner->ctx, owner->tracks, "tid");
    const int64_t *ranks = mf_find_ints(owner->tracks, "rank");
    return tids[a] == tids[b] && (!ranks || ranks[a] == ranks[b]);
}

static uint32_t thread_of(worker *self, uint32_t span)
{
    const source *owner = self->source;
    const size_t track = (size_t)owner->track_of_span[span];
    if (self->lane_of_track[track] != NONE)
        return self->lane_of_track[track];
    const uint32_t index = add_lane(self, true, track, self->device);
    for (size_t other = 0; other < owner->tracks->row_count; other++) {
        if (is_same_thread(owner, track, other))
            self->lane_of_track[other] = index;
    }
    return index;
}

/* Exchanges of one track that run side by side each take a lane. */
static void add_to_stream(worker *self, mf_groups *streams, index_list *lanes, size_t task)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const int64_t track = owner->track_of_span[owner->task_spans[task]];
    for (int64_t place = 0;; place++) {
        const uint32_t stream = mf_groups_add(streams, MF_KEY(track * MAX_PARALLEL_CALLS + place));
        if (stream >= lanes->count)
            *MF_PUSH(ctx, lanes) =
                add_lane(self, false, (size_t)track, mf_strs(ctx, owner->tasks, "device")[task]);
        lane *own = &self->lanes.items[lanes->items[stream]];
        const int64_t overlap_ns =
            mf_length_ns(owner->task_starts[task], MF_MIN(own->end_ns, owner->task_ends[task]));
        if (task_communicates(owner, task) && own->items.count > 0 && overlap_ns > MAX_LATENCY_NS &&
            place + 1 < MAX_PARALLEL_CALLS &&
            task_communicates(owner, own->items.items[own->items.count - 1]))
            continue;
        *MF_PUSH(ctx, &own->items) = (uint32_t)task;
        own->end_ns = MF_MAX(own->end_ns, MF_MIN(owner->task_ends[task], self->window.end_ns));
        self->lane_of_task[task - self->first_task] = lanes->items[stream];
        return;
    }
}

bool blocks_on(const source *self, size_t task)
{
    const int64_t call = self->launch_spans[task];
    if (self->kinds[task] != MF_TASK_COPY || call == MF_NULL_INT ||
        self->ends[call] < self->task_starts[task])
        return false;
    const char *name = mf_text(self->ctx, self->names[self->task_spans[task]]);
    return facts_of(self, (size_t)call)->is_sync || strstr(name, "Pageable");
}

moment launch_of(const worker *self, size_t task)
{
    const source *owner = self->source;
    const uint32_t span = launcher_of(owner, task);
    if (span == NONE || owner->ends[span] < self->window.start_ns)
        return (moment){NONE, self->window.start_ns};
    const int64_t time_ns = blocks_on(owner, task) ? owner->starts[span] : owner->ends[span];
    return (moment){self->lane_of_track[owner->track_of_span[span]],
                    MF_MIN(time_ns, owner->task_starts[task])};
}

static void add_feed(worker *self, uint32_t thread, int64_t time_ns)
{
    lane *own = &self->lanes.items[thread];
    *MF_PUSH(self->source->ctx, &own->feeds_ns) = time_ns;
    own->end_ns = MF_MAX(own->end_ns, time_ns);
}

static void add_launch(worker *self, uint32_t thread, size_t task)
{
    const int64_t time_ns = launch_of(self, task).time_ns;
    time_list *graphs_ns = &self->lanes.items[thread].graph_feeds_ns;
    add_feed(self, thread, time_ns);
    if (is_in_graph(self->source, task) &&
        (graphs_ns->count == 0 || graphs_ns->items[graphs_ns->count - 1] != time_ns))
        *MF_PUSH(self->source->ctx, graphs_ns) = time_ns;
}

static void place_tasks(worker *self)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    mf_groups streams = mf_groups_create(ctx, 1);
    index_list lanes = {0};
    for (size_t task = self->first_task; task < self->end_task; task++) {
        const int64_t start_ns = owner->task_starts[task], end_ns = owner->task_ends[task];
        const uint32_t launcher = launcher_of(owner, task);
        self->lane_of_task[task - self->first_task] = NONE;
        if (end_ns <= self->window.start_ns || start_ns >= self->window.end_ns)
            continue;
        const uint32_t thread = launcher == NONE ? NONE : thread_of(self, launcher);
        if (owner->op_spans[task] != MF_NULL_INT)
            thread_of(self, (uint32_t)owner->op_spans[task]);
        if (owner->is_on_host && !task_communicates(owner, task)) {
            if (is_long_operator(owner, task)) {
                add_feed(self, thread, start_ns);
                add_feed(self, thread, end_ns);
            }
            continue;
        }
        add_to_stream(self, &streams, &lanes, task);
        *MF_PUSH(ctx, &self->by_end) = (uint32_t)task;
        mf_intervals_add(ctx, &self->busy, start_ns, end_ns);
        if (task_communicates(owner, task))
            mf_intervals_add(ctx, &self->communication, start_ns, end_ns);
        if (thread != NONE && launch_of(self, task).lane != NONE)
            add_launch(self, thread, task);
    }
    mf_intervals_normalize(ctx, &self->busy);
    mf_intervals_normalize(ctx, &self->communication);
    mf_sort_rows_by_key(ctx, self->by_end.items, self->by_end.count, owner->task_ends);
    mf_groups_release(&streams);
}

static bool is_of_worker(const worker *self, size_t track)
{
    const int64_t *ranks = mf_find_ints(self->source->tracks, "rank");
    return !ranks || ranks[track] == MF_NULL_INT || ranks[track] == self->rank;
}

/* The thread that marks the steps, if it does more than that; else the one that issues most. */
static void find_main_thread(worker *self)
{
    const source *owner = self->source;
    size_t *counts = MF_NEW(owner->ctx, size_t, self->lanes.count);
    for (size_t task = self->first_task; task < self->end_task; task++) {
        const int64_t span = owner->op_spans[task] != MF_NULL_INT ? owner->op_spans[task]
                                                                  : owner->launch_spans[task];
        const uint32_t thread =
            span == MF_NULL_INT ? NONE : self->lane_of_track[owner->track_of_span[span]];
        if (thread != NONE &&
            ++counts[thread] > (self->main_thread == NONE ? 0 : counts[self->main_thread]))
            self->main_thread = thread;
    }
    mf_free(owner->ctx, counts);
    for (size_t track = 0; track < owner->tracks->row_count && self->main_thread != NONE; track++) {
        uint32_t mark = NONE;
        bool does_more = false;
        for (uint32_t span = owner->first_span[track];
             span < owner->first_span[track + 1] && (mark == NONE || !does_more) &&
             is_of_worker(self, track);
             span++) {
            mark = role_of(owner, span) >= MF_SPAN_CALL && facts_of(owner, span)->is_step_mark
                       ? span
                       : mark;
            does_more |=
                role_of(owner, span) >= MF_SPAN_CALL && !facts_of(owner, span)->is_step_mark;
        }
        if (mark != NONE && does_more) {
            self->main_thread = thread_of(self, mark);
            return;
        }
    }
}

static int compare_spans(const void *user, uint32_t a, uint32_t b)
{
    const source *owner = user;
    return owner->starts[a] != owner->starts[b] ? MF_COMPARE(owner->starts[a], owner->starts[b])
                                                : MF_COMPARE(owner->ends[b], owner->ends[a]);
}

/* A thread's work ends with its last launch, sync or step: frames outlast the profiler. */
static void add_span(worker *self, uint32_t thread, uint32_t span)
{
    const source *owner = self->source;
    if (role_of(owner, span) < MF_SPAN_CALL || owner->ends[span] < self->window.start_ns ||
        owner->starts[span] >= self->window.end_ns ||
        (owner->is_on_host && role_of(owner, span) == MF_SPAN_ANNOTATION &&
         task_of_span(self, span) != NONE))
        return;
    const uint32_t giver = linked_span(owner, span, MF_LINK_HANDOVER, 0);
    if (giver != NONE && self->lane_of_track[owner->track_of_span[giver]] != NONE)
        add_feed(self, self->lane_of_track[owner->track_of_span[giver]],
                 MF_MIN(owner->ends[giver], owner->starts[span]));
    lane *own = &self->lanes.items[thread];
    *MF_PUSH(owner->ctx, &own->items) = span;
    if (role_of(owner, span) == MF_SPAN_OPERATOR || facts_of(owner, span)->is_sync ||
        facts_of(owner, span)->is_step_mark)
        own->end_ns = MF_MAX(own->end_ns, owner->ends[span]);
}

static void fill_threads(worker *self)
{
    const source *owner = self->source;
    for (size_t track = 0; track < owner->tracks->row_count; track++) {
        for (uint32_t span = owner->first_span[track];
             self->lane_of_track[track] != NONE && span < owner->first_span[track + 1]; span++)
            add_span(self, self->lane_of_track[track], span);
    }
    for (size_t i = 0; i < owner->pauses.count && self->main_thread != NONE; i++) {
        const size_t track = (size_t)owner->track_of_span[owner->pauses.items[i]];
        if (self->lane_of_track[track] != self->main_thread && is_of_worker(self, track))
            add_span(self, self->main_thread, owner->pauses.items[i]);
    }
    for (lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++) {
        at->end_ns = MF_MIN(at->end_ns, self->window.end_ns);
        if (at->is_thread)
            mf_sort_rows(owner->ctx, at->items.items, at->items.count, compare_spans, owner);
    }
}

void find_lanes(worker *self)
{
    const source *owner = self->source;
    const size_t track_count = owner->tracks->row_count;
    self->lane_of_task = MF_NEW(owner->ctx, uint32_t, self->end_task - self->first_task);
    self->lane_of_track =
        memset(MF_NEW(owner->ctx, uint32_t, track_count), 0xff, track_count * sizeof(uint32_t));
    place_tasks(self);
    find_main_thread(self);
    fill_threads(self);
}

uint32_t task_ended_by(const worker *self, int64_t time_ns)
{
    const size_t count = mf_count_rows_below(self->source->task_ends, self->by_end.items,
                                             self->by_end.count, mf_add_ns(time_ns, 1));
    return count > 0 ? self->by_end.items[count - 1] : NONE;
}

uint32_t task_of_span(const worker *self, uint32_t span)
{
    const source *owner = self->source;
    const uint32_t *tasks = self->by_end.items;
    for (size_t i =
             mf_count_rows_below(owner->task_ends, tasks, self->by_end.count, owner->ends[span]);
         i < self->by_end.count && owner->task_ends[tasks[i]] == owner->ends[span]; i++) {
        if (owner->task_spans[tasks[i]] == span)
            return tasks[i];
    }
    return NONE;
}

moment end_of_task(const worker *self, uint32_t task)
{
    return (moment){self->lane_of_task[task - self->first_task],
                    MF_MIN(self->source->task_ends[task], self->window.end_ns)};
}
