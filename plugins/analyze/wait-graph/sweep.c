#include "sweep.h"

sweep sweep_of(const worker *owner, const lane *thread)
{
    return (sweep){.piece = {owner->window.start_ns, owner->window.start_ns},
                   .source = owner->source,
                   .lane = thread};
}

static void inherit(const source *owner, frame *own, frame outer)
{
    const uint32_t span = own->span;
    const name_facts *facts = facts_of(owner, span);
    *own = outer;
    own->span = span;
    own->selectors |= facts->selectors;
    if (facts->cause < own->cause) {
        own->cause = facts->cause;
        own->known_span = span;
    }
    if (own->call_span == NONE && role_of(owner, span) == MF_SPAN_CALL)
        own->call_span = span;
}

/* An annotation outlasts the frames that opened it, and goes below them. */
static void open_span(sweep *self, uint32_t span)
{
    enum { MAX_OUTLASTED = 64 };
    const source *owner = self->source;
    size_t place = self->stack.count;
    (void)MF_PUSH(owner->ctx, &self->stack);
    frame *stack = self->stack.items;
    for (; place > 0 && owner->ends[stack[place - 1].span] < owner->ends[span] &&
           self->stack.count - place < MAX_OUTLASTED;
         place--)
        stack[place] = stack[place - 1];
    stack[place].span = span;
    for (; place < self->stack.count; place++)
        inherit(owner, &stack[place], place > 0 ? stack[place - 1] : NO_FRAME);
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
