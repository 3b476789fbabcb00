#ifndef CORE_RUN_SUPERVISOR_H
#define CORE_RUN_SUPERVISOR_H

#include "run/run.h"

/* Calls `run_prepared` in a child process, which returns from this function too. The parent only
 * waits: whether the child finishes, crashes or is interrupted, it removes what was staged, so no
 * signal handler has to. */
exit_code supervise_run(mf_context *ctx, const pipeline *resolved, run_body *body, void *user);

#endif
