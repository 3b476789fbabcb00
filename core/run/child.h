/* Child processes that run plugins. */
#ifndef CORE_RUN_CHILD_H
#define CORE_RUN_CHILD_H

#include "host/panic.h"
#include "pipeline/pipeline.h"
#include <sys/types.h>

/* Forks while no other thread runs. The child, where `*pid` is 0, dies with its parent. */
mf_status child_start(mf_context *ctx, last_words *words, pid_t *pid);
/* Whether it ended by a signal, a panic, or an exit from inside a step. */
bool child_has_crashed(const pipeline *running, const last_words *words, int wait_status);
/* Adds the causes of a child's crash or panic, naming the steps that it was running. */
void child_explain_death(mf_context *ctx, const pipeline *running, const last_words *words,
                         int wait_status);

#endif
