/* The oracle is a bitmap of 64 nanoseconds, which straddles zero. */
#include "seeded.h"
#include "support.h"

enum { ORIGIN_NS = -20, WIDTH_NS = 64, ROUNDS = 2000 };

typedef struct sample {
    mf_intervals set;
    uint64_t bits;
} sample;

static uint64_t bits_between(int64_t start_ns, int64_t end_ns)
{
    uint64_t bits = 0;
    for (int64_t time_ns = start_ns; time_ns < end_ns; time_ns++)
        bits |= UINT64_C(1) << (time_ns - ORIGIN_NS);
    return bits;
}

/* Some are empty, and some end before they start. */
static mf_interval any_interval(seeded *random)
{
    const int64_t start_ns = ORIGIN_NS + seeded_int(random, 0, WIDTH_NS - 1);
    const int64_t end_ns = start_ns + seeded_int(random, -2, 12);
    return (mf_interval){start_ns, MF_MIN(end_ns, ORIGIN_NS + WIDTH_NS)};
}

static sample any_set(seeded *random)
{
    sample made = {0};
    for (int64_t left = seeded_int(random, 0, 14); left > 0; left--) {
        const mf_interval added = any_interval(random);
        mf_intervals_add(test_context(), &made.set, added.start_ns, added.end_ns);
        made.bits |= bits_between(added.start_ns, added.end_ns);
    }
    mf_intervals_normalize(test_context(), &made.set);
    return made;
}

static void assert_normal_and_equal(mf_intervals set, uint64_t expected_bits)
{
    uint64_t bits = 0;
    bool is_normal = !set.needs_sort;
    for (size_t i = 0; i < set.count; i++) {
        is_normal &= set.items[i].start_ns < set.items[i].end_ns;
        is_normal &= i == 0 || set.items[i - 1].end_ns < set.items[i].start_ns;
        bits |= bits_between(set.items[i].start_ns, set.items[i].end_ns);
    }
    ck_assert(is_normal);
    ck_assert_uint_eq(bits, expected_bits);
    ck_assert_int_eq(mf_intervals_length_ns(&set), __builtin_popcountll(expected_bits));
}

START_TEST(union_is_bitwise_or)
{
    seeded random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        sample a = any_set(&random);
        const sample b = any_set(&random);
        assert_normal_and_equal(a.set, a.bits);
        mf_intervals_add_all(test_context(), &a.set, &b.set);
        mf_intervals_normalize(test_context(), &a.set);
        assert_normal_and_equal(a.set, a.bits | b.bits);
    }
}
END_TEST

START_TEST(intersection_and_difference_are_bitwise)
{
    seeded random = {2};
    for (int round = 0; round < ROUNDS; round++) {
        const sample a = any_set(&random), b = any_set(&random);
        assert_normal_and_equal(mf_intervals_intersect(test_context(), &a.set, &b.set),
                                a.bits & b.bits);
        assert_normal_and_equal(mf_intervals_subtract(test_context(), &a.set, &b.set),
                                a.bits & ~b.bits);
        ck_assert_int_eq(mf_intervals_overlap_ns(&a.set, &b.set),
                         __builtin_popcountll(a.bits & b.bits));
    }
}
END_TEST

START_TEST(coverage_of_a_window_counts_its_bits)
{
    seeded random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        const sample a = any_set(&random);
        const mf_interval window = any_interval(&random);
        ck_assert_int_eq(
            mf_intervals_covered_ns(&a.set, window.start_ns, window.end_ns),
            __builtin_popcountll(a.bits & bits_between(window.start_ns, window.end_ns)));
    }
}
END_TEST

START_TEST(adding_in_order_keeps_a_set_normal)
{
    mf_intervals set = {0};
    mf_intervals_add(test_context(), &set, 0, 10);
    mf_intervals_add(test_context(), &set, 2, 4);
    mf_intervals_add(test_context(), &set, 10, 12);
    mf_intervals_add(test_context(), &set, 13, 14);
    assert_normal_and_equal(set, bits_between(0, 12) | bits_between(13, 14));
    mf_intervals_clear(&set);
    assert_normal_and_equal(set, 0);
}
END_TEST

START_TEST(a_large_shuffled_set_is_merged)
{
    enum { COUNT = 20000, STRIDE = 7919 }; /* coprime, so every slot is visited once */
    mf_intervals set = {0};
    for (int64_t i = 0; i < COUNT; i++) {
        const int64_t slot = i * STRIDE % COUNT;
        mf_intervals_add(test_context(), &set, 10 * slot, 10 * slot + (slot % 2 ? 9 : 10));
    }
    mf_intervals_normalize(test_context(), &set);
    ck_assert_uint_eq(set.count, COUNT / 2);
    ck_assert_int_eq(mf_intervals_length_ns(&set), COUNT / 2 * 19);
}
END_TEST

START_TEST(the_longest_set_does_not_overflow)
{
    mf_intervals set = {0};
    mf_intervals_add(test_context(), &set, -INT64_MAX, -1);
    mf_intervals_add(test_context(), &set, 1, INT64_MAX);
    ck_assert_int_eq(mf_intervals_length_ns(&set), INT64_MAX);
    ck_assert_int_eq(mf_intervals_overlap_ns(&set, &set), INT64_MAX);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("intervals");
    tcase_add_test(cases, union_is_bitwise_or);
    tcase_add_test(cases, intersection_and_difference_are_bitwise);
    tcase_add_test(cases, coverage_of_a_window_counts_its_bits);
    tcase_add_test(cases, adding_in_order_keeps_a_set_normal);
    tcase_add_test(cases, a_large_shuffled_set_is_merged);
    tcase_add_test(cases, the_longest_set_does_not_overflow);
    Suite *suite = suite_create("intervals");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
