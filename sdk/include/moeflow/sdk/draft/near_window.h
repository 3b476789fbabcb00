/* Reading a large trace for a run that --window narrows. */
#ifndef MOEFLOW_SDK_DRAFT_NEAR_WINDOW_H
#define MOEFLOW_SDK_DRAFT_NEAR_WINDOW_H

#include <moeflow/sdk/timeline/timeline_builder.h>

MF_BEGIN_DECLS

/* As `mf_timeline_read_chrome`, for an empty timeline whose times will stay as they are read. Of a
 * large PyTorch trace it keeps only the steps that the window touches, and a margin;
 * `sources` still counts everything. Link moeflow_sdk_trace. */
mf_status mf_timeline_read_near_window(mf_timeline *timeline, const char *path);
/* The rows of `spans` and those that were left out. The component needs `sources`. */
size_t mf_count_read_spans(mf_context *ctx, const mf_table *spans);

MF_END_DECLS

#endif
