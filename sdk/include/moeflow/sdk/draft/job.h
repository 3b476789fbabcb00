/* One model of a job: its workers, their clocks, and the exchanges in which they meet.
 *
 * A capture is what one source recorded of one device. A worker is a rank; it has a capture for
 * each profiling cycle, or for each file of a profile. A call is a worker's part in an exchange: a
 * collective, a send or a receive, a fused kernel, or a kernel that may turn out to be one. A
 * series is the calls of one capture on one channel, by start. A team is the series that were lined
 * up; exchanges that were found one by one, by their times, are in none.
 *
 * The mapper `job-records` describes each source, the analyzer `job` joins the sources, and
 * `mf_job_read` gives the result to the cross stage. A component that uses any of this brings
 * "job".
 */
#ifndef MOEFLOW_SDK_DRAFT_JOB_H
#define MOEFLOW_SDK_DRAFT_JOB_H

#include <moeflow/sdk/draft/packed.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/intervals.h>
#include <moeflow/sdk/general/number.h>

MF_BEGIN_DECLS

/* The source stage. Each series owns the next `calls` rows of job:calls, so a source's rows stay
 * together in the cross stage. `device_tasks` gains the column `call`: a task's row among its
 * source's rows of job:calls, else null. Calls from a list of operators have no task. */
extern const mf_table_decl mf_job_captures_table, mf_job_series_table, mf_job_calls_table,
    mf_job_call_names_table, mf_job_groups_table, mf_job_task_calls_table;

/* The results. */
extern const mf_table_decl mf_workers_table, mf_clock_offsets_table, mf_exchanges_table,
    mf_rank_matches_table;

/* What the analyzer `job` decides; read them with `mf_job_read`. */
extern const mf_table_decl mf_job_places_table, mf_job_teams_table, mf_job_matches_table;

/* For the `needs` of a cross-stage component that calls `mf_job_read`. */
/* clang-format off */
#define MF_JOB_NEEDS                                                                               \
    {"job:captures", NULL, MF_NEED_OPTIONAL}, {"job:series", NULL, MF_NEED_OPTIONAL},              \
    {"job:calls", NULL, MF_NEED_OPTIONAL}, {"job:groups", NULL, MF_NEED_OPTIONAL},                 \
    {"job:call_names", NULL, MF_NEED_OPTIONAL},                                                    \
    {"job:places", NULL, MF_NEED_OPTIONAL}, {"job:teams", NULL, MF_NEED_OPTIONAL},                 \
    {"job:matches", NULL, MF_NEED_OPTIONAL}, {"workers", NULL, MF_NEED_OPTIONAL}
/* clang-format on */

/* Indexes that stand for nothing are MF_NO_GROUP, and unknown numbers MF_NULL_INT. */

typedef struct mf_worker {
    int64_t rank;
    bool names_rank; /* else it was numbered */
    mf_str host;
    int64_t device;
    int64_t stage;     /* of the pipeline; 0 when stages are unknown */
    uint32_t peer_set; /* from 0; the workers of one do the same work */
    int64_t dp_index, tp_index;
    uint32_t capture; /* that says most of its first cycle */
} mf_worker;

enum mf_capture_flag {
    MF_CAPTURE_NAMES_RANK = 1,
    MF_CAPTURE_IS_SUMMARY = 2,      /* rows of a cluster's table, which yield to the rank's own */
    MF_CAPTURE_HAS_KERNELS = 4,     /* a timeline shows what it computed */
    MF_CAPTURE_INFERRED_STEPS = 8,  /* its step numbers mean nothing on another worker */
    MF_CAPTURE_ONLY_EXCHANGES = 16, /* its steps know nothing but communication */
    MF_CAPTURE_HAS_STEPS = 32,
    MF_CAPTURE_HAS_CALLS = 64,
    MF_CAPTURE_HAS_LINKS = 128,
    /* The analyzer `job` adds these. */
    MF_CAPTURE_IS_DUPLICATE = 256, /* left out */
    MF_CAPTURE_IS_CUT_SHORT = 512, /* its tasks cover only a part of what its peers' do */
    /* Its steps, calls and links are the ones that count for its worker and cycle. */
    MF_CAPTURE_GIVES_STEPS = 1024,
    MF_CAPTURE_GIVES_CALLS = 2048,
    MF_CAPTURE_GIVES_LINKS = 4096,
    MF_CAPTURE_IS_ONE_STEP = 8192 /* it has no steps, and so counts as one */
};

typedef struct mf_job_capture {
    size_t source;
    int64_t source_rank;  /* these two as in that source's `device_tasks` */
    mf_str source_device; /* null without a timeline */
    uint32_t flags;
    uint32_t worker;          /* none when it is left out */
    uint32_t cycle;           /* from 0, in time order; the same on all workers */
    int64_t start_ns, end_ns; /* of its tasks or calls, on its own clock */
    int64_t step_offset;      /* added to its step numbers, keeps the cycles of a worker apart */
    /* Captures of one `clock` can be compared in time, once each has its offset subtracted. */
    uint32_t clock;
    int64_t clock_offset_ns, clock_error_ns;
    bool is_same_clock;    /* as the first capture of that clock: the offset is exactly 0 */
    uint32_t source_calls; /* add it to `device_tasks.call` of its source to get the call */
} mf_job_capture;

/* Of a series, and of an exchange. */
enum mf_exchange_flag {
    MF_EXCHANGE_P2P = 1,
    MF_EXCHANGE_NAMED = 2,      /* each call has a name that all members share */
    MF_EXCHANGE_GROUPED = 4,    /* the channel is one communicator */
    MF_EXCHANGE_ALL_TO_ALL = 8, /* it moves tokens between experts */
    MF_EXCHANGE_MAIN = 16,      /* the series that carries a capture's tokens, else its longest */
    MF_EXCHANGE_OVERLAPS = 32,  /* expert matmuls run during the series' calls */
    MF_EXCHANGE_FUSED = 64,     /* a kernel, which may send and end without waiting for anyone */
    MF_EXCHANGE_SENDS = 128,    /* of a point-to-point series that has one direction */
    MF_EXCHANGE_RECEIVES = 256,
    /* No name says that the kernel communicates. A call of such a series that is in no exchange is
     * plain compute. */
    MF_EXCHANGE_INFERRED = 512,
    /* Of an exchange: its members waited for one whose profiler started later. */
    MF_EXCHANGE_START_UP = 1024
};

typedef struct mf_series {
    uint32_t capture, worker;
    mf_str channel; /* the group, or the kind of kernels that name none */
    uint32_t flags;
    int64_t first_call;
    uint32_t call_count;
    uint32_t first_name; /* in job:call_names */
    uint32_t team;
    int64_t shift;     /* how many exchanges later than its team's reference it starts */
    bool shares_steps; /* it numbers its steps as that reference does */
} mf_series;

typedef struct mf_team {
    uint32_t reference; /* a series */
    uint32_t member_count;
    uint32_t first_exchange, exchange_count;
} mf_team;

typedef struct mf_operator_name {
    mf_str kind;   /* the operator without its numbers, or the kernel's op */
    mf_str serial; /* what tells named operators of one kind apart, else null */
} mf_operator_name;

/* The cells of job:calls. */
enum mf_job_call_cell {
    MF_JOB_CALL_START,
    MF_JOB_CALL_TO_END, /* the end less the start, modulo 2^64 */
    MF_JOB_CALL_STEP,
    MF_JOB_CALL_BYTES,
    MF_JOB_CALL_NAME, /* counted within its series */
    MF_JOB_CALL_WIDTH
};

/* Read them with the functions below. */
typedef struct mf_calls {
    size_t count;
    mf_packed rows;
    const mf_str *name_kinds, *name_serials;
} mf_calls;

/* On the clock of the call's capture. */
static inline mf_interval mf_call_time(const mf_calls *calls, size_t call)
{
    const mf_packed_row row = mf_packed_row_at(&calls->rows, call);
    const int64_t start_ns = mf_packed_cell(row, MF_JOB_CALL_START);
    const mf_interval time = {
        start_ns,
        (int64_t)((uint64_t)start_ns + (uint64_t)mf_packed_cell(row, MF_JOB_CALL_TO_END))};
    return time;
}

static inline int64_t mf_call_duration_ns(const mf_calls *calls, size_t call)
{
    const mf_interval time = mf_call_time(calls, call);
    return mf_length_ns(time.start_ns, time.end_ns);
}

static inline int64_t mf_call_step(const mf_calls *calls, size_t call)
{
    return mf_packed_at(&calls->rows, call, MF_JOB_CALL_STEP);
}

/* What it moves, where that is recorded. */
static inline int64_t mf_call_bytes(const mf_calls *calls, size_t call)
{
    return mf_packed_at(&calls->rows, call, MF_JOB_CALL_BYTES);
}

static inline mf_operator_name mf_call_name(const mf_calls *calls, const mf_series *of, size_t call)
{
    const int64_t row = of->first_name + mf_packed_at(&calls->rows, call, MF_JOB_CALL_NAME);
    const mf_operator_name name = {calls->name_kinds[row], calls->name_serials[row]};
    return name;
}

typedef struct mf_job {
    mf_context *ctx;
    mf_str label;
    MF_VECTOR(mf_worker) workers;       /* by rank */
    MF_VECTOR(mf_job_capture) captures; /* by source; those of other labels have no worker */
    MF_VECTOR(mf_series) series;        /* by first call; those that do not count have no worker */
    MF_VECTOR(mf_team) teams;
    mf_calls calls;
    uint32_t *exchange_of_call;
    mf_buckets exchanges;     /* the two or more calls of each, by worker */
    uint16_t *exchange_flags; /* without those of single series */
    uint32_t peer_set_count, cycle_count;
    int64_t world_size; /* the least that the evidence allows */
    bool knows_stages, has_missing_ranks, has_duplicates;
    bool has_timelines; /* every worker has MF_CAPTURE_HAS_KERNELS */
} mf_job;

/* The job of the sources with that label, which is NULL for unlabelled ones. It has no workers when
 * there is none. This takes 8 bytes for each call. */
mf_job mf_job_read(mf_context *ctx, const char *label);
void mf_job_release(mf_job *job);
/* False for fewer than two workers, and for traces that name no rank and do not communicate, which
 * may be of different runs. */
bool mf_job_is_one(const mf_job *job);

/* Takes `rank` and `device` as the tables of that source have them. None for a device that is no
 * capture, such as one that a rank only copies to. */
uint32_t mf_job_find_capture(const mf_job *job, size_t source, int64_t rank, mf_str device);
uint32_t mf_job_find_worker(const mf_job *job, int64_t rank);
const mf_series *mf_job_series_of(const mf_job *job, uint32_t call);
/* A capture's step as the job counts it, which differs where its cycles would repeat a number. */
int64_t mf_job_step_number(const mf_job *job, const mf_job_capture *capture, int64_t step);

typedef MF_VECTOR(int64_t) mf_ranks;

typedef struct mf_job_group {
    mf_str name;      /* or null */
    const char *role; /* such as "pp"; may be empty */
    mf_ranks ranks;
} mf_job_group;

typedef MF_VECTOR(mf_job_group) mf_job_groups;

/* The groups that the profiles declare. */
mf_job_groups mf_job_read_groups(const mf_job *job);
/* The global ranks of a group, in its own order; none when the profiles do not declare them.
 * `group` is a series' channel, or an Ascend group's hash. */
mf_ranks mf_job_group_ranks(const mf_job *job, mf_str group);

MF_END_DECLS

#endif
