/* Group-by. Groups are numbered from 0 in order of first appearance, so results do not depend on
 * hashing or on string ids. */
#ifndef MOEFLOW_SDK_GROUP_H
#define MOEFLOW_SDK_GROUP_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

#define MF_NO_GROUP UINT32_MAX

/* A map from keys of `key_width` integers to group numbers. Keep values in an array beside it. */
typedef struct mf_groups {
    mf_context *ctx;
    size_t key_width;
    size_t count;
    int64_t *keys;
    uint32_t *slots;
    size_t slot_count;
} mf_groups;

#define MF_KEY(...) ((const int64_t[]){__VA_ARGS__})

mf_groups mf_groups_create(mf_context *ctx, size_t key_width);
void mf_groups_release(mf_groups *groups);
/* The key's group. A new key gets the number that `count` had. */
uint32_t mf_groups_add(mf_groups *groups, const int64_t *key);
uint32_t mf_groups_find(const mf_groups *groups, const int64_t *key); /* or MF_NO_GROUP */
const int64_t *mf_groups_key(const mf_groups *groups, size_t group);

/* The rows of group g are rows[starts[g]] up to, not including, rows[starts[g + 1]], ascending. */
typedef struct mf_buckets {
    size_t count;
    uint32_t *starts;
    uint32_t *rows;
} mf_buckets;

/* Rows of group MF_NO_GROUP are left out. */
mf_buckets mf_bucket_rows(mf_context *ctx, const uint32_t *group_of_row, size_t row_count,
                          size_t group_count);
/* By the comma-separated columns. Null is a value like any other. */
mf_buckets mf_group_by(mf_context *ctx, const mf_table *table, const char *columns);
/* For each row of `left`, the first row of `right` that is equal in these columns, or MF_NO_GROUP.
 */
uint32_t *mf_join_rows(mf_context *ctx, const mf_table *left, const mf_table *right,
                       const char *columns);
void mf_buckets_release(mf_context *ctx, mf_buckets *buckets);

static inline const uint32_t *mf_bucket(const mf_buckets *buckets, size_t group)
{
    return buckets->rows + buckets->starts[group];
}

static inline size_t mf_bucket_size(const mf_buckets *buckets, size_t group)
{
    return buckets->starts[group + 1] - buckets->starts[group];
}

/* A cell as one integer of a key. */
int64_t mf_cell_key(const mf_column *column, size_t row);

/* The same on every machine and in every run. */
uint64_t mf_hash_bytes(const void *data, size_t size_bytes, uint64_t seed);

MF_END_DECLS

#endif
