/* An input turns a file into tables. This one reads events from CSV into the timeline tables. It
 * says what each span is and which call launched which kernel, and so gets steps, ranks, the wait
 * graph and what-if with no code of its own. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

#define COLUMNS "my_plugin_event,kind,lane,start_us,duration_us"
#define US_TO_NS_DECIMALS 3

/* Every input sees every path. Judge by a little of the content, and leave no message. */
static int probe(mf_context *ctx, const char *path)
{
    return mf_csv_has_columns(ctx, path, COLUMNS) ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_status run(mf_context *ctx)
{
    mf_timeline *timeline = NULL;
    mf_csv *csv = NULL;
    MF_TRY(mf_timeline_create(ctx, &timeline));
    MF_TRY(mf_csv_open(ctx, ctx->source->path, COLUMNS, &csv));
    const int name = mf_csv_column(csv, "my_plugin_event");
    const int kind = mf_csv_column(csv, "kind");
    const int lane = mf_csv_column(csv, "lane");
    const int launch = mf_csv_column(csv, "launch_id");
    const int start = mf_csv_column(csv, "start_us");
    const int duration = mf_csv_column(csv, "duration_us");
    mf_declare_role(ctx, "kernel", MF_SPAN_KERNEL);
    mf_declare_role(ctx, "call", MF_SPAN_CALL);
    mf_declare_role(ctx, "range", MF_SPAN_ANNOTATION);
    while (mf_csv_next(csv)) {
        const int64_t start_ns = mf_csv_decimal(csv, start, US_TO_NS_DECIMALS);
        const int64_t duration_ns = mf_csv_decimal(csv, duration, US_TO_NS_DECIMALS);
        if (start_ns == MF_NULL_INT || duration_ns < 0) {
            mf_csv_fail(csv, "an event needs a start, and a duration from 0");
            break;
        }
        /* A kernel's process is its device. Equal correlations link a call to its kernels. */
        const char *process = mf_equal(mf_csv_text(csv, kind), "kernel") ? "0" : "host";
        const mf_span_arg correlation = {"correlation", mf_csv_text(csv, launch)};
        const mf_span span = {.track = mf_timeline_track(timeline, mf_intern(ctx, process),
                                                         mf_intern(ctx, mf_csv_text(csv, lane))),
                              .start_ns = start_ns,
                              .end_ns = mf_add_ns(start_ns, duration_ns),
                              .name = mf_csv_str(csv, name),
                              .cat = mf_csv_str(csv, kind),
                              .args = &correlation,
                              .arg_count = 1};
        mf_timeline_add_span(timeline, &span);
    }
    MF_TRY(mf_csv_close(csv));
    if (mf_timeline_span_count(timeline) == 0)
        return mf_fail(ctx, "%s has no events", ctx->source->path);
    mf_timeline_finish(timeline);
    return MF_OK;
}

static const mf_component input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "my-plugin",
    .help = "Reads events from a CSV file.",
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .probe = probe,
    .run = run,
};

MF_PLUGIN("0.1", &input)
