/* The parts of the phase-facts analyzer. */
#ifndef PHASE_FACTS_H
#define PHASE_FACTS_H

#include <moeflow/sdk.h>

typedef struct ranked {
    mf_str name;
    int64_t self_ns;
} ranked;

typedef struct ranking {
    MF_VECTOR(ranked) names; /* largest first */
    int64_t core_time_ns;    /* of all names, left-out ones included */
} ranking;

typedef enum keep { KEEP_ALL, KEEP_ALL_BUT_CONTAINERS, KEEP_WAITS } keep;

/* Self time by one column of `core_spread`. */
ranking rank_by_self_time(mf_context *ctx, const char *column, keep kept);

/* Each is one sentence, or NULL when the run has nothing to say on it. */
const char *phases_fact(mf_context *ctx);
const char *categories_fact(mf_context *ctx);
const char *waits_fact(mf_context *ctx);
const char *groups_fact(mf_context *ctx);
const char *busiest_core_fact(mf_context *ctx);
const char *overlap_fact(mf_context *ctx);
const char *bubble_fact(mf_context *ctx);
const char *names_fact(mf_context *ctx, mf_str phase);

#endif
