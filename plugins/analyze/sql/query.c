/* The emitter that prints the answer to one query as CSV. */
#include "components.h"
#include "events.h"
#include "session.h"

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
    {"time_limit", MF_OPTION_DURATION, "0", "Stop the query after this long; 0 is no limit."},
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
    events_send(ctx, STEP, ctx->state);
    return MF_OK;
}

static void put_row(const sql_session *session, mf_buffer *out, mf_buffer *text)
{
    const int column_count = sqlite3_column_count(session->statement);
    for (int i = 0; i < column_count; i++) {
        const int type = sqlite3_column_type(session->statement, i);
        if (i > 0)
            mf_put_char(out, ',');
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            session_put_cell(session, i, out);
            continue;
        }
        text->size_bytes = 0;
        session_put_cell(session, i, text);
        mf_put_csv_field(out, mf_buffer_text(text));
        /* Readers skip a blank line. */
        if (column_count == 1 && text->size_bytes == 0)
            mf_put(out, "\"\"");
    }
    mf_put(out, "\r\n");
}

static mf_status print_answer(sql_session *session, const char *sql)
{
    mf_context *ctx = session->ctx;
    bool has_row = false;
    MF_TRY(session_start(session, sql));
    MF_TRY(session_next_row(session, &has_row));
    mf_buffer out = mf_buffer_open(ctx, "", MF_FILE_STDOUT);
    mf_buffer text = mf_buffer_create(ctx);
    for (int i = 0; i < sqlite3_column_count(session->statement); i++) {
        mf_put(&out, i > 0 ? "," : "");
        mf_put_csv_field(&out, sqlite3_column_name(session->statement, i));
    }
    mf_put(&out, "\r\n");
    while (has_row) {
        put_row(session, &out, &text);
        MF_TRY(session_next_row(session, &has_row));
    }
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
    session.time_limit_ns = mf_option_duration_ns(ctx, "time_limit");
    session.limit_option = STEP ".time_limit";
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
