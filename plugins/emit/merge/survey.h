/* A first reading of all ranks, for what an event's fate depends on but may come after it. */
#ifndef MERGE_SURVEY_H
#define MERGE_SURVEY_H

#include "ranks.h"

/* Fills the surveyed fields of each rank, and fails on an item or a step that no rank has. A plain
 * merge needs none of it, and then nothing is read. */
mf_status survey_ranks(mf_context *ctx, const settings *options, rank_inputs *ranks);

#endif
