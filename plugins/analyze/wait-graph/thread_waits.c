/* What a thread waited for: the device, a collective on another thread, or another thread's work.
 *
 * Few of these waits are on record. The rest show as a quiet piece of the thread, in which no span
 * opens or closes, that ends just after the thing it waited for. */
#include "sweep.h"

#include <stdlib.h>

#define MIN_QUIET_NS 50000
/* A thread that spins or sleeps on a device resumes within this time. */
#define MAX_WAKE_NS 60000
/* A collective's thread shares a core with its caller, who may wake much later. */
#define MAX_SHARED_WAKE_NS 1000000
/* By so much the device's clock may be ahead of the host's. */
#define MAX_SKEW_NS 10000

static void add_wait(worker *self, lane *thread, mf_interval rest, moment on, uint32_t span)
{
    const int64_t earliest_ns = thread->waits.count
                                    ? thread->waits.items[thread->waits.count - 1].until_ns
                                    : self->window.start_ns;
    const int64_t from_ns = MF_MAX(rest.start_ns, earliest_ns);
    *MF_PUSH(self->source->ctx, &thread->waits) =
        (wait){from_ns, MF_MAX(from_ns, MF_MIN(on.time_ns, rest.end_ns)), on, span, true};
}

static bool starts_a_span(const source *owner, const lane *thread, mf_interval time)
{
    const size_t next =
        mf_count_rows_below(owner->starts, thread->items.items, thread->items.count, time.start_ns);
    return next < thread->items.count && owner->starts[thread->items.items[next]] < time.end_ns;
}

/* A thread under no span rests until it is handed work, or else until the main thread needs it. */
static void wait_for_work(worker *self, lane *thread, const sweep *it, size_t *handover_count)
{
    const source *owner = self->source;
    const uint32_t next = it->next < thread->items.count ? thread->items.items[it->next] : NONE;
    const uint32_t giver = next == NONE ? NONE : linked_span(owner, next, MF_LINK_HANDOVER, 0);
    const uint32_t giving = giver == NONE ? NONE : self->lane_of_track[owner->track_of_span[giver]];
    const int64_t length_ns = mf_length_ns(it->piece.start_ns, it->piece.end_ns);
    if (giving != NONE && &self->lanes.items[giving] != thread) {
        const moment on = {giving, MF_MIN(owner->ends[giver], it->piece.end_ns)};
        const bool is_kept = thread->waits.count == 0 || ++*handover_count % owner->stride == 0 ||
                             length_ns >= owner->launch_gap_ns;
        if (on.time_ns <= it->piece.start_ns && !is_kept)
            return;
        add_wait(self, thread, it->piece, on, NONE);
        thread->waits.items[thread->waits.count - 1].is_kept = is_kept;
    } else if (it->piece.start_ns == self->window.start_ns ||
               (length_ns >= MIN_QUIET_NS &&
                starts_a_span(owner, &self->lanes.items[self->main_thread], it->piece))) {
        add_wait(self, thread, it->piece, (moment){self->main_thread, it->piece.end_ns}, NONE);
    }
}

static uint32_t task_launched_by(const worker *self, int64_t time_ns)
{
    const size_t count = MF_COUNT_ITEMS_BELOW(self->launches.items, self->launches.count, time_ns,
                                              mf_add_ns(time_ns, 1));
    return count > 0 ? self->launches.items[count - 1].task : NONE;
}

static uint32_t task_ended_in(const worker *self, uint32_t call)
{
    const source *owner = self->source;
    const uint32_t last = task_ended_by(self, mf_add_ns(owner->ends[call], MAX_SKEW_NS));
    const uint32_t launcher = last == NONE ? NONE : launcher_of(owner, last);
    const bool is_later = launcher != NONE && owner->starts[launcher] >= owner->ends[call];
    return is_later ? task_ended_by(self, owner->ends[call]) : last;
}

typedef struct sync_history {
    mf_groups names;
    time_list starts_ns; /* of the last call of each */
} sync_history;

/* Returns the start of the previous call of that name, or null. */
static int64_t note_sync(const source *owner, sync_history *history, uint32_t call)
{
    const uint32_t name = mf_groups_add(&history->names, MF_KEY(owner->names[call]));
    if (name >= history->starts_ns.count)
        *MF_PUSH(owner->ctx, &history->starts_ns) = MF_NULL_INT;
    const int64_t previous_ns = history->starts_ns.items[name];
    history->starts_ns.items[name] = owner->starts[call];
    return previous_ns;
}

/* The last task that was launched before the previous call, or without one that of the previous
 * step. */
static uint32_t older_task(const worker *self, uint32_t call, int64_t previous_call_ns)
{
    const source *owner = self->source;
    const time_list *steps_ns = &self->step_starts_ns;
    if (previous_call_ns == MF_NULL_INT) {
        const size_t count = mf_count_below(steps_ns->items, steps_ns->count, owner->starts[call]);
        return count > 0 ? task_ended_by(self, steps_ns->items[count - 1]) : NONE;
    }
    const uint32_t task = task_launched_by(self, previous_call_ns);
    return task == NONE || owner->task_ends[task] <= owner->ends[call]
               ? task
               : task_ended_by(self, previous_call_ns);
}

/* The lane is NONE where no task had ended. A call that returns at once, while the device is still
 * at work, asked for something older. That is a host which runs ahead, and waits for what it had
 * launched before its previous such call. */
static moment awaited_moment(const worker *self, uint32_t call, int64_t previous_call_ns)
{
    const source *owner = self->source;
    const int64_t latest_ns = mf_add_ns(owner->ends[call], MAX_SKEW_NS);
    const uint32_t linked = linked_span(owner, call, MF_LINK_SYNC, 0);
    const uint32_t recorded = linked == NONE ? NONE : task_of_span(self, linked);
    if (recorded != NONE && owner->task_ends[recorded] <= latest_ns)
        return end_of_task(self, recorded);
    const uint32_t last = task_ended_in(self, call);
    if (last == NONE)
        return (moment){NONE};
    const uint32_t newest = task_launched_by(self, owner->starts[call]);
    const bool has_blocked =
        owner->task_ends[last] > owner->starts[call] && span_length_ns(owner, call) > MAX_SKEW_NS;
    if (has_blocked || newest == NONE || owner->task_ends[newest] <= latest_ns)
        return end_of_task(self, last);
    const uint32_t older = older_task(self, call, previous_call_ns);
    return older != NONE ? end_of_task(self, older)
                         : (moment){end_of_task(self, last).lane, self->window.start_ns};
}

/* The piece lies in a span that can wait, or the task is of a kind that hosts poll. */
static bool has_second_sign(const source *owner, const sweep *it, uint32_t task)
{
    return sweep_top(it).call_span != NONE || sweep_top(it).cause != NO_CAUSE ||
           (task != NONE && owner->kinds[task] == MF_TASK_FUSED_COMM);
}

/* The thread went on just as the task that it had launched last ended. One that polls for a flag
 * which the task writes, as DeepEP does, goes on a little before that, and one that sleeps, or runs
 * code without spans, later. But any stall might end so too, so that takes a second sign wherever
 * the trace shows the usual waits as calls. */
static uint32_t polled_task(const worker *self, const sweep *it)
{
    const source *owner = self->source;
    const uint32_t task = task_launched_by(self, it->piece.start_ns);
    if (task == NONE)
        return NONE;
    const int64_t late_ns = mf_length_ns(owner->task_ends[task], it->piece.end_ns);
    if (late_ns < -2 * MAX_WAKE_NS ||
        llabs(late_ns) > mf_length_ns(it->piece.start_ns, it->piece.end_ns) / 8)
        return NONE;
    const bool is_exact = late_ns >= -MAX_SKEW_NS && late_ns <= MAX_WAKE_NS;
    return is_exact || !owner->records_syncs || has_second_sign(owner, it, task) ? task : NONE;
}

/* Either the device ran dry just before the thread went on, or a call returned as soon as the full
 * queue had room. */
static uint32_t waking_task(const worker *self, const sweep *it)
{
    const source *owner = self->source;
    const uint32_t polled = polled_task(self, it);
    if (polled != NONE)
        return polled;
    const uint32_t task = task_ended_by(self, it->piece.end_ns);
    if (task == NONE)
        return NONE;
    const int64_t end_ns = owner->task_ends[task];
    const int64_t wake_ns = mf_length_ns(end_ns, it->piece.end_ns);
    const uint32_t call = sweep_top(it).call_span;
    const bool ran_dry =
        mf_intervals_covered_ns(&self->busy, end_ns, mf_add_ns(it->piece.end_ns, 1)) == 0;
    if (wake_ns > MAX_WAKE_NS || wake_ns > mf_length_ns(it->piece.start_ns, end_ns) ||
        launch_of(self, task).time_ns > it->piece.start_ns ||
        (!ran_dry && (call == NONE || facts_of(owner, call)->is_graph_launch)))
        return NONE;
    return task;
}

/* Another thread's burst of work, such as a backward pass, that ends within the piece. */
static bool wait_for_thread(worker *self, lane *thread, mf_interval piece)
{
    for (uint32_t index = 0; index < self->lanes.count; index++) {
        const lane *other = &self->lanes.items[index];
        if (!other->is_thread || other == thread)
            continue;
        size_t rest =
            MF_COUNT_ITEMS_BELOW(other->waits.items, other->waits.count, until_ns, piece.end_ns);
        const bool rests_at_end =
            rest < other->waits.count && other->waits.items[rest].span == NONE;
        const int64_t end_ns = rests_at_end ? other->waits.items[rest].from_ns : other->end_ns;
        while (rest > 0 && other->waits.items[rest - 1].on.lane != self->main_thread &&
               other->waits.items[rest - 1].until_ns > piece.start_ns)
            rest--;
        const wait *woken = rest > 0 ? &other->waits.items[rest - 1] : NULL;
        const bool was_woken =
            woken && woken->on.lane == self->main_thread && woken->on.time_ns > piece.start_ns;
        if (end_ns <= piece.start_ns || end_ns > piece.end_ns ||
            (!was_woken && mf_length_ns(end_ns, piece.end_ns) > MAX_WAKE_NS))
            continue;
        add_wait(self, thread,
                 (mf_interval){was_woken ? woken->until_ns : piece.start_ns, piece.end_ns},
                 (moment){index, end_ns}, NONE);
        return true;
    }
    return false;
}

/* A thread that launches one kernel after the other often goes on just as one ends, by chance. So
 * where launching could fill a piece, and nothing else speaks for a wait, that sign counts only if
 * most such pieces have it. */
typedef struct doubts {
    size_t piece_count;
    index_list waits; /* their places among the thread's */
} doubts;

static void explain_quiet(worker *self, lane *thread, const sweep *it, doubts *doubted)
{
    const source *owner = self->source;
    const uint32_t task = owner->is_on_host ? NONE : waking_task(self, it);
    const bool is_doubtful =
        !has_second_sign(owner, it, task) &&
        mf_length_ns(it->piece.start_ns, it->piece.end_ns) < longest_launch_ns(owner);
    if ((task == NONE || is_doubtful) && thread == &self->lanes.items[self->main_thread] &&
        wait_for_thread(self, thread, it->piece))
        return;
    doubted->piece_count += is_doubtful;
    if (task == NONE)
        return;
    if (is_doubtful)
        *MF_PUSH(owner->ctx, &doubted->waits) = (uint32_t)thread->waits.count;
    add_wait(self, thread, it->piece, end_of_task(self, task), NONE);
}

static void drop_chance_waits(lane *thread, const doubts *doubted)
{
    if (3 * doubted->waits.count >= 2 * doubted->piece_count)
        return;
    size_t kept_count = 0;
    for (size_t i = 0, next = 0; i < thread->waits.count; i++) {
        if (next < doubted->waits.count && doubted->waits.items[next] == i)
            next++;
        else
            thread->waits.items[kept_count++] = thread->waits.items[i];
    }
    thread->waits.count = kept_count;
}

/* The calls that block on their own copy, with that copy. */
static mf_groups find_blocking_calls(const worker *self, index_list *copies)
{
    const source *owner = self->source;
    mf_groups calls = mf_groups_create(owner->ctx, 1);
    for (const uint32_t *task = self->by_end.items; task < self->by_end.items + self->by_end.count;
         task++) {
        if (blocks_on(owner, *task) &&
            mf_groups_add(&calls, &owner->launch_spans[*task]) == copies->count)
            *MF_PUSH(owner->ctx, copies) = *task;
    }
    return calls;
}

static void find_device_waits(worker *self, lane *thread, const mf_groups *blocking_calls,
                              const index_list *copies)
{
    const source *owner = self->source;
    const bool is_main = thread == &self->lanes.items[self->main_thread];
    size_t handover_count = 0;
    doubts doubted = {0};
    int64_t done_until_ns = self->window.start_ns;
    sync_history syncs = {mf_groups_create(owner->ctx, 1)};
    for (sweep it = sweep_of(self, thread); sweep_next(&it);) {
        const frame top = sweep_top(&it);
        if (it.piece.end_ns <= done_until_ns)
            continue;
        if (top.call_span != NONE) {
            const uint32_t copy =
                copies->count ? mf_groups_find(blocking_calls, MF_KEY(top.span)) : MF_NO_GROUP;
            if (copy != MF_NO_GROUP || facts_of(owner, top.span)->is_sync) {
                const bool is_whole =
                    copy != MF_NO_GROUP && owner->task_ends[copies->items[copy]] <=
                                               mf_add_ns(owner->ends[top.span], MAX_SKEW_NS);
                const moment on =
                    is_whole ? end_of_task(self, copies->items[copy])
                             : awaited_moment(self, top.span, note_sync(owner, &syncs, top.span));
                if (on.lane != NONE)
                    add_wait(self, thread,
                             (mf_interval){owner->starts[top.span], owner->ends[top.span]}, on,
                             top.span);
                done_until_ns = owner->ends[top.span];
                continue;
            }
        }
        const bool may_wait =
            top.cause == NO_CAUSE || owner->causes.causes.items[top.cause].needs_sync;
        if (top.span == NONE && !is_main)
            wait_for_work(self, thread, &it, &handover_count);
        else if (may_wait && mf_length_ns(it.piece.start_ns, it.piece.end_ns) >= MIN_QUIET_NS)
            explain_quiet(self, thread, &it, &doubted);
    }
    drop_chance_waits(thread, &doubted);
    mf_free(owner->ctx, doubted.waits.items);
    mf_free(owner->ctx, syncs.starts_ns.items);
    mf_groups_release(&syncs.names);
}

/* The next collective that the thread launches after that time has the last one behind it. */
static int64_t next_launch_ns(const worker *self, size_t place, int64_t time_ns)
{
    for (size_t i = place + 1; i < self->by_end.count; i++) {
        const uint32_t launcher = launcher_of(self->source, self->by_end.items[i]);
        if (self->source->starts[launcher] >= time_ns)
            return self->source->starts[launcher];
    }
    return self->window.end_ns;
}

static bool computes_at(const worker *self, int64_t time_ns)
{
    const source *owner = self->source;
    size_t task = self->first_task + mf_count_below(owner->task_starts + self->first_task,
                                                    self->end_task - self->first_task, time_ns);
    while (task-- > self->first_task) {
        if (!task_communicates(owner, task))
            return owner->task_ends[task] > time_ns;
    }
    return false;
}

/* A collective that ends while its caller computes, or does something known, was not waited for
 * until later. */
static void find_collective_waits(worker *self, uint32_t index)
{
    const source *owner = self->source;
    lane *thread = &self->lanes.items[index];

    size_t place = 0;
    for (sweep it = sweep_of(self, thread); sweep_next(&it);) {
        for (; place < self->by_end.count &&
               owner->task_ends[self->by_end.items[place]] <= it.piece.end_ns;
             place++) {
            const uint32_t task = self->by_end.items[place];
            const uint32_t launcher = launcher_of(owner, task);
            if (launch_of(self, task).lane != index)
                continue;
            const moment end = end_of_task(self, task);
            const int64_t rest_ns = mf_length_ns(it.piece.start_ns, end.time_ns);
            const bool follows_call =
                mf_length_ns(owner->ends[launcher], it.piece.start_ns) <= owner->launch_gap_ns;
            const bool wakes = mf_length_ns(end.time_ns, it.piece.end_ns) <=
                               MF_MAX(MAX_SHARED_WAKE_NS, rest_ns / 4);
            const bool is_busy = sweep_top(&it).cause != NO_CAUSE || computes_at(self, end.time_ns);
            const int64_t from_ns = is_busy || !(follows_call || wakes)
                                        ? next_launch_ns(self, place, end.time_ns)
                                        : MF_MAX(it.piece.start_ns, launch_of(self, task).time_ns);
            *MF_PUSH(owner->ctx, &thread->waits) =
                (wait){from_ns, MF_MAX(from_ns, end.time_ns), end, NONE, true};
        }
    }
}

static int compare_waits(const void *a, const void *b)
{
    const wait *left = a, *right = b;
    if (left->from_ns != right->from_ns)
        return MF_COMPARE(left->from_ns, right->from_ns);
    return left->on.time_ns != right->on.time_ns ? MF_COMPARE(left->on.time_ns, right->on.time_ns)
                                                 : MF_COMPARE(left->on.lane, right->on.lane);
}

void find_thread_waits(worker *self)
{
    const source *owner = self->source;
    if (self->main_thread == NONE)
        return;
    index_list copies = {0};
    mf_groups blocking_calls = find_blocking_calls(self, &copies);
    /* The main thread comes last, since it looks at the rests of the others. */
    for (size_t i = 1; i <= self->lanes.count; i++) {
        const uint32_t index = (uint32_t)((self->main_thread + i) % self->lanes.count);
        lane *thread = &self->lanes.items[index];
        if (!thread->is_thread)
            continue;
        find_device_waits(self, thread, &blocking_calls, &copies);
        if (owner->is_on_host)
            find_collective_waits(self, index);
        if (owner->is_on_host && thread->waits.count > 1)
            qsort(thread->waits.items, thread->waits.count, sizeof(wait), compare_waits);
    }
    mf_groups_release(&blocking_calls);
    mf_free(owner->ctx, copies.items);
}
