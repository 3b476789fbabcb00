/* The ledger: the time of the critical path, by cause. */
#ifndef WAIT_GRAPH_LEDGER_H
#define WAIT_GRAPH_LEDGER_H

#include "replay.h"

/* Finds the path as captured, fills the graph's wall time and its entries' times, and publishes
 * `time_ledger` and `time_path`. */
void write_ledger(graph *self);
/* Fills a table with the columns of `time_ledger` from the time of each label. */
void fill_ledger(const graph *self, const int64_t *times_ns, mf_table *table);

/* In the run's language. */
const char *meaning_of(const graph *self, mf_str cause_id);
/* "name (file.py:12)" for a Python frame, else the name itself. `location` may be NULL. */
const char *readable_name(mf_context *ctx, mf_str name, const char **location);

#endif
