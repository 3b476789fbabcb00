/* Groups go to nodes as experts go to the ranks of a node: the heaviest first, each to the lightest
 * place with room, and then `relieve` evens out the rest. */
#include "layout.h"

/* Above the mean. No two loads agree more closely than this. */
#define EVEN_ENOUGH 1e-4

typedef struct packer {
    layout *out;
    const uint32_t *copies;
    size_t *filled; /* by rank */
} packer;

static int compare_heaviest_first(const void *user, uint32_t a, uint32_t b)
{
    const packer *self = user;
    return MF_COMPARE(self->out->tokens[b] / self->copies[b],
                      self->out->tokens[a] / self->copies[a]);
}

static void add_copy(packer *self, size_t rank, uint32_t expert)
{
    layout_set(self->out, rank * self->out->shape.slots_per_rank + self->filled[rank]++, expert);
    self->out->rank_tokens[rank] += self->out->tokens[expert] / self->copies[expert];
}

/* Every rank with room has the expert already. A full one that lacks it makes room, with the
 * lightest of its experts that the other lacks; it has one, since it holds more. */
static void squeeze_in(packer *self, size_t roomy_rank, uint32_t expert)
{
    layout *out = self->out;
    size_t rank = 0;
    while (layout_holds(out, rank, expert))
        rank++;
    size_t slot = (rank + 1) * out->shape.slots_per_rank - 1;
    while (layout_holds(out, roomy_rank, out->slots[slot]))
        slot--;
    add_copy(self, roomy_rank, out->slots[slot]);
    layout_set(out, slot, expert);
}

static void place_copy(packer *self, uint32_t expert)
{
    const layout *out = self->out;
    size_t lightest = SIZE_MAX;
    size_t roomy_rank = 0;
    for (size_t rank = 0; rank < out->shape.rank_count; rank++) {
        if (self->filled[rank] == out->shape.slots_per_rank)
            continue;
        roomy_rank = rank;
        if ((lightest == SIZE_MAX || out->rank_tokens[rank] < out->rank_tokens[lightest]) &&
            !layout_holds(out, rank, expert))
            lightest = rank;
    }
    if (lightest == SIZE_MAX)
        squeeze_in(self, roomy_rank, expert);
    else
        add_copy(self, lightest, expert);
}

static layout balance_node(mf_context *ctx, size_t expert_count, size_t rank_count,
                           size_t slots_per_rank, const double *tokens)
{
    const job_shape shape = {expert_count, rank_count, slots_per_rank, 1, 1};
    layout out = layout_create(ctx, &shape, tokens);
    uint32_t *copies = choose_copies(ctx, &shape, tokens);
    packer self = {&out, copies, MF_NEW(ctx, size_t, rank_count)};
    uint32_t *order = mf_row_numbers(ctx, expert_count);
    mf_sort_rows(ctx, order, expert_count, compare_heaviest_first, &self);
    double total_tokens = 0;
    for (const uint32_t *expert = order; expert < order + expert_count; expert++) {
        total_tokens += tokens[*expert];
        for (size_t i = 0; i < copies[*expert]; i++)
            place_copy(&self, *expert);
    }
    relieve(&out, total_tokens / (double)rank_count * (1 + EVEN_ENOUGH), NULL);
    mf_free(ctx, copies);
    mf_free(ctx, self.filled);
    mf_free(ctx, order);
    return out;
}

static void fill_node(layout *out, size_t node, const uint32_t *groups)
{
    const job_shape *shape = &out->shape;
    const size_t group_size = shape->expert_count / shape->group_count;
    const size_t expert_count = shape->expert_count / shape->node_count;
    uint32_t *experts = MF_NEW(out->ctx, uint32_t, expert_count);
    double *tokens = MF_NEW(out->ctx, double, expert_count);
    for (size_t i = 0; i < expert_count; i++) {
        experts[i] = (uint32_t)(groups[i / group_size] * group_size + i % group_size);
        tokens[i] = out->tokens[experts[i]];
    }
    layout part = balance_node(out->ctx, expert_count, shape->rank_count / shape->node_count,
                               shape->slots_per_rank, tokens);
    const size_t slot_count = slot_count_of(&part.shape);
    for (size_t slot = 0; slot < slot_count; slot++)
        layout_set(out, node * slot_count + slot, experts[part.slots[slot]]);
    layout_release(&part);
    mf_free(out->ctx, experts);
    mf_free(out->ctx, tokens);
}

layout balance_freely(mf_context *ctx, const job_shape *shape, const double *tokens)
{
    const size_t groups_per_node = shape->group_count / shape->node_count;
    double *group_tokens = MF_NEW(ctx, double, shape->group_count);
    for (size_t expert = 0; expert < shape->expert_count; expert++)
        group_tokens[expert * shape->group_count / shape->expert_count] += tokens[expert];
    layout groups =
        balance_node(ctx, shape->group_count, shape->node_count, groups_per_node, group_tokens);
    layout out = layout_create(ctx, shape, tokens);
    for (size_t node = 0; node < shape->node_count; node++)
        fill_node(&out, node, groups.slots + node * groups_per_node);
    layout_release(&groups);
    mf_free(ctx, group_tokens);
    return out;
}
