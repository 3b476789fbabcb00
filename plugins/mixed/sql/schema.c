#include "schema.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

/* A double keeps every number of 15 digits. */
#define EXACT_REAL_LIMIT 1000000000000000

static const mf_table_decl tables_catalog = {
    .name = "moeflow_tables",
    .help = "The tables.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("table_name", "The table."),
                          MF_STR_COLUMN("kind", "result, event or working."),
                          MF_STR_COLUMN("help", "What its rows are.")),
};

static const mf_table_decl columns_catalog = {
    .name = "moeflow_columns",
    .help = "The columns of the tables.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("table_name", "The table."),
                          MF_STR_COLUMN("column_name", "The column."),
                          MF_STR_COLUMN("type", "INTEGER, REAL or TEXT."),
                          MF_STR_COLUMN("unit", "The unit; empty for names, ids and counts."),
                          MF_STR_COLUMN("help", "What it holds.")),
};

sql_table *schema_find(const sql_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (sqlite3_stricmp(schema->items[i]->name, name) == 0)
            return schema->items[i];
    }
    return NULL;
}

static bool has_column(const sql_table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (sqlite3_stricmp(table->columns.items[i].name, name) == 0)
            return true;
    }
    return false;
}

const char *exact_column_name(mf_context *ctx, const mf_column_decl *decl)
{
    if (decl->type != MF_INT || decl->decimals != 3 || !mf_equal(decl->unit, "us"))
        return NULL;
    const size_t suffix_bytes = mf_ends_with(decl->name, "_us") ? strlen("_us") : 0;
    return mf_format(ctx, "%.*s_ns", (int)(strlen(decl->name) - suffix_bytes), decl->name);
}

static void add_columns(mf_context *ctx, sql_table *self)
{
    for (size_t i = 0; i < self->table->column_count; i++) {
        const mf_column_decl *decl = &self->table->columns[i].decl;
        const char *name = decl->name;
        for (int copy = 2; has_column(self, name); copy++)
            name = mf_format(ctx, "%s_%d", decl->name, copy);
        *MF_PUSH(ctx, &self->columns) =
            (sql_column){.name = name, .index = i, .is_hidden = decl->flags & MF_COLUMN_HIDDEN};
    }
    for (size_t i = 0; i < self->table->column_count; i++) {
        const char *name = exact_column_name(ctx, &self->table->columns[i].decl);
        if (name && !has_column(self, name))
            *MF_PUSH(ctx, &self->columns) =
                (sql_column){.name = name, .index = i, .is_exact = true, .is_hidden = true};
    }
}

void schema_add(mf_context *ctx, sql_schema *schema, const mf_table *table, table_kind kind)
{
    if (table->column_count == 0)
        return;
    const bool is_reserved = sqlite3_strnicmp(table->name, "sqlite_", sizeof "sqlite_" - 1) == 0;
    const char *stem = is_reserved ? mf_format(ctx, "_%s", table->name) : table->name;
    sql_table *added = MF_NEW(ctx, sql_table, 1);
    *added = (sql_table){.name = stem, .kind = kind, .whole = table, .table = table};
    for (int copy = 2; schema_find(schema, added->name); copy++)
        added->name = mf_format(ctx, "%s_%d", stem, copy);
    add_columns(ctx, added);
    *MF_PUSH(ctx, schema) = added;
}

/* A table in the call's memory, which no other component sees. Only texts get cells. */
static mf_table *local_table(mf_context *ctx, const mf_table_decl *decl, size_t capacity_rows)
{
    mf_table *table = MF_NEW(ctx, mf_table, 1);
    *table = (mf_table){.struct_size = sizeof(mf_table), .name = decl->name, .help = decl->help};
    while (decl->columns[table->column_count].name)
        table->column_count++;
    table->columns = MF_NEW(ctx, mf_column, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i] =
            (mf_column){.decl = decl->columns[i], .strs = MF_NEW(ctx, mf_str, capacity_rows)};
    return table;
}

void schema_add_stage(mf_context *ctx, sql_schema *schema)
{
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (!mf_table_is_private(table))
            schema_add(ctx, schema, table,
                       table->flags & MF_TABLE_RESULT ? KIND_RESULT : KIND_WORKING);
    }
    if (!schema_find(schema, MF_FINDINGS_TABLE))
        schema_add(ctx, schema, local_table(ctx, &mf_findings_table, 0), KIND_WORKING);
}

static void append_texts(mf_context *ctx, mf_table *table, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table->columns[i].strs[table->row_count] = mf_intern(ctx, texts[i]);
    table->row_count++;
}

static void describe_columns(mf_context *ctx, mf_table *columns, const sql_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column *column = &table->columns.items[i];
        const mf_column_decl *decl = &column_cells(table, column)->decl;
        const char *const texts[] = {
            table->name, column->name, column_sql_type(table, column),
            column->is_exact ? "ns" : decl->unit,
            column->is_exact ? mf_format(ctx, "%s in whole nanoseconds.", decl->name) : decl->help};
        append_texts(ctx, columns, texts, MF_COUNT_OF(texts));
    }
}

void schema_add_catalog(mf_context *ctx, sql_schema *schema)
{
    static const char *const kind_names[] = {"result", "event", "working"};
    size_t column_count = 0;
    for (size_t i = 0; i < schema->count; i++)
        column_count += schema->items[i]->columns.count;
    mf_table *tables = local_table(ctx, &tables_catalog, schema->count);
    mf_table *columns = local_table(ctx, &columns_catalog, column_count);
    for (size_t kind = 0; kind < MF_COUNT_OF(kind_names); kind++) {
        for (size_t i = 0; i < schema->count; i++) {
            const sql_table *table = schema->items[i];
            if (table->kind != kind)
                continue;
            const char *const texts[] = {table->name, kind_names[kind], table->table->help};
            append_texts(ctx, tables, texts, MF_COUNT_OF(texts));
            describe_columns(ctx, columns, table);
        }
    }
    schema_add(ctx, schema, tables, KIND_WORKING);
    schema_add(ctx, schema, columns, KIND_WORKING);
}

const mf_column *column_cells(const sql_table *table, const sql_column *column)
{
    return &table->table->columns[column->index];
}

double column_divisor(const sql_table *table, const sql_column *column)
{
    double divisor = 1;
    for (uint32_t i = 0; !column->is_exact && i < column_cells(table, column)->decl.decimals; i++)
        divisor *= 10;
    return divisor;
}

const char *column_sql_type(const sql_table *table, const sql_column *column)
{
    const mf_column_decl *decl = &column_cells(table, column)->decl;
    if (decl->type == MF_STR)
        return "TEXT";
    return decl->type == MF_INT && (decl->decimals == 0 || column->is_exact) ? "INTEGER" : "REAL";
}

bool column_rounds(const sql_table *table, const sql_column *column, size_t row)
{
    const mf_column *cells = column_cells(table, column);
    return cells->decl.type == MF_INT && cells->decl.decimals > 0 && !column->is_exact &&
           cells->ints[row] != MF_NULL_INT && llabs(cells->ints[row]) >= EXACT_REAL_LIMIT;
}

void put_sql_name(mf_buffer *buffer, const char *name)
{
    mf_put_char(buffer, '"');
    for (const char *at = name; *at; at++) {
        if (*at == '"')
            mf_put_char(buffer, '"');
        mf_put_char(buffer, *at);
    }
    mf_put_char(buffer, '"');
}
