/* Times from cycle counters, and the `clock_divisor` option of the inputs that have them. */
#ifndef MOEFLOW_SDK_CYCLES_H
#define MOEFLOW_SDK_CYCLES_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* clang-format off */
#define MF_CLOCK_DIVISOR_OPTION                                                                    \
    {"clock_divisor", MF_OPTION_TEXT, NULL,                                                        \
     "Cycles per microsecond of in-kernel traces: 50 on A2 and A3, 1000 on A5.", NULL}
/* clang-format on */
#define MF_DEFAULT_COUNTER_HZ 50000000

/* From text in cycles per microsecond. False unless it is from 0.001 to 1,000,000. */
bool mf_parse_counter_hz(const char *text, int64_t *rate_hz);
/* Leaves `*rate_hz` alone when the option is unset. */
mf_status mf_option_counter_hz(mf_context *ctx, int64_t *rate_hz);
/* `value` x `numerator` / `denominator`, both positive, to the nearest; it stops at +-INT64_MAX. */
int64_t mf_scale(int64_t value, int64_t numerator, int64_t denominator);

static inline int64_t mf_cycles_to_ns(int64_t cycles, int64_t rate_hz)
{
    return mf_scale(cycles, 1000000000, rate_hz);
}

MF_END_DECLS

#endif
