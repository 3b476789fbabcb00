/* Running sources in processes of their own. */
#ifndef CORE_RUN_WORKERS_H
#define CORE_RUN_WORKERS_H

#include "run/run.h"

/* Called in the parent as soon as a source's partial is ready. */
typedef struct worker_listener {
    mf_status (*is_done)(run *self, source *done, void *user);
    void *user;
} worker_listener;

/* Runs the phase on each source, as many at a time as --jobs and --memory allow. Each leaves a
 * partial in the scratch folder, even when it crashes. `listener` may be NULL. */
mf_status workers_run(run *self, run_phase phase, const source_numbers *wanted,
                      const worker_listener *listener);
/* Moves a source's partial from the scratch folder into `partial`. */
mf_status workers_take_partial(run *self, const source *from, store *partial);
/* Takes a source's partial and adds it to the run. */
mf_status workers_absorb_partial(run *self, source *from);

#endif
