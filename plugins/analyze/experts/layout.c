#include "layout.h"

layout layout_create(mf_context *ctx, const job_shape *shape, const double *tokens)
{
    const layout self = {ctx,
                         *shape,
                         tokens,
                         MF_NEW(ctx, uint32_t, slot_count_of(shape)),
                         MF_NEW(ctx, uint32_t, shape->expert_count),
                         MF_NEW(ctx, bool, shape->rank_count * shape->expert_count),
                         MF_NEW(ctx, double, shape->rank_count)};
    for (size_t slot = 0; slot < slot_count_of(shape); slot++)
        self.slots[slot] = EMPTY_SLOT;
    return self;
}

void layout_release(layout *self)
{
    mf_free(self->ctx, self->slots);
    mf_free(self->ctx, self->copies);
    mf_free(self->ctx, self->is_held);
    mf_free(self->ctx, self->rank_tokens);
}

void layout_set(layout *self, size_t slot, uint32_t expert)
{
    bool *is_held = self->is_held + slot / self->shape.slots_per_rank * self->shape.expert_count;
    const uint32_t former = self->slots[slot];
    if (former != EMPTY_SLOT) {
        is_held[former] = false;
        self->copies[former]--;
    }
    self->slots[slot] = expert;
    if (expert != EMPTY_SLOT) {
        is_held[expert] = true;
        self->copies[expert]++;
    }
}

void layout_swap(layout *self, size_t slot, size_t other_slot)
{
    const uint32_t expert = self->slots[slot];
    const uint32_t other = self->slots[other_slot];
    layout_set(self, other_slot, EMPTY_SLOT);
    layout_set(self, slot, other);
    layout_set(self, other_slot, expert);
}

size_t layout_weigh(layout *self)
{
    const uint32_t *slot = self->slots;
    size_t busiest = 0;
    for (size_t rank = 0; rank < self->shape.rank_count; rank++) {
        double tokens = 0;
        for (const uint32_t *end = slot + self->shape.slots_per_rank; slot < end; slot++)
            tokens += *slot == EMPTY_SLOT ? 0 : copy_tokens(self, *slot);
        self->rank_tokens[rank] = tokens;
        busiest = tokens > self->rank_tokens[busiest] ? rank : busiest;
    }
    return busiest;
}
