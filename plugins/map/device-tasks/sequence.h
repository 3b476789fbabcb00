/* A run of kernels as a sequence of tokens, in which steps and layers show as repetition. */
#ifndef DEVICE_TASKS_SEQUENCE_H
#define DEVICE_TASKS_SEQUENCE_H

#include "work.h"

typedef struct sequence {
    mf_context *ctx;
    const task *tasks; /* of the device */
    size_t count;
    uint32_t *task_at;   /* by position */
    uint32_t *token_at;  /* numbered in order of first appearance */
    mf_buckets by_token; /* the positions of each */
} sequence;

/* Of those tasks of the device, without the copies, which come and go. */
sequence sequence_create(const timeline *line, const device *self, const uint32_t *tasks,
                         size_t task_count);
void sequence_release(sequence *self);

static inline layer_part part_at(const sequence *self, size_t position)
{
    return (layer_part)self->tasks[self->task_at[position]].part;
}

static inline layer_part part_of_token(const sequence *self, size_t token)
{
    return part_at(self, mf_bucket(&self->by_token, token)[0]);
}

/* The usual distance between ascending positions, or 0 when they are not evenly spread. */
size_t usual_period(mf_context *ctx, const uint32_t *positions, size_t count);

/* A token that comes once in each layer, or MF_NO_GROUP. With `needs_stage`, only one of
 * attention or of the MoE block will do. */
uint32_t find_layer_anchor(const sequence *self, bool needs_stage);

#endif
