/* Each rank's steps, made comparable: captures can start and stop at different moments. */
#ifndef MOEFLOW_RANKS_SAMPLES_H
#define MOEFLOW_RANKS_SAMPLES_H

#include "job.h"

#include <moeflow/sdk/draft/search.h>

typedef struct sample {
    uint32_t rank;
    int64_t step; /* or null */
    int64_t value_ns[MEASURE_COUNT];
} sample;

/* The ranks that are compared with each other. */
typedef struct peer_set {
    MF_VECTOR(sample) samples;
    sample_basis basis;
    bool knows_compute; /* else own time is what lies outside communication, booked as free */
} peer_set;

typedef MF_VECTOR(peer_set) peer_sets;

/* One set, or one for each team when only teams have a window in common. */
peer_sets sample_stage(const job *owner, const stage *of);

#endif
