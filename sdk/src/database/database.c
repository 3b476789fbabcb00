#include <ctype.h>
#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/database.h>
#include <stdio.h>
#include <string.h>

#define HEADER_BYTES 20
#define WRITE_VERSION_OFFSET 18
#define WAL_VERSION 2

static bool read_header(const char *path, char header[HEADER_BYTES])
{
    static const char magic[] = "SQLite format 3";
    FILE *file = mf_is_file(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    const size_t size_bytes = fread(header, 1, HEADER_BYTES, file);
    fclose(file);
    return size_bytes == HEADER_BYTES && memcmp(header, magic, sizeof magic) == 0;
}

bool mf_is_database(const char *path)
{
    char header[HEADER_BYTES];
    return read_header(path, header);
}

/* Even a reader makes -wal and -shm files for a database in WAL mode, unless it is immutable. */
static const char *uri_of(mf_context *ctx, const char *path)
{
    mf_buffer uri = mf_buffer_create(ctx);
    mf_put(&uri, path[0] == '/' ? "file://" : "file:./");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (isalnum(*at) || *at == '/')
            mf_put_char(&uri, (char)*at);
        else
            mf_putf(&uri, "%%%02X", *at);
    }
    char header[HEADER_BYTES];
    if (read_header(path, header) && header[WRITE_VERSION_OFFSET] == WAL_VERSION &&
        !mf_is_file(mf_format(ctx, "%s-wal", path)))
        mf_put(&uri, "?immutable=1");
    return mf_buffer_text(&uri);
}

static void keep_error(mf_database *database)
{
    if (!database->error)
        database->error = mf_format(database->ctx, "%s", sqlite3_errmsg(database->handle));
}

mf_database mf_database_open(mf_context *ctx, const char *path)
{
    mf_database database = {.ctx = ctx, .path = path};
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
    if (sqlite3_open_v2(uri_of(ctx, path), &database.handle, flags, NULL) != SQLITE_OK ||
        sqlite3_exec(database.handle, "SELECT count(*) FROM sqlite_master", NULL, NULL, NULL) !=
            SQLITE_OK)
        keep_error(&database);
    return database;
}

bool mf_database_close_quietly(mf_database *database)
{
    for (sqlite3_stmt *query = NULL;
         database->handle && (query = sqlite3_next_stmt(database->handle, NULL)) != NULL;)
        sqlite3_finalize(query);
    sqlite3_close(database->handle);
    database->handle = NULL;
    return !database->error;
}

mf_status mf_database_close(mf_database *database)
{
    if (mf_database_close_quietly(database))
        return MF_OK;
    mf_hint(database->ctx, "copy the file again, or export it again with the profiler");
    return mf_fail(database->ctx, "%s: cannot read the database: %s", database->path,
                   database->error);
}

sqlite3_stmt *mf_database_query(mf_database *database, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *sql = mf_vformat(database->ctx, format, args);
    va_end(args);
    sqlite3_stmt *query = NULL;
    if (!database->error &&
        sqlite3_prepare_v2(database->handle, sql, -1, &query, NULL) != SQLITE_OK)
        keep_error(database);
    mf_free(database->ctx, sql);
    return query;
}

bool mf_database_next(mf_database *database, sqlite3_stmt *query)
{
    const int result = database->error ? SQLITE_DONE : sqlite3_step(query);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        keep_error(database);
    return result == SQLITE_ROW;
}

/* Ended at once: a pragma's query owns another, which closing would end twice. */
static bool has_row(mf_database *database, sqlite3_stmt *query)
{
    const bool is_found = mf_database_next(database, query);
    sqlite3_finalize(query);
    return is_found;
}

/* A view is no table: it could compute without end. */
bool mf_database_has_table(mf_database *database, const char *table)
{
    return has_row(database, mf_database_query(database,
                                               "SELECT 1 FROM sqlite_master WHERE type = 'table' "
                                               "AND name = '%s' COLLATE NOCASE",
                                               table));
}

bool mf_database_has_column(mf_database *database, const char *table, const char *column)
{
    return has_row(database, mf_database_query(database,
                                               "SELECT 1 FROM pragma_table_info('%s') "
                                               "WHERE name = '%s' COLLATE NOCASE",
                                               table, column));
}

const char *mf_database_column_or_null(mf_database *database, const char *table, const char *column)
{
    return mf_database_has_column(database, table, column) ? column : "NULL";
}

typedef struct scan {
    mf_row_visitor *visit;
    void *user;
} scan;

static void visit_row(sqlite3_context *call, int cell_count, sqlite3_value **cells)
{
    (void)cell_count;
    const scan *self = sqlite3_user_data(call);
    self->visit(self->user, cells);
}

static void end_scan(sqlite3_context *call)
{
    sqlite3_result_null(call);
}

/* An aggregate function gets each row without SQLite's machine stopping for it. */
void mf_database_scan(mf_database *database, const char *table, const char *columns,
                      mf_row_visitor *visit, void *user)
{
    scan *self = MF_NEW(database->ctx, scan, 1);
    *self = (scan){visit, user};
    if (!database->error &&
        sqlite3_create_function(database->handle, "mf_visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                self, NULL, visit_row, end_scan) != SQLITE_OK)
        keep_error(database);
    has_row(database,
            mf_database_query(database, "SELECT mf_visit(%s) FROM %s NOT INDEXED", columns, table));
}

int64_t mf_value_int(sqlite3_value *cell)
{
    const int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER)
        return sqlite3_value_int64(cell);
    if (type == SQLITE_FLOAT) {
        const double real = sqlite3_value_double(cell);
        return fabs(real) < (double)INT64_MAX ? llround(real) : MF_NULL_INT;
    }
    int64_t value = 0;
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(cell) : NULL;
    return text && mf_parse_decimal(text, strlen(text), 0, &value) ? value : MF_NULL_INT;
}

double mf_value_real(sqlite3_value *cell)
{
    const int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        const double real = sqlite3_value_double(cell);
        return isfinite(real) ? real : NAN;
    }
    double value = 0;
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(cell) : NULL;
    return text && mf_parse_real(text, strlen(text), &value) ? value : NAN;
}

mf_str mf_value_str(mf_context *ctx, sqlite3_value *cell)
{
    const char *text = (const char *)sqlite3_value_text(cell);
    if (!text)
        return MF_NULL_STR;
    mf_buffer valid = mf_buffer_create(ctx);
    mf_put_valid_utf8(&valid, text, (size_t)sqlite3_value_bytes(cell));
    const mf_str id = mf_intern(ctx, mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    return id;
}

int64_t mf_database_int(sqlite3_stmt *query, int column)
{
    return mf_value_int(sqlite3_column_value(query, column));
}

double mf_database_real(sqlite3_stmt *query, int column)
{
    return mf_value_real(sqlite3_column_value(query, column));
}

mf_str mf_database_str(mf_database *database, sqlite3_stmt *query, int column)
{
    return mf_value_str(database->ctx, sqlite3_column_value(query, column));
}
