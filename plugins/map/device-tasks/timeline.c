#include "timeline.h"

/* Capitalized categories are those of Kineto until 2021. */
static const struct {
    const char *cat;
    span_role role;
} ROLES[] = {
    {"kernel", ROLE_KERNEL},
    {"Kernel", ROLE_KERNEL},
    {"comm_op", ROLE_COMM_OP},
    {"gpu_memcpy", ROLE_COPY},
    {"gpu_memset", ROLE_COPY},
    {"Memcpy", ROLE_COPY},
    {"Memset", ROLE_COPY},
    {"npu_memcpy", ROLE_COPY},
    {"npu_task", ROLE_RUNTIME_TASK},
    {"step_trace", ROLE_ITERATION},
    {"cuda_runtime", ROLE_CALL},
    {"cuda_driver", ROLE_CALL},
    {"Runtime", ROLE_CALL},
    {"cann_api", ROLE_CALL},
    {"cpu_op", ROLE_OPERATOR},
    {"Operator", ROLE_OPERATOR},
    {"mstx", ROLE_ANNOTATION},
    {"user_annotation", ROLE_ANNOTATION},
    {"privateuse1_runtime", ROLE_CALL},
    {"privateuse1_driver", ROLE_CALL},
};

static void find_roles(timeline *self)
{
    mf_str cats[MF_COUNT_OF(ROLES)];
    for (size_t i = 0; i < MF_COUNT_OF(ROLES); i++)
        cats[i] = mf_intern(self->ctx, ROLES[i].cat);
    self->string_count = mf_string_count(self->ctx);
    self->role_of_cat = MF_NEW(self->ctx, uint8_t, self->string_count);
    for (size_t i = 0; i < MF_COUNT_OF(ROLES); i++)
        self->role_of_cat[cats[i]] = (uint8_t)ROLES[i].role;
}

static bool has_work(const timeline *self)
{
    for (size_t span = 0; span < self->span_count; span++) {
        if (is_work(role_of(self, span)))
            return true;
    }
    return false;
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

bool timeline_open(mf_context *ctx, timeline *self)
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
                       .is_ascend = mf_equal(ctx->source->format, "msprof")};
    find_roles(self);
    if (!has_work(self))
        return false;
    index_tracks(self);
    return true;
}
