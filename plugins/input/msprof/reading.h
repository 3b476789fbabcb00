/* One profile while it is read, and what its forms have in common. */
#ifndef MOEFLOW_MSPROF_READING_H
#define MOEFLOW_MSPROF_READING_H

#include "hccl_list.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline_builder.h>
#include <moeflow/sdk/vendor/ascend.h>

#define NO_ROW UINT32_MAX
#define HARDWARE_PROCESS "Ascend Hardware"

/* The values of `spans.cat`, and of `links.cat`. */
typedef struct categories {
    mf_str kernel, comm_op, comm_kernel, comm_task, npu_memcpy, npu_task;
    mf_str cann_api, overlap_analysis, step_trace, mstx;
    mf_str host_to_device, python_to_device;
} categories;

/* What a CSV or a database adds to a span. */
typedef struct span_facts {
    uint32_t span;
    mf_str op_type, core_type;
    int64_t step;
} span_facts;

/* The cells of the sorted `spans`. */
typedef struct span_cells {
    size_t count;
    int64_t *starts, *ends, *tracks;
    mf_str *names, *cats;
} span_cells;

typedef struct reading {
    mf_context *ctx;
    mf_ascend_profile profile;
    categories cats;
    bool is_rank_numbered;
    hccl_list hccl;
    bool has_ops;               /* even if they have no tasks */
    int64_t dropped_task_count; /* of the hccl databases */

    mf_timeline *timeline;       /* NULL until a form needs it */
    MF_VECTOR(span_facts) facts; /* by span number until the sort, then by row */
    mf_groups lanes;             /* the tracks that were made here, not read */
    MF_VECTOR(uint32_t) track_of_lane;
    span_cells spans;
    bool is_merged; /* by `moeflow merge`: a rank stands for its device, whose id may repeat */
    int64_t *device_of_track; /* after the sort; null on the host */
} reading;

mf_status begin_timeline(reading *self);
/* Sorts the timeline, and sets `spans` and `device_of_track`. */
void sort_timeline(reading *self);
/* Adds the columns op_type, core_type and step. */
void publish_facts(reading *self);

/* Tracks named as in an exported timeline. A device, stream or group may be null. */
uint32_t stream_track(reading *self, int64_t device, int64_t stream);
uint32_t group_track(reading *self, int64_t device, mf_str group);
uint32_t plane_track(reading *self, int64_t device, mf_str group, int64_t plane);
uint32_t host_track(reading *self, const char *process, int64_t pid, int64_t tid);
/* NO_ROW, counted as dropped, for a span without a time or with a negative length. */
uint32_t add_span(reading *self, uint32_t track, mf_interval time, mf_str name, mf_str cat);

/* Old exports are on the monotonic clock. Returns what turns such a time into epoch time. */
int64_t epoch_shift_ns(const reading *self, int64_t time_ns);
/* The category of a task on a stream, from its name and its type, which may be NULL. */
mf_str stream_task_category(const reading *self, const char *name, const char *type);
bool is_communication_type(const char *type);
bool is_device_process(const char *name);

/* A warning and a finding about input that could not be used. */
void report_loss(mf_context *ctx, const char *rule, const char *text, const char *advice);

#endif
