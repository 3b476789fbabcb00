/* The source stage: from a timeline's spans and tasks to the lanes of records.h. */
#ifndef WAIT_GRAPH_SOURCE_H
#define WAIT_GRAPH_SOURCE_H

#include "causes.h"
#include "records.h"
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/draft/selectors.h>
#include <moeflow/sdk/timeline/device.h>

#define NONE UINT32_MAX
#define NO_CAUSE UINT16_MAX
/* A device that has work queued starts the next task within this time. */
#define MAX_LATENCY_NS 50000
/* From this length on, a gap with work queued means that records are missing. */
#define MIN_UNRECORDED_NS 1000000

typedef MF_VECTOR(uint32_t) index_list;
typedef MF_VECTOR(int64_t) time_list;

/* What the name of a host span says. */
typedef struct name_facts {
    uint32_t selectors;
    uint16_t cause; /* the first whose names fit, or NO_CAUSE */
    bool is_known, is_sync, is_stream_wait, is_graph_launch, is_library, is_step_mark;
} name_facts;

/* The ids of the causes that the code books by itself. */
typedef struct cause_ids {
    mf_str ai_cpu, blocking_copy, compute, contention, copy, eager, framework, host_code, latency,
        overhead, sync, transfer, unknown, unrecorded, left_out;
} cause_ids;

typedef struct source {
    mf_context *ctx;
    cause_list causes;
    cause_ids ids;
    mf_selector_list selectors;
    int64_t launch_gap_ns;
    bool is_on_host; /* its workers have no accelerator */

    const mf_table *spans, *tracks;
    const int64_t *starts, *ends, *track_of_span;
    const mf_str *names, *cats;
    mf_roles roles;
    uint32_t *first_span; /* by track, and one more */
    name_facts *facts;    /* by the string id of a host span's name */
    int64_t
        *elements_of_text; /* by the string id of shapes or a grid, complemented; 0 until read */
    index_list pauses;     /* the spans that stop every thread of their process */
    mf_buckets links_to;   /* the earlier ends of the links that the graph follows */
    mf_groups link_ends;
    bool records_stream_waits, records_syncs;

    const mf_table *tasks;
    const int64_t *task_starts, *task_ends, *task_spans, *launch_spans, *op_spans;
    const int64_t *calls; /* or NULL */
    uint8_t *kinds;

    /* A large job keeps one launch in `stride`, and lets stretches that are alike share a mix. */
    size_t stride;
    bool shares_mixes;
    mf_groups label_keys, mix_keys;
    index_list mix_of_key;
    index_list first_parts; /* by mix */
    size_t stretch_count;
} source;

/* A moment on a lane of the same worker. */
typedef struct moment {
    uint32_t lane;
    int64_t time_ns;
} moment;

/* A lane cannot go on from `from_ns` before `on` has come, and rests until `until_ns`. */
typedef struct wait {
    int64_t from_ns, until_ns;
    moment on;
    uint32_t span; /* the call in which a thread waits for the device, else NONE */
    bool is_kept;  /* else only the rest is taken out of the lane's work */
} wait;

typedef struct lane {
    bool is_thread;
    uint32_t track;
    mf_str device;
    index_list items;         /* a thread's spans, or a stream's tasks, by start */
    time_list feeds_ns;       /* of a thread: when it handed work on */
    time_list graph_feeds_ns; /* those of them that launched a graph */
    int64_t end_ns;
    MF_VECTOR(wait) waits; /* by `from_ns` */
    time_list cuts_ns;     /* where a stretch must end */
    size_t first_row, end_row;
} lane;

typedef struct task_launch {
    int64_t time_ns;
    uint32_t task;
} task_launch;

typedef struct worker {
    source *source;
    int64_t rank;
    mf_str device; /* the one with most of its tasks */
    size_t first_task, end_task;
    mf_interval window;
    mf_intervals left_out;
    time_list step_starts_ns;
    MF_VECTOR(lane) lanes;
    uint32_t main_thread;    /* or NONE */
    uint32_t *lane_of_track; /* of the threads */
    uint32_t *lane_of_task;  /* from `first_task`; NONE for an operator on the host */
    index_list by_end;       /* the tasks of its streams */
    mf_intervals busy, communication;
    MF_VECTOR(task_launch) launches; /* by time, while the waits are found */
} worker;

static inline mf_span_role role_of(const source *self, size_t span)
{
    return mf_role_of_cat(&self->roles, self->cats[span]);
}

static inline const name_facts *facts_of(const source *self, size_t span)
{
    return &self->facts[self->names[span]];
}

static inline int64_t span_length_ns(const source *self, size_t span)
{
    return mf_length_ns(self->starts[span], self->ends[span]);
}

static inline bool task_communicates(const source *self, size_t task)
{
    return mf_is_communication((mf_task_kind)self->kinds[task]);
}

/* A longer gap between two launches is never the price of launching. */
static inline int64_t longest_launch_ns(const source *self)
{
    return mf_scaled_ns(self->launch_gap_ns, 8);
}

static inline bool is_in_graph(const source *self, size_t task)
{
    return self->launch_spans[task] != MF_NULL_INT &&
           facts_of(self, (size_t)self->launch_spans[task])->is_graph_launch;
}

/* On the host, shorter operators are part of the code around them. */
static inline bool is_long_operator(const source *self, size_t task)
{
    return mf_length_ns(self->task_starts[task], self->task_ends[task]) >= self->launch_gap_ns / 5;
}

static inline bool has_peers(const worker *self)
{
    return self->source->ctx->source_count > 1 ||
           self->end_task - self->first_task < self->source->tasks->row_count;
}

/* The span that launched or issued the task, or NONE. */
static inline uint32_t launcher_of(const source *self, size_t task)
{
    const int64_t span =
        self->launch_spans[task] != MF_NULL_INT ? self->launch_spans[task] : self->op_spans[task];
    return span == MF_NULL_INT ? NONE : (uint32_t)span;
}

mf_status source_open(mf_context *ctx, source *self);
/* The earlier ends of the links of that type which end at `span`; NONE after the last. */
uint32_t linked_span(const source *self, uint32_t span, mf_link_type type, size_t index);

/* The passes over a worker, in their order. */
void find_lanes(worker *self);
void find_stream_waits(worker *self);
void find_thread_waits(worker *self);
void keep_needed_waits(worker *self);
mf_status write_lanes(worker *self);
void write_work(const worker *self);
void write_steps(const worker *self);
void write_peer_waits(const worker *self);

/* When the task's launch reached the device; the lane is NONE where that is not on record. */
moment launch_of(const worker *self, size_t task);
/* A call that returns only when the copy that it launched is done. */
bool blocks_on(const source *self, size_t task);
/* The task of a stream that ended last by `time_ns`, or NONE. */
uint32_t task_ended_by(const worker *self, int64_t time_ns);
/* NONE for a span that is no task of a stream of the worker. */
uint32_t task_of_span(const worker *self, uint32_t span);
moment end_of_task(const worker *self, uint32_t task);

void count_empty_graphs(const source *self);

#endif
