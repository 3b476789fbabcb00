/* The parts of the clock analyzer, and its tables. */
#ifndef CLOCK_H
#define CLOCK_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/core_runs.h>

#define ANCHORS_TABLE "clock:anchors"

extern const mf_table_decl core_offsets, anchors_table, launches_table, rank_clocks_table;

const char *counter_column(mf_context *ctx, const mf_node *profile, const char *key);
mf_status measure_anchors(mf_context *ctx);
mf_status align_ranks(mf_context *ctx);

#endif
