/* An extension of the host: one component runs another pipeline, whole and apart from its own.
 *
 *     const mf_nested_run *nested = ctx->host->extension(ctx, MF_EXTENSION_NESTED_RUN);
 *
 * The pipeline runs in processes of its own, so its crash is a failure and no more. */
#ifndef MOEFLOW_DRAFT_NESTED_RUN_H
#define MOEFLOW_DRAFT_NESTED_RUN_H

#include <moeflow/host.h>

#define MF_EXTENSION_NESTED_RUN "moeflow.nested-run/1"

typedef struct mf_nested_request {
    const char *pipeline; /* its file */
    /* Values of its params, as a map from a flag without dashes to a value or a list; or NULL. The
     * language and the number of jobs are the call's. */
    const mf_node *flags;
    const char *const *paths;
    size_t path_count;
} mf_nested_request;

/* In the call's memory. */
typedef struct mf_nested_result {
    mf_bytes output; /* what its emitters wrote to MF_FILE_STDOUT */
    /* Those of the host, such as of a path that cannot be read, come before those of the steps. */
    const char *const *warnings;
    size_t warning_count, host_warning_count;
} mf_nested_result;

/* When the pipeline fails, its status, causes and hint become the call's. Losing some of its
 * sources is no failure; its findings name them. */
typedef struct mf_nested_run {
    /* Validates the pipeline and the flags, and reads no data. */
    mf_status (*check)(mf_context *ctx, const mf_nested_request *request);
    mf_status (*run)(mf_context *ctx, const mf_nested_request *request, mf_nested_result *result);
} mf_nested_run;

#endif
