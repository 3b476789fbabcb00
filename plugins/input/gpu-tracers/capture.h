/* What a GPU vendor's tracer recorded, on its way into the timeline tables. Spans get the names and
 * categories of PyTorch's profiler, so that one catalogue serves all three.
 *
 * A reader gives the kernels first, then the copies, then `capture_begin_host` and all else. A
 * number that it does not know is MF_NULL_INT. */
#ifndef GPU_TRACERS_CAPTURE_H
#define GPU_TRACERS_CAPTURE_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

typedef struct capture capture;

typedef enum task_kind { TASK_KERNEL, TASK_GRAPH, TASK_COPY, TASK_FILL } task_kind;

typedef struct gpu_task {
    uint32_t process;
    task_kind kind;
    mf_str name;
    int64_t device, stream, queue;
    int64_t correlation; /* grows with each call of its process */
    int64_t start_ns, end_ns;
    int64_t size_bytes;
    int64_t grid[3]; /* in blocks; zeros when unknown */
} gpu_task;

typedef struct host_span {
    uint32_t process;
    int64_t thread, start_ns, end_ns;
    bool ends_elsewhere; /* on another thread, so that it need not nest */
} host_span;

/* What NCCL attaches to its ranges. */
typedef struct collective_facts {
    int64_t communicator, size_bytes, rank, rank_count;
} collective_facts;

typedef enum wait_kind {
    WAIT_RECORD, /* no wait: an event is put into a stream */
    WAIT_STREAM_FOR_EVENT,
    WAIT_HOST_FOR_EVENT,
    WAIT_HOST_FOR_STREAM,
    WAIT_HOST_FOR_DEVICE
} wait_kind;

typedef struct gpu_wait {
    uint32_t process;
    wait_kind kind;
    int64_t device, stream, correlation, event;
} gpu_wait;

/* The options of every component that makes a capture. */
#define CAPTURE_OPTIONS                                                                            \
    {"step_ranges", MF_OPTION_TEXT,                                                                \
     "(?i)^(ProfilerStep#|((train(ing)?|global)[ _]?)?(step|iter(ation)?|batch)[ _#:=-]*)"         \
     "(?<step>\\d+)$|^(train(ing)?[ _]?step|iteration)$",                                          \
     "A pattern for the ranges that mark steps; its group `step` takes the number.", NULL},        \
    {                                                                                              \
        "rank_ranges", MF_OPTION_TEXT, "(?i)^(global[ _]?)?rank[ _#:=]*(?<rank>\\d+)$",            \
            "A pattern for a range or mark whose group `rank` takes the rank of its process.",     \
            NULL                                                                                   \
    }

mf_status capture_check_options(mf_context *ctx);
/* `record_hint` tells how to record kernels and calls with this tracer. */
mf_status capture_create(mf_context *ctx, const char *record_hint, capture **self);
mf_timeline *capture_timeline(const capture *self);

/* The number of the process with that key, which is made on first use. */
uint32_t capture_process(capture *self, int64_t key, int64_t pid);
void capture_name_device(capture *self, int64_t device, const char *name, int64_t core_count);
void capture_name_thread(capture *self, uint32_t process, int64_t thread, mf_str name);

void capture_add_task(capture *self, const gpu_task *task);
void capture_begin_host(capture *self);
/* Before the calls, in any order. */
void capture_add_wait(capture *self, const gpu_wait *wait);
void capture_add_call(capture *self, const host_span *span, mf_str name, int64_t correlation);
void capture_add_overhead(capture *self, const host_span *span, mf_str name);
/* `text` ends with a NUL and may hold any bytes. `facts` may be NULL. */
void capture_add_range(capture *self, const host_span *span, const char *text,
                       const collective_facts *facts);
void capture_add_mark(capture *self, uint32_t process, const char *text);

mf_status capture_finish(capture *self);

#endif
