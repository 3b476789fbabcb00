/* Running sources through the source stage and through revisits. */
#ifndef CORE_RUN_SOURCES_H
#define CORE_RUN_SOURCES_H

#include "run/run.h"

/* Fills the cross stage. A lone source is read in this process and leaves its tables in `kept`, so
 * that a revisit reads nothing twice. */
mf_status sources_read(run *self, store *kept);
/* Revisits the sources that cross-stage analyzers asked for. */
mf_status sources_revisit(run *self, const store *kept);

/* What a worker does: fills `partial` for one source. A failure is an entry of its journal. */
void source_to_partial(run *self, const source *from, run_phase phase, store *partial);
/* Makes `partial` that of a source that failed for the causes in `ctx`, and forgets those. */
void source_failure_to_partial(mf_context *ctx, const source *from, run_phase phase,
                               mf_status status, store *partial);

#endif
