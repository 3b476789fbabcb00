/* Tells the ranks of one run from repeated runs: a run has each rank once. */
#ifndef DIFF_SPLIT_H
#define DIFF_SPLIT_H

#include "results.h"

typedef struct run_split {
    mf_groups sources; /* their numbers */
    uint32_t *run_of_source;
    MF_VECTOR(mf_texts) paths; /* by run */
} run_split;

run_split split_into_runs(const results *all);

#endif
