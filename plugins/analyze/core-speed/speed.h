/* The parts of the core-speed analyzer, and its tables. */
#ifndef CORE_SPEED_H
#define CORE_SPEED_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/core_runs.h>

#define SOURCE_CORES_TABLE "core-speed:cores"
#define SOURCE_WORK_TABLE "core-speed:work"

extern const mf_table_decl source_cores_table, source_work_table;

mf_status compare_cores(mf_context *ctx);

#endif
