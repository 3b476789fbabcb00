#include "graph.h"

#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/timeline/cycles.h>

static bool declares_dependencies(mf_context *ctx)
{
    const mf_table *categories = mf_table_get(ctx, mf_categories_table.name);
    const mf_str wanted = mf_intern(ctx, mf_link_type_name(MF_LINK_DEPENDENCY));
    for (size_t row = 0; row < categories->row_count; row++) {
        if (mf_strs(ctx, categories, "link_type")[row] == wanted)
            return true;
    }
    return false;
}

static void read_links(task_graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *links = mf_table_get(ctx, "links");
    const mf_roles roles = mf_roles_read(ctx);
    const mf_str *cats = mf_strs(ctx, links, "cat");
    const int64_t *targets = mf_ints(ctx, links, "to_span");
    uint32_t *owners = MF_NEW(ctx, uint32_t, links->row_count);
    for (size_t row = 0; row < links->row_count; row++)
        owners[row] = mf_type_of_link(&roles, cats[row]) == MF_LINK_DEPENDENCY
                          ? (uint32_t)targets[row]
                          : MF_NO_GROUP;
    self->link_origins = mf_ints(ctx, links, "from_span");
    self->links = mf_bucket_rows(ctx, owners, links->row_count, self->task_count);
    mf_free(ctx, owners);
}

static bool follows_on_core(const task_graph *self, uint32_t task)
{
    return task > 0 && self->tracks[task - 1] == self->tracks[task];
}

static int64_t core_free_ns(const task_graph *self, uint32_t task)
{
    return follows_on_core(self, task) ? self->ends[task - 1] : self->origin_ns;
}

static uint32_t dependency(const task_graph *self, uint32_t task, size_t index)
{
    return (uint32_t)self->link_origins[mf_bucket(&self->links, task)[index]];
}

bool task_graph_read(mf_context *ctx, task_graph *self)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    if (spans->row_count == 0 || !declares_dependencies(ctx))
        return false;
    *self = (task_graph){.ctx = ctx,
                         .task_count = (uint32_t)spans->row_count,
                         .starts = mf_ints(ctx, spans, "start_ns"),
                         .ends = mf_ints(ctx, spans, "end_ns"),
                         .tracks = mf_ints(ctx, spans, "track"),
                         .names = mf_strs(ctx, spans, "name"),
                         .groups = MF_NEW(ctx, mf_str, spans->row_count),
                         .dispatch_ns = MF_NEW(ctx, int64_t, spans->row_count),
                         .origin_ns = INT64_MAX};
    read_links(self);
    const mf_str *groups = mf_strs(ctx, mf_table_get(ctx, "cores"), "core_group");
    const int64_t *cores = mf_ints(ctx, spans, "core");
    for (uint32_t task = 0; task < self->task_count; task++) {
        self->groups[task] = groups[cores[task]];
        self->origin_ns = MF_MIN(self->origin_ns, self->starts[task]);
    }
    for (uint32_t task = 0; task < self->task_count; task++) {
        int64_t ready_ns = core_free_ns(self, task);
        for (size_t i = 0; i < mf_bucket_size(&self->links, task); i++)
            ready_ns = MF_MAX(ready_ns, self->ends[dependency(self, task, i)]);
        self->dispatch_ns[task] = MF_MAX(mf_length_ns(ready_ns, self->starts[task]), 0);
        self->wall_ns = MF_MAX(self->wall_ns, mf_length_ns(self->origin_ns, self->ends[task]));
    }
    return true;
}

bool has_dependencies(const task_graph *self)
{
    return self->links.starts[self->task_count] > 0;
}

/* A node for each task, and a last one for the start of the run. */
static mf_wait_graph build(const task_graph *self, mf_str free_group)
{
    mf_wait_graph graph = mf_wait_graph_create(self->ctx);
    for (uint32_t task = 0; task < self->task_count; task++) {
        const int64_t start_ns = self->starts[task];
        mf_wait_graph_add_node(&graph);
        for (size_t i = 0; i < mf_bucket_size(&self->links, task); i++) {
            const uint32_t awaited = dependency(self, task, i);
            mf_wait_graph_add_wait(&graph, awaited, mf_length_ns(self->ends[awaited], start_ns));
        }
        if (follows_on_core(self, task) && free_group != EVERY_GROUP &&
            free_group != self->groups[task])
            mf_wait_graph_add_wait(&graph, task - 1, mf_length_ns(self->ends[task - 1], start_ns));
        mf_wait_graph_add_wait(&graph, self->task_count, mf_length_ns(self->origin_ns, start_ns));
    }
    mf_wait_graph_add_node(&graph);
    mf_wait_graph_finish(&graph);
    return graph;
}

int64_t *create_shifts(const task_graph *self)
{
    return MF_NEW(self->ctx, int64_t, self->task_count + (size_t)1);
}

int64_t replay_shifts(const task_graph *self, mf_str free_group, int64_t *shifts_ns)
{
    mf_wait_graph graph = build(self, free_group);
    mf_wait_graph_replay(&graph, shifts_ns, NULL);
    int64_t wall_ns = 0;
    for (uint32_t task = 0; task < self->task_count; task++)
        wall_ns = MF_MAX(
            wall_ns, mf_add_ns(mf_length_ns(self->origin_ns, self->ends[task]), shifts_ns[task]));
    mf_free(self->ctx, shifts_ns);
    mf_wait_graph_release(&graph);
    return wall_ns;
}

int64_t replay_wall_ns(const task_graph *self, mf_str free_group, int dispatch_pct)
{
    int64_t *shifts_ns = create_shifts(self);
    for (uint32_t task = 0; task < self->task_count; task++)
        shifts_ns[task] = mf_scale(self->dispatch_ns[task], dispatch_pct, 100);
    return replay_shifts(self, free_group, shifts_ns);
}

task_path find_path(const task_graph *self)
{
    mf_wait_graph graph = build(self, EVERY_GROUP);
    int64_t *shifts_ns = create_shifts(self);
    uint32_t task = 0;
    for (uint32_t other = 0; other < self->task_count; other++)
        task = self->ends[other] > self->ends[task] ? other : task;
    task_path path = {0};
    for (int64_t now_ns = self->ends[task]; task < self->task_count;) {
        const uint32_t blocker = mf_wait_graph_blocker(&graph, task, shifts_ns, NULL);
        const int64_t start_ns = MF_MIN(self->starts[task], now_ns);
        const int64_t ready_ns =
            blocker < self->task_count ? MF_MIN(self->ends[blocker], start_ns) : self->origin_ns;
        const int64_t free_ns = MF_MIN(MF_MAX(core_free_ns(self, task), ready_ns), start_ns);
        *MF_PUSH(self->ctx, &path) =
            (path_step){task, mf_length_ns(ready_ns, free_ns), mf_length_ns(free_ns, start_ns),
                        mf_length_ns(start_ns, now_ns)};
        now_ns = ready_ns;
        task = blocker;
    }
    mf_free(self->ctx, shifts_ns);
    mf_wait_graph_release(&graph);
    return path;
}
