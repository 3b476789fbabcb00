/* The emitter that writes the results as one SQLite database. */
#include "components.h"
#include "virtual_table.h"

#include <moeflow/sdk.h>

#define DEFAULT_FILE "results.sqlite"
/* "MOEF", and the version of the layout; `PRAGMA application_id` and `user_version` give them. */
#define FILE_HEADER "PRAGMA application_id = 0x4d4f4546; PRAGMA user_version = 1"

static bool loses_digits(const sql_table *table, const sql_column *column)
{
    const sql_column as_real = {.index = column->index};
    for (size_t row = 0; row < table->table->row_count; row++) {
        if (column_rounds(table, &as_real, row))
            return true;
    }
    return false;
}

/* The columns of the table's CSV file, `source`, and the nanoseconds that a REAL cannot hold. */
static void choose_columns(sql_table *table)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column column = table->columns.items[i];
        if (column.is_exact ? loses_digits(table, &column)
                            : !column.is_hidden || mf_equal(column.name, "source"))
            table->columns.items[kept_count++] = column;
    }
    table->columns.count = kept_count;
}

static sql_schema results_schema(mf_context *ctx)
{
    sql_schema all = {0};
    sql_schema results = {0};
    schema_add_stage(ctx, &all);
    for (size_t i = 0; i < all.count; i++) {
        sql_table *table = all.items[i];
        if (table->kind != KIND_RESULT &&
            !mf_list_contains(MF_FINDINGS_TABLE ",summary,metadata", table->name))
            continue;
        choose_columns(table);
        if (table->columns.count > 0)
            *MF_PUSH(ctx, &results) = table;
    }
    schema_add_catalog(ctx, &results);
    return results;
}

static int copy_table(mf_context *ctx, sqlite3 *connection, const sql_table *table)
{
    mf_buffer name = mf_buffer_create(ctx);
    mf_buffer columns = mf_buffer_create(ctx);
    mf_buffer typed_columns = mf_buffer_create(ctx);
    put_sql_name(&name, table->name);
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column *column = &table->columns.items[i];
        mf_put_list_item(&columns, "");
        put_sql_name(&columns, column->name);
        mf_put_list_item(&typed_columns, "");
        put_sql_name(&typed_columns, column->name);
        mf_putf(&typed_columns, " %s", column_sql_type(table, column));
    }
    const char *quoted = mf_buffer_text(&name);
    const char *sql =
        mf_format(ctx, "CREATE TABLE main.%s (%s); INSERT INTO main.%s SELECT %s FROM temp.%s",
                  quoted, mf_buffer_text(&typed_columns), quoted, mf_buffer_text(&columns), quoted);
    return sqlite3_exec(connection, sql, NULL, NULL, NULL);
}

static mf_status write_database(mf_context *ctx, sqlite3 *connection)
{
    const sql_schema schema = results_schema(ctx);
    int code = sqlite3_exec(connection, FILE_HEADER, NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = virtual_tables_create(ctx, connection, "temp", &schema);
    for (size_t i = 0; i < schema.count && code == SQLITE_OK; i++)
        code = copy_table(ctx, connection, schema.items[i]);
    if (code != SQLITE_OK)
        return mf_fail(ctx, "cannot fill the database: %s", sqlite3_errmsg(connection));
    sqlite3_int64 size_bytes = 0;
    unsigned char *bytes = sqlite3_serialize(connection, "main", &size_bytes, 0);
    if (!bytes) {
        mf_hint(ctx, "use the CSV files, or `moeflow query` on the result folder");
        return mf_fail(ctx, "the database exceeds the memory, or the limit of 2 GB");
    }
    const char *path = mf_option_text(ctx, "file");
    const mf_file_spec spec = {.name = path ? path : DEFAULT_FILE,
                               .flags = path ? MF_FILE_AT_PATH : 0};
    const mf_status status =
        ctx->host->file_write(ctx, ctx->host->file_open(ctx, &spec), bytes, (size_t)size_bytes);
    sqlite3_free(bytes);
    return status;
}

/* The database is made in memory, so that the host can put the file in place whole. */
static mf_status run(mf_context *ctx)
{
    sqlite3 *connection = NULL;
    const mf_status status =
        sqlite3_open_v2(":memory:", &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) == SQLITE_OK
            ? write_database(ctx, connection)
            : mf_fail(ctx, "SQLite cannot start: %s", sqlite3_errmsg(connection));
    sqlite3_close(connection);
    return status;
}

const mf_component sqlite_emitter = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "sqlite",
    .help = "Writes the result tables and the findings as one SQLite database.",
    .options = MF_OPTIONS({"file", MF_OPTION_PATH, NULL,
                           "Write it here, and not as " DEFAULT_FILE " in the output folder."}),
    .needs = MF_NEEDS({"*"}),
    .run = run,
};
