/* What the step `placement` finds, for the step `experts` to report. */
#ifndef EXPERTS_TABLES_H
#define EXPERTS_TABLES_H

#include <moeflow/sdk.h>

/* An expert is hot from this many times the mean of its layer. */
#define HOT_TIMES_MEAN 2.0

extern const mf_table_decl balance_table;
extern const mf_table_decl loads_table;
extern const mf_table_decl hot_experts_table;
extern const mf_table_decl heat_table;
extern const mf_table_decl plan_table;
extern const mf_table_decl rebalance_table;

/* findings.c and describe.c: the step `experts`. */
void write_findings(mf_context *ctx);
void describe(mf_context *ctx);

#endif
