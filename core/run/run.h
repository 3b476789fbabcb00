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
    size_t path_index;     /* among all the paths that the inputs name: the one that led to it */
    journal_entry failure; /* of unpacking it, if `kind` is set */
    bool is_packed;        /* `info.path` is in an archive that this process has not unpacked */
    bool has_failed;
    bool is_elsewhere; /* it is another process's, or out of this one's reach */
} source;

typedef MF_VECTOR(uint32_t) source_numbers;

typedef struct file_fingerprint {
    const char *name, *text;
} file_fingerprint;

typedef struct run {
    mf_context *ctx; /* the host's own call; its journal is the run's */
    mf_table *journal;
    const pipeline *pipeline;
    call **prepared; /* per step: the call that holds its state */
    store setup, cross;
    store lone_source; /* the tables of a run's only source, kept for its revisit */
    MF_VECTOR(source) sources;
    const mf_source *const *shown_sources; /* with the paths that the user knows */
    struct unpacker *unpacker;             /* NULL until something is unpacked */
    const mf_node *formats;                /* NULL until a file has to be told by its marks */
    /* Comma-separated; set only when the partials are of an earlier version, and do not fit them.
     */
    const char *withheld_analyzers;
    MF_VECTOR(file_fingerprint) fingerprints;
    size_t printed_entries; /* of the journal, as far as warnings go */
} run;

/* Where the partials come from: this machine, the shards of a folder, or other processes. */
typedef struct supplier {
    mf_status (*find_sources)(run *self, void *state);
    /* Absorbs the partials of PHASE_SOURCE or PHASE_REVISIT, in the order given. */
    mf_status (*supply)(run *self, void *state, run_phase phase, const source_numbers *wanted);
    mf_status (*committed)(run *self, void *state); /* optional */
    void *state;
} supplier;

/* What a process does between preparing the steps and releasing them. */
typedef mf_status run_body(run *self, void *user);

/* The exit code of a failure. */
exit_code exit_code_of(mf_status status);

/* Prepares the steps, which validates what only the plugins can. End the run even if this fails. */
mf_status run_begin(mf_context *ctx, const pipeline *resolved, run *self);
void run_end(run *self);
/* Calls `body` between the two, unless it is NULL, and reports how it went. */
exit_code run_prepared(mf_context *ctx, const pipeline *resolved, run_body *body, void *user);

/* Gives every later call the sources, whose list no longer changes. */
void run_announce_sources(run *self);
/* Both stages, with all output staged. */
mf_status run_stages(run *self, const supplier *from);
/* A body: both stages, then the output and the result. `user` is a supplier. */
mf_status run_whole(run *self, void *user);

#endif
