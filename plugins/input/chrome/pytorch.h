/* What PyTorch's profiler records in forms of its own, as roles, links and workers. */
#ifndef CHROME_PYTORCH_H
#define CHROME_PYTORCH_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

/* A stream was told to wait for what another stream had been given up to some call. */
typedef struct stream_wait {
    uint32_t span;
    int64_t awaited_stream, awaited_correlation;
} stream_wait;
typedef MF_VECTOR(stream_wait) stream_waits;

/* Before the first span. */
void keep_wait_args(mf_timeline *timeline);
/* Between the timeline's sort and its finish. */
stream_waits read_stream_waits(mf_context *ctx, const mf_timeline *timeline);
/* After the finish. */
void link_stream_waits(mf_context *ctx, const stream_waits *waits);
void link_host_collectives(mf_context *ctx);

/* Both after the sort. The first gives the tracks of a merged file their ranks. */
void place_merged_ranks(mf_context *ctx, mf_timeline *timeline);
void mark_if_no_run(mf_context *ctx, mf_timeline *timeline);

#endif
