/* One summary: the statistics of each group of spans. */
#ifndef UNION_STATISTICS_H
#define UNION_STATISTICS_H

#include <moeflow/sdk/timeline/phased.h>

/* What the summaries share. Arrays are by row of spans unless named otherwise. */
typedef struct timeline {
    mf_context *ctx;
    mf_phased phased;
    const int64_t *track, *core; /* `core` may be NULL */
    const mf_str *name, *normalized_name, *phase, *category;
    const mf_str *core_group; /* may be NULL */
    const mf_str *pid_of_track, *tid_of_track, *kind_of_core, *type_of_core;
    size_t string_count;
    mf_str unknown;
    mf_interval wall;
} timeline;

typedef struct group_statistics {
    uint32_t first_row;
    int64_t count, total_ns, max_ns, min_ns, union_ns, first_ns, last_ns, pid_count, tid_count;
    mf_str category, phase, core_type;
} group_statistics;

typedef MF_VECTOR(group_statistics) statistics_list;

/* The second part of a group's key. */
typedef enum split { WHOLE, BY_CORE_GROUP, BY_TRACK } split;

/* Groups by `key` (which may be NULL) and `by`, in order of first appearance. Safe on any thread.
 */
statistics_list summarize(const timeline *all, const mf_str *key, split by);
mf_str core_group_of(const timeline *all, uint32_t row);

#endif
