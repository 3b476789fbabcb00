/* Trying the components of a plugin in a child process. A trial writes nothing, and makes no
 * `committed` call. */
#ifndef CORE_AUTHORING_TRIAL_H
#define CORE_AUTHORING_TRIAL_H

#include "pipeline/pipeline.h"

typedef enum trial_kind {
    TRIAL_EMPTY,   /* each component alone, on tables without rows or on an empty file */
    TRIAL_SAMPLE,  /* the whole pipeline, on its paths */
    TRIAL_SHUFFLED /* the same, with other job counts, string ids and contents of fresh memory */
} trial_kind;

typedef struct trial_result {
    uint64_t digest;  /* of the tables, files and messages that the components made */
    char unrun[1024]; /* the components that had nothing to run on, with the reasons */
} trial_result;

/* The plugin is that which `resolved` names with --plugin. */
mf_status trial_run(mf_context *ctx, const pipeline *resolved, trial_kind kind,
                    trial_result *result);

#endif
