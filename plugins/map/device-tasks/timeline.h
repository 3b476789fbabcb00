/* A timeline, with the role of each span. */
#ifndef DEVICE_TASKS_TIMELINE_H
#define DEVICE_TASKS_TIMELINE_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/roles.h>

#define NO_SPAN UINT32_MAX

typedef struct timeline {
    mf_context *ctx;
    const mf_table *spans, *tracks;
    size_t span_count;
    const int64_t *starts, *ends, *track_of_span;
    const mf_str *names, *cats;
    const mf_str *pids, *tids; /* by track */
    uint32_t *first_span;      /* by track, and one more */
    const int64_t *ranks;      /* by track, in a source that places them; else NULL */
    mf_roles roles;
    uint8_t *host_work; /* by span, for a worker without a device: the role that it takes */
    size_t string_count;
    bool is_ascend; /* its tasks are named by operator types */
    bool has_device_work;
    bool has_host_roles, hints_at_device; /* both only without device work */
} timeline;

void timeline_open(mf_context *ctx, timeline *self);

static inline mf_span_role role_of(const timeline *self, size_t span)
{
    if (self->host_work && self->host_work[span])
        return (mf_span_role)self->host_work[span];
    return mf_role_of_cat(&self->roles, self->cats[span]);
}

/* Equal for the spans of one worker. */
static inline int64_t worker_of(const timeline *self, size_t span)
{
    return self->ranks ? self->ranks[self->track_of_span[span]] : 0;
}

#endif
