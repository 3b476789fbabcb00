/* From the source stage to the cross stage. */
#ifndef CORE_RUN_CROSSING_H
#define CORE_RUN_CROSSING_H

#include "run/run.h"

#define SOURCE_FAILED_RULE "data.source_failed"

/* Moves the tables that cross into `partial`. One that a revisit needs is copied. */
mf_status crossing_collect(const run *self, store *tables, store *partial);
/* Adds a partial's tables and journal to the run, and leaves it empty. Call it in source order. */
mf_status crossing_absorb(run *self, source *from, store *partial);
/* Fails when no source is left; otherwise each failed one gets a warning and a finding. */
mf_status crossing_report_failed_sources(run *self);
void crossing_sort_findings(run *self);

#endif
