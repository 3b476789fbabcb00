/* A job while it is put together. The functions are declared in the order in which they run. */
#ifndef MOEFLOW_JOB_JOB_H
#define MOEFLOW_JOB_JOB_H

#include "align.h"
#include <moeflow/sdk/draft/job_records.h>

#define DIRECTED (MF_EXCHANGE_SENDS | MF_EXCHANGE_RECEIVES)

typedef MF_VECTOR(uint32_t) indexes;

/* A series that counts, and how it lines up. */
typedef struct series {
    uint32_t index; /* in the model */
    uint32_t worker, capture;
    size_t first_call, count;
    mf_str channel;
    uint32_t flags;
    uint32_t channel_number, cohort;
    uint32_t longest;    /* of its channel, once a match was tried; else none */
    alignment alignment; /* to the reference of its cohort */
    double first_jitter; /* against the first reference of its channel */
    bool shares_steps;   /* it numbers its steps as that reference does */
} series;

/* The series that took part in the same exchanges, by rank. It becomes a team of the model. */
typedef struct cohort {
    uint32_t reference;
    indexes members;
    uint32_t first_exchange, exchange_count;
} cohort;

/* A capture's clock against that of `root`. */
typedef struct rough_clock {
    uint32_t root;
    int64_t offset_ns;
} rough_clock;

typedef struct job {
    mf_context *ctx;
    mf_job model;
    mf_capture_record *records; /* by capture */
    bool reports;               /* findings and warnings are wanted */
    size_t numbered_count;      /* of the devices that name no rank */
    indexes empty_captures;     /* without steps, calls or links */
    MF_VECTOR(series) series;
    MF_VECTOR(cohort) cohorts;
    rough_clock *rough_clocks; /* by capture, from the channels matched so far */
    size_t *clock_evidence;    /* by capture: the exchanges behind its offset */
    size_t exchange_count;
} job;

/* Joins the captures into workers and cycles, and reports those that are there twice. */
void join_captures(job *self);
void find_world_size(job *self);
/* For workers that do not know their stage, from a cluster's list of stages. */
void learn_listed_stages(job *self);

/* Forms the cohorts of all series. It calls the next two. */
void match_series(job *self);
/* Makes a cohort of each series of sends and the receives that it feeds. */
void pair_transfers(job *self);
/* Whether the cohort's kernel, which no name explains, waits for its other ranks. */
bool behaves_as_exchange(const job *self, const indexes *members, uint32_t reference);
void number_exchanges(job *self);
void settle_clocks(job *self);
/* Finds exchanges one by one where a series mixes several groups or peers. */
void match_by_coincidence(job *self);
/* Drops the exchanges with a single call, and fills the model's exchanges and teams. */
void close_exchanges(job *self);
void find_stages(job *self);
/* Marks the exchanges and captures that show the profiler and not the job. */
void check_captures(job *self);

void report_membership(const job *self);
void report_matches(const job *self);
void report_other_traces(mf_context *ctx);

extern const mf_table_decl steps_table, captures_table;
void publish_job(const job *self);
void publish_exchanges(const job *self, size_t row_limit);
/* Gives the newest row the job's label, if it has one. */
void label_row(const job *self, mf_table *table);

static inline int64_t rank_of(const job *self, uint32_t worker)
{
    return self->model.workers.items[worker].rank;
}

static inline const mf_job_capture *capture_of(const job *self, const series *of)
{
    return &self->model.captures.items[of->capture];
}

static inline mf_interval call_time(const job *self, size_t call)
{
    return mf_call_time(&self->model.calls, call);
}

static inline int64_t call_duration_ns(const job *self, size_t call)
{
    return mf_call_duration_ns(&self->model.calls, call);
}

/* Of a forest of joined sets, which it flattens on the way. */
static inline uint32_t root_of(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

/* Reading series. */
#define LABEL_WIDTH 3

sequence sequence_of(const job *owner, const series *from);
void sequence_release(mf_context *ctx, const sequence *self);
/* What a named operator has in common on all ranks: its step, kind and serial. */
void series_label(const job *owner, const series *self, size_t place, int64_t label[LABEL_WIDTH]);
/* The step as the profiler marked it, else null. */
int64_t series_marked_step(const job *owner, const series *self, size_t place);
/* The count that every marked step but the first and the last has, or both of only two; else 0. */
int64_t series_calls_per_step(const job *owner, const series *self);
int64_t series_shortest_ns(const job *self, const series *of);
/* The clock of `other` less that of `base`; null unless matched channels have tied them. */
int64_t known_offset_ns(const job *owner, const series *base, const series *other);
/* Orders indexes of series by their worker. */
void sort_by_worker(const job *owner, indexes *list);

#endif
