#include "timeline.h"

/* A runtime call, or anything unknown in the process of no operator, speaks of a device. PyTorch's
 * profiler draws its own extent in a process "Spans". */
static void survey_roles(timeline *self)
{
    const mf_str extent = mf_intern(self->ctx, "Trace");
    for (size_t span = 0; span < self->span_count && !self->has_device_work; span++) {
        const mf_span_role role = role_of(self, span);
        self->has_device_work = mf_is_device_work(role);
        self->has_host_roles |= role >= MF_SPAN_CALL;
        self->hints_at_device |=
            role == MF_SPAN_CALL || (role < MF_SPAN_CALL && self->cats[span] != extent);
    }
}

static void index_tracks(timeline *self)
{
    const size_t track_count = self->tracks->row_count;
    self->first_span = MF_NEW(self->ctx, uint32_t, track_count + 1);
    size_t span = 0;
    for (size_t track = 0; track <= track_count; track++) {
        while (span < self->span_count && (size_t)self->track_of_span[span] < track)
            span++;
        self->first_span[track] = (uint32_t)span;
    }
}

void timeline_open(mf_context *ctx, timeline *self)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_table *tracks = mf_table_get(ctx, "tracks");
    *self = (timeline){.ctx = ctx,
                       .spans = spans,
                       .tracks = tracks,
                       .span_count = spans->row_count,
                       .starts = mf_ints(ctx, spans, "start_ns"),
                       .ends = mf_ints(ctx, spans, "end_ns"),
                       .track_of_span = mf_ints(ctx, spans, "track"),
                       .names = mf_strs(ctx, spans, "name"),
                       .cats = mf_strs(ctx, spans, "cat"),
                       .pids = mf_strs(ctx, tracks, "pid"),
                       .tids = mf_strs(ctx, tracks, "tid"),
                       .ranks = mf_find_ints(tracks, "rank"),
                       .roles = mf_roles_read(ctx),
                       .string_count = mf_string_count(ctx),
                       .is_ascend = mf_has_operator_types(spans)};
    survey_roles(self);
    if (self->has_device_work || self->has_host_roles)
        index_tracks(self);
}
