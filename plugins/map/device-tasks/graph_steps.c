/* A step for each launch of a graph that holds the whole model. */
#include "inference.h"

static bool is_in_graph(const timeline *line, const task *self, const bool *is_graph_launch)
{
    return self->launch_span != NO_SPAN && is_graph_launch[line->names[self->launch_span]];
}

/* Piecewise capture cuts the model at every attention, so its graphs are layers and not steps. */
static bool are_graphs_whole(const timeline *line, const device *self, const bool *is_graph_launch)
{
    size_t attention_inside = 0, attention_count = 0;
    for (const task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        attention_count += at->part == PART_ATTENTION;
        attention_inside += at->part == PART_ATTENTION && is_in_graph(line, at, is_graph_launch);
    }
    return attention_count == 0 || attention_inside * 2 > attention_count;
}

bool infer_from_graphs(const timeline *line, device *self, const bool *is_graph_launch)
{
    mf_context *ctx = line->ctx;
    mf_groups launches = mf_groups_create(ctx, 1);
    size_t graph_task_count = 0;
    for (const task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        if (is_in_graph(line, at, is_graph_launch)) {
            mf_groups_add(&launches, MF_KEY(at->launch_span));
            graph_task_count++;
        }
    }
    if (graph_task_count * 2 <= self->task_count || !are_graphs_whole(line, self, is_graph_launch))
        return false;

    /* Tasks outside graphs finish the step before them, unless they are enough for a step of their
     * own, as an eager prefill between decodes is. */
    const size_t eager_step_tasks = MF_MAX(graph_task_count / launches.count * 3 / 4, 8);
    uint32_t *step_of_launch = MF_NEW(ctx, uint32_t, launches.count); /* from 1 */
    for (size_t i = 0, end = 0; i < self->task_count; i = end) {
        for (end = i; end < self->task_count; end++) {
            if (is_in_graph(line, &self->tasks[end], is_graph_launch))
                break;
        }
        uint32_t *known = NULL;
        if (end == i)
            known =
                &step_of_launch[mf_groups_find(&launches, MF_KEY(self->tasks[end++].launch_span))];
        if (known ? *known == 0 : end - i >= eager_step_tasks)
            add_step(ctx, &self->steps, (int64_t)self->steps.count);
        if (known && *known == 0)
            *known = (uint32_t)self->steps.count;
        const uint32_t place = known ? *known : (uint32_t)self->steps.count;
        for (size_t member = i; member < end; member++)
            self->tasks[member].step = place ? place - 1 : NO_STEP;
    }
    return true;
}
