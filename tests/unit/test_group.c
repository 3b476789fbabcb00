#include "seeded.h"
#include "support.h"
#include <string.h>

START_TEST(groups_are_numbered_by_first_appearance)
{
    enum { SIDE = 60 };
    uint32_t number_plus_one[SIDE][SIDE] = {{0}}, seen_count = 0;
    seeded random = {1};
    mf_groups groups = mf_groups_create(test_context(), 2);
    for (int round = 0; round < 8000; round++) {
        const int64_t a = seeded_int(&random, 0, SIDE - 1), b = seeded_int(&random, 0, SIDE - 1);
        /* Keys that differ only in their high bits are the hard ones for a hash. */
        const int64_t key[] = {a << 48, -b};
        uint32_t *known = &number_plus_one[a][b];
        ck_assert_uint_eq(mf_groups_find(&groups, key), *known ? *known - 1 : MF_NO_GROUP);
        if (!*known)
            *known = ++seen_count;
        ck_assert_uint_eq(mf_groups_add(&groups, key), *known - 1);
        ck_assert(memcmp(mf_groups_key(&groups, *known - 1), key, sizeof key) == 0);
    }
    ck_assert_uint_eq(groups.count, seen_count);
    mf_groups_release(&groups);
}
END_TEST

START_TEST(buckets_list_their_rows_in_order)
{
    enum { ROWS = 500, GROUPS = 9 };
    uint32_t group_of_row[ROWS];
    seeded random = {2};
    for (size_t row = 0; row < ROWS; row++) {
        const uint32_t group = (uint32_t)seeded_int(&random, 0, GROUPS - 1);
        group_of_row[row] = group == 4 ? MF_NO_GROUP : group;
    }
    const mf_buckets buckets = mf_bucket_rows(test_context(), group_of_row, ROWS, GROUPS);
    ck_assert_uint_eq(buckets.count, GROUPS);
    for (size_t group = 0; group < GROUPS; group++) {
        size_t size = 0;
        for (size_t row = 0; row < ROWS; row++)
            if (group_of_row[row] == group)
                ck_assert_uint_eq(mf_bucket(&buckets, group)[size++], row);
        ck_assert_uint_eq(mf_bucket_size(&buckets, group), size);
    }
}
END_TEST

static const mf_table_decl spans = {
    "spans", "For the test.", 0,
    MF_COLUMNS(MF_STR_COLUMN("name", "Name."), MF_INT_COLUMN("rank", "", "Rank."))};

START_TEST(null_is_a_value_of_its_own)
{
    mf_context *ctx = test_context();
    mf_table *table = mf_table_create(ctx, &spans);
    ck_assert_uint_eq(mf_group_by(ctx, table, "name").count, 0);
    MF_APPEND(ctx, table, mf_cell_text("b"), mf_cell_int(0));
    MF_APPEND(ctx, table, mf_cell_text(NULL), mf_cell_int(0));
    MF_APPEND(ctx, table, mf_cell_text("b"));
    MF_APPEND(ctx, table, mf_cell_text(""), mf_cell_int(0));
    MF_APPEND(ctx, table, mf_cell_text("b"), mf_cell_int(0));

    const mf_buckets buckets = mf_group_by(ctx, table, "name, rank");
    static const uint32_t rows[] = {0, 4, 1, 2, 3}, starts[] = {0, 2, 3, 4, 5};
    ck_assert_uint_eq(buckets.count, 4);
    ck_assert_mem_eq(buckets.rows, rows, sizeof rows);
    ck_assert_mem_eq(buckets.starts, starts, sizeof starts);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("group");
    tcase_add_test(cases, groups_are_numbered_by_first_appearance);
    tcase_add_test(cases, buckets_list_their_rows_in_order);
    tcase_add_test(cases, null_is_a_value_of_its_own);
    Suite *suite = suite_create("group");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
