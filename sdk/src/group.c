#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/tables.h>
#include <string.h>

#define FIRST_SLOT_COUNT 16
#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * GOLDEN_RATIO;
    hash ^= hash >> 32;
    hash *= 0xd6e8feb86659fd93U;
    return hash ^ hash >> 29;
}

uint64_t mf_hash_bytes(const void *data, size_t size_bytes, uint64_t seed)
{
    const char *at = data;
    uint64_t hash = mix(seed, size_bytes);
    uint64_t word = 0;
    for (; size_bytes >= sizeof word; size_bytes -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    for (size_t i = 0; i < size_bytes; i++)
        word = word << 8 | (unsigned char)at[i];
    return mix(hash, word);
}

const int64_t *mf_groups_key(const mf_groups *groups, size_t group)
{
    return groups->keys + group * groups->key_width;
}

static inline bool are_equal(const int64_t *stored, const int64_t *key, size_t key_width)
{
    for (size_t i = 0; i < key_width; i++) {
        if (stored[i] != key[i])
            return false;
    }
    return true;
}

/* The slot that holds the key's group + 1, or the zero slot where that belongs. */
static inline uint32_t *search_slots(const mf_groups *groups, const int64_t *key, size_t key_width)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key_width; i++) {
        hash = (hash ^ (uint64_t)key[i]) * GOLDEN_RATIO;
        hash ^= hash >> 32;
    }
    /* The highest bits of a product depend on all bits of its factor. */
    hash = hash * GOLDEN_RATIO >> (64 - __builtin_ctzll(groups->slot_count));
    for (;; hash++) {
        uint32_t *slot = &groups->slots[hash & (groups->slot_count - 1)];
        if (*slot == 0 || are_equal(groups->keys + (*slot - 1) * key_width, key, key_width))
            return slot;
    }
}

/* The common widths get a loop of their own. */
static uint32_t *slot_of(const mf_groups *groups, const int64_t *key)
{
    if (groups->key_width == 1)
        return search_slots(groups, key, 1);
    return groups->key_width == 2 ? search_slots(groups, key, 2)
                                  : search_slots(groups, key, groups->key_width);
}

/* At most half of the slots are ever in use. */
static void set_slot_count(mf_groups *groups, size_t slot_count)
{
    mf_free(groups->ctx, groups->slots);
    groups->slots = MF_NEW(groups->ctx, uint32_t, slot_count);
    groups->slot_count = slot_count;
    groups->keys =
        mf_realloc(groups->ctx, groups->keys, slot_count / 2 * groups->key_width, sizeof(int64_t));
    for (uint32_t group = 0; group < groups->count; group++)
        *slot_of(groups, mf_groups_key(groups, group)) = group + 1;
}

mf_groups mf_groups_create(mf_context *ctx, size_t key_width)
{
    mf_groups groups = {.ctx = ctx, .key_width = key_width};
    set_slot_count(&groups, FIRST_SLOT_COUNT);
    return groups;
}

void mf_groups_release(mf_groups *groups)
{
    mf_free(groups->ctx, groups->keys);
    mf_free(groups->ctx, groups->slots);
    *groups = (mf_groups){0};
}

uint32_t mf_groups_add(mf_groups *groups, const int64_t *key)
{
    uint32_t *slot = slot_of(groups, key);
    if (*slot != 0)
        return *slot - 1;
    const uint32_t group = (uint32_t)groups->count++;
    memcpy(groups->keys + group * groups->key_width, key, groups->key_width * sizeof *key);
    *slot = group + 1;
    if (groups->count == groups->slot_count / 2)
        set_slot_count(groups, groups->slot_count * 2);
    return group;
}

uint32_t mf_groups_find(const mf_groups *groups, const int64_t *key)
{
    const uint32_t slot = *slot_of(groups, key);
    return slot == 0 ? MF_NO_GROUP : slot - 1;
}

mf_buckets mf_bucket_rows(mf_context *ctx, const uint32_t *group_of_row, size_t row_count,
                          size_t group_count)
{
    /* Counted two places up, so that filling the buckets leaves each start in its own place. */
    uint32_t *starts = MF_NEW(ctx, uint32_t, group_count + 2);
    for (size_t row = 0; row < row_count; row++) {
        if (group_of_row[row] != MF_NO_GROUP)
            starts[(size_t)group_of_row[row] + 2]++;
    }
    for (size_t group = 0; group < group_count; group++)
        starts[group + 2] += starts[group + 1];
    uint32_t *rows = MF_NEW(ctx, uint32_t, starts[group_count + 1]);
    for (uint32_t row = 0; row < row_count; row++) {
        if (group_of_row[row] != MF_NO_GROUP)
            rows[starts[group_of_row[row] + 1]++] = row;
    }
    return (mf_buckets){group_count, starts, rows};
}

int64_t mf_cell_key(const mf_column *column, size_t row)
{
    if (column->decl.type == MF_STR)
        return column->strs[row];
    if (column->decl.type == MF_INT)
        return column->ints[row];
    int64_t bits = MF_NULL_INT;
    const double value = column->reals[row] + 0.0; /* -0.0 becomes 0.0 */
    if (!mf_cell_is_null(column, row))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Gives each row its group. Without `may_add`, a key that is new has MF_NO_GROUP. */
static uint32_t *group_rows(mf_groups *groups, const mf_table *table, const mf_texts *names,
                            bool may_add)
{
    mf_context *ctx = groups->ctx;
    mf_column *key_columns = MF_NEW(ctx, mf_column, names->count);
    for (size_t i = 0; i < names->count; i++) {
        const mf_column *column = mf_column_find(table, names->items[i]);
        if (!column)
            mf_panic(ctx, "table \"%s\" has no column \"%s\"", table->name, names->items[i]);
        key_columns[i] = *column;
    }
    int64_t *key = MF_NEW(ctx, int64_t, names->count);
    uint32_t *group_of_row = MF_NEW(ctx, uint32_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < names->count; i++)
            key[i] = mf_cell_key(&key_columns[i], row);
        group_of_row[row] = may_add ? mf_groups_add(groups, key) : mf_groups_find(groups, key);
    }
    return group_of_row;
}

mf_buckets mf_group_by(mf_context *ctx, const mf_table *table, const char *columns)
{
    const mf_texts names = mf_split(ctx, columns, ',');
    mf_groups groups = mf_groups_create(ctx, names.count);
    uint32_t *group_of_row = group_rows(&groups, table, &names, true);
    const mf_buckets buckets = mf_bucket_rows(ctx, group_of_row, table->row_count, groups.count);
    mf_free(ctx, group_of_row);
    mf_groups_release(&groups);
    return buckets;
}

uint32_t *mf_join_rows(mf_context *ctx, const mf_table *left, const mf_table *right,
                       const char *columns)
{
    const mf_texts names = mf_split(ctx, columns, ',');
    mf_groups groups = mf_groups_create(ctx, names.count);
    uint32_t *group_of_right = group_rows(&groups, right, &names, true);
    uint32_t *first_row = MF_NEW(ctx, uint32_t, groups.count);
    for (size_t row = right->row_count; row-- > 0;)
        first_row[group_of_right[row]] = (uint32_t)row;
    uint32_t *matches = group_rows(&groups, left, &names, false);
    for (size_t row = 0; row < left->row_count; row++)
        matches[row] = matches[row] == MF_NO_GROUP ? MF_NO_GROUP : first_row[matches[row]];
    mf_free(ctx, first_row);
    mf_free(ctx, group_of_right);
    mf_groups_release(&groups);
    return matches;
}

void mf_buckets_release(mf_context *ctx, mf_buckets *buckets)
{
    mf_free(ctx, buckets->starts);
    mf_free(ctx, buckets->rows);
    *buckets = (mf_buckets){0};
}
