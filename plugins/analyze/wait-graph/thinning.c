/* A large job cannot keep every launch in its graph. A wait that is dropped lets its lane run early
 * until the next one that is kept. So wherever another lane, or an exchange, depends on a lane, the
 * last wait before that moment stays, and the critical path is that of the whole graph. */
#include "source.h"

typedef MF_VECTOR(moment) moment_list;

static void add_cuts(worker *self, lane *own, uint32_t index, moment_list *open)
{
    const source *owner = self->source;
    mf_context *ctx = owner->ctx;
    *MF_PUSH(ctx, open) = (moment){index, own->end_ns};
    for (size_t i = 0; i < self->step_starts_ns.count; i++)
        *MF_PUSH(ctx, open) = (moment){index, self->step_starts_ns.items[i]};
    for (const wait *at = own->waits.items; at < own->waits.items + own->waits.count; at++) {
        if (at->is_kept)
            *MF_PUSH(ctx, open) = at->on;
        if (at->is_kept && at->until_ns == at->from_ns)
            *MF_PUSH(ctx, open) = (moment){index, at->from_ns};
    }
    for (size_t i = 0; !own->is_thread && owner->calls && i < own->items.count; i++) {
        if (owner->calls[own->items.items[i]] != MF_NULL_INT)
            *MF_PUSH(ctx, open) = (moment){index, owner->task_starts[own->items.items[i]]};
    }
}

void keep_needed_waits(worker *self)
{
    mf_context *ctx = self->source->ctx;
    moment_list open = {0};
    for (uint32_t index = 0; index < self->lanes.count; index++)
        add_cuts(self, &self->lanes.items[index], index, &open);
    while (open.count > 0) {
        const moment needed = open.items[--open.count];
        lane *own = &self->lanes.items[needed.lane];
        *MF_PUSH(ctx, &own->cuts_ns) = needed.time_ns;
        size_t count =
            MF_COUNT_ITEMS_BELOW(own->waits.items, own->waits.count, from_ns, needed.time_ns);
        if (count == 0 || own->waits.items[count - 1].is_kept)
            continue;
        own->waits.items[count - 1].is_kept = true;
        *MF_PUSH(ctx, &open) = own->waits.items[count - 1].on;
    }
    mf_free(ctx, open.items);
    for (lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++)
        mf_sort_ints(ctx, at->cuts_ns.items, at->cuts_ns.count);
}
