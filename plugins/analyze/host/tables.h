/* The tables of the analyzers `host` and `gap-blame`. */
#ifndef HOST_TABLES_H
#define HOST_TABLES_H

#include <moeflow/sdk.h>

extern const mf_table_decl summary_table, threads_table, irqs_table, thread_irqs_table;
extern const mf_table_decl names_table, processes_table, cpus_table;
extern const mf_table_decl waits_table, holders_table, rates_table;
extern const mf_table_decl coverage_table, traces_table, thread_times_table;
#define SCHEDULE_TABLES                                                                            \
    &summary_table, &threads_table, &irqs_table, &thread_irqs_table, &names_table,                 \
        &processes_table, &cpus_table, &waits_table, &holders_table, &rates_table,                 \
        &coverage_table, &traces_table, &thread_times_table
extern const mf_table_decl cpu_chart_table, irq_chart_table;

/* From each device profile to the revisit of the traces. */
extern const mf_table_decl profiles_table, profile_gaps_table, profile_samples_table;
extern const mf_table_decl attempts_table, alignment_table, gaps_table, blame_table, idle_table;

/* A row of a table, for code that reads few of them. */
typedef struct record {
    mf_context *ctx;
    const mf_table *table;
    size_t row;
} record;

int64_t int_of(record from, const char *column);
double real_of(record from, const char *column); /* in the column's unit; NaN for null */
const char *text_of(record from, const char *column);
const char *duration_of(record from, const char *column);

typedef MF_VECTOR(record) records;
/* The rows of a crossed table by source, each list in the table's order. */
records *records_by_source(mf_context *ctx, const mf_table_decl *decl);

#endif
