/* The input for Chrome trace JSON. The reading itself is the SDK's, which other inputs share. */
#include "pytorch.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/draft/near_window.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <moeflow/sdk/timeline/timeline_repair.h>

/* The lowest claim: a named file that no input knows gets this reader's account of why. */
#define LAST_RESORT_SCORE 1

static int probe(mf_context *ctx, const char *path)
{
    if (mf_is_folder(path))
        return MF_PROBE_NO;
    return mf_is_chrome_trace(ctx, path) ? MF_PROBE_LIKELY : LAST_RESORT_SCORE;
}

static mf_status fail_as_empty(mf_context *ctx, const mf_timeline *timeline)
{
    const char *name = mf_stream_name(ctx->source->path);
    const int64_t event_count = mf_timeline_count_of(timeline, "events");
    if (event_count == 0) {
        mf_hint(ctx, "check that the profiler was on while the work ran");
        return mf_fail(ctx, "%s: nothing to analyze: the trace has no events", name);
    }
    if (event_count == mf_timeline_count_of(timeline, "events.M")) {
        mf_hint(ctx, "the trace buffer may have been read before the device finished; "
                     "synchronize the device, then collect again");
        return mf_fail(ctx, "%s: nothing to analyze: the trace has only metadata", name);
    }
    mf_hint(ctx, "record durations: \"X\" events with ts and dur, or \"B\" and \"E\" pairs");
    return mf_fail(ctx, "%s: nothing to analyze: its %lld event(s) make no complete interval", name,
                   (long long)event_count);
}

static mf_status prepare(mf_context *ctx)
{
    return mf_option_counter_hz(ctx, &(int64_t){0});
}

static mf_status run(mf_context *ctx)
{
    mf_timeline *timeline = NULL;
    int64_t counter_hz = 0;
    MF_TRY(mf_option_counter_hz(ctx, &counter_hz));
    MF_TRY(mf_timeline_create(ctx, &timeline));
    keep_wait_args(timeline);
    MF_TRY(counter_hz > 0 ? mf_timeline_read_chrome(timeline, ctx->source->path)
                          : mf_timeline_read_near_window(timeline, ctx->source->path));
    if (mf_timeline_span_count(timeline) == 0)
        return fail_as_empty(ctx, timeline);
    const bool is_merged = mf_timeline_split_merged(timeline);
    if (!is_merged)
        mf_timeline_rank_from_path(timeline, ctx->source->path);
    if (counter_hz > 0)
        mf_timeline_set_counter_hz(timeline, mf_stream_name(ctx->source->path), counter_hz);
    mf_free(ctx, mf_timeline_sort(timeline));
    mf_declare_pytorch_roles(ctx);
    if (!is_merged)
        place_merged_ranks(ctx, timeline);
    mark_if_no_run(ctx, timeline);
    const stream_waits waits = read_stream_waits(ctx, timeline);
    mf_timeline_finish(timeline);
    link_stream_waits(ctx, &waits);
    link_host_collectives(ctx);
    return MF_OK;
}

static const mf_component chrome = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "chrome",
    .help = "Reads Chrome trace JSON, plain or compressed with gzip or zstd.",
    .options = MF_OPTIONS(MF_CLOCK_DIVISOR_OPTION),
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .prepare = prepare,
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &chrome)
