#ifndef MOEFLOW_COMM_PARTS_H
#define MOEFLOW_COMM_PARTS_H

#include "tables.h"

/* The source stage: sums, and the longest ops. */
mf_status summarize_source(mf_context *ctx);

/* The cross stage. */
const mf_table *write_links(mf_context *ctx);
void write_findings(mf_context *ctx, const mf_table *summary, const mf_table *bandwidth);
void describe(mf_context *ctx, const mf_table *summary, const mf_table *links);

#endif
