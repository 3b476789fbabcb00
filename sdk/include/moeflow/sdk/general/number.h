/* Numbers to and from text, exactly and in any locale. */
#ifndef MOEFLOW_SDK_NUMBER_H
#define MOEFLOW_SDK_NUMBER_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Decimal text, with any number of digits and an optional sign and exponent, times 10^decimals.
 * Rounds to nearest, ties away from zero, and uses no floating point: microseconds with
 * `decimals` 3 give nanoseconds. False for other text, or a result beyond +-INT64_MAX. */
bool mf_parse_decimal(const char *text, size_t size_bytes, int decimals, int64_t *value);
/* As above with no decimals, but false when a fraction would be lost: "7" and "7.0", not "7.5". */
bool mf_parse_int(const char *text, size_t size_bytes, int64_t *value);
/* A finite decimal number. */
bool mf_parse_real(const char *text, size_t size_bytes, double *value);
bool mf_parse_bool(const char *text, bool *value);
bool mf_parse_duration_ns(const char *text, int64_t *value_ns); /* "1.5ms", "20 us", "0" */

/* Each writes at most MF_NUMBER_BYTES to `out`, with no NUL, and returns the end. */
#define MF_NUMBER_BYTES 32
char *mf_write_int(char *out, int64_t value);
/* `value` / 10^decimals exactly, with up to 18 decimals: "12.34", "100.0"; "100" with none. */
char *mf_write_decimal(char *out, int64_t value, unsigned decimals);
/* The shortest text that reads back as `value`: "0.5", "1.0", "2e-05". */
char *mf_write_real(char *out, double value);

/* For sentences, in the call's memory: "840 ns", "153.1 us", "2.35 ms", "1.20 s". */
const char *mf_duration_text(mf_context *ctx, int64_t duration_ns);

/* Sums and differences of times stop at +-INT64_MAX, so they never wrap or become null. */
static inline int64_t mf_add_ns(int64_t a_ns, int64_t b_ns)
{
    int64_t sum_ns = 0;
    if (__builtin_add_overflow(a_ns, b_ns, &sum_ns) || sum_ns == MF_NULL_INT)
        return b_ns > 0 ? INT64_MAX : -INT64_MAX;
    return sum_ns;
}

static inline int64_t mf_length_ns(int64_t start_ns, int64_t end_ns)
{
    return mf_add_ns(end_ns, -start_ns);
}

/* 0 when `whole` is not positive. */
static inline double mf_ratio(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0.0;
}

MF_END_DECLS

#endif
