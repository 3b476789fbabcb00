/* The state of a replay, which replay.c advances and stretches.c describes. */
#ifndef HOST_MACHINE_H
#define HOST_MACHINE_H

#include "replay.h"

/* A kernel nests two or three handlers. More are entries whose exits were not recorded. */
#define MAX_OPEN_HANDLERS 16

typedef MF_VECTOR(stretch) stretches;

typedef struct open_handler {
    int64_t start_ns, nested_ns;
    uint32_t irq, thread;
} open_handler;

typedef struct cpu_state {
    uint32_t thread; /* last switched in */
    int64_t since_ns;
    /* Until a switch says who runs, the thread that logs the events. It is in no account. */
    bool is_presumed;
    bool has_logged;

    /* Only while threads are watched. */
    uint32_t first_thread;
    MF_VECTOR(uint32_t) turns; /* the rows of its switches and holes */
    stretches pending;         /* of the open slice, which a hole would void */
    int64_t described_ns;

    size_t handler_count;
    open_handler handlers[MAX_OPEN_HANDLERS];
} cpu_state;

typedef struct thread_state {
    activity what; /* never INTERRUPTED */
    bool was_preempted;
    int64_t since_ns;
    uint32_t last_cpu;
    uint32_t waker, waker_irq;

    /* The present leg of a wait. A migration starts another. */
    uint32_t queue_cpu; /* NONE when only the switch-in will tell */
    int64_t queued_ns;
    stretches pending;
} thread_state;

typedef struct machine {
    mf_context *ctx;
    const trace *events;
    const replay_plan *plan;
    ledger books;
    cpu_state *cpus;
    thread_state *threads;
    mf_sched_kind wake_kind;
    int64_t now_ns;
} machine;

static inline bool is_watched(const machine *self, uint32_t thread)
{
    return self->plan->is_watched && thread != NONE && self->plan->is_watched[thread];
}

/* Each describes the time up to now, for a watched thread. */
void describe_slice(machine *self, uint32_t cpu);
void describe_wait(machine *self, uint32_t thread, uint32_t cpu);
void describe_sleep(machine *self, uint32_t thread, bool was_woken);
/* Hands the stretches to the observer, now that their state is known to have lasted. */
void confirm(machine *self, uint32_t thread, stretches *pending);

#endif
