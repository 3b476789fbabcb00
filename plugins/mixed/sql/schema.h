/* The host's tables as SQL names and types them. */
#ifndef SQL_SCHEMA_H
#define SQL_SCHEMA_H

#include <moeflow/sdk/general/text.h>

typedef enum table_kind { KIND_RESULT, KIND_EVENT, KIND_WORKING } table_kind;

typedef struct sql_column {
    const char *name;
    size_t index;   /* among the columns of the host's table */
    bool is_exact;  /* the whole nanoseconds of a column that is shown in microseconds */
    bool is_hidden; /* left out of SELECT * */
    bool was_rounded;
} sql_column;

typedef struct sql_table {
    const char *name;
    table_kind kind;
    const mf_table *table;
    const mf_table *whole; /* has every column, where `table` has those that the SQL names */
    MF_VECTOR(sql_column) columns;
} sql_table;

typedef MF_VECTOR(sql_table *) sql_schema;

/* Names that differ only in case are one name to SQL, so the later one gains "_2". */
void schema_add(mf_context *ctx, sql_schema *schema, const mf_table *table, table_kind kind);
/* Adds the tables of the call's stage that are not private; `findings` is always among them. */
void schema_add_stage(mf_context *ctx, sql_schema *schema);
/* Adds moeflow_tables and moeflow_columns, which describe the tables added so far. */
void schema_add_catalog(mf_context *ctx, sql_schema *schema);
sql_table *schema_find(const sql_schema *schema, const char *name);

/* "total_ns" for "total_us"; NULL for a column that is not exact microseconds. */
const char *exact_column_name(mf_context *ctx, const mf_column_decl *decl);
const mf_column *column_cells(const sql_table *table, const sql_column *column);
const char *column_sql_type(const sql_table *table, const sql_column *column);
/* What an integer cell is divided by to give the column's value. */
double column_divisor(const sql_table *table, const sql_column *column);
/* True when an integer cell has more digits than the column's REAL keeps. */
bool column_rounds(const sql_table *table, const sql_column *column, size_t row);

void put_sql_name(mf_buffer *buffer, const char *name);

#endif
