#ifndef MOEFLOW_TRACE_TRACE_READ_H
#define MOEFLOW_TRACE_TRACE_READ_H

#include <moeflow/sdk/timeline/chrome_trace.h>

/* `mf_timeline_read_chrome` with blocks of any size, which never changes the result. */
mf_status mf_read_trace_in_blocks(mf_timeline *timeline, const char *path, size_t block_bytes);

#endif
