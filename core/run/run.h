/* One run of a resolved pipeline. */
#ifndef CORE_RUN_RUN_H
#define CORE_RUN_RUN_H

#include "host/call.h"
#include "pipeline/pipeline.h"

typedef enum exit_code {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_SOME_SOURCES_FAILED = 3,
    EXIT_GATE_FAILED = 4
} exit_code;

typedef struct source {
    mf_source info;
    size_t input_step;
    bool has_failed;
} source;

typedef struct run {
    mf_context *ctx; /* the host's own call; its journal is the run's */
    mf_table *journal;
    const pipeline *pipeline;
    const mf_texts *arguments; /* the whole command line, for the record */
    size_t job_count;
    call **prepared; /* per step: the call that holds its state */
    store setup, cross;
    MF_VECTOR(source) sources;
    size_t printed_entries; /* of the journal, as far as warnings go */
} run;

/* The exit code of a failure. */
exit_code exit_code_of(mf_status status);

/* Validates what only the plugins can, as `run_pipeline` does before it reads data. */
exit_code check_pipeline(mf_context *ctx, const pipeline *resolved);
/* Does the whole run in this process and its workers, and reports how it went. */
exit_code run_pipeline(mf_context *ctx, const pipeline *resolved, const mf_texts *arguments);

#endif
