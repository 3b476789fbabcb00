/* Fills an SQLite table many rows at a time, which is twice as fast as row by row. */
#ifndef MOEFLOW_COMM_FILES_INSERTER_H
#define MOEFLOW_COMM_FILES_INSERTER_H

#include <moeflow/sdk/general/call.h>
#include <sqlite3.h>

typedef struct inserter {
    mf_context *ctx;
    sqlite3 *handle;
    const char *table;
    int column_count;
    sqlite3_stmt *batch;
    int bound_count;
    int code; /* the first error, or SQLITE_OK */
} inserter;

/* Creates the table. `columns` are its comma-separated declarations. */
inserter inserter_create(mf_context *ctx, sqlite3 *handle, const char *table, const char *columns);
/* Cells come row by row, from left to right. A text must last until the end; NULL is null. */
void insert_text(inserter *self, const char *text);
void insert_int(inserter *self, int64_t value);
void insert_real(inserter *self, double value);
void insert_value(inserter *self, const sqlite3_value *value);
/* Returns `code`. An inserter that is zeroed or has ended may be ended. */
int inserter_end(inserter *self);

#endif
