#include "cut.h"

#include <moeflow/sdk/draft/search.h>

/* An event that makes no sense without others. */
typedef struct tied_event {
    int64_t time_ns;
    uint32_t tie;
    char phase;
    bool is_process_kept, is_host;
} tied_event;

typedef struct planner {
    mf_context *ctx;
    cut *cut;
    mf_groups ties;
    MF_VECTOR(tied_event) events;
} planner;

static bool keeps_process(const cut *self, int64_t pid)
{
    return self->rank->keeps_all_processes ||
           mf_groups_find(&self->rank->kept_pids, &pid) != MF_NO_GROUP;
}

static bool is_host(const cut *self, int64_t pid)
{
    return mf_groups_find(&self->rank->step_pids, &pid) != MF_NO_GROUP;
}

static bool keeps_time(const cut *self, bool is_on_host, int64_t start_ns, int64_t end_ns)
{
    if (!self->cuts_time)
        return true;
    return start_ns != MF_NULL_INT &&
           mf_intervals_covered_ns(is_on_host ? &self->host_time : &self->device_time, start_ns,
                                   MF_MAX(end_ns, mf_add_ns(start_ns, 1))) > 0;
}

static bool is_tied(const cut *self, char phase)
{
    return is_flow_point(phase) || (self->cuts_time && is_begin_or_end(phase));
}

static void note_tied(void *user, const merge_event *next)
{
    planner *self = user;
    if (is_tied(self->cut, next->phase))
        *MF_PUSH(self->ctx, &self->events) =
            (tied_event){next->start_ns, mf_groups_add(&self->ties, &next->subject), next->phase,
                         keeps_process(self->cut, next->pid), is_host(self->cut, next->pid)};
}

/* The place of the interval that holds the time, or the count. */
static size_t interval_at(const mf_intervals *set, int64_t time_ns)
{
    const size_t over = MF_COUNT_ITEMS_UP_TO(set->items, set->count, end_ns, time_ns);
    return over < set->count && set->items[over].start_ns <= time_ns ? over : set->count;
}

/* On the device, a step lasts until the last task that it launched has begun. */
static mf_intervals follow_launches(const planner *self, const mf_buckets *ties)
{
    const mf_intervals *steps = &self->cut->rank->steps;
    int64_t *ends_ns = MF_NEW(self->ctx, int64_t, steps->count);
    for (size_t step = 0; step < steps->count; step++)
        ends_ns[step] = steps->items[step].end_ns;
    for (size_t tie = 0; tie < ties->count; tie++) {
        size_t step = steps->count;
        for (size_t i = 0; i < mf_bucket_size(ties, tie); i++) {
            const tied_event *point = &self->events.items[mf_bucket(ties, tie)[i]];
            if (point->phase == 's') {
                step = interval_at(steps, point->time_ns);
            } else if (point->phase == 'f' && step < steps->count && !point->is_host) {
                ends_ns[step] = MF_MAX(ends_ns[step], mf_add_ns(point->time_ns, 1));
                step = steps->count;
            }
        }
    }
    mf_intervals followed = {0};
    for (size_t step = 0; step < steps->count; step++)
        mf_intervals_add(self->ctx, &followed, steps->items[step].start_ns, ends_ns[step]);
    mf_free(self->ctx, ends_ns);
    return followed;
}

static void choose_times(const planner *self, const settings *options, const mf_buckets *ties)
{
    mf_context *ctx = self->ctx;
    const rank_input *rank = self->cut->rank;
    mf_intervals window = {0};
    mf_intervals_add(ctx, &window, rank->window.start_ns, rank->window.end_ns);
    const mf_intervals followed = follow_launches(self, ties);
    const bool has_steps = options->steps.count > 0;
    self->cut->host_time = mf_intervals_intersect(ctx, &window, has_steps ? &rank->steps : &window);
    self->cut->device_time = mf_intervals_intersect(ctx, &window, has_steps ? &followed : &window);
}

static bool keeps_alone(const cut *self, const tied_event *one)
{
    return one->is_process_kept && keeps_time(self, one->is_host, one->time_ns, one->time_ns);
}

/* A flow goes when the cut takes its start or its end. What was half a flow before stays so. */
static void decide_flow(const planner *self, const uint32_t *rows, size_t count)
{
    bool has_part[2] = {false, false};
    bool keeps_part[2] = {false, false};
    for (size_t i = 0; i < count; i++) {
        const tied_event *point = &self->events.items[rows[i]];
        has_part[point->phase == 's'] = true;
        keeps_part[point->phase == 's'] |= keeps_alone(self->cut, point);
    }
    const bool is_broken = has_part[0] != keeps_part[0] || has_part[1] != keeps_part[1];
    for (size_t i = 0; i < count; i++)
        self->cut->keeps_tied[rows[i]] =
            !is_broken && keeps_alone(self->cut, &self->events.items[rows[i]]);
}

/* A begin and its end stay when the time between them does. `rows` serves as the stack. */
static void decide_pairs(const planner *self, uint32_t *rows, size_t count)
{
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const tied_event *mark = &self->events.items[row];
        self->cut->keeps_tied[row] = keeps_alone(self->cut, mark);
        if (mark->phase == 'B' || mark->phase == 'b') {
            rows[depth++] = row;
        } else if (depth > 0) {
            const uint32_t begin = rows[--depth];
            self->cut->keeps_tied[begin] = self->cut->keeps_tied[row] =
                mark->is_process_kept &&
                keeps_time(self->cut, mark->is_host, self->events.items[begin].time_ns,
                           mark->time_ns);
        }
    }
}

static int compare_times(const void *user, uint32_t a, uint32_t b)
{
    const tied_event *events = user;
    return MF_COMPARE(events[a].time_ns, events[b].time_ns);
}

/* The events of each tie in the order of time. */
static mf_buckets gather_ties(planner *self)
{
    uint32_t *ties = MF_NEW(self->ctx, uint32_t, self->events.count);
    for (size_t row = 0; row < self->events.count; row++)
        ties[row] = self->events.items[row].tie;
    const size_t tie_count = self->ties.count;
    mf_groups_release(&self->ties);
    const mf_buckets buckets = mf_bucket_rows(self->ctx, ties, self->events.count, tie_count);
    mf_free(self->ctx, ties);
    for (size_t tie = 0; tie < buckets.count; tie++)
        mf_sort_rows(self->ctx, buckets.rows + buckets.starts[tie], mf_bucket_size(&buckets, tie),
                     compare_times, self->events.items);
    return buckets;
}

mf_status cut_plan(mf_context *ctx, const settings *options, rank_input *rank, cut *self)
{
    *self = (cut){.rank = rank, .cuts_time = cuts_time(options)};
    if (!self->cuts_time && rank->keeps_all_processes)
        return MF_OK;
    planner plan = {.ctx = ctx, .cut = self, .ties = mf_groups_create(ctx, 1)};
    MF_TRY(events_read(ctx, options, rank, &(event_visitor){.user = &plan, .visit = note_tied}));
    mf_buckets ties = gather_ties(&plan);
    choose_times(&plan, options, &ties);
    self->tied_count = plan.events.count;
    self->keeps_tied = MF_NEW(ctx, bool, self->tied_count + 1);
    for (size_t tie = 0; tie < ties.count; tie++) {
        uint32_t *rows = ties.rows + ties.starts[tie];
        if (is_flow_point(plan.events.items[rows[0]].phase))
            decide_flow(&plan, rows, mf_bucket_size(&ties, tie));
        else
            decide_pairs(&plan, rows, mf_bucket_size(&ties, tie));
    }
    mf_buckets_release(ctx, &ties);
    mf_free(ctx, plan.events.items);
    return MF_OK;
}

bool cut_keeps(cut *self, const merge_event *next)
{
    if (!self->keeps_tied)
        return true;
    if (is_tied(self, next->phase))
        return self->next_tied < self->tied_count && self->keeps_tied[self->next_tied++];
    return keeps_process(self, next->pid) &&
           (next->phase == 'M' ||
            keeps_time(self, is_host(self, next->pid), next->start_ns, next->end_ns));
}

void cut_release(mf_context *ctx, cut *self)
{
    mf_free(ctx, self->keeps_tied);
    mf_intervals_release(ctx, &self->host_time);
    mf_intervals_release(ctx, &self->device_time);
}
