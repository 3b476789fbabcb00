/* Which events of a rank --items, --steps and --window keep. */
#ifndef MERGE_CUT_H
#define MERGE_CUT_H

#include "events.h"

typedef struct cut {
    const rank_input *rank;
    bool cuts_time;
    /* What is kept of the processes that mark the steps, and of the others, which run behind. */
    mf_intervals host_time, device_time;
    /* For the begins, ends and flow points in file order, which stay or go with their partners. */
    bool *keeps_tied;
    size_t tied_count, next_tied;
} cut;

/* Reads the rank once more, unless nothing is cut. */
mf_status cut_plan(mf_context *ctx, const settings *options, rank_input *rank, cut *self);
/* Ask once for every event, in order. */
bool cut_keeps(cut *self, const merge_event *next);
void cut_release(mf_context *ctx, cut *self);

#endif
