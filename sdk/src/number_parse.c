#include <math.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/text.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Any exponent past this gives zero or an overflow, whatever digits a real file puts before it. */
#define EXPONENT_LIMIT 1000000000

/* A number's text, taken apart. */
typedef struct decimal_parts {
    bool negative;
    const char *digits, *digits_end; /* may hold one point */
    int64_t whole_digit_count;       /* once the exponent is applied; may be negative */
} decimal_parts;

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && is_digit(*at))
        at++;
    return at;
}

static const char *read_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static bool split_decimal(const char *at, const char *end, decimal_parts *parts)
{
    parts->digits = read_sign(at, end, &parts->negative);
    at = skip_digits(parts->digits, end);
    parts->whole_digit_count = at - parts->digits;
    const bool has_point = at < end && *at == '.';
    if (has_point)
        at = skip_digits(at + 1, end);
    parts->digits_end = at;
    if (at - parts->digits == has_point)
        return false;
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;

    bool exponent_negative = false;
    at = read_sign(at + 1, end, &exponent_negative);
    if (at == end || skip_digits(at, end) != end)
        return false;
    int64_t exponent = 0;
    for (; at < end && exponent < EXPONENT_LIMIT; at++)
        exponent = exponent * 10 + (*at - '0');
    parts->whole_digit_count += exponent_negative ? -exponent : exponent;
    return true;
}

static bool shift_in(int64_t *magnitude, int digit)
{
    return !__builtin_mul_overflow(*magnitude, 10, magnitude) &&
           !__builtin_add_overflow(*magnitude, digit, magnitude);
}

static bool parse_scaled(const char *text, size_t size_bytes, int decimals, bool must_be_exact,
                         int64_t *value)
{
    decimal_parts parts;
    if (!split_decimal(text, text + size_bytes, &parts))
        return false;
    int64_t digits_left = parts.whole_digit_count + decimals;
    int64_t magnitude = 0;
    bool rounds_up = false;
    for (const char *at = parts.digits; at < parts.digits_end; at++) {
        if (*at == '.')
            continue;
        if (digits_left > 0 && !shift_in(&magnitude, *at - '0'))
            return false;
        if (digits_left <= 0 && must_be_exact && *at != '0')
            return false;
        if (digits_left-- == 0)
            rounds_up = *at >= '5';
    }
    for (; digits_left > 0 && magnitude != 0; digits_left--) {
        if (!shift_in(&magnitude, 0))
            return false;
    }
    if (__builtin_add_overflow(magnitude, (int)rounds_up, &magnitude))
        return false;
    *value = parts.negative ? -magnitude : magnitude;
    return true;
}

bool mf_parse_decimal(const char *text, size_t size_bytes, int decimals, int64_t *value)
{
    return parse_scaled(text, size_bytes, decimals, false, value);
}

bool mf_parse_int(const char *text, size_t size_bytes, int64_t *value)
{
    return parse_scaled(text, size_bytes, 0, true, value);
}

bool mf_parse_real(const char *text, size_t size_bytes, double *value)
{
    decimal_parts parts;
    char terminated[400]; /* holds the largest double written out in full */
    if (size_bytes >= sizeof terminated || !split_decimal(text, text + size_bytes, &parts))
        return false;
    memcpy(terminated, text, size_bytes);
    terminated[size_bytes] = '\0';
    /* The host never leaves the "C" locale. */
    const double parsed = strtod(terminated, NULL);
    if (!isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

bool mf_parse_bool(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1"};
    for (size_t i = 0; i < MF_COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

bool mf_parse_duration_ns(const char *text, int64_t *value_ns)
{
    static const struct {
        const char *suffix;
        int decimals;
    } units[] = {{"ns", 0}, {"us", 3}, {"\xc2\xb5s", 3}, {"ms", 6}, {"s", 9}};
    for (size_t i = 0; i < MF_COUNT_OF(units); i++) {
        if (!mf_ends_with(text, units[i].suffix))
            continue;
        size_t size_bytes = strlen(text) - strlen(units[i].suffix);
        while (size_bytes > 0 && text[size_bytes - 1] == ' ')
            size_bytes--;
        return mf_parse_decimal(text, size_bytes, units[i].decimals, value_ns);
    }
    if (!mf_equal(text, "0"))
        return false;
    *value_ns = 0;
    return true;
}
