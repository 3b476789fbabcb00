#ifndef TASK_GRAPH_LIMITS_H
#define TASK_GRAPH_LIMITS_H

#include "graph.h"

#define CAUSE_COMPUTE "compute"
#define CAUSE_BUSY_CORES "busy_cores"
#define CAUSE_DISPATCH "task_dispatch"

extern const mf_table_decl limits_table, task_path_table;

/* Source stage: fills both tables. */
mf_status measure_limits(mf_context *ctx);
/* Cross stage: the findings and the ledger. */
mf_status judge_limits(mf_context *ctx);

#endif
