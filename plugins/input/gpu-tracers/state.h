/* A capture while it is built. */
#ifndef GPU_TRACERS_STATE_H
#define GPU_TRACERS_STATE_H

#include "capture.h"

#include <moeflow/sdk/general/pattern.h>

#define NO_SPAN UINT32_MAX
#define NO_TASK UINT32_MAX
/* A `rank_count` above that of any communicator. */
#define RANK_IS_NAMED INT64_MAX

#define LAUNCH_LINK "ac2g"
#define STREAM_WAIT_LINK "stream_wait"
#define SYNC_LINK "sync"

typedef struct launched_task {
    int64_t correlation, end_ns;
    uint32_t track;
    uint32_t span;        /* for a collective, its place in `collectives` until those are added */
    uint32_t launch_span; /* or NO_SPAN */
    bool is_collective;
} launched_task;

typedef struct recorded_wait {
    gpu_wait wait;
    uint32_t call_span; /* of a call that blocks, else NO_SPAN */
    int64_t call_start_ns;
} recorded_wait;

typedef struct process {
    int64_t pid;
    mf_str label;
    int64_t kernel_count;
    int64_t rank, rank_count;       /* as stated, and the size of the group that stated it */
    MF_VECTOR(launched_task) tasks; /* by correlation, once the host's part begins */
    MF_VECTOR(recorded_wait) waits; /* likewise, once the calls begin */
    bool are_waits_sorted;
    size_t next_task; /* the likeliest to belong to the next call */
} process;

typedef struct lane {
    uint32_t process;
    int64_t device; /* MF_NULL_INT for a thread */
    int64_t stream, queue, task_count;
} lane;

/* A kernel of NCCL or RCCL. It waits for the ranges around its launch to say what it does. */
typedef struct collective {
    gpu_task task;
    uint32_t track, launch_track, span;
    int64_t launch_ns; /* MF_NULL_INT without a launch of its own */
} collective;

typedef enum range_kind {
    RANGE_PLAIN,
    RANGE_STEP,
    RANGE_TORCH_COLLECTIVE, /* "nccl:all_reduce" */
    RANGE_NCCL_CALL         /* "ncclAllReduce" */
} range_kind;

typedef struct range_meaning {
    range_kind kind;
    bool is_operator;
    int64_t step, rank;
    const char *collective; /* as PyTorch's profiler names it */
} range_meaning;

typedef struct kept_range {
    mf_span span;
    range_meaning meaning;
    collective_facts facts;
} kept_range;

typedef MF_VECTOR(kept_range) kept_ranges;

typedef struct categories {
    mf_str kernel, copy, fill, call, op, annotation, overhead;
} categories;

struct capture {
    mf_context *ctx;
    mf_timeline *timeline;
    const char *record_hint;
    categories cats;
    mf_status status; /* of the searches with the user's patterns */

    mf_groups process_keys, lane_keys, grid_keys, name_keys, range_keys;
    MF_VECTOR(process) processes;
    MF_VECTOR(lane) lanes; /* by track */
    mf_texts grids;
    MF_VECTOR(uint8_t) name_traits;
    MF_VECTOR(collective) collectives;

    mf_pattern *step_pattern, *rank_pattern;
    MF_VECTOR(range_meaning) range_meanings;
    kept_ranges steps, collective_ranges;

    int64_t kernel_count, call_count, timeless_count, bystander_count;
    int64_t task_ns, graph_ns, graph_count;
};

/* False, and counted, for a span without a usable time or of a process that runs no kernel. */
bool keeps_host_span(capture *self, const host_span *span);
uint32_t thread_track(capture *self, const host_span *span);
uint32_t add_task_span(capture *self, const gpu_task *task, uint32_t track, const char *exchange,
                       const char *group);

/* Each is one step of `capture_finish`. */
void add_steps(capture *self);
void add_collectives(capture *self);
void link_waits(capture *self, uint32_t process_number);
void place_tracks(capture *self);
void report_capture(const capture *self);

/* Tells the wait with that correlation, if there is one, in which call it took place. */
void note_blocking_call(capture *self, const host_span *call, int64_t correlation, uint32_t span);

#endif
