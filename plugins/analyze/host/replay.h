/* Plays a trace's events through the states of its threads and CPUs, and keeps the accounts.
 * docs/host.md has the definitions. */
#ifndef HOST_REPLAY_H
#define HOST_REPLAY_H

#include "trace.h"

/* In the order of the columns of host_threads. */
typedef enum figure {
    RUN_NS,
    OPEN_NS,
    SWITCHES,
    PREEMPTED,
    WAKE_WAIT_NS,
    PREEMPT_WAIT_NS,
    MAX_WAIT_NS,
    SLEEP_NS,
    UNSPLIT_NS,
    MIGRATIONS,
    CPU_CHANGES,
    HARDIRQ_COUNT,
    HARDIRQ_NS,
    SOFTIRQ_COUNT,
    SOFTIRQ_NS,
    FIGURE_COUNT
} figure;

typedef struct account {
    int64_t of[FIGURE_COUNT];
} account;

void account_add(account *sum, const account *added);
int64_t account_on_cpu_ns(const account *self);
int64_t account_wait_ns(const account *self);
int64_t account_irq_ns(const account *self);

typedef struct handler_total {
    int64_t count, self_ns;
    /* A running majority vote: the CPU with over half of the time, if one has that. */
    uint32_t main_cpu;
    int64_t lead_ns;
} handler_total;

enum handler_key { HANDLER_THREAD, HANDLER_IRQ, HANDLER_CPU };

typedef struct handler_totals {
    mf_groups keys; /* the first two or all three of handler_key */
    MF_VECTOR(handler_total) sums;
} handler_totals;

typedef struct cpu_account {
    int64_t busy_ns, idle_ns, wait_ns, switches, hardirq_ns, softirq_ns;
} cpu_account;

enum place_key { PLACE_THREAD, PLACE_CPU };
enum irq_key { IRQ_IS_SOFT, IRQ_NUMBER, IRQ_NAME };

typedef struct ledger {
    account *threads;
    cpu_account *cpus;
    mf_groups places; /* by thread and CPU; only with `splits_by_cpu` */
    MF_VECTOR(account) place_accounts;
    mf_groups irqs; /* by irq_key; the number and the name are string ids */
    handler_totals handlers;
    handler_totals place_handlers; /* by CPU too; only with `splits_by_cpu` */
    int64_t dropped_slices, orphan_exits;
} ledger;

typedef enum activity { DESCHEDULED, INTERRUPTED, ASLEEP, RUNNING, UNKNOWN } activity;

static inline bool is_on_cpu(activity what)
{
    return what == RUNNING || what == INTERRUPTED;
}

/* A time in which a thread does one thing for one reason. In an UNKNOWN one it is off its CPU. */
typedef struct stretch {
    int64_t start_ns, end_ns;
    activity what;
    uint32_t cpu;
    uint32_t by;  /* the thread that held the CPU, or that ended the sleep */
    uint32_t irq; /* the interrupt that ran, or whose handler ended the sleep */
} stretch;

typedef struct replay_plan {
    bool splits_by_cpu;
    /* Optional, by thread. A wait is cut at every switch of its CPU, so watching all threads would
     * cost the events times the length of the run queues. */
    const bool *is_watched;
    /* Passes over interrupts and the other threads, which leaves the ledger of no use. */
    bool wants_only_waits;
    /* Gets the stretches of each watched thread, in order of their ends. */
    void (*observe)(void *user, uint32_t thread, const stretch *seen);
    void *user;
} replay_plan;

void count_handler(handler_totals *into, const int64_t *key, int64_t self_ns);

ledger replay(const trace *events, const replay_plan *plan);

/* The kind, number and name of an interrupt; null for NONE. */
mf_cell irq_cell(const trace *events, const ledger *books, uint32_t irq, enum irq_key part);
#define IRQ_CELLS(events, books, irq)                                                              \
    irq_cell((events), (books), (irq), IRQ_IS_SOFT),                                               \
        irq_cell((events), (books), (irq), IRQ_NUMBER),                                            \
        irq_cell((events), (books), (irq), IRQ_NAME)

#endif
