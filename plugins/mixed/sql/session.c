#include "session.h"

#include "aggregates.h"
#include "explain.h"
#include "virtual_table.h"
#include "words.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <time.h>

#define STEPS_BETWEEN_CLOCK_READS 200
/* The clock is not read inside a function, so the size of its arguments bounds the overrun. */
#define MAX_TIMED_VALUE_BYTES (256 * 1024)
#define MAX_TIMED_PATTERN_BYTES 1000

/* Processor time, so that a busy machine fails no rule. */
static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int is_out_of_time(void *user)
{
    return now_ns() > ((const sql_session *)user)->deadline_ns;
}

static int authorize(void *user, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)user;
    (void)database;
    (void)trigger;
    bool is_allowed =
        action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    if (action == SQLITE_FUNCTION)
        is_allowed = !mf_list_contains("load_extension,fts3_tokenizer", second);
    else if (action == SQLITE_PRAGMA)
        is_allowed = mf_list_contains("table_info,table_xinfo", first);
    else if (action == SQLITE_UPDATE) /* SQLite asks this of itself when it sets up json_each */
        is_allowed = mf_equal(first, "sqlite_master");
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

mf_status session_open(mf_context *ctx, const sql_schema *schema, sql_session *session)
{
    *session = (sql_session){.ctx = ctx, .schema = schema, .spill = spill_limit_create(ctx)};
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &session->connection, flags, session->spill->vfs.zName) !=
            SQLITE_OK ||
        aggregates_register(ctx, session->connection) != SQLITE_OK ||
        virtual_tables_create(ctx, session->connection, "main", schema) != SQLITE_OK)
        return mf_fail(ctx, "SQLite cannot start: %s", sqlite3_errmsg(session->connection));
    /* Otherwise a misspelt "column" would be read as a string. */
    sqlite3_db_config(session->connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(session->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(session->connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(session->connection, authorize, NULL);
    return MF_OK;
}

void session_set_limits(sql_session *session, const char *step)
{
    session->step = step;
    session->time_limit_ns = mf_option_duration_ns(session->ctx, "time_limit");
    session->spill->limit_bytes = MF_MIN(mf_option_int(session->ctx, "temp_limit"), INT32_MAX)
                                  << 20;
}

static void warn_of_rounding(mf_context *ctx, const sql_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column *column = &table->columns.items[i];
        if (!column->was_rounded)
            continue;
        const char *exact = exact_column_name(ctx, &column_cells(table, column)->decl);
        mf_warn(ctx, "%s.%s has more than the 15 digits that SQL keeps of a REAL%s", table->name,
                column->name, exact ? mf_format(ctx, "; the column %s is exact", exact) : "");
    }
}

void session_close(sql_session *session)
{
    sqlite3_finalize(session->statement);
    sqlite3_close(session->connection);
    spill_limit_destroy(session->spill);
    for (size_t i = 0; i < session->schema->count; i++)
        warn_of_rounding(session->ctx, session->schema->items[i]);
}

static mf_status fail_as_no_query(mf_context *ctx)
{
    mf_hint(ctx, "write one SELECT; to change data, copy it with `--with sqlite`");
    return mf_bad_config(ctx, NULL, "SQL is read-only here: it cannot write or attach anything");
}

static mf_status fail_statement(const sql_session *session, const char *sql)
{
    mf_context *ctx = session->ctx;
    const int code = sqlite3_errcode(session->connection);
    const char *message = sqlite3_errmsg(session->connection);
    if (code == SQLITE_AUTH || mf_starts_with(message, "not authorized") ||
        mf_ends_with(message, "may not be modified"))
        return fail_as_no_query(ctx);
    if (session->spill->is_reached) {
        const long long limit_mib = session->spill->limit_bytes >> 20;
        mf_hint(ctx, "join on equal columns, or allow more with --set %s.temp_limit=%lld",
                session->step, 4 * limit_mib);
        return mf_bad_config(ctx, NULL, "its temporary files passed the limit of %lld MiB",
                             limit_mib);
    }
    if (code == SQLITE_INTERRUPT) {
        mf_hint(ctx, "join on equal columns, or allow more time with --set %s.time_limit=60s",
                session->step);
        return mf_bad_config(ctx, NULL, "it ran past the time limit of %s",
                             mf_duration_text(ctx, session->time_limit_ns));
    }
    return explain_failure(ctx, session->connection, session->schema, sql);
}

static int prepare(sql_session *session, const char *sql)
{
    sqlite3_finalize(session->statement);
    return sqlite3_prepare_v2(session->connection, sql, -1, &session->statement, NULL);
}

mf_status session_start(sql_session *session, const char *sql)
{
    if (session->time_limit_ns > 0) {
        session->deadline_ns = mf_add_ns(now_ns(), session->time_limit_ns);
        sqlite3_progress_handler(session->connection, STEPS_BETWEEN_CLOCK_READS, is_out_of_time,
                                 session);
        sqlite3_limit(session->connection, SQLITE_LIMIT_LENGTH, MAX_TIMED_VALUE_BYTES);
        sqlite3_limit(session->connection, SQLITE_LIMIT_LIKE_PATTERN_LENGTH,
                      MAX_TIMED_PATTERN_BYTES);
    }
    if (prepare(session, sql) != SQLITE_OK)
        return fail_statement(session, sql);
    if (!sqlite3_stmt_readonly(session->statement) || sqlite3_column_count(session->statement) == 0)
        return fail_as_no_query(session->ctx);
    if (sqlite3_bind_parameter_count(session->statement) == 0)
        return MF_OK;
    mf_hint(session->ctx, "write the value in its place");
    return mf_bad_config(session->ctx, NULL, "it has a parameter, such as ? or $name");
}

mf_status session_next_row(sql_session *session, bool *has_row)
{
    const int code = sqlite3_step(session->statement);
    *has_row = code == SQLITE_ROW;
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return MF_OK;
    return fail_statement(session, sqlite3_sql(session->statement));
}

void session_put_cell(const sql_session *session, int column, mf_buffer *buffer)
{
    sqlite3_stmt *row = session->statement;
    const int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER) {
        mf_put_int(buffer, sqlite3_column_int64(row, column));
    } else if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(row, column))) {
        mf_put_real(buffer, sqlite3_column_double(row, column));
    } else if (type != SQLITE_NULL) {
        const char *text = (const char *)sqlite3_column_text(row, column);
        mf_put_valid_utf8(buffer, text ? text : "", (size_t)sqlite3_column_bytes(row, column));
    }
}

static bool starts_a_change(const sql_words *words)
{
    static const char *const verbs[] = {"alter",   "analyze", "attach", "begin", "commit",
                                        "create",  "delete",  "detach", "drop",  "insert",
                                        "reindex", "replace", "update", "vacuum"};
    for (size_t i = 0; i < MF_COUNT_OF(verbs) && words->names.count > 0; i++) {
        if (sqlite3_stricmp(words->names.items[0], verbs[i]) == 0)
            return true;
    }
    return false;
}

mf_status check_sql(mf_context *ctx, const char *sql)
{
    sql_words words = {0};
    const size_t statement_count = words_add(ctx, &words, sql);
    if (starts_a_change(&words))
        return fail_as_no_query(ctx);
    if (statement_count != 1) {
        mf_hint(ctx, "write one SELECT; WITH names the steps of a longer one");
        return mf_bad_config(ctx, NULL, "it holds %zu statements", statement_count);
    }
    const sql_schema no_tables = {0};
    sql_session session;
    mf_status status = session_open(ctx, &no_tables, &session);
    if (status == MF_OK && prepare(&session, sql) != SQLITE_OK &&
        !mf_starts_with(sqlite3_errmsg(session.connection), "no such table"))
        status = fail_statement(&session, sql);
    session_close(&session);
    return status;
}
