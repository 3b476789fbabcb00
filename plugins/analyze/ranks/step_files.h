/* The step tables of Ascend's tools, as CSV or in a database: a rank's own, and a cluster's. */
#ifndef MOEFLOW_RANKS_STEP_FILES_H
#define MOEFLOW_RANKS_STEP_FILES_H

#include "records.h"

/* What a file lacks is null. */
typedef struct step_row {
    step_record record;
    int64_t device;
    const char *type, *index; /* "rank" and its number, or "stage" and its ranks */
    int64_t dp_index, pp_index, tp_index;
} step_row;

typedef MF_VECTOR(step_row) step_rows;

#define RANK_STEP_TABLE "StepTraceTime"
#define CLUSTER_STEP_TABLE "ClusterStepTraceTime"
#define STEP_CSV_COLUMNS "Computing,Communication(Not Overlapped),Free"

/* A database without `table` has no rows. */
mf_status read_step_rows(mf_context *ctx, const char *path, const char *table, step_rows *rows);

#endif
