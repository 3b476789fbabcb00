/* The results that a timeline and a summary table both give. */
#ifndef MOEFLOW_SDK_DRAFT_DEVICE_RESULTS_H
#define MOEFLOW_SDK_DRAFT_DEVICE_RESULTS_H

#include <moeflow/sdk/call.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_stage_summary_table;
extern const mf_table_decl mf_kernel_stats_table;
extern const mf_table_decl mf_operator_stats_table;
extern const mf_table_decl mf_host_calls_table;

/* For an input that knows totals and no timeline. The analyzer `summary-tables` makes the others
 * from it. Each row needs a name, a positive count and a total; a name may have several rows. */
extern const mf_table_decl mf_stated_totals_table;

MF_END_DECLS

#endif
