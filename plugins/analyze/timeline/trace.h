/* The tables of one source, as the timeline reads them. */
#ifndef TIMELINE_TRACE_H
#define TIMELINE_TRACE_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/roles.h>

typedef struct row_range {
    size_t first, end;
} row_range;

typedef MF_VECTOR(uint32_t) row_list;

typedef struct trace {
    mf_context *ctx;
    const mf_table *spans, *tracks, *tasks;
    const mf_table *steps, *gaps, *links; /* each may be NULL */
    mf_roles roles;
    /* By span. */
    const int64_t *starts_ns, *ends_ns, *span_tracks;
    const mf_str *names, *cats;
} trace;

trace trace_read(mf_context *ctx);
/* In a table that is ordered by that column; none in a NULL table. */
row_range rows_with(const mf_table *table, const char *column, int64_t value);
/* A Python frame as "function file.py:12", so that a narrow box still shows the function. */
mf_str span_label(const trace *self, size_t span);

static inline mf_span_role role_of(const trace *self, size_t span)
{
    return mf_role_of_cat(&self->roles, self->cats[span]);
}

static inline bool is_on_host(mf_span_role role)
{
    return role >= MF_SPAN_CALL;
}

static inline int64_t overlap_ns(mf_interval a, mf_interval b)
{
    return MF_MAX(mf_length_ns(MF_MAX(a.start_ns, b.start_ns), MF_MIN(a.end_ns, b.end_ns)), 0);
}

static inline mf_interval times_of(const trace *self, size_t span)
{
    return (mf_interval){self->starts_ns[span], self->ends_ns[span]};
}

#endif
