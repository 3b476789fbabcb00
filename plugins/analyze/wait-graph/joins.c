#include "joins.h"

#include <stdlib.h>

static uint32_t lane_of(const worker *self, uint32_t task)
{
    return self->lane_of_task[task - self->first_task];
}

static bool is_done_for(const worker *self, uint32_t collective, uint32_t task)
{
    return lane_of(self, collective) != lane_of(self, task) &&
           self->source->task_ends[collective] <= self->source->task_starts[task];
}

/* A collective's library makes such calls too, for its own streams. */
static bool may_be_inside(const source *owner, uint32_t collective, int64_t time_ns)
{
    if (collective == NONE)
        return false;
    const int64_t op = owner->op_spans[collective];
    return op == MF_NULL_INT || op == owner->launch_spans[collective] ||
           (owner->starts[op] <= time_ns && time_ns < owner->ends[op]);
}

static time_list list_wait_calls(const worker *self)
{
    const source *owner = self->source;
    time_list times_ns = {0};
    for (const lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++) {
        for (size_t i = 0; at->is_thread && i < at->items.count; i++) {
            if (facts_of(owner, at->items.items[i])->is_stream_wait)
                *MF_PUSH(owner->ctx, &times_ns) = owner->starts[at->items.items[i]];
        }
    }
    mf_sort_ints(owner->ctx, times_ns.items, times_ns.count);
    return times_ns;
}

/* The collectives of a lane that are launched, and that no call has waited for. */
typedef struct backlog {
    index_list tasks;
    size_t first;
    int64_t latest_ns;
} backlog;

/* A call does not say what it waits for. Programs wait for their collectives in order, those of the
 * stream that they used last first. A send may never be waited for, so a receive goes before it. */
static uint32_t take_next(const worker *self, backlog *backlogs)
{
    backlog *best = NULL;
    for (backlog *at = backlogs; at < backlogs + self->lanes.count; at++) {
        if (at->first < at->tasks.count && (!best || at->latest_ns > best->latest_ns))
            best = at;
    }
    if (!best)
        return NONE;
    if (self->source->kinds[best->tasks.items[best->tasks.count - 1]] == MF_TASK_P2P)
        best->first = best->tasks.count - 1;
    return best->tasks.items[best->first++];
}

/* A call such as cudaStreamWaitEvent holds back the compute that is launched next. */
static void join_by_calls(const worker *self, join_list *found)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const time_list calls_ns = list_wait_calls(self);
    backlog *backlogs = MF_NEW(ctx, backlog, self->lanes.count);
    index_list awaited = {0};
    uint32_t previous = NONE;
    for (size_t i = 0, call = 0; calls_ns.count > 0 && i < self->launches.count; i++) {
        const task_launch next = self->launches.items[i];
        const uint32_t collective = task_communicates(owner, next.task) ? next.task : NONE;
        for (; call < calls_ns.count && calls_ns.items[call] < next.time_ns; call++) {
            if (!may_be_inside(owner, previous, calls_ns.items[call]) &&
                !may_be_inside(owner, collective, calls_ns.items[call]))
                *MF_PUSH(ctx, &awaited) = take_next(self, backlogs);
        }
        for (; collective == NONE && awaited.count > 0; awaited.count--) {
            const uint32_t other = awaited.items[awaited.count - 1];
            if (other != NONE && is_done_for(self, other, next.task))
                *MF_PUSH(ctx, found) = (join){next.task, other};
        }
        previous = is_in_graph(owner, next.task) ? NONE : collective;
        if (previous != NONE) {
            *MF_PUSH(ctx, &backlogs[lane_of(self, previous)].tasks) = previous;
            backlogs[lane_of(self, previous)].latest_ns = next.time_ns;
        }
    }
    for (size_t i = 0; i < self->lanes.count; i++)
        mf_free(ctx, backlogs[i].tasks.items);
    mf_free(ctx, backlogs);
    mf_free(ctx, awaited.items);
    mf_free(ctx, calls_ns.items);
}

/* A graph records no waits, but a stage needs the tokens that an exchange brings. Its kernels that
 * ran beside the exchange belong to another micro-batch, until the next exchange begins. */
static void join_by_tokens(const worker *self, const index_list *exchanges, const char *bringer,
                           const char *consumer, join_list *found)
{
    const source *owner = self->source;
    const mf_str *stages = mf_strs(owner->ctx, owner->tasks, "stage");
    const mf_str brings = mf_intern(owner->ctx, bringer), needs = mf_intern(owner->ctx, consumer);
    for (const lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++) {
        size_t next = 0;
        uint32_t open = NONE;
        int64_t consumed_ns = INT64_MIN;
        for (size_t i = 0; !at->is_thread && i < at->items.count; i++) {
            const uint32_t task = at->items.items[i];
            if (stages[task] != needs)
                continue;
            const int64_t start_ns = owner->task_starts[task];
            for (; next < exchanges->count && owner->task_ends[exchanges->items[next]] <= start_ns;
                 next++)
                open = stages[exchanges->items[next]] == brings ? exchanges->items[next] : open;
            if (open != NONE &&
                (consumed_ns <= owner->task_starts[open] || exchanges->items[next - 1] != open ||
                 (next < exchanges->count &&
                  owner->task_starts[exchanges->items[next]] < owner->task_ends[task]))) {
                if (is_in_graph(owner, task) && is_done_for(self, open, task))
                    *MF_PUSH(owner->ctx, found) = (join){task, open};
                open = NONE;
            }
            consumed_ns = owner->task_ends[task];
        }
    }
}

static index_list list_token_exchanges(const worker *self)
{
    const source *owner = self->source;
    const mf_str *stages = mf_strs(owner->ctx, owner->tasks, "stage");
    const mf_str dispatch = mf_intern(owner->ctx, "dispatch"),
                 combine = mf_intern(owner->ctx, "combine");
    index_list found = {0};
    for (const uint32_t *task = self->by_end.items; task < self->by_end.items + self->by_end.count;
         task++) {
        if (task_communicates(owner, *task) && is_in_graph(owner, *task) &&
            (stages[*task] == dispatch || stages[*task] == combine))
            *MF_PUSH(owner->ctx, &found) = *task;
    }
    return found;
}

static int compare_joins(const void *a, const void *b)
{
    const join *left = a, *right = b;
    return left->task != right->task ? MF_COMPARE(left->task, right->task)
                                     : MF_COMPARE(right->collective, left->collective);
}

join_list infer_joins(const worker *self)
{
    join_list found = {0};
    if (self->source->is_on_host || self->communication.count == 0)
        return found;
    if (!self->source->records_stream_waits)
        join_by_calls(self, &found);
    const index_list exchanges = list_token_exchanges(self);
    if (exchanges.count > 0) {
        join_by_tokens(self, &exchanges, "dispatch", "expert_matmul", &found);
        join_by_tokens(self, &exchanges, "combine", "attention", &found);
    }
    mf_free(self->source->ctx, exchanges.items);
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(join), compare_joins);
    return found;
}
