/* Runs a pipeline many times in one process, with the real host and plugins. Nothing is printed,
 * and no output is put in place. */
#ifndef TESTS_FUZZ_SESSION_H
#define TESTS_FUZZ_SESSION_H

#include "run/run.h"

typedef struct session {
    call *own_call;
    pipeline pipeline;
    run prepared;
    bool has_begun;
} session;

/* Loads, checks and prepares a pipeline. Close the session even when this fails. */
bool session_open(session *self, const char *folder, const char *pipeline_text,
                  const mf_texts *arguments);
/* False when the run fails, or one of its sources does. */
bool session_run(session *self);
void session_close(session *self);

#endif
