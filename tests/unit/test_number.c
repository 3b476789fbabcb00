#include "seeded.h"
#include "support.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSED INT64_MIN

static int64_t parsed(const char *text, int decimals)
{
    int64_t value = 0;
    return mf_parse_decimal(text, strlen(text), decimals, &value) ? value : REFUSED;
}

static const char *decimal_text(int64_t value, unsigned decimals)
{
    char *text = MF_NEW(test_context(), char, MF_NUMBER_BYTES + 1);
    mf_write_decimal(text, value, decimals);
    return text;
}

static const char *real_text(double value)
{
    char *text = MF_NEW(test_context(), char, MF_NUMBER_BYTES + 1);
    mf_write_real(text, value);
    return text;
}

/* Of any sign and any number of digits. */
static int64_t any_int(seeded *random)
{
    const int64_t magnitude = (int64_t)(seeded_bits(random) >> seeded_int(random, 1, 63));
    return seeded_int(random, 0, 1) ? magnitude : -magnitude;
}

START_TEST(microseconds_become_exact_nanoseconds)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"12.34", 12340},
                 {"+.5", 500},
                 {"5.", 5000},
                 {"-0", 0},
                 {"1700000000000000.123", 1700000000000000123},
                 {"1.7E15", 1700000000000000000},
                 {"2e-03", 2},
                 {"0.0020000000949949026", 2},
                 {"0.0005", 1},
                 {"-0.0005", -1},
                 {"0.00049999999999999999999999", 0},
                 {"9e-5", 0},
                 {"0e999999999999999999999", 0},
                 {"1e-999999999999999999999", 0},
                 {"9223372036854775.807", INT64_MAX},
                 {"-9223372036854775.807", -INT64_MAX}};
    for (size_t i = 0; i < MF_COUNT_OF(cases); i++)
        ck_assert_msg(parsed(cases[i].text, 3) == cases[i].ns, "%s", cases[i].text);
}
END_TEST

START_TEST(other_text_and_overflow_are_refused)
{
    static const char *const cases[] = {"",
                                        "-",
                                        ".",
                                        "e5",
                                        "1e",
                                        "1e+",
                                        "1.2.3",
                                        "1,5",
                                        " 1",
                                        "1 ",
                                        "0x10",
                                        "NaN",
                                        "inf",
                                        "--1",
                                        "1e1.5",
                                        "1e16",
                                        "9223372036854775.808",
                                        "9223372036854775.8075",
                                        "-9223372036854775.808",
                                        "1e999999999999999999999"};
    for (size_t i = 0; i < MF_COUNT_OF(cases); i++)
        ck_assert_msg(parsed(cases[i], 3) == REFUSED, "%s", cases[i]);
}
END_TEST

START_TEST(rounding_agrees_with_integer_division)
{
    seeded random = {1};
    for (int round = 0; round < 5000; round++) {
        const int64_t value = any_int(&random) / 2;
        const int dropped_digits = (int)seeded_int(&random, 0, 18);
        int64_t divisor = 1;
        for (int digit = 0; digit < dropped_digits; digit++)
            divisor *= 10;
        char text[64];
        snprintf(text, sizeof text, "%" PRId64 "e-%d", value, dropped_digits + 3);
        ck_assert_int_eq(parsed(text, 3), (value + (value < 0 ? -divisor : divisor) / 2) / divisor);
    }
}
END_TEST

START_TEST(whole_numbers_lose_no_fraction)
{
    int64_t value = 0;
    ck_assert(mf_parse_int("7.000", 5, &value) && value == 7);
    ck_assert(mf_parse_int("1.5e1", 5, &value) && value == 15);
    ck_assert(mf_parse_int("123456", 3, &value) && value == 123);
    ck_assert(!mf_parse_int("7.001", 5, &value));
}
END_TEST

START_TEST(durations_need_a_unit)
{
    int64_t ns = 0;
    ck_assert(mf_parse_duration_ns("1.5ms", &ns) && ns == 1500000);
    ck_assert(mf_parse_duration_ns("20 us", &ns) && ns == 20000);
    ck_assert(mf_parse_duration_ns("2s", &ns) && ns == 2000000000);
    ck_assert(mf_parse_duration_ns("0", &ns) && ns == 0);
    ck_assert(!mf_parse_duration_ns("20", &ns));
    ck_assert(!mf_parse_duration_ns("ms", &ns));
}
END_TEST

START_TEST(decimals_are_written_exactly)
{
    ck_assert_str_eq(decimal_text(12340, 3), "12.34");
    ck_assert_str_eq(decimal_text(100000, 3), "100.0");
    ck_assert_str_eq(decimal_text(-5, 3), "-0.005");
    ck_assert_str_eq(decimal_text(0, 3), "0.0");
    ck_assert_str_eq(decimal_text(0, 0), "0");
    ck_assert_str_eq(decimal_text(INT64_MIN, 0), "-9223372036854775808");
    ck_assert_str_eq(decimal_text(INT64_MAX, 18), "9.223372036854775807");

    seeded random = {2};
    for (int round = 0; round < 5000; round++) {
        const int64_t value = any_int(&random);
        const int decimals = (int)seeded_int(&random, 0, 18);
        ck_assert_int_eq(parsed(decimal_text(value, (unsigned)decimals), decimals), value);
    }
}
END_TEST

START_TEST(reals_are_short_and_read_back)
{
    ck_assert_str_eq(real_text(1), "1.0");
    ck_assert_str_eq(real_text(0.1), "0.1");
    ck_assert_str_eq(real_text(0.1 + 0.2), "0.30000000000000004");
    ck_assert_str_eq(real_text(2e-5), "2e-05");
    ck_assert_str_eq(real_text(1e16), "1e+16");

    seeded random = {3};
    for (int round = 0; round < 5000; round++) {
        const double value =
            ldexp(seeded_real(&random, -1, 1), (int)seeded_int(&random, -999, 999));
        const char *text = real_text(value);
        double read = 0;
        ck_assert_msg(mf_parse_real(text, strlen(text), &read) && read == value, "%s", text);
    }
}
END_TEST

static void check_against_printf(double value)
{
    char expected[MF_NUMBER_BYTES];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(expected, sizeof expected, "%.*g", digits, value);
        if (strtod(expected, NULL) == value)
            break;
    }
    if (value == floor(value))
        (void)snprintf(expected, sizeof expected, "%.1f", value);
    if (!mf_equal(real_text(value), expected))
        ck_abort_msg("%s is written as %s", expected, real_text(value));
}

START_TEST(reals_are_written_as_printf_writes_them)
{
    seeded random = {4};
    for (int round = 0; round < 30000; round++) {
        check_against_printf(ldexp(seeded_real(&random, -1, 1), (int)seeded_int(&random, -16, 50)));
        check_against_printf(mf_ratio(seeded_int(&random, 0, 99999), seeded_int(&random, 1, 9999)));
    }
    for (int exponent = -15; exponent <= 15; exponent++) {
        const double edges[] = {pow(10, exponent), ldexp(1, 3 * exponent)};
        for (size_t i = 0; i < MF_COUNT_OF(edges); i++) {
            check_against_printf(edges[i]);
            check_against_printf(nextafter(edges[i], 0));
            check_against_printf(nextafter(edges[i], INFINITY));
        }
    }
}
END_TEST

START_TEST(time_sums_saturate)
{
    ck_assert_int_eq(mf_add_ns(INT64_MAX, 1), INT64_MAX);
    ck_assert_int_eq(mf_add_ns(-INT64_MAX, -1), -INT64_MAX);
    ck_assert_int_eq(mf_length_ns(-INT64_MAX, INT64_MAX), INT64_MAX);
    ck_assert_int_eq(mf_length_ns(3, 10), 7);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("number");
    tcase_add_test(cases, microseconds_become_exact_nanoseconds);
    tcase_add_test(cases, other_text_and_overflow_are_refused);
    tcase_add_test(cases, rounding_agrees_with_integer_division);
    tcase_add_test(cases, whole_numbers_lose_no_fraction);
    tcase_add_test(cases, durations_need_a_unit);
    tcase_add_test(cases, decimals_are_written_exactly);
    tcase_add_test(cases, reals_are_short_and_read_back);
    tcase_add_test(cases, reals_are_written_as_printf_writes_them);
    tcase_add_test(cases, time_sums_saturate);
    Suite *suite = suite_create("number");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
