/* Gives the dense matmuls of a layer the shapes of --model. Between two attention kernels a stream
 * runs the output projection, the layer's own matmuls, and the next layer's QKV projection; the
 * shapes are given only where the count of matmuls there is the one that the model needs. */
#include "trace.h"

#include <math.h>

#define MAX_MATMULS 6

typedef struct stretch {
    uint32_t matmuls[MAX_MATMULS];
    size_t count;
    bool follows_attention, has_experts;
} stretch;

typedef struct dense_shaper {
    trace *run;
    double tp;
    size_t shaped_count;
    mf_groups text_keys;
    MF_VECTOR(operator_call) described;
} dense_shaper;

static void describe(dense_shaper *self, uint32_t task, const char *op, double depth,
                     double columns, const char *type)
{
    trace *run = self->run;
    mf_context *ctx = run->ctx;
    const int64_t tokens = step_size_of_task(run, task).tokens;
    if (run->call_of_task[task] != NO_CALL || tokens <= 0 || !type || isnan(depth + columns))
        return;
    const mf_str name = mf_intern(ctx, op);
    const uint32_t index = mf_groups_add(&self->text_keys, MF_KEY(name, tokens));
    if (index == self->described.count)
        *MF_PUSH(ctx, &self->described) = (operator_call){
            name,
            mf_intern(ctx, mf_format(ctx, "[[%lld, %.0f], [%.0f, %.0f]]", (long long)tokens, depth,
                                     depth, columns)),
            mf_intern(ctx, mf_format(ctx, "%s;%s", type, type)), MF_NULL_STR, SHAPES_CONFIGURED};
    run->call_of_task[task] = (uint32_t)run->calls.count;
    *MF_PUSH(ctx, &run->calls) = self->described.items[index];
    self->shaped_count++;
}

static void describe_stretch(dense_shaper *self, const stretch *found)
{
    const model_config *model = &self->run->asked->model;
    const bool has_shared = model->shared_width > 0;
    if (!found->follows_attention || found->count != (!found->has_experts ? 4U
                                                      : has_shared        ? 5U
                                                                          : 3U))
        return;
    const uint32_t *tasks = found->matmuls;
    const double queries = model->heads / self->tp * model->head_width;
    const double keys = ceil(model->kv_heads / self->tp) * model->head_width;
    describe(self, tasks[0], "model::attention_output", queries, model->hidden, model->dense_type);
    describe(self, tasks[found->count - 1], "model::qkv", model->hidden, queries + 2 * keys,
             model->dense_type);
    if (!found->has_experts) {
        const double width = ceil(model->dense_width / self->tp);
        describe(self, tasks[1], "model::gate_up", model->hidden,
                 model->experts.of[EXPERT_GATES] * width, model->dense_type);
        describe(self, tasks[2], "model::down", width, model->hidden, model->dense_type);
    } else if (!has_shared && model->dp == 1) {
        describe(self, tasks[1], "model::router", model->hidden, model->experts.of[EXPERT_ROUTED],
                 model->type);
    }
}

mf_status shape_dense_matmuls(trace *self)
{
    mf_context *ctx = self->ctx;
    const model_config *model = &self->asked->model;
    if (!model->path || !model->has_plain_attention)
        return MF_OK;
    dense_shaper state = {self, .text_keys = mf_groups_create(ctx, 2)};
    MF_TRY(model_tensor_ranks(ctx, model, self->world_size, &state.tp));
    const mf_str attention = mf_intern(ctx, STAGE_ATTENTION),
                 dense = mf_intern(ctx, STAGE_DENSE_MATMUL),
                 experts = mf_intern(ctx, STAGE_EXPERT_MATMUL);
    MF_VECTOR(stretch) stretches = {0}; /* by lane */
    for (uint32_t task = 0; task < self->count; task++) {
        while (stretches.count <= self->lanes[task])
            (void)MF_PUSH(ctx, &stretches);
        stretch *open = &stretches.items[self->lanes[task]];
        if (self->stages[task] == attention) {
            if (open->count > 0 && self->steps[open->matmuls[0]] == self->steps[task])
                describe_stretch(&state, open);
            *open = (stretch){.follows_attention = true};
        } else if (self->stages[task] == dense && open->count < MAX_MATMULS &&
                   !pattern_finds(self->patterns, PATTERN_MATMUL_HELPERS, self->names[task])) {
            open->matmuls[open->count++] = task;
        }
        open->has_experts |= self->stages[task] == experts;
    }
    if (state.shaped_count > 0)
        add_shape_note(
            ctx,
            mf_tr(ctx,
                  "%zu dense matmul(s) take their shapes from %s, with tp %.0f, by their order in "
                  "the layer. Their rows are the step's tokens, without the padding of a graph.",
                  state.shaped_count, mf_path_name(model->path), state.tp));
    return MF_OK;
}
