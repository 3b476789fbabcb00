/* Declaring, reading and filling tables. */
#ifndef MOEFLOW_SDK_TABLES_H
#define MOEFLOW_SDK_TABLES_H

#include <moeflow/sdk/general/text.h>

/* clang-format off */
#define MF_STR_COLUMN(name, help) {(name), MF_STR, 0, 0, "", (help)}
#define MF_INT_COLUMN(name, unit, help) {(name), MF_INT, 0, 0, (unit), (help)}
#define MF_REAL_COLUMN(name, unit, help) {(name), MF_REAL, 0, 0, (unit), (help)}
/* Both hold nanoseconds. The second is shown as microseconds. */
#define MF_NS_COLUMN(name, help) {(name), MF_INT, 0, 0, "ns", (help)}
#define MF_US_COLUMN(name, help) {(name), MF_INT, 3, 0, "us", (help)}
/* clang-format on */

/* Lists for declarations at file scope, in C. Each adds the item that ends the list. */
#define MF_COLUMNS(...) ((const mf_column_decl[]){__VA_ARGS__, {0}})
#define MF_OPTIONS(...) ((const mf_option[]){__VA_ARGS__, {0}})
#define MF_NEEDS(...) ((const mf_need[]){__VA_ARGS__, {0}})
#define MF_PRODUCES(...) ((const mf_table_decl *const[]){__VA_ARGS__, NULL})

MF_BEGIN_DECLS

const mf_table *mf_table_find(mf_context *ctx, const char *name);
/* For a table that the component requires, and so has. */
MF_NONNULL_RESULT const mf_table *mf_table_get(mf_context *ctx, const char *name);

/* NULL when `table` is NULL or lacks the column. */
const mf_column *mf_column_find(const mf_table *table, const char *name);
/* A column's cells, or NULL when there is no such column of that type. */
const int64_t *mf_find_ints(const mf_table *table, const char *name);
const double *mf_find_reals(const mf_table *table, const char *name);
const mf_str *mf_find_strs(const mf_table *table, const char *name);
/* The same for a column that must be there. */
MF_NONNULL_RESULT const int64_t *mf_ints(mf_context *ctx, const mf_table *table, const char *name);
MF_NONNULL_RESULT const double *mf_reals(mf_context *ctx, const mf_table *table, const char *name);
MF_NONNULL_RESULT const mf_str *mf_strs(mf_context *ctx, const mf_table *table, const char *name);

bool mf_cell_is_null(const mf_column *column, size_t row);
/* A number in the column's unit, for charts and ratios; NaN for null and for text. */
double mf_cell_number(const mf_column *column, size_t row);
/* The exact value, unescaped; nothing for null. */
void mf_put_cell(mf_buffer *buffer, const mf_column *column, size_t row);

/* See `table_create`, `table_add_column` and `table_resize` of the host. */
MF_NONNULL_RESULT mf_table *mf_table_create(mf_context *ctx, const mf_table_decl *decl);
size_t mf_table_add_column(mf_context *ctx, mf_table *table, const mf_column_decl *decl);
void mf_table_resize(mf_context *ctx, mf_table *table, size_t row_count);

typedef struct mf_cell {
    mf_type type;
    int64_t integer; /* or the string id */
    double real;
    const char *text; /* interned on append */
} mf_cell;

mf_cell mf_cell_int(int64_t value);
mf_cell mf_cell_count(size_t value);
mf_cell mf_cell_real(double value);
mf_cell mf_cell_str(mf_str id);
mf_cell mf_cell_text(const char *text); /* NULL is null */
mf_cell mf_cell_at(const mf_column *column, size_t row);

/* Adds a row and returns its number. The cells fill the first columns; the rest stay null. To fill
 * millions of rows, resize the table and write to its arrays. */
size_t mf_table_append(mf_context *ctx, mf_table *table, const mf_cell *cells, size_t cell_count);
#define MF_APPEND(ctx, table, ...)                                                                 \
    mf_table_append((ctx), (table), (const mf_cell[]){__VA_ARGS__},                                \
                    sizeof((const mf_cell[]){__VA_ARGS__}) / sizeof(mf_cell))

/* Appends rows of `from`, all of them when `rows` is NULL, matching columns by name. */
void mf_table_copy_rows(mf_context *ctx, mf_table *table, const mf_table *from,
                        const uint32_t *rows, size_t row_count);
/* Keeps these rows, in this order. */
void mf_table_select(mf_context *ctx, mf_table *table, const uint32_t *rows, size_t row_count);
/* The row numbers in the stable order of `keys`, such as "rank,-total_us". A minus sign means
 * descending; text goes by bytes; nulls come last. */
uint32_t *mf_table_order(mf_context *ctx, const mf_table *table, const char *keys);
void mf_table_sort(mf_context *ctx, mf_table *table, const char *keys);

MF_END_DECLS

#endif
