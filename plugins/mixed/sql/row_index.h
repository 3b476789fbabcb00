/* The rows of a table in the order of some columns. Without it every join would be quadratic:
 * SQLite builds no index of its own on a virtual table. */
#ifndef SQL_ROW_INDEX_H
#define SQL_ROW_INDEX_H

#include <moeflow/sdk/general/call.h>

#define MAX_KEY_COLUMNS 6

/* Columns are given by their index in the host's table, and hold integers or texts. */
typedef struct index_shape {
    size_t key_count;
    size_t keys[MAX_KEY_COLUMNS];
    size_t range; /* an integer column that orders the rows of one key, or SIZE_MAX */
} index_shape;

typedef struct row_index {
    index_shape shape;
    uint32_t *rows; /* NULL until first used */
    size_t row_count;
} row_index;

typedef struct index_search {
    int64_t key[MAX_KEY_COLUMNS]; /* as mf_cell_key gives them */
    double lowest, highest;       /* of the range column's cell / range_divisor; inclusive */
    double range_divisor;
} index_search;

typedef struct row_range {
    const uint32_t *rows; /* NULL stands for 0, 1, 2, ... */
    size_t first, end;
} row_range;

row_range row_index_search(mf_context *ctx, row_index *index, const mf_table *table,
                           const index_search *search);

#endif
