/* An input for an accelerator that moeflow does not know. It gives only roles, launch links and the
 * place of each track, and gets steps, ranks, the wait graph, what-if, diff and merge from that.
 *
 *     rank,what,lane,start_ns,end_ns,launch,name
 *     0,submit,1,100,110,5,xpuSubmit
 *     0,work,3,120,900,5,grouped_gemm */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

#define COLUMNS "rank,what,lane,start_ns,end_ns,launch,name"

static const struct {
    const char *what;
    mf_span_role role;
    bool is_on_device;
} KINDS[] = {{"work", MF_SPAN_KERNEL, true},
             {"exchange", MF_SPAN_COLLECTIVE, true},
             {"submit", MF_SPAN_CALL, false},
             {"region", MF_SPAN_ANNOTATION, false}}; /* "ProfilerStep#N" marks a step */

typedef struct reader {
    mf_context *ctx;
    mf_csv *csv;
    mf_timeline *timeline;
    mf_groups launch_ids; /* by rank and id; a call comes before its tasks */
    MF_VECTOR(uint32_t) calls;
} reader;

static int64_t number(const reader *self, const char *column)
{
    return mf_csv_int(self->csv, mf_csv_column(self->csv, column));
}

static mf_str text(const reader *self, const char *column)
{
    return mf_csv_str(self->csv, mf_csv_column(self->csv, column));
}

static void link_launch(reader *self, const int64_t *id, uint32_t span, bool is_on_device)
{
    const uint32_t known = mf_groups_find(&self->launch_ids, id);
    if (is_on_device && known != MF_NO_GROUP) {
        mf_timeline_add_link(self->timeline, self->calls.items[known], span,
                             mf_intern(self->ctx, "submits"));
    } else if (!is_on_device && known == MF_NO_GROUP && id[1] != MF_NULL_INT) {
        mf_groups_add(&self->launch_ids, id);
        *MF_PUSH(self->ctx, &self->calls) = span;
    }
}

static void add_row(reader *self)
{
    mf_context *ctx = self->ctx;
    mf_span span = {.start_ns = number(self, "start_ns"),
                    .end_ns = number(self, "end_ns"),
                    .name = text(self, "name"),
                    .cat = text(self, "what")};
    const int64_t rank = number(self, "rank");
    size_t kind = 0;
    while (kind < MF_COUNT_OF(KINDS) && !mf_equal(KINDS[kind].what, mf_text(ctx, span.cat)))
        kind++;
    if (kind == MF_COUNT_OF(KINDS) || rank < 0 || span.start_ns < 0 ||
        span.end_ns < span.start_ns) {
        mf_csv_fail(self->csv, "a row needs a rank, a known kind, a start and a later end");
        return;
    }
    const bool is_on_device = KINDS[kind].is_on_device;
    char *process = mf_format(ctx, "%s %lld", is_on_device ? "device" : "host", (long long)rank);
    span.track = mf_timeline_track(self->timeline, mf_intern(ctx, process), text(self, "lane"));
    mf_free(ctx, process);
    mf_timeline_place_track(self->timeline, span.track, rank, is_on_device ? 0 : MF_NULL_INT);
    link_launch(self, MF_KEY(rank, number(self, "launch")),
                mf_timeline_add_span(self->timeline, &span), is_on_device);
}

static int probe(mf_context *ctx, const char *path)
{
    return mf_csv_has_columns(ctx, path, COLUMNS) ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_status run(mf_context *ctx)
{
    for (size_t i = 0; i < MF_COUNT_OF(KINDS); i++)
        mf_declare_role(ctx, KINDS[i].what, KINDS[i].role);
    mf_declare_link_type(ctx, "submits", MF_LINK_LAUNCH);
    reader self = {.ctx = ctx, .launch_ids = mf_groups_create(ctx, 2)};
    MF_TRY(mf_timeline_create(ctx, &self.timeline));
    MF_TRY(mf_csv_open(ctx, ctx->source->path, COLUMNS, &self.csv));
    while (mf_csv_next(self.csv))
        add_row(&self);
    MF_TRY(mf_csv_close(self.csv));
    if (mf_timeline_span_count(self.timeline) == 0)
        return mf_fail(ctx, "%s has no events", ctx->source->path);
    mf_timeline_finish(self.timeline);
    return MF_OK;
}

static const mf_component input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "device-log",
    .help = "Reads the calls and tasks of all ranks from one CSV file.",
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .probe = probe,
    .run = run,
};

MF_PLUGIN("1.0", &input)
