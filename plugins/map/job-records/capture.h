/* What one source recorded of each of its devices. */
#ifndef MOEFLOW_JOB_RECORDS_CAPTURE_H
#define MOEFLOW_JOB_RECORDS_CAPTURE_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/step_tables.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/vendor/ascend.h>

#define COMM_OPS_TABLE "source_comm_ops"
#define COMM_LINKS_TABLE "source_comm_links"

/* A table's rows by their rank and, where it has that column, their device. */
typedef struct row_index {
    const mf_table *table; /* or NULL */
    mf_groups keys;
    mf_buckets buckets;
} row_index;

typedef struct row_list {
    const uint32_t *rows;
    size_t count;
} row_list;

row_index row_index_create(mf_context *ctx, const char *table_name);
row_list row_index_find(const row_index *self, int64_t rank, mf_str device);

typedef struct source_facts {
    mf_context *ctx;
    mf_selection selection;
    bool is_ascend, has_many_ranks;
    row_index steps, periods, operators, links;
    mf_ascend_profile profile;
    bool has_peers;             /* the run has another device */
    mf_capture_record identity; /* what holds for all of its devices */
    size_t call_count;          /* published so far */
} source_facts;

source_facts source_facts_read(mf_context *ctx);
/* Of `operators` or `links`. A source of one rank may have numbered it differently there. */
row_list rows_of_rank(const source_facts *source, const row_index *index, int64_t rank);
/* The record of one rank, with its place in the parallel layout where the profile declares that. */
mf_capture_record source_record(const source_facts *source, int64_t rank, int64_t device,
                                mf_str source_device);

/* A collective, a send or receive, or a fused kernel. */
typedef struct call {
    int64_t start_ns, end_ns, step;
    mf_str name;   /* an Ascend operator's, which holds its serial number; else a kernel's op */
    mf_str group;  /* or null */
    int flags;     /* of its series */
    uint32_t task; /* or MF_NO_GROUP */
    int64_t bytes;
    int64_t issue_ns; /* puts calls in the order that all ranks share */
    mf_str lane;      /* keeps sends to different peers apart, and receives */
} call;

typedef struct expert_kernel {
    int64_t start_ns, duration_ns, layer;
} expert_kernel;

/* One device's work. Without a timeline it has only the calls and their sets. */
typedef struct activity {
    MF_VECTOR(call) calls;
    MF_VECTOR(expert_kernel) expert_kernels;
    mf_intervals compute; /* without fused communication */
    mf_intervals experts, steady, operators, fused;
    mf_intervals busy;    /* all of these */
    mf_intervals periods; /* the time that the selection keeps; empty without a timeline */
} activity;

typedef struct row_range {
    size_t first, end;
} row_range;

/* The stretch of a device's time that belongs to a step. */
typedef struct step_window {
    int64_t step;
    mf_interval time;
    int64_t call_count, receive_ns;
} step_window;

typedef MF_VECTOR(step_window) step_windows;

/* From the device's rows of device_tasks. Adds to the record. */
void activity_from_tasks(const source_facts *source, row_range tasks, mf_capture_record *owner,
                         activity *work, step_windows *windows);
/* From the operators that a profile lists for the rank; these also name the groups of a timeline.
 */
void activity_from_operators(const source_facts *source, int64_t rank, activity *work,
                             step_windows *windows);
void activity_release(mf_context *ctx, activity *self);

/* Adds a few recurring kernels that no pattern knows to the calls. */
void add_suspects(mf_context *ctx, row_range rows, activity *work);

typedef struct measured_steps {
    mf_job_steps steps;
    int64_t *fused_ns; /* of each: time in fused kernels alone */
} measured_steps;

measured_steps measure_steps(mf_context *ctx, const activity *work, const step_windows *windows);
/* Gives the steps the times that Ascend's tools would compute from these tasks. */
void add_step_times(mf_context *ctx, mf_job_steps *steps, row_range tasks);
/* Adds what only a timeline tells to the steps of a file. */
void annotate_steps(mf_context *ctx, mf_job_steps *stored, const measured_steps *measured,
                    bool has_marks);

/* Returns how many there are. */
size_t publish_series(source_facts *source, const activity *work);

mf_status capture_source(mf_context *ctx);

#endif
