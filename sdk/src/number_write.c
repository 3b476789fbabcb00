#include <inttypes.h>
#include <math.h>
#include <moeflow/sdk/general/number.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DIGITS 20

/* Writes the digits so that they end at `end`, and returns their start. */
static char *digits_before(char *end, uint64_t value)
{
    while (value >= 100) {
        const unsigned pair = (unsigned)(value % 100);
        value /= 100;
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + value % 10);
    if (value >= 10)
        *--end = (char)('0' + value / 10);
    return end;
}

/* The digits' buffer has room before `start` for zeros up to the one before the point. */
static char *put_decimal_digits(char *out, bool is_negative, char *start, const char *end,
                                unsigned decimals)
{
    const char *const point = end - decimals;
    while (start >= point)
        *--start = '0';
    if (is_negative)
        *out++ = '-';
    while (start < point)
        *out++ = *start++;
    if (start == end)
        return out;
    while (end > point + 1 && end[-1] == '0')
        end--;
    *out++ = '.';
    while (start < end)
        *out++ = *start++;
    return out;
}

char *mf_write_decimal(char *out, int64_t value, unsigned decimals)
{
    char digits[MAX_DIGITS];
    char *end = digits + MAX_DIGITS;
    char *start = digits_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value);
    return put_decimal_digits(out, value < 0, start, end, MF_MIN(decimals, 18));
}

char *mf_write_int(char *out, int64_t value)
{
    return mf_write_decimal(out, value, 0);
}

__extension__ typedef unsigned __int128 uint128;

/* The fewest of 15, 16 or 17 digits that read back as `value`, by exact arithmetic. Returns NULL
 * for what it leaves to the C library: exponents, ties, and the uneven gaps at powers of two. */
static char *write_plain_real(char *out, double value)
{
    enum { MANTISSA_BITS = 53, MAX_PLACES = 18 };
    static const double starts_of_decades[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0, 1e1, 1e2,
                                               1e3,  1e4,  1e5,  1e6,  1e7, 1e8, 1e9,
                                               1e10, 1e11, 1e12, 1e13, 1e14};
    const double size = fabs(value);
    if (!(size >= 1e-4 && size < 1e14))
        return NULL;
    int exponent = 0;
    const uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
    const int shift = MANTISSA_BITS - exponent;
    int places = MAX_PLACES; /* for 15 digits */
    for (const double *start = starts_of_decades + 1; size >= *start; start++)
        places--;
    uint128 power = 1;
    for (int i = 0; i < places; i++)
        power *= 10;
    for (int tries = 0; tries < 3; tries++, places++, power *= 10) {
        const uint128 exact = mantissa * power;
        const uint128 half = (uint128)1 << (shift - 1);
        const uint128 digits = (exact + half) >> shift;
        const uint128 error = MF_MAX(digits << shift, exact) - MF_MIN(digits << shift, exact);
        if (error == half || (error != 0 && mantissa == (uint64_t)1 << (MANTISSA_BITS - 1)))
            return NULL;
        if (2 * error >= power)
            continue;
        char text[MAX_DIGITS + 2];
        char *end = text + sizeof text;
        char *start = digits_before(end, (uint64_t)digits);
        return put_decimal_digits(out, value < 0, start, end, (unsigned)places);
    }
    return NULL;
}

char *mf_write_real(char *out, double value)
{
    char *end = write_plain_real(out, value);
    if (end)
        return end;
    char text[MF_NUMBER_BYTES];
    int size_bytes = 0;
    if (fabs(value) < 1e16 && value == floor(value)) {
        size_bytes = snprintf(text, sizeof text, "%.1f", value);
    } else {
        for (int digits = 15; digits <= 17; digits++) {
            size_bytes = snprintf(text, sizeof text, "%.*g", digits, value);
            if (strtod(text, NULL) == value)
                break;
        }
    }
    return mempcpy(out, text, (size_t)size_bytes);
}

const char *mf_duration_text(mf_context *ctx, int64_t duration_ns)
{
    const double shown_ns = (double)duration_ns;
    if (fabs(shown_ns) < 1e3)
        return mf_format(ctx, "%" PRId64 " ns", duration_ns);
    if (fabs(shown_ns) < 1e6)
        return mf_format(ctx, "%.1f us", shown_ns / 1e3);
    if (fabs(shown_ns) < 1e9)
        return mf_format(ctx, "%.2f ms", shown_ns / 1e6);
    return mf_format(ctx, "%.2f s", shown_ns / 1e9);
}
