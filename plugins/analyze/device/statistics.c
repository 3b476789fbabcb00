/* Task times by kernel, operator, host range and workload.
 *
 * One pass adds up the tasks that agree in everything. Each table is a regrouping of those sums. */
#include "parts.h"

/* Graph mode gives every kernel a name of its own. The shortest of them share the last row. */
enum { MAX_ROWS_PER_RANK = 5000 };

typedef struct tally {
    size_t example; /* a task */
    int64_t count, total_ns, own_ns, comm_ns, min_ns, max_ns;
} tally;

typedef struct tallies {
    mf_groups keys;
    MF_VECTOR(tally) items;
} tallies;

typedef struct counter {
    const view *source;
    const rank_view *rank;
    const mf_str *names, *ranges, *kinds, *span_names, *core_types;
    const int64_t *spans, *op_spans;
} counter;

static void merge(tally *sum, const tally *more)
{
    sum->count += more->count;
    add_ns(&sum->total_ns, more->total_ns);
    add_ns(&sum->own_ns, more->own_ns);
    add_ns(&sum->comm_ns, more->comm_ns);
    sum->min_ns = MF_MIN(sum->min_ns, more->min_ns);
    sum->max_ns = MF_MAX(sum->max_ns, more->max_ns);
}

static void add_tally(tallies *self, const int64_t *key, const tally *more)
{
    const uint32_t group = mf_groups_add(&self->keys, key);
    if (group >= self->items.count)
        *MF_PUSH(self->keys.ctx, &self->items) = *more;
    else
        merge(&self->items.items[group], more);
}

static int64_t pair(uint32_t high, uint32_t low)
{
    return (int64_t)((uint64_t)high << 32 | low);
}

/* Ascend numbers every communication operator. */
static mf_str name_of(const counter *self, size_t task)
{
    const view *source = self->source;
    const bool is_numbered = source->has_operator_types && (source->kinds[task] == MF_TASK_COMM ||
                                                            source->kinds[task] == MF_TASK_P2P);
    return is_numbered ? source->ops[task] : self->names[task];
}

static mf_str core_type_of(const counter *self, size_t task)
{
    return self->core_types ? self->core_types[self->spans[task]] : MF_NULL_STR;
}

static mf_str host_operator_of(const counter *self, size_t task)
{
    return self->op_spans[task] == MF_NULL_INT ? MF_NULL_STR
                                               : self->span_names[self->op_spans[task]];
}

static mf_str range_of(const counter *self, size_t task)
{
    return self->ranges[task];
}

/* By row of the steps: a number that is equal for equal modes, batches and tokens. */
static uint32_t *number_workloads(const view *source)
{
    mf_buckets groups = mf_group_by(source->ctx, source->steps, "mode,batch,tokens");
    uint32_t *workloads = MF_NEW(source->ctx, uint32_t, source->steps->row_count);
    for (uint32_t group = 0; group < groups.count; group++) {
        for (size_t i = 0; i < mf_bucket_size(&groups, group); i++)
            workloads[mf_bucket(&groups, group)[i]] = group;
    }
    mf_buckets_release(source->ctx, &groups);
    return workloads;
}

enum { KEY_WORKLOAD = 3, KEY_WIDTH };
#define OUTSIDE_STEPS (-1)
#define WITHOUT_STEPS (-2)

static tallies count_tasks(const counter *self)
{
    const view *source = self->source;
    const uint32_t *workloads = number_workloads(source);
    tallies alike = {.keys = mf_groups_create(source->ctx, KEY_WIDTH)};
    for (size_t i = 0; i < self->rank->device_count; i++) {
        const device *owner = &self->rank->devices[i];
        const int64_t no_step =
            owner->steps.first == owner->steps.end ? WITHOUT_STEPS : OUTSIDE_STEPS;
        for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
            const int64_t length_ns = duration_ns(source, task);
            const uint32_t step = source->step_rows[task];
            add_tally(&alike,
                      MF_KEY(pair(name_of(self, task), source->stages[task]),
                             pair(range_of(self, task), host_operator_of(self, task)),
                             pair(core_type_of(self, task), self->kinds[task]),
                             step == MF_NO_GROUP ? no_step : (int64_t)workloads[step]),
                      &(tally){task, 1, length_ns, source->own_ns[task],
                               communicates(source, task) ? length_ns : 0, length_ns, length_ns});
        }
    }
    return alike;
}

static int compare_totals(const void *user, uint32_t a, uint32_t b)
{
    const tally *items = user;
    return MF_COMPARE(items[b].total_ns, items[a].total_ns);
}

#define NO_EXAMPLE SIZE_MAX

/* Longest first, and at most MAX_ROWS_PER_RANK. Returns how many. */
static size_t sort_and_cut(mf_context *ctx, const tallies *self, tally **sorted)
{
    const size_t count = self->items.count;
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_totals, self->items.items);
    *sorted = MF_NEW(ctx, tally, MF_MIN(count, MAX_ROWS_PER_RANK));
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_ROWS_PER_RANK) {
            (*sorted)[i] = self->items.items[order[i]];
            continue;
        }
        merge(&(*sorted)[MAX_ROWS_PER_RANK - 1], &self->items.items[order[i]]);
        (*sorted)[MAX_ROWS_PER_RANK - 1].example = NO_EXAMPLE;
    }
    return MF_MIN(count, MAX_ROWS_PER_RANK);
}

typedef mf_str (*naming)(const counter *self, size_t task);

static mf_str op_of(const counter *self, size_t task)
{
    return self->source->ops[task];
}

static mf_cell example_cell(const counter *self, const tally *sum, naming name, bool is_title)
{
    if (sum->example == NO_EXAMPLE)
        return mf_cell_text(is_title ? "(all others)" : NULL);
    return mf_cell_str(name(self, sum->example));
}

static void write_by_name(const counter *self, const tallies *alike, const mf_table_decl *decl,
                          naming first, naming second)
{
    const view *source = self->source;
    mf_context *ctx = source->ctx;
    tallies sums = {.keys = mf_groups_create(ctx, 2)};
    for (size_t i = 0; i < alike->items.count; i++) {
        const size_t task = alike->items.items[i].example;
        add_tally(&sums,
                  MF_KEY(pair(first(self, task), second(self, task)),
                         pair(self->kinds[task], source->stages[task])),
                  &alike->items.items[i]);
    }
    tally *sorted = NULL;
    const size_t count = sort_and_cut(ctx, &sums, &sorted);
    for (const tally *sum = sorted; sum < sorted + count; sum++) {
        const bool is_one = sum->example != NO_EXAMPLE;
        MF_APPEND(ctx, mf_table_create(ctx, decl), mf_cell_int(self->rank->number),
                  example_cell(self, sum, first, true), example_cell(self, sum, second, false),
                  mf_cell_str(is_one ? self->kinds[sum->example] : MF_NULL_STR),
                  mf_cell_str(is_one ? source->stages[sum->example] : MF_NULL_STR),
                  mf_cell_int(sum->count), mf_cell_int(sum->total_ns), mf_cell_int(sum->own_ns),
                  mf_cell_int(mean_ns(sum->total_ns, (size_t)sum->count)), mf_cell_int(sum->min_ns),
                  mf_cell_int(sum->max_ns),
                  mf_cell_real(mf_ratio(sum->own_ns, self->rank->own_ns)));
    }
}

/* The table is left out when no kernel has such a launcher. */
static void write_by_launcher(const counter *self, const tallies *alike, const mf_table_decl *decl,
                              naming launcher)
{
    mf_context *ctx = self->source->ctx;
    tallies sums = {.keys = mf_groups_create(ctx, 1)};
    bool has_launcher = false;
    for (size_t i = 0; i < alike->items.count; i++) {
        const size_t task = alike->items.items[i].example;
        if (self->source->kinds[task] == MF_TASK_COPY)
            continue;
        has_launcher |= launcher(self, task) != MF_NULL_STR;
        add_tally(&sums, MF_KEY(launcher(self, task)), &alike->items.items[i]);
    }
    tally *sorted = NULL;
    const size_t count = has_launcher ? sort_and_cut(ctx, &sums, &sorted) : 0;
    for (size_t i = 0; i < count; i++)
        MF_APPEND(ctx, mf_table_create(ctx, decl), mf_cell_int(self->rank->number),
                  example_cell(self, &sorted[i], launcher, true), mf_cell_int(sorted[i].count),
                  mf_cell_int(sorted[i].total_ns), mf_cell_int(sorted[i].comm_ns),
                  mf_cell_int(sorted[i].own_ns));
}

static mf_cell workload_cell(const view *source, size_t task, const char *name)
{
    const mf_column *column = mf_column_find(source->steps, name);
    if (source->step_rows[task] != MF_NO_GROUP)
        return mf_cell_at(column, source->step_rows[task]);
    return column->decl.type == MF_STR ? mf_cell_text(NULL) : mf_cell_int(MF_NULL_INT);
}

static void write_step_work(const counter *self, const tallies *alike)
{
    const view *source = self->source;
    mf_context *ctx = source->ctx;
    const naming kernel_of = source->has_operator_types ? op_of : name_of;
    tallies sums = {.keys = mf_groups_create(ctx, 3)};
    for (size_t i = 0; i < alike->items.count; i++) {
        const size_t task = alike->items.items[i].example;
        const int64_t workload = mf_groups_key(&alike->keys, i)[KEY_WORKLOAD];
        if (workload != OUTSIDE_STEPS)
            add_tally(&sums,
                      MF_KEY(pair(kernel_of(self, task), source->stages[task]), self->kinds[task],
                             workload),
                      &alike->items.items[i]);
    }
    mf_table *table = mf_table_create(ctx, &step_work_table);
    for (size_t i = 0; i < sums.items.count; i++) {
        const tally *sum = &sums.items.items[i];
        const size_t task = sum->example;
        MF_APPEND(ctx, table, mf_cell_int(self->rank->number), workload_cell(source, task, "mode"),
                  workload_cell(source, task, "batch"), workload_cell(source, task, "tokens"),
                  mf_cell_str(kernel_of(self, task)), mf_cell_str(source->ops[task]),
                  mf_cell_str(self->kinds[task]), mf_cell_str(source->stages[task]),
                  mf_cell_int(sum->count), mf_cell_int(sum->total_ns), mf_cell_int(sum->own_ns));
    }
}

void write_statistics(const view *source, const rank_view *rank)
{
    mf_context *ctx = source->ctx;
    const counter self = {.source = source,
                          .rank = rank,
                          .names = mf_strs(ctx, source->tasks, "name"),
                          .ranges = mf_strs(ctx, source->tasks, "range"),
                          .kinds = mf_strs(ctx, source->tasks, "kind"),
                          .span_names = mf_strs(ctx, source->spans, "name"),
                          .core_types = mf_find_strs(source->spans, "core_type"),
                          .spans = mf_ints(ctx, source->tasks, "span"),
                          .op_spans = mf_ints(ctx, source->tasks, "op_span")};
    tallies alike = count_tasks(&self);
    write_by_name(&self, &alike, &mf_kernel_stats_table, name_of, op_of);
    write_by_name(&self, &alike, &mf_operator_stats_table, op_of, core_type_of);
    write_by_launcher(&self, &alike, &ranges_table, range_of);
    write_by_launcher(&self, &alike, &host_operators_table, host_operator_of);
    write_step_work(&self, &alike);
    mf_groups_release(&alike.keys);
    mf_free(ctx, alike.items.items);
}
