/* A set of tables by name. Empty when zeroed. */
#ifndef CORE_HOST_STORE_H
#define CORE_HOST_STORE_H

#include "host/table.h"

typedef struct store {
    mf_table **tables; /* by name */
    size_t count;
} store;

mf_table *store_find(const store *tables, const char *name);
/* Takes a table whose name is new. */
void store_add(store *tables, mf_table *table);
/* Adds a copy of a table whose name is new. */
mf_status store_add_copy(mf_context *ctx, store *tables, const mf_table *table);
/* Removes a table without destroying it. NULL when there is none of that name. */
mf_table *store_take(store *tables, const char *name);
/* Takes the table, even on failure: as a new one, as more rows, or as more columns. */
mf_status store_publish(mf_context *ctx, store *tables, mf_table *table);
/* Publishes every table of `from`, which is left empty. */
mf_status store_publish_all(mf_context *ctx, store *tables, store *from);
void store_release(store *tables);

#endif
