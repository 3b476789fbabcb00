#include "capture.h"

row_index row_index_create(mf_context *ctx, const char *table_name)
{
    row_index self = {.table = mf_table_find(ctx, table_name), .keys = mf_groups_create(ctx, 2)};
    if (!self.table)
        return self;
    const int64_t *ranks = mf_ints(ctx, self.table, "rank");
    const mf_str *devices = mf_find_strs(self.table, "device");
    uint32_t *key_of_row = MF_NEW(ctx, uint32_t, self.table->row_count);
    for (size_t row = 0; row < self.table->row_count; row++)
        key_of_row[row] =
            mf_groups_add(&self.keys, MF_KEY(ranks[row], devices ? devices[row] : MF_NULL_STR));
    self.buckets = mf_bucket_rows(ctx, key_of_row, self.table->row_count, self.keys.count);
    mf_free(ctx, key_of_row);
    return self;
}

row_list row_index_find(const row_index *self, int64_t rank, mf_str device)
{
    const uint32_t key = mf_groups_find(&self->keys, MF_KEY(rank, device));
    if (key == MF_NO_GROUP)
        return (row_list){0};
    return (row_list){mf_bucket(&self->buckets, key), mf_bucket_size(&self->buckets, key)};
}

row_list rows_of_rank(const source_facts *source, const row_index *index, int64_t rank)
{
    const bool is_only = !source->has_many_ranks && index->keys.count == 1;
    return row_index_find(index, is_only ? *mf_groups_key(&index->keys, 0) : rank, MF_NULL_STR);
}
