#ifndef DEVICE_TABLES_H
#define DEVICE_TABLES_H

#include <moeflow/sdk/draft/device_results.h>

/* Made for each source. */
extern const mf_table_decl breakdown_table, triage_table, steps_table, layers_table, ranges_table,
    host_operators_table, step_work_table, gaps_table, idle_causes_table;
/* Made once, from those. */
extern const mf_table_decl step_summary_table, step_stages_table, device_time_table;

#endif
