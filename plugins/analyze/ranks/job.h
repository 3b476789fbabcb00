/* The job in the cross stage: its ranks, and what the steps of the comparison learn about them.
 * The functions are declared in the order in which they run. */
#ifndef MOEFLOW_RANKS_JOB_H
#define MOEFLOW_RANKS_JOB_H

#include "align.h"
#include "records.h"

#define NO_INDEX UINT32_MAX

typedef MF_VECTOR(uint32_t) indexes;

/* What ranks are compared by, in one step. Own time is the first two together. */
typedef enum measure {
    MEASURE_COMPUTE,
    MEASURE_FREE,
    MEASURE_EXPERTS,
    MEASURE_STEADY,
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
    unit unit;
    size_t source;
    uint32_t main_series; /* or NO_INDEX */
    uint32_t stage;       /* a place in the job's stages */
    uint32_t peer_set;    /* the same, from 1, for ranks that were compared with each other */
    wait_totals waits[2]; /* collective, then point-to-point */
    verdict verdict;
    size_t hot_pass_count; /* of the passes through a layer in which its experts stood out */
    int64_t hot_surplus_ns;
    bool is_named_as_hot;
} rank;

typedef struct series {
    uint32_t rank; /* an index */
    uint32_t channel_number, cohort;
    mf_str channel, kinds;
    int64_t flags;
    packed exchanges;
    alignment alignment; /* to the reference of its cohort */
    double first_jitter; /* against the first reference of its channel */
    bool shares_steps;   /* it numbers its steps as that reference does */
} series;

/* The series that took part in the same exchanges, by rank. */
typedef struct cohort {
    uint32_t reference;
    indexes members;
} cohort;

typedef struct link_record {
    uint32_t rank;
    mf_str group, transport, packed;
} link_record;

typedef struct stage {
    int64_t number;
    indexes ranks;
} stage;

typedef struct job {
    mf_context *ctx;
    double min_difference; /* as a share of the step time */
    bool is_required;      /* the user asked for this comparison */
    MF_VECTOR(rank) ranks; /* ascending */
    MF_VECTOR(series) series;
    MF_VECTOR(link_record) links;
    MF_VECTOR(cohort) cohorts;
    MF_VECTOR(stage) stages;
    uint32_t peer_set_count;
    int64_t world_size;    /* or null */
    size_t numbered_count; /* of the devices that name no rank */
    size_t compared_count; /* of the ranks that have a peer */
    bool has_missing_ranks, has_duplicates, knows_stages;
    bool has_culprit, has_excerpt, has_layers, has_links, has_slow_link;
} job;

/* Joins the units into ranks, and reports those that are there twice. */
void job_load(job *self);
/* For ranks that do not know their stage, from a cluster's list of stages. */
void learn_listed_stages(job *self);
void report_numbered_ranks(const job *self);
void report_missing_ranks(job *self);
uint32_t job_find_rank(const job *self, int64_t number); /* or NO_INDEX */
/* "0-3, 7", cut short after a few runs. The numbers ascend. */
const char *number_list_text(mf_context *ctx, const numbers *list);
const char *rank_list_text(const job *self, const indexes *ranks);

extern const mf_table_decl matches_table;
void match_series(job *self);
/* `channel` holds its series, the longest first. `is_refused` has a cell for every rank. */
void list_matches(const job *self, const indexes *channel, bool *is_refused);
void report_refusals(const job *self, const bool *is_refused);

extern const mf_table_decl cluster_steps_table, stages_table;
void find_stages(job *self);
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

extern const mf_table_decl links_table;
void judge_links(job *self);

extern const mf_table_decl layer_steps_table, layers_table;
void judge_layers(job *self);

/* High from twice the least difference that matters. */
mf_level severity_of(const job *self, int64_t cost_ns, int64_t whole_ns);
/* "3 (node1, device 3)" */
const char *rank_name(const job *self, uint32_t index);
/* Starts the subject of a finding. `cause_text` may be NULL. */
void blame_rank(job *self, mf_finding *finding, uint32_t index, const char *cause_text);
void subject_ranks(const job *self, mf_finding *finding, const indexes *ranks);
void add_wait_evidence(const job *self, mf_finding *finding, const rank *member);
void report_slow_ranks(job *self);
void judge_stages(job *self);

extern const mf_table_decl speeds_table, speed_summary_table;
void list_speeds(job *self, double sigma_count);

extern const mf_table_decl windows_table;
/* For the first rank that it can draw; adds the picture to the evidence. */
void request_excerpt(job *self, mf_finding *finding, uint32_t index);
/* The revisit stage. */
mf_status draw_excerpt(mf_context *ctx);

extern const mf_table_decl chart_table;
void describe_report(job *self);

#endif
