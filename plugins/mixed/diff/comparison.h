/* The two sides, put on equal terms. */
#ifndef DIFF_COMPARISON_H
#define DIFF_COMPARISON_H

#include "records.h"

enum { BEFORE, AFTER, SIDE_COUNT };

/* One workload in one run. */
typedef struct load {
    uint32_t run, workload;
    int64_t weight, mean_ns;
    double share; /* of the run's compared unit; 0 for a workload that is left out */
} load;

typedef struct run {
    int side;
    size_t row; /* of the runs table */
    unit per;
    int64_t weight, sample_count;
    double scale;     /* how many of its units make the compared one */
    int64_t plain_ns; /* a mean unit, whatever the workloads */
} run;

/* The symptom of every finding that a difference of device or job size would explain. */
#define CHANGE_SYMPTOM "change"
#define COMPUTE_CAUSE "compute"
#define NOTABLE_MIX_DISTANCE 0.05

typedef enum change { SAME, NOISE, SLOWER, FASTER, NEW, GONE } change;

/* One line of diff.csv. */
typedef struct measure {
    part kind;
    mf_str table, key, metric, name;
    int64_t *values, *effects_ns; /* by run; null where the run lacks it */
    bool has_effect, may_wait;
    int64_t sides[SIDE_COUNT], delta, effect_ns, noise;
    change verdict;
} measure;

typedef struct comparison {
    mf_context *ctx;
    const mf_table *run_rows;
    MF_VECTOR(run) runs; /* those of BEFORE first */
    size_t run_counts[SIDE_COUNT];
    mf_groups run_numbers; /* a source and a number within it */
    unit per;

    mf_groups workloads, load_keys; /* a name; a run and a workload */
    MF_VECTOR(load) loads;
    bool has_common_workload;
    double covered[SIDE_COUNT]; /* the part of a side's time in workloads that every run has */
    double mix_distance;        /* from 0 for equal mixes of workloads to 1 for disjoint ones */
    int64_t plain_ns[SIDE_COUNT];

    mf_groups measure_keys;
    MF_VECTOR(measure) measures; /* the headline first */
    double shared[SIDE_COUNT];   /* the part of its time in kernels or phases that both have */
    bool has_ledgers;            /* every run has one */
    bool is_by_durations;        /* some run has a timeline, which another lacks */
    bool is_noise_from_units;    /* rather than from repeated runs */
} comparison;

extern const mf_table_decl diff_table, diff_runs_table, diff_findings_table, diff_chart_table,
    diff_sides_table;

/* In their order. The first two fail on sides that cannot be compared. */
mf_status match_sides(mf_context *ctx, comparison *self);
mf_status measure_sides(comparison *self);
void publish_measures(const comparison *self);
void report_setup(const comparison *self);
void judge_change(const comparison *self);
void compare_findings(const comparison *self);
void describe_comparison(const comparison *self);
void chart_comparison(const comparison *self);

/* Of a row of a table of records.h; MF_NO_GROUP when its run is not compared. */
uint32_t run_of_row(const comparison *self, const mf_table *table, size_t row);
/* The median over a side's runs, in which a null counts as 0. */
int64_t side_value(const comparison *self, const int64_t *by_run, int side);
typedef MF_VECTOR(uint32_t) row_list;
#define PART_BIT(kind) (1U << (kind))
/* The measures of those kinds that changed, largest effect first. */
row_list largest_effects_among(const comparison *self, unsigned part_bits);
/* The cause that makes up half of the change; NULL when a kernel or a stage would say more. */
const measure *ledger_cause(const comparison *self);
/* Whether the ledgers tell a change of speed, and not one of workload. */
bool compares_ledgers(const comparison *self);
/* "Step time", in the run's language. */
const char *headline_name(const comparison *self);

static inline row_list largest_effects(const comparison *self, part kind)
{
    return largest_effects_among(self, PART_BIT(kind));
}

static inline bool has_samples(unit per)
{
    return per != UNIT_KERNEL && per != UNIT_OPERATOR;
}

#endif
