/* Reading a large trace for a run that --window narrows. Link moeflow_sdk_trace. */
#ifndef MOEFLOW_SDK_DRAFT_NEAR_WINDOW_H
#define MOEFLOW_SDK_DRAFT_NEAR_WINDOW_H

#include <moeflow/sdk/timeline_builder.h>

MF_BEGIN_DECLS

/* As `mf_timeline_read_chrome`, for an empty timeline whose times will stay as they are read. Of a
 * large PyTorch trace it keeps only what is near the window; `sources` still counts everything. */
mf_status mf_timeline_read_near_window(mf_timeline *timeline, const char *path);

MF_END_DECLS

#endif
