#include "seeded.h"
#include "support.h"
#include <json-c/json.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"

static const char *escaped(void (*put)(mf_buffer *, const char *), const char *text)
{
    mf_buffer buffer = mf_buffer_create(test_context());
    put(&buffer, text);
    return mf_buffer_text(&buffer);
}

static const char *any_text(seeded *random, const char *const *pieces, size_t piece_count)
{
    mf_buffer buffer = mf_buffer_create(test_context());
    for (int64_t left = seeded_int(random, 0, 6); left > 0; left--)
        mf_put(&buffer, pieces[seeded_bits(random) % piece_count]);
    return mf_buffer_text(&buffer);
}

START_TEST(json_strings_read_back_through_json_c)
{
    static const char *const pieces[] = {"a",  "\"",    "\\",           "\n",
                                         "\r", "\t",    "\x01",         "\x1f",
                                         "/",  "u0041", "\xe4\xb8\x93", "\xf0\x9f\x98\x80"};
    seeded random = {1};
    for (int round = 0; round < 1000; round++) {
        const char *text = any_text(&random, pieces, MF_COUNT_OF(pieces));
        const char *json = escaped(mf_put_json_string, text);
        ck_assert_ptr_null(strpbrk(json, "\n\r\t\x01\x1f"));
        json_object *read = json_tokener_parse(json);
        ck_assert_pstr_eq(json_object_get_string(read), text);
        json_object_put(read);
    }
    ck_assert_str_eq(escaped(mf_put_json_string, NULL), "null");
    ck_assert_str_eq(escaped(mf_put_json_string, "x\xffy"), "\"x" REPLACEMENT "y\"");
}
END_TEST

START_TEST(csv_fields_are_quoted_and_never_formulas)
{
    ck_assert_str_eq(escaped(mf_put_csv_field, "plain text"), "plain text");
    ck_assert_str_eq(escaped(mf_put_csv_field, "f<a, b>"), "\"f<a, b>\"");
    ck_assert_str_eq(escaped(mf_put_csv_field, "a \"b\"\n"), "\"a \"\"b\"\"\n\"");
    ck_assert_str_eq(escaped(mf_put_csv_field, "=SUM(1,2)"), "\"'=SUM(1,2)\"");
    ck_assert_str_eq(escaped(mf_put_csv_field, "@cell"), "'@cell");
    ck_assert_str_eq(escaped(mf_put_csv_field, "-1.5"), "-1.5");
    ck_assert_str_eq(escaped(mf_put_csv_field, "-"), "-");
}
END_TEST

START_TEST(shell_words_stay_one_word)
{
    ck_assert_str_eq(escaped(mf_put_shell_word, "run-1/trace.json"), "run-1/trace.json");
    ck_assert_str_eq(escaped(mf_put_shell_word, ""), "''");
    ck_assert_str_eq(escaped(mf_put_shell_word, "$HOME/a b"), "'$HOME/a b'");
    ck_assert_str_eq(escaped(mf_put_shell_word, "it's"), "'it'\\''s'");
}
END_TEST

START_TEST(terminals_get_no_control_characters)
{
    ck_assert_str_eq(escaped(mf_put_printable, "\x1b[2J\n"), "\\x1b[2J\\x0a");
    ck_assert_str_eq(escaped(mf_put_printable, "\xc2\x9b"), "\\xc2\\x9b");
    ck_assert_str_eq(escaped(mf_put_printable, "5 \xc2\xb5s"), "5 \xc2\xb5s");
}
END_TEST

START_TEST(only_well_formed_utf8_is_a_character)
{
    static const struct {
        const char *bytes;
        size_t size;
    } cases[] = {{"a", 1},
                 {"\xc2\x80", 2},
                 {"\xe0\xa0\x80", 3},
                 {"\xf4\x8f\xbf\xbf", 4},
                 {"", 0},
                 {"\x80", 0},
                 {"\xc0\xaf", 0},
                 {"\xe0\x9f\xbf", 0},
                 {"\xed\xa0\x80", 0},
                 {"\xf4\x90\x80\x80", 0},
                 {"\xe4\xb8", 0},
                 {"\xe4\xb8z", 0}};
    for (size_t i = 0; i < MF_COUNT_OF(cases); i++)
        ck_assert_msg(mf_utf8_char_size(cases[i].bytes, strlen(cases[i].bytes)) == cases[i].size,
                      "case %zu", i);

    mf_buffer buffer = mf_buffer_create(test_context());
    ck_assert_uint_eq(mf_put_valid_utf8(&buffer, "x\0y\xe4", 4), 2);
    ck_assert_str_eq(mf_buffer_text(&buffer), "x" REPLACEMENT "y" REPLACEMENT);
}
END_TEST

static int natural_sign(const char *a, const char *b)
{
    return MF_COMPARE(mf_compare_natural(a, b), 0);
}

START_TEST(natural_order_goes_by_value)
{
    static const char *const ordered[] = {"",
                                          "9",
                                          "10",
                                          "rank",
                                          "rank0",
                                          "rank02",
                                          "rank2",
                                          "rank2_9",
                                          "rank2_10",
                                          "rank10",
                                          "rank99999999999999999999",
                                          "rank100000000000000000000",
                                          "ranks"};
    for (size_t a = 0; a < MF_COUNT_OF(ordered); a++)
        for (size_t b = 0; b < MF_COUNT_OF(ordered); b++)
            ck_assert_msg(natural_sign(ordered[a], ordered[b]) == MF_COMPARE(a, b), "%s and %s",
                          ordered[a], ordered[b]);
}
END_TEST

START_TEST(natural_order_is_total)
{
    static const char *const pieces[] = {"0", "1", "9", "a", "-"};
    seeded random = {2};
    for (int round = 0; round < 10000; round++) {
        const char *a = any_text(&random, pieces, MF_COUNT_OF(pieces));
        const char *b = any_text(&random, pieces, MF_COUNT_OF(pieces));
        const char *c = any_text(&random, pieces, MF_COUNT_OF(pieces));
        const int order = natural_sign(a, b);
        ck_assert_msg(order == -natural_sign(b, a) && (order == 0) == mf_equal(a, b) &&
                          (order != natural_sign(b, c) || order == natural_sign(a, c)),
                      "%s, %s, %s", a, b, c);
    }
}
END_TEST

START_TEST(lists_are_trimmed)
{
    const mf_texts items = mf_split(test_context(), " rank ,, core id,", ',');
    ck_assert_uint_eq(items.count, 2);
    ck_assert_str_eq(items.items[0], "rank");
    ck_assert_str_eq(items.items[1], "core id");
    ck_assert(mf_list_contains("ranks, rank", "rank"));
    ck_assert(!mf_list_contains("ranks,,x", "rank"));
}
END_TEST

START_TEST(only_near_names_are_suggested)
{
    const mf_texts names = mf_split(test_context(), "top_n,overlap,output_dir", ',');
    ck_assert_pstr_eq(mf_nearest_name("ovrelap", &names), "overlap");
    ck_assert_pstr_eq(mf_nearest_name("Top-N", &names), "top_n");
    ck_assert_ptr_null(mf_nearest_name("bubble", &names));
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("text");
    tcase_add_test(cases, json_strings_read_back_through_json_c);
    tcase_add_test(cases, csv_fields_are_quoted_and_never_formulas);
    tcase_add_test(cases, shell_words_stay_one_word);
    tcase_add_test(cases, terminals_get_no_control_characters);
    tcase_add_test(cases, only_well_formed_utf8_is_a_character);
    tcase_add_test(cases, natural_order_goes_by_value);
    tcase_add_test(cases, natural_order_is_total);
    tcase_add_test(cases, lists_are_trimmed);
    tcase_add_test(cases, only_near_names_are_suggested);
    Suite *suite = suite_create("text");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
