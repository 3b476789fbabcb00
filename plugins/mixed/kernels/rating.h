/* The source stage: a verdict for every launch, and what the cross stage needs of them. */
#ifndef KERNELS_RATING_H
#define KERNELS_RATING_H

#include "gather.h"

/* It has a row per launch, so it does not cross: an emitter streams it from each source. */
extern const mf_table_decl kernels_table;
/* These cross, for this step alone. */
extern const mf_table_decl captures_table, bound_times_table, samples_table;

/* What is amiss with a launch. */
typedef enum oddity {
    ODDITY_CORRUPT_CYCLES,
    ODDITY_SHAPE_MISMATCH,
    ODDITY_WRONG_TOKENS,
    ODDITY_NO_DURATION,
    ODDITY_NO_PEAK,
    ODDITY_COUNT
} oddity;

extern const mf_table_decl oddities_table;

mf_status rate_launches(mf_context *ctx, const settings *asked, const gathered *all);
mf_status write_kernels_csv(mf_context *ctx);

#endif
