/* A pipeline file with its command line, resolved into checked and ordered steps. */
#ifndef CORE_PIPELINE_PIPELINE_H
#define CORE_PIPELINE_PIPELINE_H

#include "host/registry.h"
#include "pipeline/params.h"
#include "pipeline/resources.h"

/* The parts of a run, in order. Cross-stage components run before the revisits or after them. */
typedef enum run_phase { PHASE_SOURCE, PHASE_CROSS, PHASE_REVISIT, PHASE_FINAL } run_phase;

/* One component with its options. */
typedef struct step {
    const mf_component *component;
    const char *plugin_version;
    mf_node place;   /* in the pipeline file */
    mf_node options; /* a map, with defaults filled in */
    run_phase phase;
    size_t level; /* steps of one phase and level do not depend on each other */
} step;

/* One entry of `input`. Its steps are the inputs that may read its paths. */
typedef struct input_entry {
    size_t first_step, step_count;
    node_list paths;
    const char *label;
    bool is_optional; /* the run goes on without a path */
} input_entry;

typedef struct pipeline {
    const char *command; /* "run", or the name of a shipped pipeline */
    const char *path;
    mf_bytes text;      /* of the file */
    mf_texts arguments; /* after the command and the file's name */

    const mf_node *document;
    param_set params;
    registry plugins;
    MF_VECTOR(step) steps;
    MF_VECTOR(input_entry) inputs;
    const char *output_dir;
    bool names_output_dir; /* rather than leaving it to the default */
    resources resources;
} pipeline;

/* Given `command`, `path` and `arguments`, reads the file, unless `text` is set, and the command
 * line: enough for `--help`. */
mf_status pipeline_open(mf_context *ctx, pipeline *opened);
/* Loads the plugins, then checks and orders the steps. */
mf_status pipeline_resolve(mf_context *ctx, pipeline *self);

/* `analyzer "bubble"` */
const char *step_title(mf_context *ctx, const step *self);
/* Adds the cause `analyzer "bubble" <what> (pipeline.yaml:14:5)` and returns `status`. */
mf_status step_fail(mf_context *ctx, const step *self, mf_status status, const char *what);

#endif
