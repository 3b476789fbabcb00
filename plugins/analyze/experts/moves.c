/* Two ways lead to a layout that is even and near the present one: to relieve the present layout,
 * and to renumber the ranks of the most even one. The way with fewer moves is taken. */
#include "layout.h"

#include <string.h>

/* An expert that a rank holds twice leaves a slot empty. */
static layout read_present(mf_context *ctx, const job_shape *shape, const double *tokens,
                           const uint32_t *slots, size_t slots_per_rank)
{
    job_shape own = *shape;
    own.slots_per_rank = slots_per_rank;
    layout present = layout_create(ctx, &own, tokens);
    for (size_t slot = 0; slot < slot_count_of(&own); slot++) {
        if (!layout_holds(&present, slot / slots_per_rank, slots[slot]))
            layout_set(&present, slot, slots[slot]);
    }
    return present;
}

static size_t moves_between(const layout *present, const job_shape *shape, const uint32_t *slots)
{
    size_t count = 0;
    for (size_t slot = 0; slot < slot_count_of(shape); slot++)
        count += !layout_holds(present, slot / shape->slots_per_rank, slots[slot]);
    return count;
}

size_t count_moves(mf_context *ctx, const job_shape *shape, const uint32_t *slots,
                   const uint32_t *present_slots, size_t present_slots_per_rank)
{
    layout present = read_present(ctx, shape, NULL, present_slots, present_slots_per_rank);
    const size_t count = moves_between(&present, shape, slots);
    layout_release(&present);
    return count;
}

/* The node of each group, or NULL unless every node has its share of whole groups. */
static size_t *nodes_of_groups(const layout *present)
{
    const job_shape *shape = &present->shape;
    const size_t node_slots = slot_count_of(shape) / shape->node_count;
    size_t *nodes = MF_NEW(present->ctx, size_t, shape->group_count);
    memset(nodes, 0xff, shape->group_count * sizeof *nodes);
    for (size_t node = 0; node < shape->node_count; node++) {
        size_t group_count = 0;
        for (size_t slot = node * node_slots; slot < (node + 1) * node_slots; slot++) {
            if (present->slots[slot] == EMPTY_SLOT)
                continue;
            size_t *home = &nodes[present->slots[slot] * shape->group_count / shape->expert_count];
            if (*home != SIZE_MAX && *home != node)
                return NULL;
            group_count += *home == SIZE_MAX;
            *home = node;
        }
        if (group_count != shape->group_count / shape->node_count)
            return NULL;
    }
    return nodes;
}

/* The lightest rank with an empty slot gets a copy of the heaviest expert of its node that it
 * lacks. Returns false when no slot is empty. */
static bool fill_slot(layout *self, const size_t *nodes)
{
    const job_shape *shape = &self->shape;
    size_t slot = SIZE_MAX;
    size_t rank = 0;
    layout_weigh(self);
    for (size_t each = 0; each < slot_count_of(shape); each++) {
        if (self->slots[each] == EMPTY_SLOT &&
            (slot == SIZE_MAX ||
             self->rank_tokens[each / shape->slots_per_rank] < self->rank_tokens[rank])) {
            slot = each;
            rank = each / shape->slots_per_rank;
        }
    }
    uint32_t heaviest = EMPTY_SLOT;
    for (uint32_t expert = 0; slot != SIZE_MAX && expert < shape->expert_count; expert++) {
        if (nodes[expert * shape->group_count / shape->expert_count] ==
                rank * shape->node_count / shape->rank_count &&
            !layout_holds(self, rank, expert) &&
            (heaviest == EMPTY_SLOT || copy_tokens(self, expert) > copy_tokens(self, heaviest)))
            heaviest = expert;
    }
    if (heaviest != EMPTY_SLOT)
        layout_set(self, slot, heaviest);
    return heaviest != EMPTY_SLOT;
}

static bool relieve_present(const layout *present, double limit_tokens, layout *out)
{
    const size_t width = present->shape.slots_per_rank;
    size_t *nodes = width <= out->shape.slots_per_rank ? nodes_of_groups(present) : NULL;
    if (!nodes)
        return false;
    for (size_t slot = 0; slot < slot_count_of(&present->shape); slot++)
        layout_set(out, slot / width * out->shape.slots_per_rank + slot % width,
                   present->slots[slot]);
    while (fill_slot(out, nodes))
        continue;
    mf_free(out->ctx, nodes);
    return relieve(out, limit_tokens, present) <= limit_tokens;
}

/* Consecutive ranks: a node, or a single rank. */
typedef struct blocks {
    size_t count, ranks_per_block, first_rank, first_present_rank;
} blocks;

/* For each block of `from`, the block of `present` that it becomes, greedily by shared experts. */
static uint32_t *match_blocks(const layout *from, const layout *present, blocks range)
{
    mf_context *ctx = from->ctx;
    const size_t width = from->shape.slots_per_rank;
    const size_t rank_count = range.count * range.ranks_per_block;
    int64_t *lacking = MF_NEW(ctx, int64_t, range.count * range.count);
    for (size_t slot = 0; slot < rank_count * width; slot++) {
        const uint32_t expert = from->slots[range.first_rank * width + slot];
        int64_t *row = lacking + slot / width / range.ranks_per_block * range.count;
        for (size_t rank = 0; rank < rank_count; rank++) {
            if (layout_holds(present, range.first_present_rank + rank, expert))
                row[rank / range.ranks_per_block]--;
        }
    }
    uint32_t *pairs = mf_row_numbers(ctx, range.count * range.count);
    mf_sort_rows_by_key(ctx, pairs, range.count * range.count, lacking);
    uint32_t *matches = MF_NEW(ctx, uint32_t, range.count);
    bool *is_matched = MF_NEW(ctx, bool, 2 * range.count);
    for (const uint32_t *pair = pairs; pair < pairs + range.count * range.count; pair++) {
        const size_t own = *pair / range.count;
        const size_t other = *pair % range.count;
        if (!is_matched[own] && !is_matched[range.count + other]) {
            is_matched[own] = is_matched[range.count + other] = true;
            matches[own] = (uint32_t)other;
        }
    }
    mf_free(ctx, lacking);
    mf_free(ctx, pairs);
    mf_free(ctx, is_matched);
    return matches;
}

static void renumber(const layout *even, const layout *present, layout *out)
{
    const size_t width = even->shape.slots_per_rank;
    const size_t node_ranks = even->shape.rank_count / even->shape.node_count;
    uint32_t *nodes = match_blocks(even, present, (blocks){even->shape.node_count, node_ranks});
    for (size_t node = 0; node < even->shape.node_count; node++) {
        const blocks range = {node_ranks, 1, node * node_ranks, nodes[node] * node_ranks};
        uint32_t *ranks = match_blocks(even, present, range);
        for (size_t i = 0; i < node_ranks * width; i++)
            layout_set(out, (range.first_present_rank + ranks[i / width]) * width + i % width,
                       even->slots[range.first_rank * width + i]);
        mf_free(even->ctx, ranks);
    }
    mf_free(even->ctx, nodes);
}

/* Swaps the newcomer in `slot` for an expert that its rank had, if that saves a move. */
static bool undo_move(layout *self, const layout *present, double limit_tokens, size_t slot)
{
    const size_t width = self->shape.slots_per_rank;
    const size_t node_slots = slot_count_of(&self->shape) / self->shape.node_count;
    const size_t rank = slot / width;
    const uint32_t newcomer = self->slots[slot];
    const size_t first = slot / node_slots * node_slots;
    for (size_t other = first; other < first + node_slots; other++) {
        const uint32_t expert = self->slots[other];
        if (!layout_holds(present, rank, expert) || layout_holds(self, rank, expert))
            continue;
        const size_t other_rank = other / width;
        const double shifted = copy_tokens(self, expert) - copy_tokens(self, newcomer);
        if (layout_holds(self, other_rank, newcomer) ||
            layout_holds(present, other_rank, expert) >
                layout_holds(present, other_rank, newcomer) ||
            self->rank_tokens[rank] + shifted > limit_tokens ||
            self->rank_tokens[other_rank] - shifted > limit_tokens)
            continue;
        layout_swap(self, slot, other);
        self->rank_tokens[rank] += shifted;
        self->rank_tokens[other_rank] -= shifted;
        return true;
    }
    return false;
}

static size_t undo_needless_moves(layout *self, const layout *present, double limit_tokens)
{
    layout_weigh(self);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t slot = 0; slot < slot_count_of(&self->shape); slot++)
            has_changed |=
                !layout_holds(present, slot / self->shape.slots_per_rank, self->slots[slot]) &&
                undo_move(self, present, limit_tokens, slot);
    }
    return moves_between(present, &self->shape, self->slots);
}

/* vllm-ascend refuses an update in which an expert changes its slot within a rank. */
static void keep_slots(layout *self, const layout *present)
{
    const size_t width = self->shape.slots_per_rank;
    for (size_t slot = 0; slot < slot_count_of(&self->shape); slot++) {
        const size_t rank = slot / width;
        const uint32_t expert =
            slot % width < present->shape.slots_per_rank
                ? present->slots[rank * present->shape.slots_per_rank + slot % width]
                : EMPTY_SLOT;
        if (expert == EMPTY_SLOT || !layout_holds(self, rank, expert))
            continue;
        uint32_t *place = self->slots + rank * width;
        while (*place != expert)
            place++;
        *place = self->slots[slot];
        self->slots[slot] = expert;
    }
}

void balance_with_few_moves(const layout *even, double limit_tokens, const uint32_t *present_slots,
                            size_t present_slots_per_rank, uint32_t *slots)
{
    mf_context *ctx = even->ctx;
    layout present =
        read_present(ctx, &even->shape, even->tokens, present_slots, present_slots_per_rank);
    layout relieved = layout_create(ctx, &even->shape, even->tokens);
    layout renumbered = layout_create(ctx, &even->shape, even->tokens);
    renumber(even, &present, &renumbered);
    const size_t move_count = undo_needless_moves(&renumbered, &present, limit_tokens);
    layout *chosen = relieve_present(&present, limit_tokens, &relieved) &&
                             undo_needless_moves(&relieved, &present, limit_tokens) <= move_count
                         ? &relieved
                         : &renumbered;
    keep_slots(chosen, &present);
    memcpy(slots, chosen->slots, slot_count_of(&even->shape) * sizeof *slots);
    layout_release(&present);
    layout_release(&relieved);
    layout_release(&renumbered);
}
