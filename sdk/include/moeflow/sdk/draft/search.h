/* Finding places in ascending values. */
#ifndef MOEFLOW_SDK_DRAFT_SEARCH_H
#define MOEFLOW_SDK_DRAFT_SEARCH_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* How many of `count` ascending keys are below `key`, which is the place of the first that is not.
 * `first_key` is the key of the first item, and the items lie `stride_bytes` apart. */
static inline size_t mf_count_below_strided(const int64_t *first_key, size_t stride_bytes,
                                            const uint32_t *rows, size_t count, int64_t key)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        const size_t item = rows ? rows[middle] : middle;
        if (*(const int64_t *)(const void *)((const char *)first_key + item * stride_bytes) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static inline size_t mf_count_below(const int64_t *keys, size_t count, int64_t key)
{
    return mf_count_below_strided(keys, sizeof *keys, NULL, count, key);
}

/* Of `keys[rows[i]]`. */
static inline size_t mf_count_rows_below(const int64_t *keys, const uint32_t *rows, size_t count,
                                         int64_t key)
{
    return mf_count_below_strided(keys, sizeof *keys, rows, count, key);
}

/* Of a member of structs. `items` may be NULL when there are none. */
#define MF_COUNT_ITEMS_BELOW(items, count, member, key)                                            \
    ((count) == 0                                                                                  \
         ? 0                                                                                       \
         : mf_count_below_strided(&(items)->member, sizeof *(items), NULL, (count), (key)))

/* Those that equal `key` too. */
#define MF_COUNT_ITEMS_UP_TO(items, count, member, key)                                            \
    ((key) == INT64_MAX ? (count) : MF_COUNT_ITEMS_BELOW(items, count, member, (key) + 1))

/* For an order that is no single key: how many of `count` places, all at the front, hold what comes
 * before the wanted. */
size_t mf_count_before(size_t count, bool (*is_before)(const void *user, size_t place),
                       const void *user);

/* The median of two or more ascending values, less one that equals `value`. */
int64_t mf_median_of_others(const int64_t *sorted, size_t count, int64_t value);
/* The lower and the upper of the two values that it lies between. */
void mf_middles_of_others(const int64_t *sorted, size_t count, int64_t value, int64_t middles[2]);

MF_END_DECLS

#endif
