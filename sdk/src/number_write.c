#include <inttypes.h>
#include <math.h>
#include <moeflow/sdk/number.h>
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

char *mf_write_decimal(char *out, int64_t value, unsigned decimals)
{
    char digits[MAX_DIGITS];
    char *end = digits + MAX_DIGITS;
    char *start = digits_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value);
    char *const point = end - MF_MIN(decimals, 18);
    while (start >= point)
        *--start = '0';
    if (value < 0)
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

char *mf_write_int(char *out, int64_t value)
{
    return mf_write_decimal(out, value, 0);
}

char *mf_write_real(char *out, double value)
{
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
