/* communication_analyzer.db. It is made in memory, so that the host can put it in place whole. */
#ifndef MOEFLOW_COMM_FILES_RESULT_DATABASE_H
#define MOEFLOW_COMM_FILES_RESULT_DATABASE_H

#include "figures.h"
#include "inserter.h"

enum { TIME_TABLE, BANDWIDTH_TABLE, MATRIX_TABLE, TABLE_COUNT };

/* The first error is remembered, and reported by `result_database_close`. */
typedef struct result_database {
    mf_context *ctx;
    const char *path;
    sqlite3 *handle;
    inserter tables[TABLE_COUNT];
    const char *error;
} result_database;

typedef struct op_id {
    const char *name, *group;
} op_id;

/* With empty tables for the rules that run. Those of another rule are kept from the file. */
result_database result_database_open(mf_context *ctx, const char *path, bool has_times,
                                     bool has_matrix);
void result_database_add_times(result_database *self, op_id id, const op_times *op);
void result_database_add_matrix(result_database *self, op_id id, const op_matrix *op);
mf_status result_database_close(result_database *self);

#endif
