#include "row_index.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/search.h>

static void sort_by_column(mf_context *ctx, row_index *index, const mf_column *column)
{
    int64_t *keys = MF_NEW(ctx, int64_t, index->row_count);
    for (size_t row = 0; row < index->row_count; row++)
        keys[row] = mf_cell_key(column, row);
    mf_sort_rows_by_key(ctx, index->rows, index->row_count, keys);
    mf_free(ctx, keys);
}

/* Texts are sorted by id, which differs between runs. The order within one key does not. */
static void build(mf_context *ctx, row_index *index, const mf_table *table)
{
    mf_free(ctx, index->rows);
    index->row_count = table->row_count;
    index->rows = mf_row_numbers(ctx, table->row_count);
    if (index->shape.range != SIZE_MAX)
        sort_by_column(ctx, index, &table->columns[index->shape.range]);
    for (size_t i = index->shape.key_count; i-- > 0;)
        sort_by_column(ctx, index, &table->columns[index->shape.keys[i]]);
}

/* Whether the row lies before, among or after the rows that are searched for. */
static int place_of(const index_shape *shape, const mf_table *table, const index_search *search,
                    size_t row)
{
    for (size_t i = 0; i < shape->key_count; i++) {
        const int64_t key = mf_cell_key(&table->columns[shape->keys[i]], row);
        if (key != search->key[i])
            return MF_COMPARE(key, search->key[i]);
    }
    if (shape->range == SIZE_MAX)
        return 0;
    const double value = (double)table->columns[shape->range].ints[row] / search->range_divisor;
    return value < search->lowest ? -1 : value > search->highest;
}

typedef struct boundary {
    const row_index *index;
    const mf_table *table;
    const index_search *search;
    int place;
} boundary;

static bool is_before(const void *user, size_t item)
{
    const boundary *at = user;
    return place_of(&at->index->shape, at->table, at->search, at->index->rows[item]) < at->place;
}

row_range row_index_search(mf_context *ctx, row_index *index, const mf_table *table,
                           const index_search *search)
{
    if (!index->rows || index->row_count != table->row_count)
        build(ctx, index, table);
    const boundary first = {index, table, search, 0};
    const boundary end = {index, table, search, 1};
    return (row_range){index->rows, mf_count_before(index->row_count, is_before, &first),
                       mf_count_before(index->row_count, is_before, &end)};
}
