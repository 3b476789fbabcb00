/* Text options that hold ranges. Each leaves its set empty when the option is unset. */
#ifndef MOEFLOW_SDK_RANGE_OPTIONS_H
#define MOEFLOW_SDK_RANGE_OPTIONS_H

#include <moeflow/sdk/general/intervals.h>

MF_BEGIN_DECLS

/* "0,2,4-7,10-" as a normal set, in which [4, 8) holds 4 to 7. An open end is INT64_MAX. */
mf_status mf_option_numbers(mf_context *ctx, const char *option, mf_intervals *numbers);
/* "20ms:1.5s" as a set of one interval. Its ends default to 0 and INT64_MAX. */
mf_status mf_option_window(mf_context *ctx, const char *option, mf_intervals *window);

MF_END_DECLS

#endif
