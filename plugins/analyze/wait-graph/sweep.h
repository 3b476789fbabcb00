/* Walks a thread through the pieces of time in which its stack of open spans stays the same. */
#ifndef WAIT_GRAPH_SWEEP_H
#define WAIT_GRAPH_SWEEP_H

#include "source.h"

/* An open span, with what holds for it or for any span around it. */
typedef struct frame {
    uint32_t span;
    uint32_t known_span; /* the outermost that has the first known cause, or NONE */
    uint32_t call_span;  /* the outermost call of the runtime, or NONE */
    uint32_t selectors;
    uint16_t cause;
} frame;

#define NO_FRAME ((frame){NONE, NONE, NONE, 0, NO_CAUSE})

/* for (sweep it = sweep_of(worker, lane); sweep_next(&it);) use it.piece and it.stack */
typedef struct sweep {
    mf_interval piece;
    MF_VECTOR(frame) stack;
    const source *source;
    const lane *lane;
    size_t next;
} sweep;

sweep sweep_of(const worker *owner, const lane *thread);
bool sweep_next(sweep *self);

static inline frame sweep_top(const sweep *self)
{
    return self->stack.count ? self->stack.items[self->stack.count - 1] : NO_FRAME;
}

#endif
