/* The stored tables of a result folder, with their types, units and help. docs/results.md gives
 * the format. */
#ifndef MOEFLOW_SDK_TABLE_FILE_H
#define MOEFLOW_SDK_TABLE_FILE_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

#define MF_TABLE_FILE "tables.moeflow"
/* The input that reads a result folder. */
#define MF_RESULT_INPUT "result"
/* Made in `prepare`, with the column `rule`: the rules that this run checks again on the stored
 * tables. Their stored findings are dropped. */
#define MF_RENEWED_RULES_TABLE "renewed_rules"

/* A table named "step:name" is that step's own business: SQL does not see it, and it is
 * stored only when a report shows it. */
bool mf_table_is_private(const mf_table *table);

/* The order of the tables does not matter. */
void mf_put_table_file(mf_buffer *buffer, const mf_table *const *tables, size_t table_count);

/* These tables are in the call's memory and not the host's: read them, or copy their rows. */
typedef MF_VECTOR(mf_table) mf_stored_tables;

bool mf_is_table_file(const char *path);
/* Gives the tables by name. Fails on a damaged file and on another version of the format. */
mf_status mf_read_table_file(mf_context *ctx, const char *path, mf_stored_tables *tables);

/* The middle of that file, for other containers: the tables as given, with no version and no
 * checksum. Parsing is false on damage and on bytes that are left over. */
void mf_put_tables(mf_buffer *buffer, const mf_table *const *tables, size_t table_count);
bool mf_parse_tables(mf_context *ctx, mf_bytes bytes, mf_stored_tables *tables);

MF_END_DECLS

#endif
