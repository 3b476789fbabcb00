#ifndef TASK_GRAPH_LIMITS_H
#define TASK_GRAPH_LIMITS_H

#include "graph.h"

#define CAUSE_COMPUTE "compute"
#define CAUSE_BUSY_CORES "busy_cores"
#define CAUSE_DISPATCH "task_dispatch"

extern const mf_table_decl limits_table, task_path_table, replays_table;

/* Source stage: fills both tables. */
mf_status measure_limits(mf_context *ctx);
/* Cross stage: the findings and the ledger. */
mf_status judge_limits(mf_context *ctx);

bool asks_for_changes(mf_context *ctx);
/* Source stage: each adds a row to `replays_table`. */
mf_status measure_gain(const task_graph *graph, const char *cause, mf_str detail);
mf_status measure_asked_changes(const task_graph *graph);
/* Cross stage: turns those of one run into `what_if` or `cause_gains`. */
void report_replays(mf_context *ctx, int64_t source, int64_t wall_ns);

#endif
