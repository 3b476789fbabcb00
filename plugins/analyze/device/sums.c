#include "sums.h"

int64_t sum_rows(const int64_t *cells, const uint32_t *rows, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t cell = cells[rows ? rows[i] : i];
        add_ns(&sum, cell == MF_NULL_INT ? 0 : cell);
    }
    return sum;
}

int64_t sum_column(mf_context *ctx, const mf_table *table, const char *column)
{
    return table ? sum_rows(mf_ints(ctx, table, column), NULL, table->row_count) : 0;
}

named_sums largest_sums(mf_context *ctx, const char *table, const char *name_column,
                        const char *column)
{
    const mf_table *rows = mf_table_find(ctx, table);
    named_sums found = {0};
    if (!rows)
        return found;
    mf_buckets groups = mf_group_by(ctx, rows, name_column);
    int64_t *keys = MF_NEW(ctx, int64_t, groups.count);
    for (size_t i = 0; i < groups.count; i++)
        keys[i] = -sum_rows(mf_ints(ctx, rows, column), mf_bucket(&groups, i),
                            mf_bucket_size(&groups, i));
    uint32_t *order = mf_row_numbers(ctx, groups.count);
    mf_sort_rows_by_key(ctx, order, groups.count, keys);
    for (size_t i = 0; i < groups.count && keys[order[i]] < 0; i++) {
        const mf_str name = mf_strs(ctx, rows, name_column)[mf_bucket(&groups, order[i])[0]];
        if (name != MF_NULL_STR)
            *MF_PUSH(ctx, &found) = (named_sum){name, -keys[order[i]]};
    }
    mf_buckets_release(ctx, &groups);
    return found;
}
