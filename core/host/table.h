/* The storage behind `mf_table`. */
#ifndef CORE_HOST_TABLE_H
#define CORE_HOST_TABLE_H

#include <moeflow/sdk/general/tables.h>

MF_NONNULL_RESULT mf_table *table_create(const mf_table_decl *decl);
void table_destroy(mf_table *table);
size_t table_add_column(mf_table *table, const mf_column_decl *decl);
void table_resize(mf_table *table, size_t row_count);
void table_fill_rows(const mf_column *column, size_t first_row, size_t end_row, int64_t value);

/* Whether the table, which may be NULL, has just the declared columns, in their order. */
bool table_has_columns(const mf_table *table, const mf_table_decl *decl);
void table_remove_column(mf_table *table, const char *name);
/* Makes the last column the first. */
void table_lead_with_last_column(mf_table *table);
/* Moves the columns of `extension`, which is as long, into `table`, and destroys it. A column
 * replaces one of the same name. */
void table_take_columns(mf_table *table, mf_table *extension);
/* Appends all rows of `from`, adding the columns that `table` lacks. */
mf_status table_append_table(mf_context *ctx, mf_table *table, const mf_table *from);
void table_drop_repeated_rows(mf_context *ctx, mf_table *table);

#endif
