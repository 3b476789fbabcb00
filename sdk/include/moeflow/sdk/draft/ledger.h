/* Where the time of a job goes, and what a change would gain: the tables of the analyzer
 * `wait-graph`. docs/causes.md has the method. */
#ifndef MOEFLOW_SDK_DRAFT_LEDGER_H
#define MOEFLOW_SDK_DRAFT_LEDGER_H

#include <moeflow/sdk/findings.h>

MF_BEGIN_DECLS

/* Made in the cross stage. */
extern const mf_table_decl mf_time_ledger_table;
extern const mf_table_decl mf_cause_gains_table;
extern const mf_table_decl mf_time_path_table;
extern const mf_table_decl mf_finding_places_table;

/* Made by any source-stage analyzer that knows how much of a task could be saved. That part enters
 * the ledger under its own cause, and `cause_gains` gets its replayed gain, by cause and detail.
 * The analyzer reports the finding. */
extern const mf_table_decl mf_task_savings_table;

/* High from a tenth of the time, medium from a twentieth, else low. */
mf_level mf_severity_of_gain(int64_t gain_ns, int64_t whole_ns);

MF_END_DECLS

#endif
