/* Whose a trace is when it states no rank: by its path, or by the marks of `moeflow merge`. Link
 * moeflow_sdk_trace. */
#ifndef MOEFLOW_SDK_DRAFT_MERGED_H
#define MOEFLOW_SDK_DRAFT_MERGED_H

#include <moeflow/sdk/timeline/timeline_builder.h>

MF_BEGIN_DECLS

/* `merge` counts pids up from here, and names each process "<name>_<rank>". Perfetto reads tid 0 as
 * the pid, so pids must stay clear of thread and stream ids. */
#define MF_MERGED_FIRST_PID 10000000

/* In the `metadata` of such a file. Each of its ranks has host threads of its own. */
#define MF_METADATA_MERGED "merged"

/* Before the sort. In such a file, places each track with its rank and takes the suffix off the
 * process names. False, with nothing changed, for any other file. */
bool mf_timeline_split_merged(mf_timeline *timeline);

/* As in rank7.json, ...-TP-7.trace.json or rank_7/trace.json; else MF_NULL_INT. */
int64_t mf_rank_in_path(mf_context *ctx, const char *path);

MF_END_DECLS

#endif
