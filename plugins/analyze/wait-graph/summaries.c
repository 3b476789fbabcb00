/* What the cross stage needs of a worker beside its lanes: its steps, the size of its work, and the
 * peers that its collectives waited for. */
#include "source.h"

#include <string.h>

enum { MAX_OPERATORS = 24 };

/* Of the first input with two or more dimensions in "[[768], [768, 256]]", which grows with the
 * tokens where the weights do not; 0 for none. */
static int64_t elements_in(const char *shapes)
{
    int64_t elements = 1;
    size_t dimension_count = 0;
    for (const char *at = shapes; *at; at++) {
        const size_t digit_count = strspn(at, "0123456789");
        int64_t size = 0;
        if (digit_count > 0 && mf_parse_int(at, digit_count, &size) &&
            !__builtin_mul_overflow(elements, size, &elements)) {
            dimension_count++;
            at += digit_count - 1;
        } else if (*at == ']' && dimension_count > 1) {
            return elements;
        } else if (*at != ',' && *at != ' ') {
            elements = 1;
            dimension_count = 0;
        }
    }
    return 0;
}

/* The same, read once for each text. */
static int64_t known_elements(const source *owner, mf_str shapes)
{
    int64_t *known = &owner->elements_of_text[shapes];
    if (*known == 0)
        *known = ~elements_in(mf_text(owner->ctx, shapes));
    return ~*known;
}

static int64_t elements_of_task(const source *owner, const mf_str *shapes, size_t task)
{
    return shapes && owner->op_spans[task] != MF_NULL_INT
               ? known_elements(owner, shapes[owner->op_spans[task]])
               : 0;
}

typedef struct step_counts {
    size_t tasks, in_graph, calls;
    int64_t elements;
} step_counts;

void write_steps(const worker *self)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const mf_table *steps = mf_table_get(ctx, mf_device_steps_table.name);
    const int64_t *step_of_task = mf_ints(ctx, owner->tasks, "step");
    const mf_str *shapes = has_peers(self) ? mf_find_strs(owner->spans, "arg.Input Dims") : NULL;
    const mf_str *stages = mf_strs(ctx, owner->tasks, "stage");
    const mf_str attention = mf_intern(ctx, "attention"), norm = mf_intern(ctx, "norm");
    mf_groups numbers = mf_groups_create(ctx, 1);
    MF_VECTOR(step_counts) counts = {0};
    for (size_t task = self->first_task, place = 0; task < self->end_task; task++) {
        if (task == self->first_task || step_of_task[task] != step_of_task[task - 1])
            place = mf_groups_add(&numbers, &step_of_task[task]);
        step_counts *own = place < counts.count ? &counts.items[place] : MF_PUSH(ctx, &counts);
        own->tasks++;
        if (stages[task] == attention || stages[task] == norm)
            own->elements = mf_add_ns(own->elements, elements_of_task(owner, shapes, task));
        own->calls += task_communicates(owner, task);
        own->in_graph += is_in_graph(owner, task);
    }
    const int64_t *ranks = mf_ints(ctx, steps, "rank");
    for (size_t row = mf_count_below(ranks, steps->row_count, self->rank);
         row < steps->row_count && ranks[row] == self->rank; row++) {
        const uint32_t place = mf_groups_find(&numbers, &mf_ints(ctx, steps, "step")[row]);
        const step_counts own = place < counts.count ? counts.items[place] : (step_counts){0};
        mf_table *table = mf_table_create(ctx, &steps_table);
        mf_table_copy_rows(ctx, table, steps, &(uint32_t){(uint32_t)row}, 1);
        mf_column_find(table, "calls")->ints[table->row_count - 1] = (int64_t)own.calls;
        mf_column_find(table, "elements")->ints[table->row_count - 1] = own.elements;
        mf_column_find(table, "in_graph")->ints[table->row_count - 1] =
            2 * own.in_graph > own.tasks;
    }
    mf_groups_release(&numbers);
}

typedef struct operator_sum {
    int64_t count, time_ns, elements, blocks;
} operator_sum;

void write_work(const worker *self)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const mf_str *stages = mf_strs(ctx, owner->tasks, "stage"),
                 *ops = mf_strs(ctx, owner->tasks, "op");
    const mf_str *shapes = mf_find_strs(owner->spans, "arg.Input Dims");
    const mf_str *grids = mf_find_strs(owner->spans, "arg.grid");
    if (!has_peers(self))
        return;
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(operator_sum) sums = {0};
    for (size_t task = self->first_task; task < self->end_task; task++) {
        if (owner->kinds[task] != MF_TASK_COMPUTE)
            continue;
        const uint32_t place = mf_groups_add(&keys, MF_KEY(stages[task], ops[task]));
        operator_sum *sum = place < sums.count ? &sums.items[place] : MF_PUSH(ctx, &sums);
        sum->count++;
        sum->time_ns =
            mf_add_ns(sum->time_ns, mf_length_ns(owner->task_starts[task], owner->task_ends[task]));
        const int64_t elements = elements_of_task(owner, shapes, task);
        sum->elements = mf_add_ns(sum->elements, elements);
        if (elements == 0 && grids)
            sum->blocks =
                mf_add_ns(sum->blocks, known_elements(owner, grids[owner->task_spans[task]]));
    }
    int64_t *order_keys = MF_NEW(ctx, int64_t, sums.count);
    for (size_t i = 0; i < sums.count; i++)
        order_keys[i] = -sums.items[i].time_ns;
    uint32_t *order = mf_row_numbers(ctx, sums.count);
    mf_sort_rows_by_key(ctx, order, sums.count, order_keys);
    for (size_t i = 0; i < MF_MIN(sums.count, MAX_OPERATORS); i++) {
        const operator_sum *sum = &sums.items[order[i]];
        const int64_t *key = mf_groups_key(&keys, order[i]);
        MF_APPEND(ctx, mf_table_create(ctx, &work_table), mf_cell_int(self->rank),
                  mf_cell_str(self->device), mf_cell_str((mf_str)key[0]),
                  mf_cell_str((mf_str)key[1]), mf_cell_int(sum->count), mf_cell_int(sum->time_ns),
                  mf_cell_int(sum->elements > 0 ? sum->elements : MF_NULL_INT),
                  mf_cell_int(sum->blocks > 0 ? sum->blocks : MF_NULL_INT));
    }
    mf_groups_release(&keys);
}

/* The collective that was under way at the span's end, or NONE. */
static uint32_t collective_around(const worker *self, uint32_t span)
{
    const source *owner = self->source;
    enum { MAX_TASKS_SEARCHED = 256 };
    const size_t first = mf_count_rows_below(owner->task_ends, self->by_end.items,
                                             self->by_end.count, owner->ends[span]);
    for (size_t i = first; i < MF_MIN(self->by_end.count, first + MAX_TASKS_SEARCHED); i++) {
        const uint32_t task = self->by_end.items[i];
        if (task_communicates(owner, task) && owner->task_starts[task] <= owner->starts[span])
            return task;
    }
    return NONE;
}

/* A collective waits for several peers at once. It is held up by the one of its longest wait. */
void write_peer_waits(const worker *self)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    const int64_t *peers = mf_find_ints(owner->spans, "arg.dst rank");
    const int64_t *ranks = mf_find_ints(owner->tracks, "rank");
    if (!peers)
        return;
    uint32_t *longest =
        MF_NEW(ctx, uint32_t, self->end_task - self->first_task); /* spans, from 1 */
    for (uint32_t span = 0; span < owner->spans->row_count; span++) {
        if (role_of(owner, span) != MF_SPAN_PEER_TASK || peers[span] < 0 ||
            peers[span] >= UINT32_MAX ||
            (ranks && ranks[owner->track_of_span[span]] != self->rank) ||
            span_length_ns(owner, span) < MAX_LATENCY_NS ||
            !strcasestr(mf_text(ctx, owner->names[span]), "wait"))
            continue;
        const uint32_t task = collective_around(self, span);
        uint32_t *known = task == NONE ? NULL : &longest[task - self->first_task];
        if (known && (!*known || span_length_ns(owner, span) > span_length_ns(owner, *known - 1)))
            *known = span + 1;
    }
    mf_groups keys = mf_groups_create(ctx, 2);
    time_list sums_ns = {0};
    for (size_t task = self->first_task; task < self->end_task; task++) {
        const uint32_t known = longest[task - self->first_task];
        if (!known)
            continue;
        const uint32_t place = mf_groups_add(
            &keys, MF_KEY(mf_strs(ctx, owner->tasks, "group")[task], peers[known - 1]));
        int64_t *sum_ns = place < sums_ns.count ? &sums_ns.items[place] : MF_PUSH(ctx, &sums_ns);
        *sum_ns = mf_add_ns(*sum_ns, span_length_ns(owner, known - 1));
    }
    for (size_t i = 0; i < sums_ns.count; i++)
        MF_APPEND(ctx, mf_table_create(ctx, &peer_waits_table), mf_cell_int(self->rank),
                  mf_cell_str(self->device), mf_cell_str((mf_str)mf_groups_key(&keys, i)[0]),
                  mf_cell_int(mf_groups_key(&keys, i)[1]), mf_cell_int(sums_ns.items[i]));
    mf_free(ctx, longest);
}

void count_empty_graphs(const source *self)
{
    mf_context *ctx = self->ctx;
    mf_groups launches = mf_groups_create(ctx, 1);
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    for (size_t task = 0; task < self->tasks->row_count; task++) {
        const int64_t span = self->launch_spans[task];
        if (span == MF_NULL_INT)
            continue;
        extent = (mf_interval){MF_MIN(extent.start_ns, self->starts[span]),
                               MF_MAX(extent.end_ns, self->starts[span])};
        if (facts_of(self, (size_t)span)->is_graph_launch)
            mf_groups_add(&launches, &span);
    }
    size_t count = 0;
    mf_str name = MF_NULL_STR;
    for (size_t span = 0; span < self->spans->row_count; span++) {
        if (role_of(self, span) == MF_SPAN_CALL && facts_of(self, span)->is_graph_launch &&
            self->starts[span] >= extent.start_ns && self->starts[span] <= extent.end_ns) {
            name = self->names[span];
            count++;
        }
    }
    if (count > launches.count)
        MF_APPEND(ctx, mf_table_create(ctx, &empty_graphs_table), mf_cell_str(name),
                  mf_cell_count(count), mf_cell_count(count - launches.count));
    mf_groups_release(&launches);
}
