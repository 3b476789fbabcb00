/* The scanner against json-c on seeded documents, with every kernel and at every cut. */
#include "sdk/src/trace/json_kernels.h"
#include "support.h"

#include <json-c/json.h>
#include <moeflow/sdk/general/json.h>
#include <string.h>

#define DOCUMENT_COUNT 300
#define PICK(seed, choices) ((choices)[next_random(seed) % MF_COUNT_OF(choices)])

static uint32_t next_random(uint64_t *seed)
{
    *seed = mf_hash_bytes(seed, sizeof *seed, 1);
    return (uint32_t)(*seed >> 32);
}

static void put_space(mf_buffer *text, uint64_t *seed)
{
    static const char *const spaces[] = {"", "", " ", "\r\n\t", "\n                         "};
    mf_put(text, PICK(seed, spaces));
}

static void put_string(mf_buffer *text, uint64_t *seed)
{
    static const char *const pieces[] = {"a",
                                         "},{",
                                         "\\\"",
                                         "\\\\",
                                         "\\/\\b\\f\\n\\r\\t",
                                         "\\u00e9",
                                         "\\u4E2D",
                                         "\\u0001",
                                         "\\ud83d\\ude00",
                                         "\xc3\xa9",
                                         "\xe4\xb8\xad",
                                         "\xf0\x9f\x98\x80",
                                         "plain text that outruns one vector"};
    mf_put_char(text, '"');
    for (uint32_t count = next_random(seed) % 5; count > 0; count--)
        mf_put(text, PICK(seed, pieces));
    mf_put_char(text, '"');
}

static void put_value(mf_buffer *text, uint64_t *seed, int depth)
{
    static const char *const words[] = {"0",     "-7",     "12345678", "1234567890123456",
                                        "2.50",  "-1e-07", "3E+10",    "true",
                                        "false", "null"};
    const uint32_t choice = depth == 0 ? 2 : next_random(seed) % (depth < 4 ? 4 : 2);
    put_space(text, seed);
    if (choice == 0) {
        mf_put(text, PICK(seed, words));
    } else if (choice == 1) {
        put_string(text, seed);
    } else {
        mf_put_char(text, choice == 2 ? '{' : '[');
        for (uint32_t count = next_random(seed) % 5; count > 0; count--) {
            put_space(text, seed);
            if (choice == 2) {
                put_string(text, seed);
                put_space(text, seed);
                mf_put_char(text, ':');
            }
            put_value(text, seed, depth + 1);
            put_space(text, seed);
            mf_put(text, count > 1 ? "," : "");
        }
        mf_put_char(text, choice == 2 ? '}' : ']');
    }
}

/* In a block of exactly the promised size, so that a sanitizer sees any read beyond it. */
static mf_json_scanner scan(mf_context *ctx, const char *text, size_t size_bytes)
{
    char *window = mf_alloc(ctx, size_bytes + MF_JSON_PADDING_BYTES, 1);
    memset(window, '7', size_bytes + MF_JSON_PADDING_BYTES);
    memcpy(window, text, size_bytes);
    window[size_bytes] = '\0';
    return mf_json_scanner_create(window, size_bytes);
}

static void check_same_json(mf_context *ctx, const char *text, const mf_json_value *value)
{
    mf_buffer written = mf_buffer_create(ctx);
    mf_json_put_value(&written, value);
    json_object *expected = json_tokener_parse(text);
    json_object *actual = json_tokener_parse(mf_buffer_text(&written));
    ck_assert_ptr_nonnull(expected);
    ck_assert_msg(json_object_equal(expected, actual), "%s became %s", text, written.data);
    json_object_put(expected);
    json_object_put(actual);
}

static void check_document(mf_context *ctx, mf_buffer *text, const mf_json_kernels *kernels)
{
    for (size_t size_bytes = 0; size_bytes <= text->size_bytes; size_bytes++) {
        mf_json_scanner scanner = scan(ctx, text->data, size_bytes);
        const char *window = scanner.at;
        scanner.kernels = kernels;
        mf_json_value value;
        const mf_json_result result = mf_json_next_value(&scanner, &value);
        const bool is_whole = size_bytes == text->size_bytes;
        if (result != (is_whole ? MF_JSON_OK : MF_JSON_INCOMPLETE) || scanner.damage != 0)
            ck_abort_msg("%s gives %d on %s", kernels->name, result, window);
        if (is_whole)
            check_same_json(ctx, mf_buffer_text(text), &value);
        mf_free(ctx, (void *)window);
    }
}

START_TEST(agrees_with_json_c_at_every_cut)
{
    mf_context *ctx = test_context();
    uint64_t seed = 1;
    for (int i = 0; i < DOCUMENT_COUNT; i++) {
        mf_buffer text = mf_buffer_create(ctx);
        put_value(&text, &seed, 0);
        for (size_t kernel = 0; mf_json_kernels_at(kernel); kernel++)
            check_document(ctx, &text, mf_json_kernels_at(kernel));
    }
}
END_TEST

START_TEST(string_pieces_add_up_at_every_cut)
{
    mf_context *ctx = test_context();
    const char *text = "a\\ud83d\\ude00\\\\\xe4\xb8\xad\xff\\q\\u12\\ud800\"";
    for (size_t cut = 0; cut < strlen(text); cut++) {
        mf_buffer decoded = mf_buffer_create(ctx);
        mf_json_value piece;
        mf_json_scanner scanner = scan(ctx, text, cut);
        ck_assert_int_eq(mf_json_string_piece(&scanner, &piece), MF_JSON_INCOMPLETE);
        mf_json_put_text(&decoded, &piece);
        scanner = scan(ctx, text + piece.size_bytes, strlen(text) - piece.size_bytes);
        ck_assert_int_eq(mf_json_string_piece(&scanner, &piece), MF_JSON_OK);
        mf_json_put_text(&decoded, &piece);
        ck_assert_str_eq(mf_buffer_text(&decoded),
                         "a\xf0\x9f\x98\x80\\\xe4\xb8\xad\xef\xbf\xbd\\q\\u12\xef\xbf\xbd");
    }
}
END_TEST

START_TEST(repairs_damage)
{
    static const struct {
        const char *text, *repaired;
        uint32_t damage;
    } cases[] = {
        {"[1, {\"a\": 007,}, ]", "[1,{\"a\":7}]", 0},
        {"[inf,-nan,+Infinity,NaN]", "[null,null,null,null]", MF_JSON_NON_FINITE},
        {"\"c:\\users\"", "\"c:\\\\users\"", MF_JSON_BAD_ESCAPE},
        {"\"a\nb\"", "\"a\\nb\"", MF_JSON_CONTROL_BYTE},
        {"\"\xc3(\\udc00\\u0000\"", "\"\xef\xbf\xbd(\xef\xbf\xbd\xef\xbf\xbd\"",
         MF_JSON_BAD_UNICODE},
    };
    mf_context *ctx = test_context();
    for (size_t i = 0; i < MF_COUNT_OF(cases); i++) {
        mf_json_scanner scanner = scan(ctx, cases[i].text, strlen(cases[i].text));
        mf_json_value value;
        ck_assert_int_eq(mf_json_next_value(&scanner, &value), MF_JSON_OK);
        ck_assert_uint_eq(scanner.damage, cases[i].damage);
        check_same_json(ctx, cases[i].repaired, &value);
    }
}
END_TEST

START_TEST(refuses_bad_syntax)
{
    static const char *const texts[] = {"[1 2]", "[,]",  "[1,,2]", "{\"a\"}", "{a:1}", "{\"a\":}",
                                        "[1}",   "[1.]", "[1e]",   "[-]",     "[tru]", "['a']"};
    for (size_t i = 0; i < MF_COUNT_OF(texts); i++) {
        mf_json_scanner scanner = scan(test_context(), texts[i], strlen(texts[i]));
        mf_json_value value;
        ck_assert_msg(mf_json_next_value(&scanner, &value) == MF_JSON_INVALID, "%s", texts[i]);
    }
}
END_TEST

START_TEST(short_way_to_numbers_agrees_with_the_general_one)
{
    mf_context *ctx = test_context();
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        char text[32] = "\"";
        const size_t size_bytes = 1 + next_random(&seed) % 23;
        for (size_t at = 1; at <= size_bytes; at++)
            text[at] = (char)('0' + next_random(&seed) % 10);
        text[1 + next_random(&seed) % 30] = '.';
        text[size_bytes + 1] = '"';
        mf_json_scanner scanner = scan(ctx, text, size_bytes + 2);
        mf_json_value value;
        mf_json_next_value(&scanner, &value);
        int64_t expected[2] = {0};
        int64_t actual[2] = {0};
        if (mf_json_decimal(&value, 3, actual) !=
                mf_parse_decimal(text + 1, size_bytes, 3, expected) ||
            mf_json_int(&value, actual + 1) != mf_parse_int(text + 1, size_bytes, expected + 1) ||
            memcmp(expected, actual, sizeof actual) != 0)
            ck_abort_msg("%s is misread", text);
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("json_scanner");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, agrees_with_json_c_at_every_cut);
    tcase_add_test(tests, string_pieces_add_up_at_every_cut);
    tcase_add_test(tests, repairs_damage);
    tcase_add_test(tests, refuses_bad_syntax);
    tcase_add_test(tests, short_way_to_numbers_agrees_with_the_general_one);
    suite_add_tcase(suite, tests);
    return test_run(suite);
}
