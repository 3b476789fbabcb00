/* Orders a table's rows by turning each key into integers and sorting from the last key on. */
#include <math.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/general/tables.h>
#include <string.h>

static int compare_texts(const void *user, uint32_t a, uint32_t b)
{
    const char *const *texts = user;
    return strcmp(texts[a], texts[b]);
}

/* Each text's place among the column's distinct texts. */
static void rank_texts(mf_context *ctx, const mf_str *cells, size_t count, int64_t *keys)
{
    mf_groups distinct = mf_groups_create(ctx, 1);
    for (size_t row = 0; row < count; row++)
        keys[row] = row > 0 && cells[row] == cells[row - 1]
                        ? keys[row - 1]
                        : mf_groups_add(&distinct, MF_KEY(cells[row]));
    const char **texts = MF_NEW(ctx, const char *, distinct.count);
    for (size_t i = 0; i < distinct.count; i++)
        texts[i] = mf_text(ctx, (mf_str)mf_groups_key(&distinct, i)[0]);
    uint32_t *order = mf_row_numbers(ctx, distinct.count);
    mf_sort_rows(ctx, order, distinct.count, compare_texts, (const void *)texts);
    uint32_t *places = MF_NEW(ctx, uint32_t, distinct.count);
    for (uint32_t place = 0; place < distinct.count; place++)
        places[order[place]] = place;
    for (size_t row = 0; row < count; row++)
        keys[row] = cells[row] == MF_NULL_STR ? MF_NULL_INT : (int64_t)places[keys[row]];
    mf_free(ctx, places);
    mf_free(ctx, order);
    mf_free(ctx, (void *)texts);
    mf_groups_release(&distinct);
}

/* The bits of a positive double ascend with its value. */
static int64_t real_key(double value)
{
    const double size = fabs(value);
    int64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    if (isnan(value))
        return MF_NULL_INT;
    return value < 0 ? -bits : bits;
}

/* Nulls come last. */
static void sort_by_column(mf_context *ctx, const mf_column *column, bool is_descending,
                           uint32_t *rows, size_t count, int64_t *keys)
{
    if (column->decl.type == MF_STR)
        rank_texts(ctx, column->strs, count, keys);
    int64_t highest = MF_NULL_INT;
    bool has_nulls = false;
    for (size_t row = 0; row < count; row++) {
        if (column->decl.type != MF_STR)
            keys[row] =
                column->decl.type == MF_INT ? column->ints[row] : real_key(column->reals[row]);
        has_nulls |= keys[row] == MF_NULL_INT;
        if (is_descending && keys[row] != MF_NULL_INT)
            keys[row] = -keys[row];
        highest = MF_MAX(highest, keys[row]);
    }
    /* No value is INT64_MIN, so all can move down by one and leave the highest to the nulls. */
    for (size_t row = 0; has_nulls && row < count; row++)
        keys[row] = keys[row] == MF_NULL_INT ? highest : keys[row] - 1;
    mf_sort_rows_by_key(ctx, rows, count, keys);
}

uint32_t *mf_table_order(mf_context *ctx, const mf_table *table, const char *keys)
{
    const mf_texts names = mf_split(ctx, keys, ',');
    uint32_t *rows = mf_row_numbers(ctx, table->row_count);
    int64_t *values = mf_realloc(ctx, NULL, table->row_count, sizeof(int64_t));
    for (size_t i = names.count; i-- > 0;) {
        const bool is_descending = names.items[i][0] == '-';
        const char *name = names.items[i] + is_descending;
        const mf_column *column = mf_column_find(table, name);
        if (!column)
            mf_panic(ctx, "table \"%s\" has no column \"%s\" to sort by", table->name, name);
        sort_by_column(ctx, column, is_descending, rows, table->row_count, values);
    }
    mf_free(ctx, values);
    return rows;
}
