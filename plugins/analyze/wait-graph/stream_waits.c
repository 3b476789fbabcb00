/* What each task of a stream waited for: its launch, and tasks of other streams. */
#include "joins.h"

#include <stdlib.h>

/* A shorter gap is no sign that the stream waited for anything. */
#define MIN_INFERRED_WAIT_NS 4000
/* Records of two streams may overlap by so much where one in fact followed the other. */
#define MAX_SKEW_NS 20000
/* Coarse timestamps overlap by more, which is still no chance beside a gap so many times as long.
 */
#define GAP_PER_SKEW 200
enum { MAX_TASKS_SEARCHED = 64, MAX_WAITS = 8 };

typedef struct task_waits {
    const worker *worker;
    uint32_t task, lane;
    int64_t free_ns, ready_ns; /* when the stream was free, and when all else had come too */
    int64_t skew_ns;
    int64_t *awaited_ns; /* by lane: the latest moment on it that this stream has waited for */
    moment on[MAX_WAITS];
    size_t count;
} task_waits;

static void wait_for(task_waits *self, uint32_t other)
{
    const source *owner = self->worker->source;
    if (other == NONE || self->count == MAX_WAITS)
        return;
    const moment end = end_of_task(self->worker, other);
    if (end.lane == self->lane ||
        end.time_ns > mf_add_ns(owner->task_starts[self->task], self->skew_ns))
        return;
    for (size_t i = 0; i < self->count; i++) {
        if (self->on[i].lane == end.lane && self->on[i].time_ns >= end.time_ns)
            return;
    }
    self->on[self->count++] = end;
    self->awaited_ns[end.lane] = MF_MAX(self->awaited_ns[end.lane], end.time_ns);
    self->ready_ns = MF_MAX(self->ready_ns, end.time_ns);
}

static bool was_launched_before(const source *owner, uint32_t other, uint32_t task)
{
    const uint32_t first = launcher_of(owner, other), second = launcher_of(owner, task);
    return owner->task_starts[other] < owner->task_starts[task] &&
           (first == NONE || second == NONE || owner->starts[first] <= owner->starts[second]);
}

/* A gap that nothing else explains ends with the tasks that other streams ended last in it. And a
 * collective waits for the work that was launched before it, even where that was done in time. */
static void infer_waits(task_waits *self, bool has_recorded_wait)
{
    const worker *team = self->worker;
    const source *owner = team->source;
    const int64_t start_ns = owner->task_starts[self->task];
    const int64_t known_ns = mf_add_ns(self->ready_ns, MIN_INFERRED_WAIT_NS);
    bool needs_input = task_communicates(owner, self->task) && !has_recorded_wait;
    if (start_ns <= known_ns && !needs_input)
        return;
    const int64_t gap_ns = MF_MAX(mf_length_ns(known_ns, start_ns), 0);
    const int64_t skew_ns = MF_MAX(MF_MIN(gap_ns / 8, MAX_SKEW_NS), gap_ns / GAP_PER_SKEW);
    self->skew_ns = MF_MAX(self->skew_ns, skew_ns);
    size_t place = mf_count_rows_below(owner->task_ends, team->by_end.items, team->by_end.count,
                                       mf_add_ns(start_ns, skew_ns + 1));
    for (size_t searched = 0; place-- > 0 && searched < MAX_TASKS_SEARCHED; searched++) {
        const uint32_t other = team->by_end.items[place];
        const int64_t end_ns = owner->task_ends[other];
        const bool ends_the_gap =
            end_ns > known_ns && end_ns >= mf_add_ns(self->ready_ns, -skew_ns);
        if (!ends_the_gap && !needs_input)
            return;
        if (!was_launched_before(owner, other, self->task))
            continue;
        const bool is_input = needs_input && !task_communicates(owner, other);
        if (ends_the_gap || is_input)
            wait_for(self, other);
        needs_input &= !is_input;
    }
}

static void add_joins(task_waits *self, const join_list *joins)
{
    for (size_t i = MF_COUNT_ITEMS_BELOW(joins->items, joins->count, task, self->task);
         i < joins->count && joins->items[i].task == self->task; i++) {
        const moment end = end_of_task(self->worker, joins->items[i].collective);
        if (end.time_ns > self->awaited_ns[end.lane])
            wait_for(self, joins->items[i].collective);
    }
}

static void add_waits(worker *self, task_waits *found, const join_list *joins, size_t *launch_count)
{
    const source *owner = self->source;
    lane *own = &self->lanes.items[found->lane];
    const uint32_t span = (uint32_t)owner->task_spans[found->task];
    const moment launch = launch_of(self, found->task);
    if (launch.lane != NONE)
        found->ready_ns = MF_MAX(found->ready_ns, launch.time_ns);
    static const mf_link_type RECORDED[] = {MF_LINK_STREAM_WAIT, MF_LINK_DEPENDENCY};
    for (size_t type = 0; type < MF_COUNT_OF(RECORDED); type++) {
        uint32_t other = NONE;
        for (size_t i = 0; (other = linked_span(owner, span, RECORDED[type], i)) != NONE; i++)
            wait_for(found, task_of_span(self, other));
    }
    add_joins(found, joins);
    if (!owner->is_on_host)
        infer_waits(found, found->count > 0);

    const int64_t until_ns =
        MF_MAX(found->free_ns, MF_MIN(found->ready_ns, owner->task_starts[found->task]));
    const bool was_late = launch.time_ns >= found->ready_ns && launch.time_ns > found->free_ns;
    const bool is_kept =
        owner->is_on_host || found->task == own->items.items[0] ||
        ++*launch_count % owner->stride == 0 ||
        (was_late && mf_length_ns(found->free_ns, until_ns) >= owner->launch_gap_ns);
    /* The wait that ended last comes last, so that its stretch holds the task. */
    if (launch.lane != NONE && !was_late && is_kept)
        *MF_PUSH(owner->ctx, &own->waits) = (wait){found->free_ns, until_ns, launch, NONE, true};
    for (size_t i = found->count; i-- > 0;)
        *MF_PUSH(owner->ctx, &own->waits) =
            (wait){found->free_ns, until_ns, found->on[i], NONE, true};
    if (launch.lane != NONE && was_late)
        *MF_PUSH(owner->ctx, &own->waits) = (wait){found->free_ns, until_ns, launch, NONE, is_kept};
}

static int compare_launches(const void *a, const void *b)
{
    const task_launch *left = a, *right = b;
    return left->time_ns != right->time_ns ? MF_COMPARE(left->time_ns, right->time_ns)
                                           : MF_COMPARE(left->task, right->task);
}

static void list_launches(worker *self)
{
    bool is_sorted = true;
    for (size_t task = self->first_task; task < self->end_task; task++) {
        if (self->lane_of_task[task - self->first_task] == NONE ||
            launcher_of(self->source, task) == NONE)
            continue;
        const int64_t time_ns = self->source->starts[launcher_of(self->source, task)];
        is_sorted &= self->launches.count == 0 ||
                     self->launches.items[self->launches.count - 1].time_ns <= time_ns;
        *MF_PUSH(self->source->ctx, &self->launches) = (task_launch){time_ns, (uint32_t)task};
    }
    if (!is_sorted)
        qsort(self->launches.items, self->launches.count, sizeof(task_launch), compare_launches);
}

void find_stream_waits(worker *self)
{
    mf_context *ctx = self->source->ctx;
    list_launches(self);
    const join_list joins = infer_joins(self);
    int64_t *awaited_ns = MF_NEW(ctx, int64_t, self->lanes.count);
    for (uint32_t index = 0; index < self->lanes.count; index++) {
        const lane *own = &self->lanes.items[index];
        int64_t free_ns = self->window.start_ns;
        size_t launch_count = 0;
        for (size_t other = 0; other < self->lanes.count; other++)
            awaited_ns[other] = INT64_MIN;
        for (size_t i = 0; !own->is_thread && i < own->items.count; i++) {
            const uint32_t task = own->items.items[i];
            task_waits found = {.worker = self,
                                .task = task,
                                .lane = index,
                                .free_ns = free_ns,
                                .ready_ns = free_ns,
                                .skew_ns = MAX_SKEW_NS,
                                .awaited_ns = awaited_ns};
            add_waits(self, &found, &joins, &launch_count);
            free_ns = MF_MAX(free_ns, self->source->task_ends[task]);
        }
    }
    mf_free(ctx, awaited_ns);
    mf_free(ctx, joins.items);
}
