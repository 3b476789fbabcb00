#include "explain.h"

#include "words.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <string.h>

#define NO_TABLE "no such table: "
#define NO_COLUMN "no such column: "

static const char *joined(mf_context *ctx, const mf_texts *names)
{
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < names->count; i++)
        mf_put_list_item(&list, names->items[i]);
    return mf_buffer_text(&list);
}

static void hint_at_table(mf_context *ctx, const sql_schema *schema, const char *name)
{
    mf_texts names = {0};
    for (size_t i = 0; i < schema->count; i++)
        *MF_PUSH(ctx, &names) = schema->items[i]->name;
    const char *nearest = mf_nearest_name(name, &names);
    if (nearest)
        mf_hint(ctx, "did you mean %s?", nearest);
    else if (ctx->source_count > 0 && mf_equal(ctx->sources[0]->format, MF_RESULT_INPUT))
        mf_hint(ctx, "a result folder lacks most event tables, such as spans: query the profile "
                     "itself for those; `moeflow query PATH` lists the tables");
    else
        mf_hint(ctx, "`moeflow query PATH` lists the tables of an input, and their columns");
}

static void hint_at_column(mf_context *ctx, const sql_schema *schema, const char *sql,
                           const char *name)
{
    sql_words words = {0};
    words_add(ctx, &words, sql);
    mf_texts names = {0};
    for (size_t i = 0; i < schema->count; i++) {
        const sql_table *table = schema->items[i];
        for (size_t j = 0; words_include(&words, table->name) && j < table->whole->column_count;
             j++)
            *MF_PUSH(ctx, &names) = table->whole->columns[j].decl.name;
    }
    const char *nearest = mf_nearest_name(strchr(name, '.') ? strchr(name, '.') + 1 : name, &names);
    if (strstr(name, "arg."))
        mf_hint(ctx, "no span has that key in its args; write the name as \"arg.KEY\"");
    else if (nearest)
        mf_hint(ctx, "did you mean %s?", nearest);
    else if (strstr(sql, mf_format(ctx, "\"%s\"", name)))
        mf_hint(ctx, "double quotes name a column; write text as '%s'", name);
    else if (names.count > 0)
        mf_hint(ctx, "the tables in the query have: %s", joined(ctx, &names));
}

/* Empty when the SQL is one line, or SQLite does not know the place. */
static const char *place_of_error(mf_context *ctx, sqlite3 *connection, const char *sql)
{
    int offset = -1;
#if SQLITE_VERSION_NUMBER >= 3038000
    offset = sqlite3_error_offset(connection);
#else
    (void)connection;
#endif
    if (offset < 0 || (size_t)offset > strlen(sql) || strcspn(sql, "\n") + 1 >= strlen(sql))
        return "";
    int line = 1;
    for (int i = 0; i < offset; i++)
        line += sql[i] == '\n';
    return mf_format(ctx, " (line %d of the query)", line);
}

mf_status explain_failure(mf_context *ctx, sqlite3 *connection, const sql_schema *schema,
                          const char *sql)
{
    const char *message = sqlite3_errmsg(connection);
    if (mf_starts_with(message, NO_TABLE))
        hint_at_table(ctx, schema, message + strlen(NO_TABLE));
    else if (mf_starts_with(message, NO_COLUMN))
        hint_at_column(ctx, schema, sql, message + strlen(NO_COLUMN));
    mf_hint(ctx, "the dialect is SQLite's; `moeflow query PATH` lists the tables and columns");
    return mf_bad_config(ctx, NULL, "%s%s", message, place_of_error(ctx, connection, sql));
}
