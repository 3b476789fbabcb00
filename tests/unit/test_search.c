/* The oracles count and copy one value at a time. */
#include "seeded.h"
#include "support.h"

#include <moeflow/sdk/draft/search.h>

enum { MAX_COUNT = 17, ROUNDS = 500 };

typedef struct item {
    char before;
    int64_t key;
    int32_t behind;
} item;

/* With many equal ones. */
static void fill_ascending(seeded *random, int64_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        keys[i] = (i > 0 ? keys[i - 1] : -10) + seeded_int(random, 0, 2);
}

START_TEST(every_form_counts_the_keys_below)
{
    seeded random = {1};
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t count = round % (MAX_COUNT + 1);
        int64_t keys[MAX_COUNT] = {0}, reversed[MAX_COUNT] = {0};
        uint32_t rows[MAX_COUNT] = {0};
        item items[MAX_COUNT] = {0};
        fill_ascending(&random, keys, count);
        const int64_t key = seeded_int(&random, -12, 12);
        size_t below_count = 0;
        for (size_t i = 0; i < count; i++) {
            rows[i] = (uint32_t)(count - 1 - i);
            reversed[rows[i]] = items[i].key = keys[i];
            below_count += keys[i] < key;
        }
        ck_assert_uint_eq(mf_count_below(keys, count, key), below_count);
        ck_assert_uint_eq(mf_count_rows_below(reversed, rows, count, key), below_count);
        const item *first = count > 0 ? items : NULL;
        const size_t item_count = MF_COUNT_ITEMS_BELOW(first, count, key, key);
        ck_assert_uint_eq(item_count, below_count);
    }
}
END_TEST

START_TEST(the_ends_of_the_range_are_keys_too)
{
    const int64_t keys[] = {INT64_MIN, 0, INT64_MAX};
    ck_assert_uint_eq(mf_count_below(keys, 3, INT64_MIN), 0);
    ck_assert_uint_eq(mf_count_below(keys, 3, INT64_MAX), 2);
}
END_TEST

START_TEST(the_median_of_others_leaves_one_value_out)
{
    seeded random = {2};
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t count = 2 + round % (MAX_COUNT - 1);
        int64_t keys[MAX_COUNT] = {0}, others[MAX_COUNT] = {0};
        fill_ascending(&random, keys, count);
        const size_t own = (size_t)seeded_int(&random, 0, (int64_t)count - 1);
        for (size_t i = 0; i < count; i++)
            keys[i] *= 2; /* so that no mean is rounded */
        for (size_t i = 0; i + 1 < count; i++)
            others[i] = keys[i + (i >= own)];
        ck_assert_int_eq(mf_median_of_others(keys, count, keys[own]),
                         (others[(count - 2) / 2] + others[(count - 1) / 2]) / 2);
    }
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("search");
    tcase_add_test(cases, every_form_counts_the_keys_below);
    tcase_add_test(cases, the_ends_of_the_range_are_keys_too);
    tcase_add_test(cases, the_median_of_others_leaves_one_value_out);
    Suite *suite = suite_create("search");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
