/* What a source says of its captures, beyond their calls: who they are, their steps, and the work
 * between their calls. An input that has no timeline can publish these itself. See job.h. */
#ifndef MOEFLOW_SDK_DRAFT_JOB_RECORDS_H
#define MOEFLOW_SDK_DRAFT_JOB_RECORDS_H

#include <moeflow/sdk/draft/job.h>
#include <moeflow/sdk/vendor/step_times.h>

MF_BEGIN_DECLS

/* A capture owns the next rows of job:series and job:steps, and a series those of job:work. */
extern const mf_table_decl mf_job_steps_table, mf_job_work_table;

/* The cells of job:work, which has a row for each call of a main series: what the device did since
 * the call before ended. */
enum mf_call_work {
    MF_WORK_COMPUTE_NS, /* this, the free time and the steady are null in a long series */
    MF_WORK_FREE_NS,
    MF_WORK_EXPERTS_NS,
    MF_WORK_STEADY_NS, /* compute that does not depend on the routing */
    MF_WORK_EXPERT_KERNELS,
    MF_WORK_LAYER, /* within the step; null without expert kernels */
    MF_WORK_COUNT
};

typedef struct mf_call_record {
    int64_t start_ns, end_ns, step, bytes;
    mf_operator_name name;
} mf_call_record;

typedef struct mf_series_record {
    mf_str channel;
    int64_t flags; /* MF_EXCHANGE_NAMED follows from the calls */
    bool has_work; /* the caller adds its rows to job:work */
    MF_VECTOR(mf_call_record) calls;
} mf_series_record;

/* For the `produces` of a component that calls the next function. */
#define MF_SERIES_TABLES &mf_job_series_table, &mf_job_calls_table, &mf_job_call_names_table

void mf_series_publish(mf_context *ctx, const mf_series_record *series);

/* How a step was spent. Fused kernels count as communication here. */
typedef enum mf_step_part {
    MF_PART_LENGTH,
    MF_PART_COMPUTE, /* these four are null when only communication was recorded */
    MF_PART_FREE,
    MF_PART_EXPERTS,
    MF_PART_STEADY, /* compute that does not depend on the routing */
    MF_PART_COMMUNICATION,
    MF_PART_COUNT
} mf_step_part;

typedef struct mf_job_step {
    int64_t step, call_count; /* or null */
    int64_t parts_ns[MF_PART_COUNT];
    int64_t times_ns[MF_STEP_TIME_COUNT]; /* as step_trace_time.csv has them */
} mf_job_step;

typedef MF_VECTOR(mf_job_step) mf_job_steps;

/* With the parts that a row of a step table tells. */
mf_job_step mf_job_step_of_row(const mf_step_row *row);
/* Cross stage; needs job:steps. The steps of each worker, ascending, over all its cycles. Kernels
 * that turned out to be exchanges count as communication. */
mf_job_steps *mf_job_read_steps(const mf_job *job);

/* A row of job:captures. What is unknown is null. */
typedef struct mf_capture_record {
    int64_t rank; /* named, or a proposal */
    mf_str rank_origin;
    mf_str source_device;
    int64_t device, flags, world_size;
    int64_t stage, dp_index, tp_index;
    mf_str host, process;
    mf_str root; /* the profile folder around the source */
    int64_t recorded_from_ns, start_ns, end_ns;
    int64_t first_step, last_step, series_count, step_count;
    mf_str hardware, device_name;
    int64_t stated_world_size;
} mf_capture_record;

mf_capture_record mf_capture_record_create(void);
mf_capture_record mf_capture_record_at(mf_context *ctx, const mf_table *captures, size_t row);
/* After its series. It fills in what follows from the steps. */
void mf_capture_publish(mf_context *ctx, mf_capture_record record, const mf_job_steps *steps);
/* Stands for the folder that holds the files of one profile. */
mf_str mf_capture_root(mf_context *ctx, const char *folder);

/* Of the fused kernels of a capture that declares no group for them. */
#define MF_FUSED_CHANNEL "fused kernels"

/* "hcom_allReduce__538_12_1" has the serial "12_1". A name without numbers has none. */
mf_operator_name mf_operator_name_of(mf_context *ctx, const char *name);

/* The role of a group that lists the ranks of one pipeline stage. */
#define MF_GROUP_IS_STAGE "stage"

/* `role` is such as "pp"; `group` and `role` may be NULL. */
void mf_group_publish(mf_context *ctx, const char *group, const char *role, const int64_t *ranks,
                      size_t count);
/* The runs of digits in text such as "(0, 1)". */
mf_ranks mf_ranks_in(mf_context *ctx, const char *text);
/* "0-3, 7", cut short after a few runs. It sorts `ranks`. */
const char *mf_ranks_text(mf_context *ctx, mf_ranks *ranks);

/* For the analyzer `job`: fills `exchanges` from `exchange_of_call`. */
void mf_job_index_exchanges(mf_job *job, size_t exchange_count);

/* The time times the factor, rounded and kept in range. */
int64_t mf_scaled_ns(int64_t time_ns, double factor);

MF_END_DECLS

#endif
