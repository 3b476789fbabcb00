/* The parts of the self-time analyzer, and its tables. */
#ifndef SELF_TIME_H
#define SELF_TIME_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/core_runs.h>

/* The category of the time between a core's spans. */
#define IDLE "idle"

extern const mf_table_decl span_self_times, core_spread_table, core_time_table, outliers_table;
extern const mf_table_decl self_time_table, phase_shares_table, category_shares_table;
extern const mf_table_decl rank_categories_table, charted_cores_table;

typedef struct peer_spread {
    int64_t p50_ns, p90_ns, max_ns;
    size_t max_index;
    int64_t outlier_above_ns; /* INT64_MAX with too few peers to tell */
} peer_spread;

/* Of at least one value. An outlier must also matter beside `core_time_ns`. */
peer_spread measure_spread(mf_context *ctx, const int64_t *values_ns, size_t count,
                           int64_t core_time_ns);

mf_status measure_cores(mf_context *ctx);
mf_status share_out_time(mf_context *ctx);
void describe_self_time(mf_context *ctx);

#endif
