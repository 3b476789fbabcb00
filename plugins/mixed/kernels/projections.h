/* Finds the matmuls of each layer of experts by their order on a stream. */
#ifndef KERNELS_PROJECTIONS_H
#define KERNELS_PROJECTIONS_H

#include "patterns.h"

/* The forward pass of one layer. One kernel may be both projections. */
typedef struct projection_pair {
    uint32_t up, down;
    bool is_gated; /* as far as names show it */
} projection_pair;

typedef MF_VECTOR(projection_pair) projection_pairs;

typedef struct stream_kernel {
    uint32_t index, lane;
    mf_str name, stage;
    int64_t duration_ns;
} stream_kernel;

typedef struct pair_finder pair_finder;

pair_finder *pair_finder_create(mf_context *ctx, name_patterns *patterns);
/* Give it the kernels of each lane in order, without the copies. */
void pair_finder_add(pair_finder *finder, const stream_kernel *next);
projection_pairs pair_finder_finish(pair_finder *finder);

#endif
