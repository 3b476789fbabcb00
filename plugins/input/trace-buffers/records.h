/* Turns the records of a rank file into spans, named as the collector names them. */
#ifndef TRACE_BUFFERS_RECORDS_H
#define TRACE_BUFFERS_RECORDS_H

#include "point_map.h"

#include <moeflow/sdk/timeline/timeline_builder.h>

typedef struct collector {
    mf_context *ctx;
    mf_timeline *timeline;
    point_map map;
    int64_t counter_hz;
    bool is_legacy; /* a point's value is all `extra`, and seq counts occurrences */
    int64_t record_count, unmapped_count, unpaired_count, other_count, overflowed_core_count;
} collector;

/* `position` is the file's place among the rank files, which is its pid. */
mf_status collect_rank(collector *self, const char *path, int64_t rank, size_t position);

#endif
