/* The tables of the analyzer. */
#ifndef MOEFLOW_COMM_TABLES_H
#define MOEFLOW_COMM_TABLES_H

#include <moeflow/sdk.h>

/* Of the source stage. */
extern const mf_table_decl summary_table, kinds_table, longest_ops_table;
extern const mf_table_decl group_links_table, rank_packets_table;
/* Of the cross stage. */
extern const mf_table_decl transports_table, bandwidth_table, links_table, link_grid_table;
extern const mf_table_decl time_split_table, scratch_links_table;

#define OP_SUMS "elapse_us,transit_us,wait_us,sync_us,idle_us,size_bytes"
#define TRAFFIC_SUMS "size_bytes,transit_us"

/* Rows of a table that a user's filters keep. */
typedef struct kept_rows {
    const mf_table *table;
    const bool *is_kept; /* NULL keeps all */
} kept_rows;

/* A new table with a row for each value of `keys`, in which the columns `sums` are added up. Other
 * columns come from the first row. A column "ops" counts the rows, "bandwidth_gb_s" is worked out,
 * and the labels of inputs stay apart. */
mf_table *sum_rows(mf_context *ctx, const mf_table_decl *decl, kept_rows from, const char *keys,
                   const char *sums);
/* "label," before `columns` where the table has labels. */
const char *with_label(mf_context *ctx, const mf_table *table, const char *columns);

#endif
