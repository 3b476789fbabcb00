/* Reading the tables that describe a report. Another plugin may have filled only some columns. */
#ifndef MOEFLOW_RENDER_CELLS_H
#define MOEFLOW_RENDER_CELLS_H

#include <moeflow/sdk/general/tables.h>

/* NULL for a null or empty cell, and when there is no such column. */
static inline const char *text_at(mf_context *ctx, const mf_table *table, const char *column,
                                  size_t row)
{
    const mf_str *cells = mf_find_strs(table, column);
    const char *text = cells ? mf_text(ctx, cells[row]) : "";
    return *text ? text : NULL;
}

static inline const char *text_or(mf_context *ctx, const mf_table *table, const char *column,
                                  size_t row, const char *fallback)
{
    const char *text = text_at(ctx, table, column, row);
    return text ? text : fallback;
}

static inline int64_t int_at(const mf_table *table, const char *column, size_t row,
                             int64_t fallback)
{
    const int64_t *cells = mf_find_ints(table, column);
    return cells && cells[row] != MF_NULL_INT ? cells[row] : fallback;
}

static inline size_t row_count_of(const mf_table *table)
{
    return table ? table->row_count : 0;
}

#endif
