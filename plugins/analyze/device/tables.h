#ifndef DEVICE_TABLES_H
#define DEVICE_TABLES_H

#include <moeflow/sdk/draft/device_results.h>

#define stages_table mf_stage_summary_table
#define operators_table mf_operator_stats_table
#define host_calls_table mf_host_calls_table

/* Made for each source. */
extern const mf_table_decl breakdown_table, triage_table, steps_table, layers_table, ranges_table,
    host_operators_table, step_work_table, gaps_table, idle_causes_table;
/* Made once, from those. */
extern const mf_table_decl step_summary_table, step_stages_table, device_time_table;

#endif
