/* The results that a timeline and a summary table both give. */
#ifndef MOEFLOW_SDK_DRAFT_DEVICE_RESULTS_H
#define MOEFLOW_SDK_DRAFT_DEVICE_RESULTS_H

#include <moeflow/sdk/general/tables.h>

MF_BEGIN_DECLS

/* Columns that further tables of device time share with these. */
#define MF_RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank.")
#define MF_STAGE_COLUMN MF_STR_COLUMN("stage", "The stage of the layer.")
#define MF_OP_COLUMN                                                                               \
    MF_STR_COLUMN("op", "The Ascend operator type, or the GPU function without arguments.")
#define MF_TASK_KIND_COLUMN MF_STR_COLUMN("kind", "compute, comm, p2p, fused_comm or copy.")
#define MF_TASK_TOTAL_COLUMNS                                                                      \
    MF_INT_COLUMN("count", "", "Tasks."), MF_US_COLUMN("total_us", "Their durations, added up."),  \
        MF_US_COLUMN("own_us", "Device time that is theirs alone: each moment counts once, for "   \
                               "compute first, then communication, then copies.")
#define MF_EXPOSED_COMM_COLUMN                                                                     \
    MF_US_COLUMN("exposed_comm_us", "Communication while nothing computes.")

extern const mf_table_decl mf_stage_summary_table;
extern const mf_table_decl mf_kernel_stats_table;
extern const mf_table_decl mf_operator_stats_table;
extern const mf_table_decl mf_host_calls_table;

/* For an input that knows totals and no timeline. The analyzer `summary-tables` makes the others
 * from it. Each row needs a name, a positive count and a total; a name may have several rows. */
extern const mf_table_decl mf_stated_totals_table;

MF_END_DECLS

#endif
