/* The emitter that prints the answer to one query as CSV. */
#include "components.h"
#include "events.h"
#include "session.h"

#include <math.h>
#include <moeflow/sdk.h>

#define STEP "query"

/* A row for each table, followed by its columns. */
static const char listing[] =
    "SELECT \"table\", \"column\", type, unit, help FROM ("
    "  SELECT rowid AS place, -1 AS line, table_name AS \"table\", NULL AS \"column\","
    "         kind || ' table' AS type, NULL AS unit, help FROM moeflow_tables"
    "  UNION ALL"
    "  SELECT t.rowid, c.rowid, table_name, column_name, type, unit, c.help"
    "  FROM moeflow_columns c JOIN moeflow_tables t USING (table_name)"
    ") ORDER BY place, line";

static const mf_option options[] = {
    {"sql", MF_OPTION_TEXT, NULL, "One SELECT, in SQLite's dialect. Unset, it lists the tables."},
    {"json", MF_OPTION_BOOL, "false", "Print a JSON array with an object for each row."},
    {"time_limit", MF_OPTION_DURATION, "0", "Stop the query after this long; 0 is no limit."},
    {"temp_limit", MF_OPTION_COUNT, "4096",
     "MiB of temporary files that it may use; 0 is no limit."},
    {0},
};

static mf_status fail_query(mf_context *ctx, mf_status status)
{
    if (status == MF_BAD_CONFIG)
        mf_bad_config(ctx, mf_option_node(ctx, "sql"), "the query is wrong");
    return status;
}

static mf_status prepare(mf_context *ctx)
{
    sql_words *words = ctx->state = MF_NEW(ctx, sql_words, 1);
    const char *sql = mf_option_text(ctx, "sql");
    if (!sql)
        return MF_OK;
    words_add(ctx, words, sql);
    events_want_args(ctx, words);
    return fail_query(ctx, check_sql(ctx, sql));
}

static mf_status send_events(mf_context *ctx)
{
    return events_send(ctx, STEP, ctx->state);
}

static bool is_number(const sql_session *session, int column)
{
    const int type = sqlite3_column_type(session->statement, column);
    return type == SQLITE_INTEGER ||
           (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(session->statement, column)));
}

static const char *cell_text(const sql_session *session, int column, mf_buffer *scratch)
{
    scratch->size_bytes = 0;
    session_put_cell(session, column, scratch);
    return mf_buffer_text(scratch);
}

/* Lines end in LF alone, unlike those of the CSV files, so that shell tools can take them. */
static void put_csv_header(const sql_session *session, mf_buffer *out)
{
    for (int i = 0; i < sqlite3_column_count(session->statement); i++) {
        mf_put(out, i > 0 ? "," : "");
        mf_put_csv_field(out, sqlite3_column_name(session->statement, i));
    }
    mf_put_char(out, '\n');
}

static void put_csv_row(const sql_session *session, mf_buffer *out, mf_buffer *scratch)
{
    const int column_count = sqlite3_column_count(session->statement);
    for (int i = 0; i < column_count; i++) {
        if (i > 0)
            mf_put_char(out, ',');
        const int type = sqlite3_column_type(session->statement, i);
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            session_put_cell(session, i, out);
            continue;
        }
        const char *text = cell_text(session, i, scratch);
        mf_put_csv_field(out, text);
        /* Readers skip a blank line. */
        if (column_count == 1 && !text[0])
            mf_put(out, "\"\"");
    }
    mf_put_char(out, '\n');
}

static void put_json_row(const sql_session *session, mf_buffer *out, mf_buffer *scratch)
{
    for (int i = 0; i < sqlite3_column_count(session->statement); i++) {
        mf_put(out, i > 0 ? ", " : "{");
        mf_put_json_string(out, sqlite3_column_name(session->statement, i));
        mf_put(out, ": ");
        if (is_number(session, i))
            session_put_cell(session, i, out);
        else if (sqlite3_column_type(session->statement, i) == SQLITE_NULL)
            mf_put(out, "null");
        else
            mf_put_json_string(out, cell_text(session, i, scratch));
    }
    mf_put_char(out, '}');
}

static mf_status print_answer(sql_session *session, const char *sql)
{
    mf_context *ctx = session->ctx;
    const bool is_json = mf_option_bool(ctx, "json");
    bool has_row = false;
    MF_TRY(session_start(session, sql));
    MF_TRY(session_next_row(session, &has_row));
    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    mf_buffer scratch = mf_buffer_create(ctx);
    if (is_json)
        mf_put_char(&out, '[');
    else
        put_csv_header(session, &out);
    while (has_row) {
        (is_json ? put_json_row : put_csv_row)(session, &out, &scratch);
        MF_TRY(session_next_row(session, &has_row));
        if (is_json && has_row)
            mf_put(&out, ",\n ");
    }
    mf_put(&out, is_json ? "]\n" : "");
    return mf_buffer_close(&out);
}

static mf_status run_query(mf_context *ctx)
{
    const char *sql = mf_option_text(ctx, "sql");
    sql_schema schema = {0};
    schema_add_stage(ctx, &schema);
    events_receive(ctx, STEP, &schema);
    schema_add_catalog(ctx, &schema);
    sql_session session;
    mf_status status = session_open(ctx, &schema, &session);
    session_set_limits(&session, STEP);
    if (status == MF_OK)
        status = print_answer(&session, sql ? sql : listing);
    session_close(&session);
    return fail_query(ctx, status);
}

const mf_component query_in_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = STEP,
    .help = "Keeps the event tables and columns that the query names.",
    .options = options,
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&sent_tables),
    .prepare = prepare,
    .run = send_events,
};

const mf_component query_across_sources = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = STEP,
    .help = "Prints the answer to an SQL query as CSV on standard output.",
    .options = options,
    .needs = MF_NEEDS({"*"}),
    .run = run_query,
};
