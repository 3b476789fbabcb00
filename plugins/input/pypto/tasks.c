#include "tasks.h"

/* Edges that are followed, or links that are made. */
#define MAX_STEPS 50000000

/* Ids are unsigned 64-bit numbers, written as numbers in one file and as strings in the other. */
uint32_t task_of(task_set *self, mf_json_value id)
{
    uint64_t number = 0;
    for (size_t i = 0; i < id.size_bytes; i++)
        number = number * 10 + (uint64_t)(id.text[i] - '0');
    const uint32_t known = mf_groups_add(&self->ids, MF_KEY((int64_t)number));
    if (known == self->tasks.count)
        *MF_PUSH(self->ctx, &self->tasks) = (task){-1, -1};
    return known;
}

/* `kernel_ids` are those of the cube and of its two vector cores. */
void read_kernels(task_set *self, mf_json_value tasks)
{
    for (mf_json_items it = mf_json_items_of(&tasks); mf_json_advance(&it);) {
        const uint32_t number = task_of(self, mf_json_get(it.value, "task_id"));
        task *read = &self->tasks.items[number];
        const mf_json_value ids = mf_json_get(it.value, "kernel_ids");
        int64_t *kernel = &read->cube_kernel;
        for (mf_json_items id = mf_json_items_of(&ids); mf_json_advance(&id);
             kernel = &read->vector_kernel) {
            if (*kernel < 0)
                *kernel = mf_json_to_decimal(id.value, 0);
        }
    }
}

typedef struct linker {
    const task_set *set;
    mf_timeline *timeline;
    mf_str cat;
    mf_buckets blocks, edges; /* by task; the edges are those into it */
    MF_VECTOR(uint32_t) predecessors, stack;
    uint32_t *seen_by; /* the task whose predecessors were last searched, plus 1 */
    uint32_t *last_block, *longest_block;
    size_t step_count;
} linker;

/* Of a task's blocks, two can hold up its successors: the last to end, and the longest. */
static void choose_blocks(linker *self)
{
    const task_set *set = self->set;
    const block *blocks = set->blocks.items;
    self->last_block = MF_NEW(set->ctx, uint32_t, set->tasks.count);
    self->longest_block = MF_NEW(set->ctx, uint32_t, set->tasks.count);
    for (uint32_t span = 0; span < set->blocks.count; span++) {
        const block *own = &blocks[span];
        uint32_t *last = &self->last_block[own->task], *longest = &self->longest_block[own->task];
        const bool is_first = mf_bucket(&self->blocks, own->task)[0] == span;
        if (is_first || own->end_ns > blocks[*last].end_ns)
            *last = span;
        if (is_first ||
            own->end_ns - own->start_ns > blocks[*longest].end_ns - blocks[*longest].start_ns)
            *longest = span;
    }
}

static void link_blocks(linker *self, uint32_t from_task, uint32_t to_task)
{
    const uint32_t last = self->last_block[from_task], longest = self->longest_block[from_task];
    for (size_t i = 0; i < mf_bucket_size(&self->blocks, to_task); i++, self->step_count++) {
        const uint32_t span = mf_bucket(&self->blocks, to_task)[i];
        mf_timeline_add_link(self->timeline, last, span, self->cat);
        if (longest != last)
            mf_timeline_add_link(self->timeline, longest, span, self->cat);
    }
}

/* Edges pass through the tasks that run no kernel. */
static void link_task(linker *self, uint32_t to_task)
{
    self->seen_by[to_task] = to_task + 1;
    *MF_PUSH(self->set->ctx, &self->stack) = to_task;
    while (self->stack.count > 0 && self->step_count <= MAX_STEPS) {
        const uint32_t at = self->stack.items[--self->stack.count];
        for (size_t i = 0; i < mf_bucket_size(&self->edges, at) && self->step_count++ <= MAX_STEPS;
             i++) {
            const uint32_t from_task = self->predecessors.items[mf_bucket(&self->edges, at)[i]];
            if (self->seen_by[from_task] == to_task + 1)
                continue;
            self->seen_by[from_task] = to_task + 1;
            if (mf_bucket_size(&self->blocks, from_task) > 0)
                link_blocks(self, from_task, to_task);
            else
                *MF_PUSH(self->set->ctx, &self->stack) = from_task;
        }
    }
}

mf_status link_dependencies(task_set *set, mf_json_value edges, mf_timeline *timeline)
{
    mf_context *ctx = set->ctx;
    linker self = {.set = set, .timeline = timeline, .cat = mf_intern(ctx, DEPENDENCY_LINK)};
    MF_VECTOR(uint32_t) successors = {0};
    for (mf_json_items it = mf_json_items_of(&edges); mf_json_advance(&it);) {
        *MF_PUSH(ctx, &self.predecessors) = task_of(set, mf_json_get(it.value, "pred"));
        *MF_PUSH(ctx, &successors) = task_of(set, mf_json_get(it.value, "succ"));
    }
    uint32_t *owners = MF_NEW(ctx, uint32_t, set->blocks.count);
    for (size_t span = 0; span < set->blocks.count; span++)
        owners[span] = set->blocks.items[span].task;
    self.blocks = mf_bucket_rows(ctx, owners, set->blocks.count, set->tasks.count);
    self.edges = mf_bucket_rows(ctx, successors.items, successors.count, set->tasks.count);
    self.seen_by = MF_NEW(ctx, uint32_t, set->tasks.count);
    choose_blocks(&self);
    for (uint32_t to_task = 0; to_task < set->tasks.count; to_task++) {
        if (mf_bucket_size(&self.blocks, to_task) > 0)
            link_task(&self, to_task);
    }
    if (self.step_count <= MAX_STEPS)
        return MF_OK;
    mf_hint(ctx, "record fewer layers, or move deps.json away to analyze the times alone");
    return mf_fail(ctx, "%s: its tasks have more than %d dependencies", ctx->source->path,
                   MAX_STEPS);
}
