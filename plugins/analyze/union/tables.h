/* The seven summaries, in the Python analyzer's columns. */
#ifndef UNION_TABLES_H
#define UNION_TABLES_H

#include <moeflow/sdk/general/tables.h>

extern const mf_table_decl phase_summary_table, category_summary_table, core_group_summary_table,
    phase_core_group_summary_table, category_core_group_summary_table, name_summary_table,
    phase_tid_summary_table;
extern const mf_table_decl source_summary_table, summary_table, highlights_table,
    work_categories_table;

#endif
