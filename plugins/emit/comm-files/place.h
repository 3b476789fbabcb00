/* Where the result files of a device go. */
#ifndef MOEFLOW_COMM_FILES_PLACE_H
#define MOEFLOW_COMM_FILES_PLACE_H

#include <moeflow/sdk/vendor/ascend.h>

/* The profile's analyze/ folder. When that cannot be written to, or only through a link, it is a
 * folder below the option `fallback`, with a warning; without that option it fails. */
mf_status choose_result_folder(mf_context *ctx, const mf_ascend_profile *profile, int64_t device,
                               size_t device_count, const char **folder);

#endif
