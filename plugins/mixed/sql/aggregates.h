/* The aggregate functions that moeflow adds to SQL; docs/sql.md describes them. */
#ifndef SQL_AGGREGATES_H
#define SQL_AGGREGATES_H

#include <moeflow/sdk/general/call.h>
#include <sqlite3.h>

/* Returns an SQLite result code. */
int aggregates_register(mf_context *ctx, sqlite3 *connection);

#endif
