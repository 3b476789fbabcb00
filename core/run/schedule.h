/* Calling the steps' callbacks. */
#ifndef CORE_RUN_SCHEDULE_H
#define CORE_RUN_SCHEDULE_H

#include "run/run.h"

typedef struct stage_work {
    const source *source; /* NULL in the cross stage */
    store *tables;        /* what the steps read and add to */
    const store *earlier[2];
    mf_table *journal;
    bool skips_emitters; /* when a source is read again for a revisit */
} stage_work;

mf_status schedule_prepare(run *self);
/* Runs the steps of the phase; see flow.h. Of a source's tables, only those stay that cross or that
 * a revisit needs. */
mf_status schedule_phase(run *self, run_phase phase, const stage_work *work);
mf_status schedule_committed(run *self);
void schedule_release(run *self);

/* Skips a call whose view lacks a table or a column that its component requires. */
mf_status schedule_check_needs(mf_context *ctx);
/* A call of a step, with its options and state. */
call *schedule_create_call(run *self, size_t step_index, const source *of_source);

#endif
