#include "seeded.h"
#include "support.h"
#include <stdlib.h>
#include <string.h>

/* On both sides of each point where the sorts change their method. */
static const size_t SIZES[] = {0, 1, 2, 12, 13, 25, 255, 256, 257, 3000};
static const int KEY_BITS[] = {1, 4, 11, 12, 23, 40, 64};

static int64_t *any_keys(seeded *random, size_t count, int bits)
{
    int64_t *keys = MF_NEW(test_context(), int64_t, count);
    for (size_t row = 0; row < count; row++)
        keys[row] = (int64_t)((seeded_bits(random) >> (64 - bits)) - 3);
    return keys;
}

static int compare_keys(const void *keys, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const int64_t *)keys)[a], ((const int64_t *)keys)[b]);
}

static int compare_values(const void *a, const void *b)
{
    return MF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Strictly ascending by (key, row), which also rules out a row given twice. */
static bool is_stable_order(const uint32_t *rows, size_t count, const int64_t *keys)
{
    for (size_t i = 1; i < count; i++) {
        const int order = compare_keys(keys, rows[i - 1], rows[i]);
        if (order > 0 || (order == 0 && rows[i - 1] >= rows[i]))
            return false;
    }
    return true;
}

START_TEST(both_row_sorts_are_stable)
{
    mf_context *ctx = test_context();
    seeded random = {1};
    for (size_t size = 0; size < MF_COUNT_OF(SIZES); size++) {
        for (size_t bits = 0; bits < MF_COUNT_OF(KEY_BITS); bits++) {
            const size_t count = SIZES[size];
            const int64_t *keys = any_keys(&random, count, KEY_BITS[bits]);
            uint32_t *merged = mf_row_numbers(ctx, count), *counted = mf_row_numbers(ctx, count);
            mf_sort_rows(ctx, merged, count, compare_keys, keys);
            mf_sort_rows_by_key(ctx, counted, count, keys);
            ck_assert_msg(is_stable_order(merged, count, keys) &&
                              is_stable_order(counted, count, keys),
                          "%zu keys of %d bits", count, KEY_BITS[bits]);
        }
    }
}
END_TEST

START_TEST(values_sort_as_with_qsort)
{
    enum { COUNT = 1000 };
    seeded random = {2};
    int64_t *values = any_keys(&random, COUNT, 64), expected[COUNT];
    values[7] = INT64_MAX;
    values[8] = INT64_MIN;
    memcpy(expected, values, sizeof expected);
    qsort(expected, COUNT, sizeof expected[0], compare_values);
    mf_sort_ints(test_context(), values, COUNT);
    ck_assert_mem_eq(values, expected, sizeof expected);
}
END_TEST

START_TEST(quantiles_interpolate)
{
    static const int64_t values[] = {10, 20, 40, 1000};
    ck_assert_int_eq(mf_quantile_sorted(values, 4, 0), 10);
    ck_assert_int_eq(mf_quantile_sorted(values, 4, 0.5), 30);
    ck_assert_int_eq(mf_quantile_sorted(values, 4, 0.9), 712);
    ck_assert_int_eq(mf_quantile_sorted(values, 4, 1), 1000);
    ck_assert_int_eq(mf_quantile_sorted(values, 1, 0.7), 10);
    ck_assert_int_eq(mf_quantile_sorted(values, 0, 0.5), MF_NULL_INT);

    static const int64_t epoch_ns[] = {1700000000000000001, 1700000000000000005};
    ck_assert_int_eq(mf_quantile_sorted(epoch_ns, 2, 0.5), 1700000000000000003);
}
END_TEST

START_TEST(an_outlier_moves_neither_median_nor_sigma)
{
    static const int64_t values[] = {3000, INT64_MAX, 1000, 4000, 2000};
    ck_assert_int_eq(mf_median(test_context(), values, 5), 3000);
    ck_assert_int_eq(mf_robust_sigma(test_context(), values, 5), 1483);
    ck_assert_int_eq(mf_robust_sigma(test_context(), values, 0), MF_NULL_INT);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("sort");
    tcase_add_test(cases, both_row_sorts_are_stable);
    tcase_add_test(cases, values_sort_as_with_qsort);
    tcase_add_test(cases, quantiles_interpolate);
    tcase_add_test(cases, an_outlier_moves_neither_median_nor_sigma);
    Suite *suite = suite_create("sort");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
