/* The tables of a scheduler trace, indexed for replay, and what was recorded in it. */
#ifndef HOST_TRACE_H
#define HOST_TRACE_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/sched.h>

/* No thread, CPU or interrupt, or an unknown one. */
#define NONE UINT32_MAX

/* What a trace can tell. All else is unknown, which is not the same as 0. */
enum knowledge {
    KNOWS_SWITCHES = 1,
    KNOWS_STATES = 2, /* whether a thread left its CPU to sleep */
    KNOWS_WAKES = 4,
    KNOWS_MIGRATIONS = 8,
    KNOWS_HARDIRQS = 16,
    KNOWS_SOFTIRQS = 32,
    KNOWS_PROCESSES = 64,
    KNOWS_IRQS = KNOWS_HARDIRQS | KNOWS_SOFTIRQS /* as a mask: either kind */
};

/* What a cell of `sched_events` stands for. */
typedef struct meaning {
    uint32_t thread, cpu;
    uint8_t kind;
    bool is_known_state, is_runnable;
} meaning;

/* A thread is its row of `sched_threads`; CPUs are counted in order of appearance. */
typedef struct trace {
    mf_context *ctx;
    size_t event_count, thread_count;
    const int64_t *times_ns;
    const mf_str *kinds, *cpus, *tids, *targets, *target_cpus, *details;
    meaning *meanings; /* by string id */

    mf_groups thread_index; /* by id */
    int64_t *thread_ids;
    const int64_t *process_ids;
    const mf_str *comms;
    uint32_t idle; /* thread 0, or NONE */
    MF_VECTOR(int64_t) cpu_numbers;

    const mf_table *capture;
    int64_t first_ns, last_ns;
    size_t counts[MF_SCHED_KIND_COUNT];
    uint32_t knowledge;
    bool has_shifted_states;
} trace;

trace trace_open(mf_context *ctx);
/* A column of `sched_capture`. */
int64_t trace_fact(const trace *self, const char *column);
/* The number that a cell spells, or MF_NULL_INT. */
int64_t trace_number(const trace *self, mf_str cell);
/* NONE when the trace does not name it. */
uint32_t trace_find_thread(const trace *self, int64_t tid);

/* Cells that are null for NONE. */
mf_cell tid_cell(const trace *self, uint32_t thread);
mf_cell comm_cell(const trace *self, uint32_t thread);
mf_cell cpu_cell(const trace *self, uint32_t cpu);

#endif
