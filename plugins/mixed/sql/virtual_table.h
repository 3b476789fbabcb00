/* Read-only virtual tables on the host's columns. Nothing is copied. */
#ifndef SQL_VIRTUAL_TABLE_H
#define SQL_VIRTUAL_TABLE_H

#include "schema.h"

#include <sqlite3.h>

/* Creates each table of the schema in the database `in`, "main" or "temp". Its rowid is the row
 * number, from 0. Returns an SQLite result code. */
int virtual_tables_create(mf_context *ctx, sqlite3 *connection, const char *in,
                          const sql_schema *schema);

#endif
