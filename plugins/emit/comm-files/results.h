/* The result files of one device. */
#ifndef MOEFLOW_COMM_FILES_RESULTS_H
#define MOEFLOW_COMM_FILES_RESULTS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <moeflow/sdk/vendor/hccl.h>

#define TIMES_RULE "communication"
#define MATRIX_RULE "communication_matrix"
#define DATABASE_FILE "communication_analyzer.db"

typedef struct rules {
    bool has_times, has_matrix;
} rules;

typedef struct device_results {
    const mf_ascend_profile *profile;
    const uint32_t *ops; /* rows of hccl_ops, without the repeats of a name */
    size_t op_count;
    const char *folder;
    rules rules;
    bool has_json;
} device_results;

mf_status write_results(mf_context *ctx, mf_hccl *hccl, const device_results *results);

#endif
