/* The experts of one layer on ranks. Copies of an expert share its tokens evenly, and no rank holds
 * an expert twice. */
#ifndef EXPERTS_LAYOUT_H
#define EXPERTS_LAYOUT_H

#include <moeflow/sdk.h>

#define EMPTY_SLOT UINT32_MAX

/* Every rank has as many slots, every node as many ranks, and every group as many consecutive
 * experts. The copies of a group's experts are all on one node. */
typedef struct job_shape {
    size_t expert_count, rank_count, slots_per_rank, node_count, group_count;
} job_shape;

static inline size_t slot_count_of(const job_shape *shape)
{
    return shape->rank_count * shape->slots_per_rank;
}

typedef struct layout {
    mf_context *ctx;
    job_shape shape;
    const double *tokens; /* by expert */
    uint32_t *slots;      /* the expert in each, in rank order */
    uint32_t *copies;     /* by expert */
    bool *is_held;        /* by rank, then expert */
    double *rank_tokens;  /* as of `layout_weigh` */
} layout;

/* With empty slots. */
layout layout_create(mf_context *ctx, const job_shape *shape, const double *tokens);
void layout_release(layout *self);
/* `expert` may be EMPTY_SLOT. */
void layout_set(layout *self, size_t slot, uint32_t expert);
void layout_swap(layout *self, size_t slot, size_t other_slot);
/* Brings `rank_tokens` up to date, and returns the busiest rank. */
size_t layout_weigh(layout *self);

static inline bool layout_holds(const layout *self, size_t rank, uint32_t expert)
{
    return self->is_held[rank * self->shape.expert_count + expert];
}

static inline double copy_tokens(const layout *self, uint32_t expert)
{
    return self->tokens[expert] / self->copies[expert];
}

/* copies.c: how many copies each expert gets, on ranks of one node. */
uint32_t *choose_copies(mf_context *ctx, const job_shape *shape, const double *tokens);

/* relieve.c: moves experts within the nodes until no rank has more than `limit_tokens`, or the
 * busiest cannot be helped. With `present`, which may be NULL, moves that leave it count against
 * their gain. Returns the busiest rank's tokens. */
double relieve(layout *self, double limit_tokens, const layout *present);

/* balance.c: the most even layout that is found, with no regard for the present one. */
layout balance_freely(mf_context *ctx, const job_shape *shape, const double *tokens);

/* moves.c: writes to `slots` a layout near `present_slots`, which are those of as many ranks, whose
 * busiest rank has at most `limit_tokens`. `even` is one that keeps this limit. */
void balance_with_few_moves(const layout *even, double limit_tokens, const uint32_t *present_slots,
                            size_t present_slots_per_rank, uint32_t *slots);
/* How many of `slots` hold an expert that their rank does not have at present. */
size_t count_moves(mf_context *ctx, const job_shape *shape, const uint32_t *slots,
                   const uint32_t *present_slots, size_t present_slots_per_rank);

#endif
