/* The step tables of Ascend's tools: a rank's own or a cluster's, read or computed. */
#ifndef MOEFLOW_SDK_DRAFT_STEP_TABLES_H
#define MOEFLOW_SDK_DRAFT_STEP_TABLES_H

#include <moeflow/sdk/vendor/step_times.h>

MF_BEGIN_DECLS

#define MF_RANK_STEP_TABLE "StepTraceTime"
#define MF_CLUSTER_STEP_TABLE "ClusterStepTraceTime"
#define MF_STEP_CSV_COLUMNS "Computing,Communication(Not Overlapped),Free"

/* What a file lacks is null, or empty. */
typedef struct mf_step_table_row {
    mf_step_row times;
    const char *type, *index; /* "rank" and its number, or "stage" and its ranks */
    int64_t dp_index, pp_index, tp_index;
} mf_step_table_row;

typedef MF_VECTOR(mf_step_table_row) mf_step_table;

/* Reads a CSV file, or `table` of a database, which has no rows without it. Link
 * moeflow_sdk_step_times. */
mf_status mf_step_table_read(mf_context *ctx, const char *path, const char *table,
                             mf_step_table *rows);

/* The rows that torch_npu would write for one device, whose tasks are the rows of `device_tasks`
 * from `first` up to `end`. It needs `device_steps` and `device_periods` too, and no
 * further library. The rows name no device. */
mf_step_rows mf_step_times_measure(mf_context *ctx, size_t first, size_t end);

MF_END_DECLS

#endif
