/* Running sources through the source stage and through revisits. */
#ifndef CORE_RUN_SOURCES_H
#define CORE_RUN_SOURCES_H

#include "run/run.h"

/* Reads the sources on this machine. A lone one is read in this process and keeps its tables, so
 * that a revisit reads nothing twice. */
extern const supplier local_supplier;

/* As a supplier's `supply`, with a worker for each source. */
mf_status sources_supply_by_workers(run *self, run_phase phase, const source_numbers *wanted);

/* What a worker does: fills `partial` for one source. A failure is an entry of its journal. */
void source_to_partial(run *self, const source *from, run_phase phase, store *partial);
/* Makes `partial` that of a source that failed for the causes in `ctx`, and forgets those. */
void source_failure_to_partial(mf_context *ctx, const source *from, run_phase phase,
                               mf_status status, store *partial);

#endif
