/* Scanning a table on two threads: SQLite decodes rows while the rows before them are visited. */
#ifndef GPU_TRACERS_READ_AHEAD_H
#define GPU_TRACERS_READ_AHEAD_H

#include <moeflow/sdk/general/database.h>

typedef struct row_cell {
    int64_t number; /* as `mf_value_int` gives it */
    uint32_t size_bytes;
    uint32_t bytes_offset; /* of a text or a blob in its batch, from 1; 0 for any other value */
} row_cell;

typedef struct row {
    const row_cell *cells;
    const char *bytes;
} row;

/* With a NUL after it. The data is NULL for a number or a null. */
static inline mf_bytes row_bytes(const row *of, size_t column)
{
    const row_cell cell = of->cells[column];
    return (mf_bytes){cell.bytes_offset ? of->bytes + cell.bytes_offset - 1 : NULL,
                      cell.size_bytes};
}

/* Text in valid UTF-8, a number as its digits, or MF_NULL_STR. */
mf_str row_text(mf_context *ctx, const row *of, size_t column);

typedef void row_visitor(void *user, const row *next);

/* `visit` gets the rows in order, perhaps on another thread, and so must not use `database`. */
void scan_ahead(mf_database *database, const char *table, const char *columns, size_t column_count,
                row_visitor *visit, void *user);

#endif
