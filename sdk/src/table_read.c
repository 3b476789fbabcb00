#include <math.h>
#include <moeflow/sdk/general/tables.h>

const mf_table *mf_table_find(mf_context *ctx, const char *name)
{
    return ctx->host->table_find(ctx, name);
}

const mf_table *mf_table_get(mf_context *ctx, const char *name)
{
    const mf_table *table = mf_table_find(ctx, name);
    if (!table)
        mf_panic(ctx, "table \"%s\" is read, but is not among the required needs", name);
    return table;
}

const mf_column *mf_column_find(const mf_table *table, const char *name)
{
    for (size_t i = 0; table && i < table->column_count; i++) {
        if (mf_equal(table->columns[i].decl.name, name))
            return &table->columns[i];
    }
    return NULL;
}

const int64_t *mf_find_ints(const mf_table *table, const char *name)
{
    const mf_column *column = mf_column_find(table, name);
    return column ? column->ints : NULL;
}

const double *mf_find_reals(const mf_table *table, const char *name)
{
    const mf_column *column = mf_column_find(table, name);
    return column ? column->reals : NULL;
}

const mf_str *mf_find_strs(const mf_table *table, const char *name)
{
    const mf_column *column = mf_column_find(table, name);
    return column ? column->strs : NULL;
}

static const void *required(mf_context *ctx, const void *found, const mf_table *table,
                            const char *name)
{
    if (!found)
        mf_panic(ctx, "table \"%s\" has no column \"%s\" of the type that is read",
                 table ? table->name : "", name);
    return found;
}

const int64_t *mf_ints(mf_context *ctx, const mf_table *table, const char *name)
{
    return required(ctx, mf_find_ints(table, name), table, name);
}

const double *mf_reals(mf_context *ctx, const mf_table *table, const char *name)
{
    return required(ctx, mf_find_reals(table, name), table, name);
}

const mf_str *mf_strs(mf_context *ctx, const mf_table *table, const char *name)
{
    return required(ctx, mf_find_strs(table, name), table, name);
}

bool mf_cell_is_null(const mf_column *column, size_t row)
{
    if (column->decl.type == MF_INT)
        return column->ints[row] == MF_NULL_INT;
    if (column->decl.type == MF_REAL)
        return isnan(column->reals[row]);
    return column->strs[row] == MF_NULL_STR;
}

double mf_cell_number(const mf_column *column, size_t row)
{
    if (column->decl.type == MF_STR || mf_cell_is_null(column, row))
        return NAN;
    if (column->decl.type == MF_REAL)
        return column->reals[row];
    return (double)column->ints[row] / pow(10, column->decl.decimals);
}

void mf_put_cell(mf_buffer *buffer, const mf_column *column, size_t row)
{
    if (mf_cell_is_null(column, row))
        return;
    if (column->decl.type == MF_INT)
        mf_put_decimal(buffer, column->ints[row], column->decl.decimals);
    else if (column->decl.type == MF_REAL)
        mf_put_real(buffer, column->reals[row]);
    else
        mf_put(buffer, mf_text(buffer->ctx, column->strs[row]));
}
