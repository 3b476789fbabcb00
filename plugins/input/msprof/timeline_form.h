/* An exported timeline after the sort, while its events are related to each other. */
#ifndef MOEFLOW_MSPROF_TIMELINE_FORM_H
#define MOEFLOW_MSPROF_TIMELINE_FORM_H

#include "forms.h"

enum {
    ARG_TASK_TYPE,
    ARG_PHYSIC_STREAM,
    ARG_STREAM,
    ARG_TASK,
    ARG_SUBTASK,
    ARG_CONNECTION,
    ARG_PLANE_STREAM,
    ARG_PLANE_TASK,
    ARG_PLANE_CONTEXT,
    ARG_SRC_RANK,
    ARG_DST_RANK,
    ARG_SIZE,
    ARG_TRANSPORT,
    ARG_LINK,
    ARG_NOTIFY,
    ARG_DURATION_REST,
    ARG_COUNT
};

/* A task on a stream or a communication op, with what identifies it in the other forms. */
typedef struct device_event {
    int64_t start_ns;
    int64_t stream, task, subtask, connection;
    uint32_t row;
    bool is_op, is_joined;
} device_event;

typedef struct device_events {
    device_event *items; /* by start */
    size_t count;
} device_events;

/* What is null is not compared, but either the task or the name has to be given. */
typedef struct event_query {
    int64_t start_ns, device, stream, task, subtask;
    mf_str name;
    bool is_op;
} event_query;

/* The event that fits and starts nearest, within what a time printed from a double may be off. It
 * is given out only once. */
device_event *claim_event(const reading *self, const device_events *events,
                          const event_query *query);

/* Marks the stream tasks that repeat a plane's, and fills `hccl` if asked. */
void read_plane_tasks(reading *self, const device_events *events, bool wants_tasks);

#endif
