#include "sweep.h"

sweep sweep_of(const worker *owner, const lane *thread)
{
    return (sweep){.piece = {owner->window.start_ns, owner->window.start_ns},
                   .source = owner->source,
                   .lane = thread};
}

static void open_span(sweep *self, uint32_t span)
{
    const name_facts *facts = facts_of(self->source, span);
    frame opened = sweep_top(self);
    opened.span = span;
    opened.selectors |= facts->selectors;
    if (facts->cause < opened.cause) {
        opened.cause = facts->cause;
        opened.known_span = span;
    }
    if (opened.call_span == NONE && role_of(self->source, span) == MF_SPAN_CALL)
        opened.call_span = span;
    *MF_PUSH(self->source->ctx, &self->stack) = opened;
}

static void close_spans(sweep *self, int64_t now_ns)
{
    while (self->stack.count > 0 &&
           self->source->ends[self->stack.items[self->stack.count - 1].span] <= now_ns)
        self->stack.count--;
}

bool sweep_next(sweep *self)
{
    const source *owner = self->source;
    const index_list *spans = &self->lane->items;
    const int64_t now_ns = self->piece.end_ns;
    if (now_ns >= self->lane->end_ns) {
        mf_free(owner->ctx, self->stack.items);
        return false;
    }
    close_spans(self, now_ns);
    for (; self->next < spans->count && owner->starts[spans->items[self->next]] <= now_ns;
         self->next++) {
        if (owner->ends[spans->items[self->next]] > now_ns)
            open_span(self, spans->items[self->next]);
    }
    int64_t end_ns = self->lane->end_ns;
    if (self->next < spans->count)
        end_ns = MF_MIN(end_ns, owner->starts[spans->items[self->next]]);
    if (self->stack.count > 0)
        end_ns = MF_MIN(end_ns, owner->ends[sweep_top(self).span]);
    self->piece = (mf_interval){now_ns, end_ns};
    return true;
}
