/* The time of each step and of each layer. */
#include "parts.h"

typedef struct step_facts {
    int64_t number, batch, tokens, layer_count;
    mf_str mode, origin;
    mf_interval window;
    int64_t length_ns, period_ns;
} step_facts;

static int64_t covered_ns(const mf_intervals *set, mf_interval window)
{
    return mf_intervals_covered_ns(set, window.start_ns, window.end_ns);
}

static void add_step(mf_context *ctx, const device *owner, const step_facts *step)
{
    const int64_t compute_ns = covered_ns(&owner->compute, step->window);
    const int64_t comm_ns = covered_ns(&owner->comm, step->window);
    const int64_t work_ns = covered_ns(&owner->work, step->window);
    const int64_t busy_ns = covered_ns(&owner->busy, step->window);
    MF_APPEND(ctx, mf_table_create(ctx, &steps_table), mf_cell_int(owner->rank),
              mf_cell_str(owner->id), mf_cell_int(step->number), mf_cell_str(step->mode),
              mf_cell_int(step->batch), mf_cell_int(step->tokens), mf_cell_str(step->origin),
              mf_cell_int(step->layer_count ? step->layer_count : MF_NULL_INT),
              mf_cell_int(step->window.start_ns), mf_cell_int(step->length_ns),
              mf_cell_int(compute_ns), mf_cell_int(comm_ns),
              mf_cell_int(comm_ns - (work_ns - compute_ns)), mf_cell_int(work_ns - compute_ns),
              mf_cell_int(busy_ns - work_ns), mf_cell_int(step->length_ns - busy_ns),
              mf_cell_int(step->period_ns));
}

/* By step of the device; the last item is for the tasks outside steps. */
static int64_t *count_layers(const view *source, const device *owner)
{
    const size_t step_count = owner->steps.end - owner->steps.first;
    const int64_t *layers = mf_ints(source->ctx, source->tasks, "layer");
    int64_t *counts = MF_NEW(source->ctx, int64_t, step_count + 1);
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        const uint32_t row = source->step_rows[task];
        int64_t *count = &counts[row == MF_NO_GROUP ? step_count : row - owner->steps.first];
        *count = MF_MAX(*count, layers[task] + 1);
    }
    return counts;
}

void write_steps(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    const mf_table *steps = source->steps;
    const int64_t *layer_counts = count_layers(source, owner);
    if (owner->steps.first == owner->steps.end)
        add_step(ctx, owner,
                 &(step_facts){MF_NULL_INT, MF_NULL_INT, MF_NULL_INT, layer_counts[0],
                               .window = extent_of(&owner->periods),
                               .length_ns = mf_intervals_length_ns(&owner->periods),
                               .period_ns = MF_NULL_INT});
    for (size_t row = owner->steps.first; row < owner->steps.end; row++) {
        const mf_interval window = {mf_ints(ctx, steps, "start_ns")[row],
                                    mf_ints(ctx, steps, "end_ns")[row]};
        const int64_t period_ns =
            row + 1 < owner->steps.end
                ? mf_length_ns(window.start_ns, mf_ints(ctx, steps, "start_ns")[row + 1])
                : MF_NULL_INT;
        add_step(ctx, owner,
                 &(step_facts){.number = mf_ints(ctx, steps, "step")[row],
                               .batch = mf_ints(ctx, steps, "batch")[row],
                               .tokens = mf_ints(ctx, steps, "tokens")[row],
                               .layer_count = layer_counts[row - owner->steps.first],
                               .mode = mf_strs(ctx, steps, "mode")[row],
                               .origin = mf_strs(ctx, steps, "origin")[row],
                               .window = window,
                               .length_ns = mf_length_ns(window.start_ns, window.end_ns),
                               .period_ns = period_ns});
    }
}

/* One layer in one step. */
typedef struct layer_run {
    mf_interval window;
    int64_t compute_ns, expert_ns, exposed_ns;
} layer_run;

typedef struct layer_runs {
    MF_VECTOR(layer_run) runs;
    MF_VECTOR(uint32_t) layer_of_run;
    mf_groups layers; /* a mode and a number */
} layer_runs;

static void collect_runs(const view *source, const device *owner, layer_runs *self)
{
    mf_context *ctx = source->ctx;
    const int64_t *layers = mf_ints(ctx, source->tasks, "layer");
    const mf_str *modes = mf_strs(ctx, source->steps, "mode");
    const mf_str experts = mf_intern(ctx, "expert_matmul");
    const size_t first_run = self->runs.count;
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        if (layers[task] == MF_NULL_INT)
            continue;
        const uint32_t step = source->step_rows[task];
        const size_t index = first_run + mf_groups_add(&seen, MF_KEY(step, layers[task]));
        if (index >= self->runs.count) {
            MF_PUSH(ctx, &self->runs)->window = (mf_interval){source->starts[task], -INT64_MAX};
            *MF_PUSH(ctx, &self->layer_of_run) =
                mf_groups_add(&self->layers, MF_KEY(step == MF_NO_GROUP ? MF_NULL_STR : modes[step],
                                                    layers[task]));
        }
        layer_run *run = &self->runs.items[index];
        run->window.end_ns = MF_MAX(run->window.end_ns, source->ends[task]);
        if (source->kinds[task] != MF_TASK_COPY)
            add_ns(communicates(source, task) ? &run->exposed_ns : &run->compute_ns,
                   source->own_ns[task]);
        if (source->stages[task] == experts)
            add_ns(&run->expert_ns, source->own_ns[task]);
    }
    mf_groups_release(&seen);
}

static void add_layer(mf_context *ctx, const rank_view *rank, const layer_runs *self,
                      const mf_buckets *by_layer, size_t layer)
{
    const size_t count = mf_bucket_size(by_layer, layer);
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, count);
    layer_run sum = {0};
    for (size_t i = 0; i < count; i++) {
        const layer_run *run = &self->runs.items[mf_bucket(by_layer, layer)[i]];
        lengths_ns[i] = mf_length_ns(run->window.start_ns, run->window.end_ns);
        add_ns(&sum.compute_ns, run->compute_ns);
        add_ns(&sum.expert_ns, run->expert_ns);
        add_ns(&sum.exposed_ns, run->exposed_ns);
    }
    mf_sort_ints(ctx, lengths_ns, count);
    const int64_t *key = mf_groups_key(&self->layers, layer);
    MF_APPEND(ctx, mf_table_create(ctx, &layers_table), mf_cell_int(rank->number),
              mf_cell_str((mf_str)key[0]), mf_cell_int(key[1]), mf_cell_count(count),
              mf_cell_int(mf_quantile_sorted(lengths_ns, count, 0.5)),
              mf_cell_int(mf_quantile_sorted(lengths_ns, count, 0.99)),
              mf_cell_int(lengths_ns[count - 1]), mf_cell_int(mean_ns(sum.compute_ns, count)),
              mf_cell_int(mean_ns(sum.expert_ns, count)),
              mf_cell_int(mean_ns(sum.exposed_ns, count)));
    mf_free(ctx, lengths_ns);
}

void write_layers(const view *source, const rank_view *rank)
{
    mf_context *ctx = source->ctx;
    layer_runs self = {.layers = mf_groups_create(ctx, 2)};
    for (size_t i = 0; i < rank->device_count; i++)
        collect_runs(source, &rank->devices[i], &self);
    const mf_buckets by_layer =
        mf_bucket_rows(ctx, self.layer_of_run.items, self.runs.count, self.layers.count);
    for (size_t layer = 0; layer < by_layer.count; layer++)
        add_layer(ctx, rank, &self, &by_layer, layer);
}
