/* Reading the SQLite files of a profiler. Link moeflow_sdk_database, and list sqlite3 in PACKAGES.
 *
 * The first error is remembered: later queries give no rows, and `mf_database_close` reports it.
 * So a reader loops over its rows and checks once. */
#ifndef MOEFLOW_SDK_DATABASE_H
#define MOEFLOW_SDK_DATABASE_H

#include <moeflow/sdk/general/call.h>
#include <sqlite3.h>

MF_BEGIN_DECLS

typedef struct mf_database {
    mf_context *ctx;
    const char *path;
    sqlite3 *handle; /* for one thread at a time */
    const char *error;
} mf_database;

/* Whether a regular file starts as a database does. */
bool mf_is_database(const char *path);

/* Read-only. It leaves no file beside the database, and must be closed even after an error. */
mf_database mf_database_open(mf_context *ctx, const char *path);
/* Ends all queries. Fails, naming the file, after any error. */
mf_status mf_database_close(mf_database *database);
/* The same for probes and optional facts: no message, and false after an error. */
bool mf_database_close_quietly(mf_database *database);

/* Names match in any letter case. */
bool mf_database_has_table(mf_database *database, const char *table);
bool mf_database_has_column(mf_database *database, const char *table, const char *column);
/* `column` if the table has it, else "NULL": for selecting what only some versions write. */
const char *mf_database_column_or_null(mf_database *database, const char *table,
                                       const char *column);

/* Format only the program's own names into a query. It lasts until the database is closed. */
sqlite3_stmt *mf_database_query(mf_database *database, const char *format, ...) MF_PRINTF(2, 3);
/* Steps to the next row; false at the end and after an error. */
bool mf_database_next(mf_database *database, sqlite3_stmt *query);

/* Visits the comma-separated `columns` of every row of a table in stored order. On a large table
 * this is a fifth faster than stepping through a query. */
typedef void mf_row_visitor(void *user, sqlite3_value **cells);
void mf_database_scan(mf_database *database, const char *table, const char *columns,
                      mf_row_visitor *visit, void *user);
/* Its cells, read as below. */
int64_t mf_value_int(sqlite3_value *cell);
double mf_value_real(sqlite3_value *cell);
mf_str mf_value_str(mf_context *ctx, sqlite3_value *cell);

/* Cells of the current row. A number may be stored as text. All else is MF_NULL_INT or NaN. */
int64_t mf_database_int(sqlite3_stmt *query, int column);
double mf_database_real(sqlite3_stmt *query, int column);
/* Interned, with U+FFFD for what is not UTF-8. */
mf_str mf_database_str(mf_database *database, sqlite3_stmt *query, int column);

MF_END_DECLS

#endif
