#ifndef CORE_RUN_WORKERS_H
#define CORE_RUN_WORKERS_H

#include "run/run.h"

/* Runs the phase on each of the sources in a process of its own, `job_count` at a time, and
 * absorbs their partials in the order given. */
mf_status workers_run(run *self, run_phase phase, const uint32_t *source_indices, size_t count);

#endif
