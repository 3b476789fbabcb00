/* Where the time of a job goes, and what a change would gain: the tables of the analyzer
 * `wait-graph`. docs/causes.md has the method. */
#ifndef MOEFLOW_SDK_DRAFT_LEDGER_H
#define MOEFLOW_SDK_DRAFT_LEDGER_H

#include <moeflow/sdk/general/findings.h>

MF_BEGIN_DECLS

/* clang-format off */
#define MF_LEDGER_COLUMNS                                                                          \
    MF_STR_COLUMN("cause", "The cause's id, such as data_loading or compute."),                    \
    MF_STR_COLUMN("detail", "The function, call or stage."),                                       \
    MF_INT_COLUMN("rank", "", "The rank on which the time passed."),                               \
    MF_NS_COLUMN("time_ns", "The time. The rows add up to the wall time of the steps."),           \
    MF_REAL_COLUMN("share", "", "Its share of that wall time, from 0 to 1."),                      \
    MF_STR_COLUMN("meaning", "The cause in plain words, in the run's language.")
/* clang-format on */

/* Made in the cross stage. */
extern const mf_table_decl mf_time_ledger_table;
extern const mf_table_decl mf_cause_gains_table;
extern const mf_table_decl mf_what_if_table;
extern const mf_table_decl mf_time_path_table;
extern const mf_table_decl mf_finding_places_table;
extern const mf_table_decl mf_start_up_waits_table;

/* Made by any source-stage analyzer that knows how much of a task could be saved. That part enters
 * the ledger under its own cause, and `cause_gains` gets its replayed gain, by cause and detail.
 * The analyzer reports the finding. */
extern const mf_table_decl mf_task_savings_table;

/* What the comparison of ranks asks of the findings. It says so in `prepare`. */
typedef struct mf_judging {
    double min_share;  /* of the time, from which a gain is worth acting on */
    bool is_for_ranks; /* only what sets ranks apart is asked for */
} mf_judging;

extern const mf_table_decl mf_judging_table;
void mf_judging_set(mf_context *ctx, double min_share, bool is_for_ranks);
/* A twentieth, and everything, where nothing was said. */
mf_judging mf_judging_get(mf_context *ctx);

/* The graph's answer to the comparison of ranks, which cannot wait for all findings: some are made
 * from its tables. */
extern const mf_table_decl mf_graph_verdict_table;
/* The severity of the call's weightiest finding that blames something for the waiting of ranks:
 * one with a subject that explains "waiting". MF_INFO without any. */
mf_level mf_culprit_level(mf_context *ctx);

/* High from a tenth of the time, medium from a twentieth, else low. */
mf_level mf_severity_of_gain(int64_t gain_ns, int64_t whole_ns);

MF_END_DECLS

#endif
