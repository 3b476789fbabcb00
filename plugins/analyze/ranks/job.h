/* The ranks of a job, and what the steps of the comparison learn about them.
 * The functions are declared in the order in which they run. */
#ifndef MOEFLOW_RANKS_JOB_H
#define MOEFLOW_RANKS_JOB_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/job_records.h>

typedef MF_VECTOR(uint32_t) indexes;
typedef MF_VECTOR(int64_t) numbers;

/* What ranks are compared by, in one step. Own time is the first two together. */
typedef enum measure {
    MEASURE_COMPUTE = MF_WORK_COMPUTE_NS,
    MEASURE_FREE = MF_WORK_FREE_NS,
    MEASURE_EXPERTS = MF_WORK_EXPERTS_NS,
    MEASURE_STEADY = MF_WORK_STEADY_NS,
    MEASURE_LENGTH,
    MEASURE_OWN,
    MEASURE_WAITING, /* the length less own time */
    MEASURE_COUNT
} measure;

typedef enum cause { CAUSE_UNKNOWN, CAUSE_COMPUTE, CAUSE_HOST } cause;

typedef enum sample_basis {
    BASIS_STEPS,     /* the ranks' own steps, by number */
    BASIS_EXCHANGES, /* the time between the exchanges that they share */
    BASIS_SHARES     /* whole captures, scaled to one length */
} sample_basis;

/* A rank against its peers. The times are means over the steps that were compared. */
typedef struct verdict {
    size_t step_count, slow_step_count;
    int64_t value_ns[MEASURE_COUNT];
    int64_t peers_ns[MEASURE_COUNT]; /* the median of the other peers */
    int64_t threshold_ns;
    bool has_peers, is_slow;
    sample_basis basis;
    cause cause;
    bool is_in_experts; /* a surplus of compute lies in the expert matmuls alone */
} verdict;

typedef struct wait_totals {
    int64_t matched_count, last_count, waited_ns, caused_ns, fused_count, fused_waited_ns;
} wait_totals;

typedef struct rank {
    mf_worker worker;
    uint32_t flags; /* these two of its first capture */
    size_t source;
    mf_job_steps steps;
    indexes main_series; /* one for each cycle that has calls */
    bool lacks_stretches;
    uint32_t peer_set;    /* the same, from 1, for ranks that were compared with each other */
    wait_totals waits[2]; /* collective, then point-to-point */
    verdict verdict;
} rank;

/* Of a call in a main series, the first six tell what the device did since the one before ended. */
typedef enum call_field {
    CALL_COMPUTE = MF_WORK_COMPUTE_NS,
    CALL_FREE = MF_WORK_FREE_NS,
    CALL_EXPERTS = MF_WORK_EXPERTS_NS,
    CALL_STEADY = MF_WORK_STEADY_NS,
    CALL_EXPERT_KERNELS = MF_WORK_EXPERT_KERNELS,
    CALL_LAYER = MF_WORK_LAYER,
    CALL_END = MF_WORK_COUNT,
    CALL_DURATION,
    CALL_STEP
} call_field;

typedef struct series {
    mf_series of;
    const struct job *job;
    size_t first_work; /* in job:work, if it has rows there */
    bool has_work;
} series;

typedef struct stage {
    int64_t number;
    indexes ranks;
} stage;

typedef struct job {
    mf_context *ctx;
    double min_difference; /* as a share of the step time */
    bool is_required;      /* the user asked for this comparison */
    mf_job model;
    MF_VECTOR(rank) ranks; /* as the model's workers */
    series *series;        /* as the model's */
    mf_packed work;
    MF_VECTOR(stage) stages;
    uint32_t peer_set_count;
    size_t compared_count; /* of the ranks that have a peer */
    bool stages_meet;      /* in some exchange */
    bool has_calls, has_layers, has_links, has_slow_link;
    mf_level culprit_level; /* over its own findings and the wait graph's */
} job;

void job_load(job *self);
/* "0-3, 7", cut short after a few runs. */
const char *rank_list_text(const job *self, const indexes *ranks);

extern const mf_table_decl cluster_steps_table, stages_table;
void write_cluster_steps(job *self);

extern const mf_table_decl waits_table;
void count_waits(job *self);

extern const mf_table_decl slow_ranks_table, rank_steps_table;
void judge_own_time(job *self);
const char *cause_name(cause value);

static inline int64_t excess_ns(const verdict *self, measure what)
{
    return mf_length_ns(self->peers_ns[what], self->value_ns[what]);
}

/* A mean per step, over all the steps that were compared. */
int64_t verdict_total_ns(const verdict *self, int64_t per_step_ns);

extern const mf_table_decl link_records_table, links_table;
/* The source stage. */
mf_status record_links(mf_context *ctx);
void judge_links(job *self);

extern const mf_table_decl layer_steps_table, layers_table;
void judge_layers(job *self);

void write_stages(const job *self);

/* The findings that own time leads to. They account for these symptoms. */
#define EXPLAINS "idle,slow_step,waiting"

/* High from twice the least difference that matters. */
mf_level severity_of(const job *self, int64_t cost_ns, int64_t whole_ns);
/* "3 (node1, device 3)" */
const char *rank_name(const job *self, uint32_t index);
void report_slow_ranks(job *self, bool only_unmatched);
void report_heavy_stage(job *self);

extern const mf_table_decl speeds_table, speed_summary_table;
void list_speeds(job *self, double sigma_count);

extern const mf_table_decl chart_table;
void describe_report(job *self);

#endif
