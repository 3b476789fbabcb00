#ifndef SUMMARY_TABLES_PARTS_H
#define SUMMARY_TABLES_PARTS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/device_results.h>

/* A row for each rank and operator. Unlike `operator_stats`, it holds no timeline's rows. */
extern const mf_table_decl summary_operators_table;

mf_status classify_totals(mf_context *ctx);
mf_status judge_totals(mf_context *ctx);

#endif
