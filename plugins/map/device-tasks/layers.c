/* Layers from the repeating sequence of kernels within each step. */
#include "sequence.h"

/* How many kernels before its anchor a layer starts: as far back as the first two layers agree, and
 * then one more for a norm, which differs in the first layer as it adds no residual. */
static size_t find_lead(const sequence *kernels, const uint32_t *anchors)
{
    const size_t limit = MF_MIN(anchors[0], anchors[1] - anchors[0] - 1);
    const bool is_attention = part_at(kernels, anchors[0]) == PART_ATTENTION;
    for (size_t back = 1; back <= limit; back++) {
        const size_t first = anchors[0] - back, second = anchors[1] - back;
        const layer_part part = part_at(kernels, second);
        if (is_attention && (part == PART_EXPERTS || part == PART_MOE))
            return back - 1;
        if (kernels->token_at[first] != kernels->token_at[second])
            return part == PART_NORM && part_at(kernels, first) == PART_NORM ? back : back - 1;
    }
    return limit;
}

static void number_layers(const sequence *kernels, uint32_t token, task *tasks)
{
    const uint32_t *anchors = mf_bucket(&kernels->by_token, token);
    const size_t count = mf_bucket_size(&kernels->by_token, token);
    const size_t period = usual_period(kernels->ctx, anchors, count);
    const size_t lead = find_lead(kernels, anchors);
    for (size_t layer = 0; layer < count; layer++) {
        const size_t start = anchors[layer] - lead;
        size_t end = layer + 1 < count ? anchors[layer + 1] - lead : SIZE_MAX;
        /* What follows the last layer of a pass is not a part of it. */
        if (end - start > period * 3 / 2)
            end = MF_MIN(start + period, kernels->count);
        for (size_t position = start; position < end; position++)
            tasks[kernels->task_at[position]].layer = (int32_t)layer;
    }
}

/* A copy between two kernels of one layer is in it. */
static void place_copies(const device *self)
{
    for (size_t i = 1, end = 1; i < self->task_count; i = end + 1) {
        for (end = i; end < self->task_count && self->tasks[end].kind == MF_TASK_COPY;)
            end++;
        const task *before = &self->tasks[i - 1];
        if (end == self->task_count || self->tasks[end].step != before->step ||
            self->tasks[end].layer == NO_LAYER)
            continue;
        for (size_t copy = i; copy < end; copy++)
            self->tasks[copy].layer = before->layer;
    }
}

void find_layers(const timeline *line, const device *self)
{
    mf_context *ctx = line->ctx;
    uint32_t *step_of_task = MF_NEW(ctx, uint32_t, self->task_count);
    for (size_t i = 0; i < self->task_count && self->steps.count > 0; i++)
        step_of_task[i] = self->tasks[i].step;
    mf_buckets by_step =
        mf_bucket_rows(ctx, step_of_task, self->task_count, MF_MAX(self->steps.count, 1));
    for (size_t i = 0; i < by_step.count; i++) {
        sequence kernels =
            sequence_create(line, self, mf_bucket(&by_step, i), mf_bucket_size(&by_step, i));
        uint32_t token = find_layer_anchor(&kernels, true);
        if (token == MF_NO_GROUP)
            token = find_layer_anchor(&kernels, false);
        if (token != MF_NO_GROUP)
            number_layers(&kernels, token, self->tasks);
        sequence_release(&kernels);
    }
    place_copies(self);
    mf_buckets_release(ctx, &by_step);
    mf_free(ctx, step_of_task);
}
