/* What scanned values mean: text, numbers, and valid JSON again. */
#include "json_inline.h"

#include <moeflow/sdk/general/number.h>

#define UNIT_ESCAPE_BYTES ((size_t)6) /* \uXXXX */
#define NOT_A_UNIT (-1)
#define CUT_UNIT (-2)
#define MAX_SAFE_DIGITS 18 /* any number of so many digits fits in 63 bits */

static int hex_value(char byte)
{
    if (is_digit(byte))
        return byte - '0';
    const int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* The UTF-16 unit that is escaped at `at`. */
static int32_t read_unit(const char *at, const char *end)
{
    int32_t unit = 0;
    for (size_t i = 0; i < UNIT_ESCAPE_BYTES; i++) {
        if (at + i >= end)
            return CUT_UNIT;
        if (i < 2 ? at[i] != "\\u"[i] : hex_value(at[i]) < 0)
            return NOT_A_UNIT;
        if (i >= 2)
            unit = unit * 16 + hex_value(at[i]);
    }
    return unit;
}

json_escape mf_json_read_escape(const char *at, const char *end, bool is_whole)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = at + 1 < end ? memchr(letters, at[1], sizeof letters - 1) : NULL;
    if (letter)
        return (json_escape){2, (uint32_t)meanings[letter - letters], 0};

    const int32_t unit = read_unit(at, end);
    const bool is_high_surrogate = unit >= 0xd800 && unit < 0xdc00;
    const int32_t low = is_high_surrogate ? read_unit(at + UNIT_ESCAPE_BYTES, end) : NOT_A_UNIT;
    if (!is_whole && (unit == CUT_UNIT || low == CUT_UNIT))
        return (json_escape){0};
    if (unit < 0)
        return (json_escape){1, '\\', MF_JSON_BAD_ESCAPE};
    if (low >= 0xdc00 && low < 0xe000) {
        const int32_t code_point = 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
        return (json_escape){2 * UNIT_ESCAPE_BYTES, (uint32_t)code_point, 0};
    }
    if (unit == 0 || (unit >= 0xd800 && unit < 0xe000))
        return (json_escape){UNIT_ESCAPE_BYTES, REPLACEMENT_CHARACTER, MF_JSON_BAD_UNICODE};
    return (json_escape){UNIT_ESCAPE_BYTES, (uint32_t)unit, 0};
}

static void put_code_point(mf_buffer *buffer, uint32_t code_point)
{
    static const unsigned char lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    int tail_count = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    mf_put_char(buffer, (char)(lead_bits[tail_count] | code_point >> (6 * tail_count)));
    while (tail_count-- > 0)
        mf_put_char(buffer, (char)(0x80 | (code_point >> (6 * tail_count) & 0x3f)));
}

bool mf_json_is(const mf_json_value *value, const char *text)
{
    return value->kind != MF_JSON_ABSENT && value->size_bytes == strlen(text) &&
           memcmp(value->text, text, value->size_bytes) == 0;
}

void mf_json_put_text(mf_buffer *buffer, const mf_json_value *value)
{
    if (value->kind == MF_JSON_ABSENT)
        return;
    const char *const end = value->text + value->size_bytes;
    for (const char *at = value->text; at < end;) {
        const char *backslash = value->needs_decoding ? memchr(at, '\\', (size_t)(end - at)) : NULL;
        mf_put_valid_utf8(buffer, at, (size_t)((backslash ? backslash : end) - at));
        if (!backslash)
            break;
        const json_escape escape = mf_json_read_escape(backslash, end, true);
        put_code_point(buffer, escape.code_point);
        at = backslash + escape.size_bytes;
    }
}

static void put_string(mf_buffer *buffer, const mf_json_value *value)
{
    const char *end = value->text + value->size_bytes;
    if (mf_json_kernels_at(0)->skip_plain_text(value->text) >= end) {
        mf_put_char(buffer, '"');
        mf_put_bytes(buffer, value->text, value->size_bytes);
        mf_put_char(buffer, '"');
        return;
    }
    mf_buffer text = mf_buffer_create(buffer->ctx);
    mf_json_put_text(&text, value);
    mf_put_json_string(buffer, mf_buffer_text(&text));
    mf_buffer_close(&text);
}

/* The scanner lets leading zeros pass, which JSON forbids. */
static void put_number(mf_buffer *buffer, const mf_json_value *value)
{
    const char *at = value->text;
    if (*at == '-')
        mf_put_char(buffer, *at++);
    while (*at == '0' && is_digit(at[1]))
        at++;
    mf_put_bytes(buffer, at, (size_t)(value->text + value->size_bytes - at));
}

static void put_scalar(mf_buffer *buffer, const mf_json_value *value)
{
    if (value->kind == MF_JSON_STRING)
        put_string(buffer, value);
    else if (value->kind == MF_JSON_NUMBER)
        put_number(buffer, value);
    else if (value->kind == MF_JSON_BOOL)
        mf_put_bytes(buffer, value->text, value->size_bytes);
    else
        mf_put(buffer, "null");
}

void mf_json_put_value(mf_buffer *buffer, const mf_json_value *value)
{
    if (value->kind != MF_JSON_ARRAY && value->kind != MF_JSON_OBJECT) {
        put_scalar(buffer, value);
        return;
    }
    /* The text was checked and ends in a bracket, so no token runs past it. */
    mf_json_scanner scanner = mf_json_scanner_create(value->text, value->size_bytes);
    while (scanner.at < scanner.end) {
        const char byte = mf_json_peek(&scanner);
        mf_json_value scalar;
        if (strchr("{}[]:,", byte)) {
            scanner.at++;
            if (byte != ',' || !strchr("}]", mf_json_peek(&scanner)))
                mf_put_char(buffer, byte);
        } else if (mf_json_next_value(&scanner, &scalar) == MF_JSON_OK) {
            put_scalar(buffer, &scalar);
        } else {
            mf_panic(buffer->ctx, "a JSON value is written that was not scanned");
        }
    }
}

static const int64_t powers_of_ten[] = {1,      10,      100,      1000,     10000,
                                        100000, 1000000, 10000000, 100000000};

/* The value of a word's first `count` digits, from 1 to 8. */
static inline uint64_t digits_value(uint64_t word, unsigned count)
{
    word = (word & EVERY_BYTE(0x0f)) << (8 * (8 - count));
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* Appends the digits at `at` to `number`, which wraps when there are too many. */
static inline const char *append_digits(const char *at, uint64_t *number)
{
    for (unsigned count = 8; count == 8; at += count) {
        const uint64_t word = load_word(at);
        count = leading_digit_count(word);
        if (count > 0)
            *number = *number * (uint64_t)powers_of_ten[count] + digits_value(word, count);
    }
    return at;
}

/* Nearly every number of a trace has no sign, no exponent and nothing to round. */
static inline bool parse_short_decimal(const mf_json_value *value, int decimals, int64_t *result)
{
    uint64_t number = 0;
    const char *point = append_digits(value->text, &number);
    const char *at = *point == '.' ? append_digits(point + 1, &number) : point;
    const ptrdiff_t missing_decimals = decimals - (at > point ? at - point - 1 : 0);
    if (point == value->text || at != value->text + value->size_bytes ||
        (size_t)missing_decimals >= MF_COUNT_OF(powers_of_ten) ||
        point - value->text + decimals > MAX_SAFE_DIGITS + 1)
        return false;
    number *= (uint64_t)powers_of_ten[missing_decimals];
    if (number > INT64_MAX)
        return false;
    *result = (int64_t)number;
    return true;
}

static bool may_be_number(const mf_json_value *value)
{
    return value->kind == MF_JSON_NUMBER || value->kind == MF_JSON_STRING;
}

bool mf_json_decimal(const mf_json_value *value, int decimals, int64_t *result)
{
    return may_be_number(value) &&
           (parse_short_decimal(value, decimals, result) ||
            mf_parse_decimal(value->text, value->size_bytes, decimals, result));
}

bool mf_json_int(const mf_json_value *value, int64_t *result)
{
    return may_be_number(value) && (parse_short_decimal(value, 0, result) ||
                                    mf_parse_int(value->text, value->size_bytes, result));
}
