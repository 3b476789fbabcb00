/* Running users' SQL: one statement at a time, which can read the schema's tables and do nothing
 * else. Failures are MF_BAD_CONFIG, with SQLite's message as the cause and a hint. */
#ifndef SQL_SESSION_H
#define SQL_SESSION_H

#include "schema.h"

#include "spill_limit.h"

typedef struct sql_session {
    mf_context *ctx;
    const sql_schema *schema;
    sqlite3 *connection;
    sqlite3_stmt *statement;
    int64_t time_limit_ns; /* of processor time, for each statement; 0 is none */
    int64_t deadline_ns;
    spill_limit *spill;
    const char *step; /* whose options set the limits */
} sql_session;

/* Close the session after a failure too. */
mf_status session_open(mf_context *ctx, const sql_schema *schema, sql_session *session);
/* Warns of each column whose values lost digits as REAL. */
void session_close(sql_session *session);

/* Takes them from the options `time_limit` and `temp_limit` of the step. */
void session_set_limits(sql_session *session, const char *step);

/* Replaces the session's statement. */
mf_status session_start(sql_session *session, const char *sql);
mf_status session_next_row(sql_session *session, bool *has_row);
/* A cell of the current row, as exact as it can be written; nothing for null. */
void session_put_cell(const sql_session *session, int column, mf_buffer *buffer);

/* Finds the faults that need no table: syntax, several statements, and anything but a query. */
mf_status check_sql(mf_context *ctx, const char *sql);

#endif
