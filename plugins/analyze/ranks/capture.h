/* The source stage: what one source recorded of each of its devices. */
#ifndef MOEFLOW_RANKS_CAPTURE_H
#define MOEFLOW_RANKS_CAPTURE_H

#include "records.h"
#include <moeflow/sdk/ascend.h>
#include <moeflow/sdk/selection.h>

#define FUSED_CHANNEL "fused kernels"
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
    unit identity; /* what holds for all of its devices */
} source_facts;

source_facts source_facts_read(mf_context *ctx);
/* Of `operators` or `links`. A source of one rank may have numbered it differently there. */
row_list rows_of_rank(const source_facts *source, const row_index *index, int64_t rank);
/* The unit of one rank, with its place in the parallel layout where the profile declares that. */
unit source_unit(const source_facts *source, int64_t rank, int64_t device);

/* A collective, a send or receive, or a fused kernel. */
typedef struct exchange {
    int64_t start_ns, end_ns, step;
    mf_str name;  /* an Ascend operator's, which holds its serial number; else a kernel's op */
    mf_str group; /* or null */
    int flags;    /* of its series */
} exchange;

typedef struct expert_kernel {
    int64_t start_ns, duration_ns, layer;
} expert_kernel;

/* One device's work. Without a timeline it has only the exchanges and their sets. */
typedef struct activity {
    MF_VECTOR(exchange) exchanges; /* by start */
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
    int64_t exchange_count, receive_ns, preparing_ns;
} step_window;

typedef MF_VECTOR(step_window) step_windows;

/* From the device's rows of device_tasks. Adds to the unit's flags. */
void activity_from_tasks(const source_facts *source, row_range tasks, unit *owner, activity *work,
                         step_windows *windows);
/* From the operators that a profile lists for the rank; these also name the groups of a timeline.
 */
void activity_from_operators(const source_facts *source, int64_t rank, activity *work,
                             step_windows *windows);
void activity_release(mf_context *ctx, activity *self);

/* The step table that Ascend's tools would give. */
step_records measure_steps(mf_context *ctx, const activity *work, step_windows *windows);
/* Adds what only a timeline tells to the steps of a file. */
void annotate_steps(mf_context *ctx, step_records *stored, const step_records *measured,
                    bool has_marks);

void publish_series(const source_facts *source, const activity *work, size_t unit_number);
void publish_links(const source_facts *source, int64_t rank, size_t unit_number);

mf_status capture_source(mf_context *ctx);

#endif
