#include <moeflow/sdk/general/tables.h>
#include <string.h>

mf_table *mf_table_create(mf_context *ctx, const mf_table_decl *decl)
{
    return ctx->host->table_create(ctx, decl);
}

size_t mf_table_add_column(mf_context *ctx, mf_table *table, const mf_column_decl *decl)
{
    return ctx->host->table_add_column(ctx, table, decl);
}

void mf_table_resize(mf_context *ctx, mf_table *table, size_t row_count)
{
    ctx->host->table_resize(ctx, table, row_count);
}

mf_cell mf_cell_int(int64_t value)
{
    return (mf_cell){.type = MF_INT, .integer = value};
}

mf_cell mf_cell_count(size_t value)
{
    return mf_cell_int((int64_t)value);
}

mf_cell mf_cell_real(double value)
{
    return (mf_cell){.type = MF_REAL, .real = value};
}

mf_cell mf_cell_str(mf_str id)
{
    return (mf_cell){.type = MF_STR, .integer = id};
}

mf_cell mf_cell_text(const char *text)
{
    return (mf_cell){.type = MF_STR, .text = text};
}

mf_cell mf_cell_at(const mf_column *column, size_t row)
{
    if (column->decl.type == MF_INT)
        return mf_cell_int(column->ints[row]);
    if (column->decl.type == MF_REAL)
        return mf_cell_real(column->reals[row]);
    return mf_cell_str(column->strs[row]);
}

size_t mf_table_append(mf_context *ctx, mf_table *table, const mf_cell *cells, size_t cell_count)
{
    const size_t row = table->row_count;
    mf_table_resize(ctx, table, row + 1);
    for (size_t i = 0; i < cell_count; i++) {
        const mf_cell *cell = &cells[i];
        if (i >= table->column_count || cell->type != table->columns[i].decl.type)
            mf_panic(ctx, "cell %zu of a row does not fit table \"%s\"", i + 1, table->name);
        const mf_column *column = &table->columns[i];
        if (cell->type == MF_INT)
            column->ints[row] = cell->integer;
        else if (cell->type == MF_REAL)
            column->reals[row] = cell->real;
        else
            column->strs[row] = cell->text ? mf_intern(ctx, cell->text) : (mf_str)cell->integer;
    }
    return row;
}

static size_t cell_size_bytes(const mf_column *column)
{
    return column->decl.type == MF_STR ? sizeof(mf_str) : sizeof(int64_t);
}

static char *cell_bytes(const mf_column *column)
{
    if (column->decl.type == MF_STR)
        return (char *)column->strs;
    return column->decl.type == MF_INT ? (char *)column->ints : (char *)column->reals;
}

static void gather(char *out, const mf_column *from, const uint32_t *rows, size_t row_count)
{
    const char *cells = cell_bytes(from);
    if (!rows) {
        memcpy(out, cells, row_count * cell_size_bytes(from));
    } else if (from->decl.type == MF_STR) {
        for (size_t i = 0; i < row_count; i++)
            memcpy(out + i * sizeof(mf_str), &from->strs[rows[i]], sizeof(mf_str));
    } else {
        for (size_t i = 0; i < row_count; i++)
            memcpy(out + i * sizeof(int64_t), cells + rows[i] * sizeof(int64_t), sizeof(int64_t));
    }
}

void mf_table_copy_rows(mf_context *ctx, mf_table *table, const mf_table *from,
                        const uint32_t *rows, size_t row_count)
{
    const size_t first_row = table->row_count;
    mf_table_resize(ctx, table, first_row + row_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const mf_column *column = &table->columns[i];
        const mf_column *origin = mf_column_find(from, column->decl.name);
        if (!origin)
            continue;
        if (origin->decl.type != column->decl.type)
            mf_panic(ctx, "column \"%s\" is of two types in \"%s\" and \"%s\"", column->decl.name,
                     from->name, table->name);
        gather(cell_bytes(column) + first_row * cell_size_bytes(column), origin, rows, row_count);
    }
}

void mf_table_select(mf_context *ctx, mf_table *table, const uint32_t *rows, size_t row_count)
{
    mf_table_resize(ctx, table, MF_MAX(row_count, table->row_count));
    char *selected = mf_alloc(ctx, row_count, sizeof(int64_t));
    for (size_t i = 0; i < table->column_count; i++) {
        const mf_column *column = &table->columns[i];
        gather(selected, column, rows, row_count);
        memcpy(cell_bytes(column), selected, row_count * cell_size_bytes(column));
    }
    mf_free(ctx, selected);
    mf_table_resize(ctx, table, row_count);
}

void mf_table_sort(mf_context *ctx, mf_table *table, const char *keys)
{
    uint32_t *rows = mf_table_order(ctx, table, keys);
    mf_table_select(ctx, table, rows, table->row_count);
    mf_free(ctx, rows);
}
