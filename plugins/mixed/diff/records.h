/* What crosses from each run to the comparison, in one shape for every kind of input. */
#ifndef DIFF_RECORDS_H
#define DIFF_RECORDS_H

#include "results.h"

#define RUNS_TABLE "diff:runs"
#define UNITS_TABLE "diff:units"
#define PARTS_TABLE "diff:parts"
#define FINDINGS_TABLE "diff:findings"
/* Its parts say how much work a launch was given. */
#define LOAD_TABLE "expert_load"
/* Between the cause and the detail in the key of a PART_CAUSE_DETAIL. */
#define DETAIL_SEPARATOR ": "

extern const mf_table_decl runs_table, units_table, parts_table, run_findings_table;

/* What the headline is the time of. */
typedef enum unit {
    UNIT_STEP,
    UNIT_LAUNCH,
    UNIT_TRACE,
    /* With these two each kernel or kind of operator is a workload, and has no samples. */
    UNIT_KERNEL,
    UNIT_OPERATOR,
    UNIT_SECOND /* the headline is the wait for a CPU in it */
} unit;

/* In the order in which equal changes are listed. */
typedef enum part {
    PART_KERNEL,
    PART_PHASE,
    PART_WAIT,
    PART_THREAD,
    PART_STAGE,
    PART_CAUSE, /* of the ledger */
    PART_TOTAL,
    PART_WORKLOAD,
    PART_RANK,
    PART_HOST,
    PART_DETAIL,
    PART_CAUSE_DETAIL,
    PART_COUNT,
    PART_SHAPE /* tells whether the batch changed, and is not listed */
} part;

/* One view of a run. Beside its first, a run has those that inputs without a timeline offer too. */
typedef struct run_record {
    const results *from;
    int64_t number;    /* within its source */
    const char *kind;  /* views of different kinds cannot be compared */
    const char *title; /* of the kind in messages, if not `kind` */
    const char *basis; /* how its unit was delimited */
    unit per;
    const char *table; /* that holds the headline */
    size_t rank_count;
    int64_t tasks_per_unit;
    const char *device; /* its model, or NULL */
    bool has_ledger;
} run_record;

/* Values are per unit: nanoseconds, or thousandths for PART_COUNT. */
typedef struct part_record {
    mf_str workload; /* null for a mean over all workloads */
    part kind;
    const char *table, *metric;
    mf_str key, name; /* the name is short; null when the key will do */
    int64_t value;
    int64_t effect_ns; /* what it adds to the headline; null when that is unknown */
    bool may_wait;     /* it grows when another rank is late */
} part_record;

/* `time_ns` is the mean over `weight` devices or launches. */
void record_unit(const run_record *run, mf_str workload, int64_t time_ns, int64_t weight);
void record_part(const run_record *run, const part_record *record);

/* Each fills in `run` and records its units and parts; false when the tables are of another kind.
 */
bool record_device(run_record *run);
bool record_phases(run_record *run);
bool record_step_times(run_record *run);
bool record_kernel_export(run_record *run);
bool record_kernel_totals(run_record *run);
bool record_communication(run_record *run);
bool record_scheduler(run_record *run);

/* The causes of the time in a mean unit, which lasts `unit_ns`. */
void record_ledger(run_record *run, int64_t unit_ns);

/* Records the runs of the call's source. */
mf_status record_source(mf_context *ctx);

/* Null cells add nothing. */
int64_t group_sum(mf_context *ctx, const mf_table *table, const char *column,
                  const mf_buckets *groups, size_t group);
int64_t rounded_mean(int64_t sum, int64_t count);
/* How many of a thing a unit has, in thousandths. */
int64_t count_per_unit(int64_t count, int64_t unit_count);
/* The function of a C++ signature; any other key as it is. */
mf_str short_kernel_name(mf_context *ctx, mf_str key);
mf_str rank_key(mf_context *ctx, int64_t rank);

#endif
