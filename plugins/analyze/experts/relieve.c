/* A descent on the sum of squares of what the ranks have above a limit. Each step helps the busiest
 * rank, by a swap of two slots or by giving one slot to another expert, and makes no rank as busy
 * as that one was. */
#include "layout.h"

/* Bounds the time for one layer, in candidates. The usual shapes need a tenth of it. */
#define MAX_CANDIDATES 4000000
/* Of the busiest rank's tokens. Smaller gains are rounding errors. */
#define LEAST_RELIEF 1e-9
/* A step that moves no further weights is worth this many that move one expert. */
#define FREE_STEP_FACTOR 2

typedef struct step {
    double worth;
    size_t slot, other_slot; /* are swapped, unless `expert` takes `slot` */
    uint32_t expert;
} step;

typedef struct descent {
    layout *now;
    const layout *present;
    double limit_tokens, ceiling_tokens;
    size_t busiest, first_slot, end_slot; /* the slots are those of its node */
    double *slot_tokens;
    uint32_t *first_slots, *next_slots; /* link the copies of each expert */
    size_t candidate_count;
    step best;
} descent;

static double strain_of(const descent *self, double tokens)
{
    const double excess = MF_MAX(tokens - self->limit_tokens, 0);
    return excess * excess;
}

static int move_cost(const descent *self, size_t rank, uint32_t leaving, uint32_t arriving)
{
    return self->present ? layout_holds(self->present, rank, leaving) -
                               layout_holds(self->present, rank, arriving)
                         : 0;
}

static void consider(descent *self, double gain, int cost, step candidate)
{
    candidate.worth = cost > 0 ? gain / cost : gain * FREE_STEP_FACTOR;
    if (candidate.worth > self->best.worth)
        self->best = candidate;
}

static void try_swaps(descent *self, size_t slot)
{
    const layout *now = self->now;
    const size_t width = now->shape.slots_per_rank;
    const uint32_t expert = now->slots[slot];
    const double busiest_tokens = now->rank_tokens[self->busiest];
    for (size_t rank = self->first_slot / width; rank < self->end_slot / width; rank++) {
        const double tokens = now->rank_tokens[rank];
        if (layout_holds(now, rank, expert))
            continue;
        for (size_t other = rank * width; other < (rank + 1) * width; other++) {
            const double shifted = self->slot_tokens[slot] - self->slot_tokens[other];
            if (busiest_tokens - shifted >= self->ceiling_tokens ||
                tokens + shifted >= self->ceiling_tokens ||
                layout_holds(now, self->busiest, now->slots[other]))
                continue;
            consider(self,
                     strain_of(self, busiest_tokens) - strain_of(self, busiest_tokens - shifted) +
                         strain_of(self, tokens) - strain_of(self, tokens + shifted),
                     move_cost(self, self->busiest, expert, now->slots[other]) +
                         move_cost(self, rank, now->slots[other], expert),
                     (step){0, slot, other, EMPTY_SLOT});
        }
    }
    self->candidate_count += self->end_slot - self->first_slot;
}

/* The other copies of the slot's expert get heavier, and those of `expert` lighter. */
static void try_replacement(descent *self, size_t slot, uint32_t expert)
{
    const layout *now = self->now;
    const size_t width = now->shape.slots_per_rank;
    const uint32_t donor = now->slots[slot];
    if (now->copies[donor] < 2 || layout_holds(now, slot / width, expert))
        return;
    const double rise = self->slot_tokens[slot] / (now->copies[donor] - 1);
    const double new_tokens = now->tokens[expert] / (now->copies[expert] + 1);
    const double fall = copy_tokens(now, expert) - new_tokens;
    double gain = 0;
    self->candidate_count += now->copies[donor] + now->copies[expert];
    for (uint32_t each = self->first_slots[donor]; each != EMPTY_SLOT;
         each = self->next_slots[each]) {
        const double tokens = now->rank_tokens[each / width];
        const double changed =
            each == slot ? tokens - self->slot_tokens[slot] + new_tokens
                         : tokens + rise - (layout_holds(now, each / width, expert) ? fall : 0);
        if (changed >= self->ceiling_tokens)
            return;
        gain += strain_of(self, tokens) - strain_of(self, changed);
    }
    for (uint32_t each = self->first_slots[expert]; each != EMPTY_SLOT;
         each = self->next_slots[each]) {
        const double tokens = now->rank_tokens[each / width];
        if (layout_holds(now, each / width, donor))
            continue;
        if (each / width == self->busiest && tokens - fall >= self->ceiling_tokens)
            return;
        gain += strain_of(self, tokens) - strain_of(self, tokens - fall);
    }
    consider(self, gain, move_cost(self, slot / width, donor, expert), (step){0, slot, 0, expert});
}

static void try_replacements(descent *self, size_t own_slot)
{
    const uint32_t *slots = self->now->slots;
    for (size_t slot = self->first_slot; slot < self->end_slot; slot++) {
        try_replacement(self, slot, slots[own_slot]);
        if (self->first_slots[slots[slot]] == slot)
            try_replacement(self, own_slot, slots[slot]);
    }
}

static void look_around(descent *self)
{
    const layout *now = self->now;
    const size_t node_slots = slot_count_of(&now->shape) / now->shape.node_count;
    self->ceiling_tokens = now->rank_tokens[self->busiest] * (1 - LEAST_RELIEF);
    self->first_slot = self->busiest * now->shape.slots_per_rank / node_slots * node_slots;
    self->end_slot = self->first_slot + node_slots;
    self->best = (step){0};
    for (size_t slot = self->first_slot; slot < self->end_slot; slot++)
        self->first_slots[now->slots[slot]] = EMPTY_SLOT;
    for (size_t slot = self->first_slot; slot < self->end_slot; slot++) {
        const uint32_t expert = now->slots[slot];
        self->slot_tokens[slot] = copy_tokens(now, expert);
        self->next_slots[slot] = self->first_slots[expert];
        self->first_slots[expert] = (uint32_t)slot;
    }
}

/* Without a present layout the copies were chosen with care, so swaps come first. */
static bool take_step(descent *self)
{
    const size_t width = self->now->shape.slots_per_rank;
    const size_t first = self->busiest * width;
    look_around(self);
    for (size_t slot = first; slot < first + width; slot++)
        try_swaps(self, slot);
    const bool may_replace = self->present || (self->best.worth == 0 && width > 2);
    for (size_t slot = first; may_replace && slot < first + width; slot++)
        try_replacements(self, slot);
    if (self->best.worth == 0)
        return false;
    if (self->best.expert == EMPTY_SLOT)
        layout_swap(self->now, self->best.slot, self->best.other_slot);
    else
        layout_set(self->now, self->best.slot, self->best.expert);
    return true;
}

double relieve(layout *self, double limit_tokens, const layout *present)
{
    mf_context *ctx = self->ctx;
    descent state = {self,
                     present,
                     limit_tokens,
                     .busiest = layout_weigh(self),
                     .slot_tokens = MF_NEW(ctx, double, slot_count_of(&self->shape)),
                     .first_slots = MF_NEW(ctx, uint32_t, self->shape.expert_count),
                     .next_slots = MF_NEW(ctx, uint32_t, slot_count_of(&self->shape))};
    while (self->rank_tokens[state.busiest] > limit_tokens &&
           state.candidate_count < MAX_CANDIDATES && take_step(&state))
        state.busiest = layout_weigh(self);
    mf_free(ctx, state.slot_tokens);
    mf_free(ctx, state.first_slots);
    mf_free(ctx, state.next_slots);
    return self->rank_tokens[state.busiest];
}
