/* SQLite's errors, with their place and a next step. */
#ifndef SQL_EXPLAIN_H
#define SQL_EXPLAIN_H

#include "schema.h"

#include <sqlite3.h>

/* Fails with MF_BAD_CONFIG and the connection's last error, which `sql` caused. */
mf_status explain_failure(mf_context *ctx, sqlite3 *connection, const sql_schema *schema,
                          const char *sql);

#endif
