/* The parts of the expert-load analyzer, and its tables. */
#ifndef EXPERT_LOAD_H
#define EXPERT_LOAD_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/core_runs.h>

#define SOURCE_EXPERTS_TABLE "expert-load:experts"

extern const mf_table_decl span_experts, source_experts_table;

const char *tokens_column(mf_context *ctx, const mf_node *profile);
mf_status measure_experts(mf_context *ctx);

#endif
