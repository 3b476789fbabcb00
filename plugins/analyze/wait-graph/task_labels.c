/* Books the tasks of a stream, and the gaps before them, to causes. */
#include "contention.h"
#include "writer.h"

#include <moeflow/sdk/draft/ledger.h>
#include <string.h>

struct task_labels {
    const worker *worker;
    const mf_str *stages, *ops, *core_types;
    mf_str ai_cpu;
    /* By task, from the worker's first. Each is NULL when it would say nothing. */
    uint32_t *selectors, *savings, *operators;
    int64_t *contention_ns;
    const mf_table *savings_table;
};

/* A selector's name fits a task's own, or that of a span around its launch on any thread. */
static mf_status select_tasks(task_labels *self)
{
    const worker *team = self->worker;
    const source *owner = team->source;
    mf_context *ctx = owner->ctx;
    mf_intervals *ranges = MF_NEW(ctx, mf_intervals, owner->selectors.count);
    for (const lane *at = team->lanes.items; at < team->lanes.items + team->lanes.count; at++) {
        for (size_t i = 0; at->is_thread && i < at->items.count; i++) {
            const uint32_t span = at->items.items[i];
            for (uint32_t bits = facts_of(owner, span)->selectors; bits; bits &= bits - 1)
                mf_intervals_add(ctx, &ranges[__builtin_ctz(bits)], owner->starts[span],
                                 owner->ends[span]);
        }
    }
    for (size_t i = 0; i < owner->selectors.count; i++)
        mf_intervals_normalize(ctx, &ranges[i]);
    mf_groups names = mf_groups_create(ctx, 2);
    index_list bits_of_names = {0};
    self->selectors = MF_NEW(ctx, uint32_t, team->end_task - team->first_task);
    for (size_t task = team->first_task; task < team->end_task; task++) {
        const mf_str name = owner->names[owner->task_spans[task]];
        const uint32_t known = mf_groups_add(&names, MF_KEY(name, self->ops[task]));
        if (known >= bits_of_names.count) {
            uint32_t by_name = 0, by_op = 0;
            MF_TRY(mf_selectors_match(&owner->selectors, mf_text(ctx, name), &by_name));
            MF_TRY(mf_selectors_match(&owner->selectors, mf_text(ctx, self->ops[task]), &by_op));
            *MF_PUSH(ctx, &bits_of_names) = by_name | by_op;
        }
        uint32_t *bits = &self->selectors[task - team->first_task];
        *bits = bits_of_names.items[known];
        const int64_t issuer =
            owner->op_spans[task] != MF_NULL_INT && mf_has_operator_types(owner->spans)
                ? owner->op_spans[task]
                : owner->launch_spans[task];
        for (size_t i = 0; i < owner->selectors.count && issuer != MF_NULL_INT; i++)
            *bits |= (uint32_t)mf_intervals_covered_ns(&ranges[i], owner->starts[issuer],
                                                       mf_add_ns(owner->starts[issuer], 1))
                     << i;
    }
    return MF_OK;
}

/* Of several savings in one task, the largest counts. */
static void index_savings(task_labels *self)
{
    const worker *team = self->worker;
    mf_context *ctx = team->source->ctx;
    const int64_t *tasks = mf_ints(ctx, self->savings_table, "task");
    const int64_t *saved_ns = mf_ints(ctx, self->savings_table, "saved_ns");
    self->savings = MF_NEW(ctx, uint32_t, team->end_task - team->first_task);
    for (uint32_t row = 0; row < self->savings_table->row_count; row++) {
        if (tasks[row] < (int64_t)team->first_task || tasks[row] >= (int64_t)team->end_task)
            continue;
        uint32_t *best = &self->savings[(size_t)tasks[row] - team->first_task];
        if (saved_ns[row] > (*best ? saved_ns[*best - 1] : 0))
            *best = row + 1;
    }
}

static label label_of_task(const task_labels *self, size_t task)
{
    const source *owner = self->worker->source;
    const size_t span = (size_t)owner->task_spans[task];
    label made = {owner->ids.compute, self->stages[task], .stage = self->stages[task],
                  .selectors =
                      self->selectors ? self->selectors[task - self->worker->first_task] : 0};
    if (task_communicates(owner, task)) {
        made.cause = owner->ids.transfer;
    } else if (owner->kinds[task] == MF_TASK_COPY) {
        made.cause = strstr(mf_text(owner->ctx, owner->names[span]), "Pageable")
                         ? owner->ids.blocking_copy
                         : owner->ids.copy;
        made.detail = owner->names[span];
        const uint16_t known = owner->op_spans[task] == MF_NULL_INT
                                   ? NO_CAUSE
                                   : facts_of(owner, (size_t)owner->op_spans[task])->cause;
        if (known != NO_CAUSE && owner->causes.causes.items[known].needs_sync)
            made.cause = owner->causes.causes.items[known].id;
    } else if (self->core_types && self->core_types[span] == self->ai_cpu) {
        made.cause = owner->ids.ai_cpu;
        made.detail = self->ops[task];
    }
    return made;
}

mf_status task_labels_create(writer *out, task_labels **labels)
{
    const worker *team = out->worker;
    const source *owner = team->source;
    mf_context *ctx = owner->ctx;
    task_labels *self = *labels = MF_NEW(ctx, task_labels, 1);
    *self = (task_labels){.worker = team,
                          .stages = mf_strs(ctx, owner->tasks, "stage"),
                          .ops = mf_strs(ctx, owner->tasks, "op"),
                          .core_types = mf_find_strs(owner->spans, "core_type"),
                          .ai_cpu = mf_intern(ctx, "AI_CPU"),
                          .contention_ns = owner->is_on_host ? NULL : find_contention(team),
                          .savings_table = mf_table_find(ctx, mf_task_savings_table.name)};
    if (self->savings_table)
        index_savings(self);
    if (owner->selectors.count > 0)
        MF_TRY(select_tasks(self));
    if (owner->is_on_host)
        self->operators = MF_NEW(ctx, uint32_t, team->end_task - team->first_task);
    for (size_t task = team->first_task; self->operators && task < team->end_task; task++)
        self->operators[task - team->first_task] = writer_label(out, label_of_task(self, task));
    return MF_OK;
}

const uint32_t *operator_labels_of(const task_labels *self)
{
    return self->operators;
}

void task_labels_release(task_labels *self)
{
    mf_context *ctx = self->worker->source->ctx;
    mf_free(ctx, self->selectors);
    mf_free(ctx, self->savings);
    mf_free(ctx, self->operators);
    mf_free(ctx, self->contention_ns);
}

/* The call in which the launching thread waited for the device at that time, or null. */
static mf_str waiting_call(const worker *team, uint32_t thread, int64_t time_ns)
{
    const lane *own = &team->lanes.items[thread];
    const size_t count = MF_COUNT_ITEMS_BELOW(own->waits.items, own->waits.count, from_ns, time_ns);
    const uint32_t call = count > 0 ? own->waits.items[count - 1].span : NONE;
    return call != NONE && team->source->ends[call] > time_ns ? team->source->names[call]
                                                              : MF_NULL_STR;
}

/* `gap` is what remains after all that the task is known to have waited for. */
static label label_of_gap(const task_labels *self, size_t task, mf_interval gap,
                          bool follows_launch)
{
    const worker *team = self->worker;
    const source *owner = team->source;
    const int64_t length_ns = mf_length_ns(gap.start_ns, gap.end_ns);
    const label of_task = label_of_task(self, task);
    if (owner->is_on_host ||
        (owner->kinds[task] == MF_TASK_COPY && of_task.cause != owner->ids.copy &&
         (length_ns < MIN_UNRECORDED_NS || of_task.cause == owner->ids.blocking_copy)))
        return of_task;
    const uint32_t launcher = launcher_of(owner, task);
    if (length_ns < MAX_LATENCY_NS)
        return (label){follows_launch && !facts_of(owner, launcher)->is_graph_launch
                           ? owner->ids.eager
                           : owner->ids.latency};
    const uint32_t thread = launch_of(team, task).lane;
    if (thread == NONE)
        return (label){owner->ids.unknown};
    if (length_ns < MIN_UNRECORDED_NS ||
        2 * mf_intervals_covered_ns(&team->busy, gap.start_ns, gap.end_ns) > length_ns)
        return (label){owner->ids.latency};
    return (label){owner->ids.unrecorded,
                   waiting_call(team, thread, mf_add_ns(gap.start_ns, length_ns / 2))};
}

/* Books the first part of a task to another cause. */
static void write_part(writer *out, label of_task, mf_str cause_id, mf_str detail, int64_t part_ns,
                       int64_t end_ns)
{
    if (part_ns <= 0)
        return;
    of_task.cause = cause_id;
    of_task.detail = detail;
    const uint32_t index = writer_label(out, of_task);
    writer_count(out, index);
    writer_pass(out, index, MF_MIN(mf_add_ns(out->now_ns, part_ns), end_ns));
}

static void write_task(writer *out, const task_labels *self, size_t task)
{
    const worker *team = self->worker;
    const source *owner = team->source;
    mf_context *ctx = owner->ctx;
    const mf_interval time = {owner->task_starts[task], owner->task_ends[task]};
    const size_t place = task - team->first_task;
    label of_task = label_of_task(self, task);
    const uint32_t saving = self->savings ? self->savings[place] : 0;
    const bool is_call = owner->calls && owner->calls[task] != MF_NULL_INT &&
                         time.end_ns > out->now_ns && time.start_ns >= team->window.start_ns &&
                         time.end_ns <= team->window.end_ns;
    const mf_str saving_cause =
        saving ? mf_strs(ctx, self->savings_table, "cause")[saving - 1] : MF_NULL_STR;
    const mf_str saving_detail =
        saving ? mf_strs(ctx, self->savings_table, "detail")[saving - 1] : MF_NULL_STR;
    const int64_t saved_ns = saving ? mf_ints(ctx, self->savings_table, "saved_ns")[saving - 1] : 0;
    if (is_call) {
        const uint32_t index = writer_label(out, of_task);
        writer_count(out, index);
        writer_call(out, index, owner->calls[task], time);
        if (saving) {
            of_task.cause = saving_cause;
            of_task.detail = saving_detail;
            MF_APPEND(ctx, mf_table_create(ctx, &call_savings_table),
                      mf_cell_count(owner->stretch_count - 1),
                      mf_cell_int(writer_label(out, of_task)), mf_cell_int(saved_ns));
        }
        return;
    }
    write_part(out, of_task, saving_cause, saving_detail, saved_ns, time.end_ns);
    if (self->contention_ns)
        write_part(out, of_task, owner->ids.contention, self->stages[task],
                   self->contention_ns[place], time.end_ns);
    const uint32_t index = writer_label(out, of_task);
    writer_count(out, index);
    writer_pass(out, index, time.end_ns);
}

void write_stream(writer *out, const task_labels *labels)
{
    const source *owner = out->worker->source;
    const lane *own = out->lane;
    size_t next_wait = 0;
    for (const uint32_t *task = own->items.items; task < own->items.items + own->items.count;
         task++) {
        mf_interval gap = {out->now_ns, owner->task_starts[*task]};
        const wait *last = NULL;
        for (; next_wait < own->waits.count && own->waits.items[next_wait].from_ns <= out->now_ns;
             next_wait++)
            last = &own->waits.items[next_wait];
        gap.start_ns = last ? MF_MAX(gap.start_ns, last->until_ns) : gap.start_ns;
        if (gap.end_ns > out->now_ns) {
            const bool follows_launch = last && last->until_ns > last->from_ns &&
                                        out->worker->lanes.items[last->on.lane].is_thread &&
                                        launcher_of(owner, *task) != NONE;
            const label of_gap = label_of_gap(labels, *task, gap, follows_launch);
            /* Idle time before an exchange may be a wait for other ranks, which only they can tell.
             */
            const bool may_be_a_wait =
                of_gap.cause == owner->ids.unknown &&
                owner->task_ends[*task] <= out->worker->window.end_ns && owner->calls &&
                owner->calls[*task] != MF_NULL_INT &&
                mf_intervals_covered_ns(&out->worker->left_out, gap.start_ns, gap.end_ns) == 0;
            const uint32_t index = writer_label(out, of_gap);
            writer_count(out, index);
            writer_pass(out, index, may_be_a_wait ? gap.start_ns : gap.end_ns);
        }
        write_task(out, labels, *task);
    }
}
