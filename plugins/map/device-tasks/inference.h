/* Steps for a trace that marks none. Each function leaves the device alone when it finds none. */
#ifndef DEVICE_TASKS_INFERENCE_H
#define DEVICE_TASKS_INFERENCE_H

#include "work.h"

void add_step(mf_context *ctx, step_list *steps, int64_t number);

/* `is_graph_launch` goes by the names of launch calls. */
bool infer_from_graphs(const timeline *line, device *self, const bool *is_graph_launch);
bool infer_from_repetition(const timeline *line, device *self);

#endif
