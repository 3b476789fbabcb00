/* A Kineto or Ascend timeline, with what each category of span is to a device. */
#ifndef DEVICE_TASKS_TIMELINE_H
#define DEVICE_TASKS_TIMELINE_H

#include <moeflow/sdk.h>

#define NO_SPAN UINT32_MAX

typedef enum span_role {
    ROLE_NONE,
    ROLE_KERNEL,
    ROLE_COMM_OP,
    ROLE_COPY,
    ROLE_RUNTIME_TASK, /* occupies a stream without working, such as a wait for an event */
    ROLE_ITERATION,    /* a device-side span of Ascend's graph mode */
    ROLE_CALL,         /* of the runtime, on the host */
    ROLE_OPERATOR,     /* of the framework */
    ROLE_ANNOTATION
} span_role;

typedef struct timeline {
    mf_context *ctx;
    const mf_table *spans, *tracks;
    size_t span_count;
    const int64_t *starts, *ends, *track_of_span;
    const mf_str *names, *cats;
    const mf_str *pids, *tids; /* by track */
    uint32_t *first_span;      /* by track, and one more */
    uint8_t *role_of_cat;
    size_t string_count;
    bool is_ascend;
} timeline;

/* False when the source has no device work. */
bool timeline_open(mf_context *ctx, timeline *self);

static inline span_role role_of(const timeline *self, size_t span)
{
    return (span_role)self->role_of_cat[self->cats[span]];
}

static inline bool is_work(span_role role)
{
    return role == ROLE_KERNEL || role == ROLE_COMM_OP || role == ROLE_COPY;
}

#endif
