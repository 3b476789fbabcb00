#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <string.h>

#define HZ_DECIMALS 6
#define MIN_HZ 1000
#define MAX_HZ 1000000000000

bool mf_parse_counter_hz(const char *text, int64_t *rate_hz)
{
    int64_t parsed_hz = 0;
    if (!text || !mf_parse_decimal(text, strlen(text), HZ_DECIMALS, &parsed_hz) ||
        parsed_hz < MIN_HZ || parsed_hz > MAX_HZ)
        return false;
    *rate_hz = parsed_hz;
    return true;
}

mf_status mf_option_counter_hz(mf_context *ctx, int64_t *rate_hz)
{
    const char *text = mf_option_text(ctx, "clock_divisor");
    if (!text || mf_parse_counter_hz(text, rate_hz))
        return MF_OK;
    mf_hint(ctx, "give the counter's rate in MHz: 50 on A2 and A3, 1000 on A5");
    return mf_bad_config(ctx, mf_option_node(ctx, "clock_divisor"),
                         "the clock divisor \"%s\" is not a number from 0.001 to 1000000", text);
}

int64_t mf_scale(int64_t value, int64_t numerator, int64_t denominator)
{
    __extension__ typedef __int128 wide;
    const wide half = value < 0 ? -(denominator / 2) : denominator / 2;
    const wide scaled = ((wide)value * numerator + half) / denominator;
    return (int64_t)MF_MAX(MF_MIN(scaled, INT64_MAX), -INT64_MAX);
}
