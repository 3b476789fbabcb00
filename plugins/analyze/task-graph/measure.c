/* The three limits of a task graph, and its path. */
#include "task_limits.h"

#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define NAMED_TASKS 3

/* Times by name. */
typedef struct name_times {
    mf_groups names;
    MF_VECTOR(int64_t) negated_ns;
} name_times;

static void add_time(name_times *self, mf_str name, int64_t time_ns)
{
    const uint32_t known = mf_groups_add(&self->names, MF_KEY(name));
    if (known == self->negated_ns.count)
        MF_PUSH(self->names.ctx, &self->negated_ns);
    self->negated_ns.items[known] = mf_add_ns(self->negated_ns.items[known], -time_ns);
}

static const uint32_t *largest_first(const name_times *self)
{
    uint32_t *order = mf_row_numbers(self->names.ctx, self->negated_ns.count);
    mf_sort_rows_by_key(self->names.ctx, order, self->negated_ns.count, self->negated_ns.items);
    return order;
}

/* Lists the largest, and adds up their time. */
static const char *largest_names(const name_times *self, int64_t *time_ns)
{
    mf_context *ctx = self->names.ctx;
    const uint32_t *order = largest_first(self);
    mf_buffer list = mf_buffer_create(ctx);
    *time_ns = 0;
    for (size_t i = 0; i < MF_MIN(self->negated_ns.count, NAMED_TASKS); i++) {
        mf_putf(&list, "%s%s", i ? ", " : "",
                mf_text(ctx, (mf_str)*mf_groups_key(&self->names, order[i])));
        *time_ns = mf_add_ns(*time_ns, -self->negated_ns.items[order[i]]);
    }
    return mf_buffer_text(&list);
}

typedef struct limit {
    const char *kind;
    mf_str group;
    int64_t core_count, needs_ns, without_ns;
    const char *tasks;
    int64_t tasks_ns;
} limit;

static void add_limit(const task_graph *graph, const limit *added)
{
    MF_APPEND(graph->ctx, mf_table_create(graph->ctx, &limits_table), mf_cell_text(added->kind),
              mf_cell_str(added->group), mf_cell_int(added->core_count),
              mf_cell_int(graph->wall_ns), mf_cell_int(added->needs_ns),
              mf_cell_int(added->without_ns), mf_cell_text(added->tasks),
              mf_cell_int(added->tasks_ns));
}

/* A core that ran nothing has no track. */
static int64_t stated_core_count(mf_context *ctx, mf_str group)
{
    const char *text = mf_metadata_value(ctx, mf_format(ctx, "cores.%s", mf_text(ctx, group)));
    int64_t count = 0;
    return text && mf_parse_int(text, strlen(text), &count) ? count : 0;
}

/* Returns the work of a core. */
static int64_t measure_capacity(const task_graph *graph, mf_str group)
{
    mf_context *ctx = graph->ctx;
    name_times work = {.names = mf_groups_create(ctx, 1)};
    const int64_t stated_count = stated_core_count(ctx, group);
    limit found = {"capacity", group, 0, 0, MF_NULL_INT, NULL, 0};
    for (uint32_t task = 0; task < graph->task_count; task++) {
        if (graph->groups[task] != group)
            continue;
        const int64_t run_ns = mf_length_ns(graph->starts[task], graph->ends[task]);
        found.core_count += task == 0 || graph->tracks[task] != graph->tracks[task - 1];
        found.needs_ns = mf_add_ns(found.needs_ns, run_ns);
        add_time(&work, graph->names[task], run_ns);
    }
    found.core_count = MF_MAX(found.core_count, stated_count);
    found.core_count = MF_MAX(found.core_count, 1);
    found.tasks = largest_names(&work, &found.tasks_ns);
    found.needs_ns /= found.core_count;
    found.tasks_ns /= found.core_count;
    if (has_dependencies(graph))
        found.without_ns = replay_wall_ns(graph, group, 100);
    add_limit(graph, &found);
    return found.needs_ns;
}

static mf_status measure_gains(const task_graph *graph, const name_times *runs)
{
    const uint32_t *order = largest_first(runs);
    for (size_t i = 0; i < MF_MIN(runs->negated_ns.count, NAMED_TASKS); i++)
        MF_TRY(measure_gain(graph, CAUSE_COMPUTE, (mf_str)*mf_groups_key(&runs->names, order[i])));
    return measure_gain(graph, CAUSE_DISPATCH, MF_NULL_STR);
}

static mf_status measure_path(const task_graph *graph, int64_t capacity_ns)
{
    mf_context *ctx = graph->ctx;
    const task_path path = find_path(graph);
    mf_table *table = mf_table_create(ctx, &task_path_table);
    name_times runs = {.names = mf_groups_create(ctx, 1)};
    int64_t dispatch_ns = 0;
    for (size_t i = path.count; i-- > 0;) {
        const path_step *step = &path.items[i];
        MF_APPEND(
            ctx, table, mf_cell_int(mf_length_ns(graph->origin_ns, graph->starts[step->task])),
            mf_cell_str(graph->names[step->task]), mf_cell_str(graph->groups[step->task]),
            mf_cell_int(step->queue_ns), mf_cell_int(step->dispatch_ns), mf_cell_int(step->run_ns));
        add_time(&runs, graph->names[step->task], step->run_ns);
        dispatch_ns = mf_add_ns(dispatch_ns, step->dispatch_ns);
    }
    /* Without its dependencies the work would be spread evenly, and dispatch would remain. */
    const int64_t at_once_ns = replay_wall_ns(graph, NO_GROUP, 0);
    limit chain = {"dependencies",
                   MF_NULL_STR,
                   MF_NULL_INT,
                   replay_wall_ns(graph, EVERY_GROUP, 0),
                   mf_add_ns(graph->wall_ns, -MF_MAX(at_once_ns - capacity_ns, 0)),
                   NULL,
                   0};
    chain.tasks = largest_names(&runs, &chain.tasks_ns);
    add_limit(graph, &chain);
    add_limit(graph, &(limit){"dispatch", MF_NULL_STR, MF_NULL_INT, dispatch_ns, at_once_ns, NULL,
                              MF_NULL_INT});
    return measure_gains(graph, &runs);
}

mf_status measure_limits(mf_context *ctx)
{
    task_graph graph;
    if (!task_graph_read(ctx, &graph))
        return mf_skip(ctx, "the input is no task graph");
    if (mf_find_ints(mf_table_get(ctx, "spans"), "selected"))
        return mf_skip(ctx, "a task graph is judged only as a whole");
    mf_groups groups = mf_groups_create(ctx, 1);
    int64_t capacity_ns = 0;
    for (uint32_t task = 0; task < graph.task_count; task++) {
        const size_t known_count = groups.count;
        if (mf_groups_add(&groups, MF_KEY(graph.groups[task])) < known_count)
            continue;
        const int64_t work_ns = measure_capacity(&graph, graph.groups[task]);
        capacity_ns = MF_MAX(capacity_ns, work_ns);
    }
    if (asks_for_changes(ctx))
        return measure_asked_changes(&graph);
    return has_dependencies(&graph) ? measure_path(&graph, capacity_ns) : MF_OK;
}
