#include "self_time.h"

#include <string.h>

#define MIN_PEERS 4
/* An outlier passes the median by the largest of these three. */
#define OUTLIER_SIGMAS 6
#define OUTLIER_PARTS_OF_MEDIAN 5
#define OUTLIER_PARTS_OF_CORE_TIME 20

peer_spread measure_spread(mf_context *ctx, const int64_t *values_ns, size_t count,
                           int64_t core_time_ns)
{
    peer_spread result = {values_ns[0], values_ns[0], values_ns[0], 0, INT64_MAX};
    if (count == 1)
        return result;
    int64_t *sorted_ns = mf_realloc(ctx, NULL, count, sizeof(int64_t));
    memcpy(sorted_ns, values_ns, count * sizeof(int64_t));
    mf_sort_ints(ctx, sorted_ns, count);
    result.p50_ns = mf_quantile_sorted(sorted_ns, count, 0.5);
    result.p90_ns = mf_quantile_sorted(sorted_ns, count, 0.9);
    result.max_ns = sorted_ns[count - 1];
    while (values_ns[result.max_index] != result.max_ns)
        result.max_index++;

    const int64_t margin_ns =
        MF_MAX(result.p50_ns / OUTLIER_PARTS_OF_MEDIAN, core_time_ns / OUTLIER_PARTS_OF_CORE_TIME);
    if (count >= MIN_PEERS && result.max_ns - result.p50_ns > margin_ns) {
        const int64_t sigma_ns =
            MF_MIN(mf_robust_sigma(ctx, sorted_ns, count), INT64_MAX / OUTLIER_SIGMAS);
        result.outlier_above_ns =
            mf_add_ns(result.p50_ns, MF_MAX(margin_ns, OUTLIER_SIGMAS * sigma_ns));
    }
    mf_free(ctx, sorted_ns);
    return result;
}
