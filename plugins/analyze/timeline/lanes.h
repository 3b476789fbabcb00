/* The threads and streams of one rank that are worth a lane. */
#ifndef TIMELINE_LANES_H
#define TIMELINE_LANES_H

#include "trace.h"

typedef struct lane {
    int64_t track;
    const char *name;
    bool is_host;
    row_range spans; /* those that start before the window ends */
} lane;

typedef struct lane_list {
    MF_VECTOR(lane) shown; /* the threads, then the streams */
    size_t hidden_count;
} lane_list;

/* `task_of_span` has a row of `device_tasks` for each task of the rank, else MF_NO_GROUP. */
lane_list choose_lanes(const trace *source, int64_t rank, mf_interval window,
                       const uint32_t *task_of_span);

/* When the critical path runs on a track of a source: a normal set, empty before the path is known.
 */
mf_intervals critical_times(mf_context *ctx, size_t source_index, int64_t track);

#endif
