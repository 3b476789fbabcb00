/* Lines device profiles up with a scheduler trace: the clock offset, and which thread is which. */
#ifndef HOST_ALIGN_H
#define HOST_ALIGN_H

#include "replay.h"
#include "tables.h"

/* A thread's stretches, in order and disjoint. Between them the trace does not know. */
typedef MF_VECTOR(stretch) history;

/* The first stretch that ends after `time_ns`, or `count`. */
size_t history_find(const history *self, int64_t time_ns);

/* A thread of the trace that may be one of the profile's. Containers reuse ids, so there may be
 * several. */
typedef struct suspect {
    uint32_t group; /* of the profile's `tids` */
    uint32_t thread;
} suspect;

typedef struct profile {
    record described; /* in profiles_table */
    size_t first_gap, end_gap, first_sample, end_sample;
    mf_groups tids;
    mf_buckets samples;          /* by those, counted from `first_sample` */
    MF_VECTOR(suspect) suspects; /* in order of their groups */

    /* Found by `align`. */
    bool is_aligned;
    int64_t shift_ns;   /* the profile's own time less the trace's */
    mf_interval window; /* that both cover, in the trace's clock */
    uint32_t *threads;  /* beside `tids`; NONE where the trace lacks it */
} profile;

typedef struct alignment {
    const trace *events;
    ledger books;
    history *histories; /* by thread */
    profile *profiles;
    size_t profile_count;
} alignment;

/* Also publishes the outcome for each profile. */
alignment align(const trace *events);
uint32_t thread_of(const profile *self, int64_t tid);

#endif
