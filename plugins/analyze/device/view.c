#include "view.h"

#include <moeflow/sdk/draft/roles.h>

mf_interval extent_of(const mf_intervals *set)
{
    if (set->count == 0)
        return (mf_interval){0};
    return (mf_interval){set->items[0].start_ns, set->items[set->count - 1].end_ns};
}

/* The device's rows, which start at `*row`: every table lists the devices in one order. */
static row_range take_rows(mf_context *ctx, const mf_table *table, const device *owner, size_t *row)
{
    const int64_t *ranks = mf_ints(ctx, table, "rank");
    const mf_str *ids = mf_strs(ctx, table, "device");
    const size_t first = *row;
    while (*row < table->row_count && ranks[*row] == owner->rank && ids[*row] == owner->id)
        ++*row;
    return (row_range){first, *row};
}

static void find_unions(const view *self, device *target)
{
    mf_context *ctx = self->ctx;
    for (size_t task = target->tasks.first; task < target->tasks.end; task++) {
        const int64_t start_ns = self->starts[task], end_ns = self->ends[task];
        mf_intervals_add(ctx, &target->busy, start_ns, end_ns);
        if (self->kinds[task] == MF_TASK_COPY)
            continue;
        mf_intervals_add(ctx, &target->work, start_ns, end_ns);
        mf_intervals_add(ctx, communicates(self, task) ? &target->comm : &target->compute, start_ns,
                         end_ns);
    }
}

static void find_own_times(const view *self, const device *owner)
{
    const mf_intervals nothing = {0};
    const mf_intervals *const ahead[] = {&nothing, &owner->compute, &owner->work};
    int64_t taken_until_ns[] = {-INT64_MAX, -INT64_MAX, -INT64_MAX};
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        const size_t place = self->kinds[task] == MF_TASK_COPY ? 2 : communicates(self, task);
        const int64_t start_ns = MF_MAX(self->starts[task], taken_until_ns[place]);
        const int64_t end_ns = self->ends[task];
        if (end_ns <= start_ns)
            continue;
        self->own_ns[task] = mf_length_ns(start_ns, end_ns) -
                             mf_intervals_covered_ns(ahead[place], start_ns, end_ns);
        taken_until_ns[place] = end_ns;
    }
}

static void find_step_rows(const view *self, const device *owner)
{
    const int64_t *numbers = mf_ints(self->ctx, self->steps, "step");
    const int64_t *step_of_task = mf_ints(self->ctx, self->tasks, "step");
    mf_groups seen = mf_groups_create(self->ctx, 1);
    uint32_t *row_of_group = MF_NEW(self->ctx, uint32_t, owner->steps.end - owner->steps.first);
    for (size_t row = owner->steps.first; row < owner->steps.end; row++)
        row_of_group[mf_groups_add(&seen, &numbers[row])] = (uint32_t)row;
    uint32_t group = MF_NO_GROUP;
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        if (task == owner->tasks.first || step_of_task[task] != step_of_task[task - 1])
            group = mf_groups_find(&seen, &step_of_task[task]);
        self->step_rows[task] = group == MF_NO_GROUP ? MF_NO_GROUP : row_of_group[group];
    }
    mf_groups_release(&seen);
}

static void find_devices(view *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *periods = mf_table_get(ctx, mf_device_periods_table.name);
    size_t task = 0, step = 0, gap = 0, period = 0;
    while (task < self->tasks->row_count) {
        device *found = MF_PUSH(ctx, &self->devices);
        found->rank = mf_ints(ctx, self->tasks, "rank")[task];
        found->id = mf_strs(ctx, self->tasks, "device")[task];
        found->tasks = take_rows(ctx, self->tasks, found, &task);
        found->steps = take_rows(ctx, self->steps, found, &step);
        found->gaps = take_rows(ctx, self->gaps, found, &gap);
        for (size_t row = take_rows(ctx, periods, found, &period).first; row < period; row++)
            mf_intervals_add(ctx, &found->periods, mf_ints(ctx, periods, "start_ns")[row],
                             mf_ints(ctx, periods, "end_ns")[row]);
        find_unions(self, found);
        find_own_times(self, found);
        find_step_rows(self, found);
    }
}

static void find_ranks(view *self)
{
    rank_view *last = NULL;
    for (const device *at = self->devices.items; at < self->devices.items + self->devices.count;
         at++) {
        if (!last || last->number != at->rank) {
            last = MF_PUSH(self->ctx, &self->ranks);
            *last = (rank_view){at->rank, at, .tasks = at->tasks, .gaps = at->gaps};
        }
        last->device_count++;
        last->tasks.end = at->tasks.end;
        last->gaps.end = at->gaps.end;
        add_ns(&last->own_ns, mf_intervals_length_ns(&at->busy));
    }
}

view view_create(mf_context *ctx)
{
    const mf_table *tasks = mf_table_get(ctx, mf_device_tasks_table.name);
    view self = {.ctx = ctx,
                 .spans = mf_table_get(ctx, "spans"),
                 .tasks = tasks,
                 .steps = mf_table_get(ctx, mf_device_steps_table.name),
                 .gaps = mf_table_get(ctx, mf_device_gaps_table.name),
                 .has_operator_types = mf_has_operator_types(mf_table_get(ctx, "spans")),
                 .starts = mf_ints(ctx, tasks, "start_ns"),
                 .ends = mf_ints(ctx, tasks, "end_ns"),
                 .ops = mf_strs(ctx, tasks, "op"),
                 .stages = mf_strs(ctx, tasks, "stage"),
                 .kinds = mf_task_kinds(ctx, tasks),
                 .step_rows = MF_NEW(ctx, uint32_t, tasks->row_count),
                 .own_ns = MF_NEW(ctx, int64_t, tasks->row_count)};
    find_devices(&self);
    find_ranks(&self);
    return self;
}
