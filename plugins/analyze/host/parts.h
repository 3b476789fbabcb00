/* The parts of the two analyzers. */
#ifndef HOST_PARTS_H
#define HOST_PARTS_H

#include "replay.h"
#include "tables.h"

/* `host`, on each trace. */
void publish_accounts(const trace *events, const ledger *books);
void publish_waits(const trace *events, const ledger *books);
void report_damage(const trace *events, const ledger *books);
void publish_sheet_tables(const trace *events, const ledger *books);

/* `host`, across the traces. */
void judge_threads(mf_context *ctx);
void describe_schedule(mf_context *ctx);
void describe_workbook(mf_context *ctx);

extern const mf_table_decl tasks_sheet_table, names_sheet_table, threads_sheet_table,
    task_irqs_sheet_table, thread_irqs_sheet_table;
#define SHEET_TABLES                                                                               \
    &tasks_sheet_table, &names_sheet_table, &threads_sheet_table, &task_irqs_sheet_table,          \
        &thread_irqs_sheet_table

bool is_scheduler_trace(const mf_source *source);

/* `gap-blame`: on each profile, on the revisit of each trace, and at the end. */
mf_status collect_profile(mf_context *ctx);
mf_status prepare_blame(mf_context *ctx);
mf_status blame_gaps(mf_context *ctx);
mf_status report_blame(mf_context *ctx);
/* Returns the attempts that succeeded. */
records report_alignment(mf_context *ctx, const mf_table *attempts);
const char *alignment_text(record attempt);

#endif
