/* Putting the surveyed ranks on one clock. */
#ifndef MERGE_CLOCKS_H
#define MERGE_CLOCKS_H

#include "ranks.h"

/* Sets each rank's `shift_ns` and `window`, and tells the user what moved. */
void clocks_settle(mf_context *ctx, const settings *options, rank_inputs *ranks);

#endif
