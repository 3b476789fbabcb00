/* The cross stage: the lanes of all workers, joined at their exchanges into one graph.
 *
 * Its nodes are the stretches, then the calls, then the exchanges, then an end for each profiling
 * cycle. An exchange waits for the stretch before each member's call, and the call for the
 * exchange, so a call's node is only what follows the last arrival. */
#ifndef WAIT_GRAPH_GRAPH_H
#define WAIT_GRAPH_GRAPH_H

#include "causes.h"
#include "records.h"
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/wait_graph.h>

#define NONE UINT32_MAX

/* What ranks are compared by. The first three are compute. */
typedef enum work_class {
    WORK_EXPERTS, /* with the activations, which follow their load */
    WORK_STEADY,  /* it does not depend on the routing */
    WORK_OTHER,
    WORK_HOST,
    WORK_CLASS_COUNT /* for all that is not compared */
} work_class;

/* A label, with the time that has it. */
typedef struct entry {
    uint32_t worker; /* none for a source that is left out */
    mf_str cause, detail, context, stage;
    uint32_t selectors;
    work_class work;
    bool frees_host;
    uint32_t source;
    int64_t count, total_ns, path_ns;
} entry;

typedef struct mix {
    uint32_t first_part, part_count, wait_label, call_label;
    int64_t total_ns;
    uint64_t label_bits; /* of all that its stretches and their calls consist of; from the ledger */
} mix;

/* Sets of labels that share no bit share no label. */
static inline uint64_t label_bit(size_t label)
{
    return (uint64_t)1 << label % 64;
}

typedef struct lane {
    int64_t first_row, end_row;
    uint32_t capture, worker;
    size_t source;
    int64_t track;
    bool is_thread;
    /* Where its source's own numbers start. */
    uint32_t source_rows, source_mixes, source_labels, source_calls;
    uint32_t idle_label, peers_label, inferred_label, left_out_label;
} lane;

typedef struct stretch {
    const lane *lane;
    mix *mix;
    int64_t end_ns, length_ns;
    uint32_t row;
    uint32_t after, call; /* the row that it waits for, and the call that follows it; or NONE */
} stretch;

typedef struct step {
    uint32_t capture;
    int64_t number, start_ns, end_ns, batch, call_count, elements;
    mf_str mode;
    bool is_in_graph;
    int64_t mark_start_ns; /* or null */
} step;

/* A call rested until a stretch of another pipeline stage had ended. */
typedef struct bubble {
    uint32_t row;
    int64_t rest_ns;
} bubble;

typedef struct graph {
    mf_context *ctx;
    mf_job job;
    cause_list causes;

    mf_packed stretches; /* read them with `stretch_at` */
    size_t row_count;
    const int64_t *part_labels, *part_times_ns;
    MF_VECTOR(lane) lanes;
    MF_VECTOR(mix) mixes;
    MF_VECTOR(entry) entries;
    MF_VECTOR(step) steps; /* those of a capture lie together, in time order */
    mf_groups saving_rows; /* the stretches of wait-graph:call_savings, by its rows */
    const int64_t *saving_labels, *savings_ns;
    bool moves_tokens;
    bool guesses_experts; /* it does, but no kernel is known as an expert's */

    /* By call. */
    uint32_t *row_of_call;
    mf_packed call_times; /* with the cells of `call_time` */
    uint8_t *call_flags;
    mf_groups early_calls; /* those that ended before their records do, by row of the next */
    MF_VECTOR(int64_t) early_ends_ns;
    mf_groups bubble_calls; /* those that also waited for another stage, by row of `bubbles` */
    MF_VECTOR(bubble) bubbles;
    /* By capture. */
    bool *is_joined; /* it met another in an exchange */
    int64_t *starts_ns, *step_counts;
    double *absent_share; /* of its transfers, what was a wait for an absent peer */

    mf_wait_graph waits;
    uint32_t first_end, end_count;
    int64_t *shifts_ns;
    bool *is_freed;   /* NULL when the last replay freed no node */
    bool *is_on_path; /* by row, as captured */
    int64_t wall_ns, base_shift_ns, step_count;
} graph;

enum call_flag {
    CALL_IS_MET = 1, /* its node waits for the exchange, and not only for its own stretch */
    CALL_IS_MATCHED = 2,
    CALL_RESTS_BEFORE = 4, /* the idle time before it is waiting too */
    CALL_ENDS_EARLY = 8
};

enum call_time {
    CALL_RELEASE,  /* its time after the last arrival */
    CALL_ESTIMATE, /* of that, the wait for ranks that are not on record */
    CALL_TIME_COUNT
};

/* False when no source belongs to a job. */
bool graph_load(graph *self);
void graph_join(graph *self);
/* A part of that, once the members of each exchange have met. It corrects the calls' releases. */
void find_bubbles(graph *self, int64_t *releases_ns);

const lane *lane_of_row(const graph *self, size_t row);
work_class work_of_stage(const graph *self, mf_str stage);
/* It waited for nobody. */
int64_t shortest_call_ns(const graph *self, uint32_t exchange);

static inline mix *mix_in(const graph *self, const lane *own, mf_packed_row cells)
{
    return &self->mixes.items[own->source_mixes + (size_t)mf_packed_number(cells, STRETCH_MIX)];
}

static inline stretch stretch_at(const graph *self, const lane *own, size_t row)
{
    const mf_packed_row cells = mf_packed_row_at(&self->stretches, row);
    const int64_t after = mf_packed_cell(cells, STRETCH_AFTER);
    const int64_t call = mf_packed_cell(cells, STRETCH_CALL);
    return (stretch){own,
                     mix_in(self, own, cells),
                     mf_packed_number(cells, STRETCH_END),
                     mf_packed_number(cells, STRETCH_LENGTH),
                     (uint32_t)row,
                     after == MF_NULL_INT ? NONE : own->source_rows + (uint32_t)after,
                     call == MF_NULL_INT ? NONE : own->source_calls + (uint32_t)call};
}

/* Where the lane is not at hand. */
static inline stretch find_stretch(const graph *self, size_t row)
{
    return stretch_at(self, lane_of_row(self, row), row);
}

static inline int64_t start_of(const stretch *of)
{
    return mf_length_ns(of->length_ns, of->end_ns);
}

/* As the job has it, with the end corrected. */
static inline mf_interval call_time(const graph *self, size_t call)
{
    mf_interval time = mf_call_time(&self->job.calls, call);
    if (self->call_flags[call] & CALL_ENDS_EARLY)
        time.end_ns =
            self->early_ends_ns.items[mf_groups_find(&self->early_calls, MF_KEY((int64_t)call))];
    return time;
}

static inline int64_t call_duration_ns(const graph *self, size_t call)
{
    const mf_interval time = call_time(self, call);
    return mf_length_ns(time.start_ns, time.end_ns);
}

/* When a stretch with a call ends, with any idle time that is its own. */
static inline int64_t arrival_ns(const graph *self, const stretch *of)
{
    return self->call_flags[of->call] & CALL_RESTS_BEFORE
               ? of->end_ns
               : MF_MAX(of->end_ns, mf_call_time(&self->job.calls, of->call).start_ns);
}

static inline int64_t release_ns(const graph *self, size_t call)
{
    return mf_packed_at(&self->call_times, call, CALL_RELEASE);
}

static inline int64_t rank_of(const graph *self, uint32_t worker)
{
    return self->job.workers.items[worker].rank;
}

/* The capture of a row of a table with the columns source, rank and device; none if left out. */
uint32_t capture_of_row(const graph *self, const mf_table *table, size_t row);

/* What a node consists of: the stretch, the call that follows it, or both where it has one. */
typedef void (*part_visitor)(void *user, uint32_t label, int64_t time_ns);
void visit_stretch(const graph *self, const stretch *of, part_visitor visit, void *user);
void visit_call(const graph *self, const stretch *of, part_visitor visit, void *user);
void visit_with_call(const graph *self, const stretch *of, part_visitor visit, void *user);

#endif
