#include "host/store.h"

#include "host/panic.h"
#include <stdlib.h>

mf_table *store_find(const store *tables, const char *name)
{
    for (size_t i = 0; tables && i < tables->count; i++) {
        if (mf_equal(tables->tables[i]->name, name))
            return tables->tables[i];
    }
    return NULL;
}

void store_add(store *tables, mf_table *table)
{
    tables->tables =
        (mf_table **)reallocate((void *)tables->tables, tables->count + 1, sizeof(mf_table *));
    size_t place = tables->count++;
    for (; place > 0 && mf_compare_natural(tables->tables[place - 1]->name, table->name) > 0;
         place--)
        tables->tables[place] = tables->tables[place - 1];
    tables->tables[place] = table;
}

mf_status store_add_copy(mf_context *ctx, store *tables, const mf_table *table)
{
    mf_table *copy = table_create(&(mf_table_decl){table->name, table->help, table->flags, NULL});
    store_add(tables, copy);
    return table_append_table(ctx, copy, table);
}

mf_table *store_take(store *tables, const char *name)
{
    mf_table *taken = store_find(tables, name);
    size_t kept_count = 0;
    for (size_t i = 0; i < tables->count; i++) {
        if (tables->tables[i] != taken)
            tables->tables[kept_count++] = tables->tables[i];
    }
    tables->count = kept_count;
    return taken;
}

static mf_status extend(mf_context *ctx, mf_table *base, mf_table *extension)
{
    if (base && base->row_count == extension->row_count) {
        table_take_columns(base, extension);
        return MF_OK;
    }
    const mf_status status =
        mf_fail(ctx, "new columns do not match the rows of table \"%s\"", extension->name);
    table_destroy(extension);
    return status;
}

mf_status store_publish(mf_context *ctx, store *tables, mf_table *table)
{
    mf_table *present = store_find(tables, table->name);
    if (table->flags & MF_TABLE_EXTENDS)
        return extend(ctx, present, table);
    mf_status status = MF_OK;
    if (present) {
        status = table_append_table(ctx, present, table);
        table_destroy(table);
    } else {
        store_add(tables, table);
        present = table;
    }
    if (present->flags & MF_TABLE_DISTINCT)
        table_drop_repeated_rows(ctx, present);
    return status;
}

mf_status store_publish_all(mf_context *ctx, store *tables, store *from)
{
    mf_status status = MF_OK;
    for (size_t i = 0; i < from->count; i++) {
        if (store_publish(ctx, tables, from->tables[i]) != MF_OK)
            status = MF_FAILED;
    }
    from->count = 0;
    store_release(from);
    return status;
}

void store_release(store *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        table_destroy(tables->tables[i]);
    free((void *)tables->tables);
    *tables = (store){0};
}
