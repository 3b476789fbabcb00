#include "host/table.h"

#include "host/blocks.h"
#include "host/panic.h"
#include "host/string_pool.h"
#include <math.h>
#include <moeflow/sdk/general/group.h>
#include <stdlib.h>
#include <string.h>

typedef struct owned_table {
    mf_table table;
    size_t capacity_rows;
} owned_table;

static const char *keep_or_empty(const char *text)
{
    return string_keep(text ? text : "");
}

mf_table *table_create(const mf_table_decl *decl)
{
    owned_table *owned = allocate_zeroed(1, sizeof *owned);
    owned->table = (mf_table){.struct_size = sizeof(mf_table),
                              .name = keep_or_empty(decl->name),
                              .help = keep_or_empty(decl->help),
                              .flags = decl->flags};
    if (decl->flags & MF_TABLE_RESULT)
        owned->table.flags |= MF_TABLE_CROSSES;
    for (const mf_column_decl *column = decl->columns; column && column->name; column++)
        table_add_column(&owned->table, column);
    return &owned->table;
}

static void release_cells(const mf_column *column)
{
    block_destroy(column->ints);
    block_destroy(column->reals);
    block_destroy(column->strs);
}

void table_destroy(mf_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        release_cells(&table->columns[i]);
    free(table->columns);
    free(table);
}

static void set_capacity(mf_column *column, size_t capacity_rows)
{
    if (column->decl.type == MF_INT)
        column->ints =
            block_resize(column->ints, capacity_rows, sizeof *column->ints, BLOCK_LASTING);
    else if (column->decl.type == MF_REAL)
        column->reals =
            block_resize(column->reals, capacity_rows, sizeof *column->reals, BLOCK_LASTING);
    else
        column->strs =
            block_resize(column->strs, capacity_rows, sizeof *column->strs, BLOCK_LASTING);
}

static void fill_nulls(const mf_column *column, size_t first_row, size_t end_row)
{
    if (column->decl.type == MF_INT) {
        for (size_t row = first_row; row < end_row; row++)
            column->ints[row] = MF_NULL_INT;
    } else if (column->decl.type == MF_REAL) {
        for (size_t row = first_row; row < end_row; row++)
            column->reals[row] = NAN;
    } else {
        for (size_t row = first_row; row < end_row; row++)
            column->strs[row] = MF_NULL_STR;
    }
}

void table_fill_rows(const mf_column *column, size_t first_row, size_t end_row, int64_t value)
{
    if (column->decl.type == MF_INT) {
        block_fill(column->ints, first_row, end_row, (uint64_t)value);
    } else if (first_row < end_row) {
        const uint64_t pair = (uint64_t)value << 32 | (mf_str)value;
        column->strs[first_row] = column->strs[end_row - 1] = (mf_str)value;
        block_fill(column->strs, (first_row + 1) / 2, end_row / 2, pair);
    }
}

/* The pages of a sparse column cost nothing until written: a null string is zero, and the nulls of
 * numbers share pages. That makes the first write dearer, so it is for columns that are added. */
static void allocate_nulls(mf_column *column, size_t row_count, size_t capacity_rows,
                           bool may_be_sparse)
{
    static const union {
        double real;
        uint64_t bits;
    } NULL_REAL = {NAN};
    release_cells(column);
    column->ints = NULL;
    column->reals = NULL;
    column->strs = NULL;
    if (column->decl.type == MF_STR) {
        column->strs = block_create(capacity_rows, sizeof *column->strs, BLOCK_LASTING);
        return;
    }
    set_capacity(column, capacity_rows);
    if (!may_be_sparse)
        fill_nulls(column, 0, row_count);
    else if (column->decl.type == MF_INT)
        table_fill_rows(column, 0, row_count, MF_NULL_INT);
    else
        block_fill(column->reals, 0, row_count, NULL_REAL.bits);
}

static mf_column *new_column(mf_table *table)
{
    table->columns = reallocate(table->columns, table->column_count + 1, sizeof *table->columns);
    return &table->columns[table->column_count++];
}

size_t table_add_column(mf_table *table, const mf_column_decl *decl)
{
    if (decl->type < MF_INT || decl->type > MF_STR)
        panic("a column is declared without a type");
    mf_column added = {.decl = *decl};
    added.decl.name = keep_or_empty(decl->name);
    added.decl.unit = keep_or_empty(decl->unit);
    added.decl.help = keep_or_empty(decl->help);
    allocate_nulls(&added, table->row_count, ((owned_table *)table)->capacity_rows, true);
    *new_column(table) = added;
    return table->column_count - 1;
}

void table_resize(mf_table *table, size_t row_count)
{
    owned_table *owned = (owned_table *)table;
    if (row_count > MF_MAX_ROWS)
        panic("a table has more than 2^32 - 2 rows");
    if (table->row_count == 0 && row_count > owned->capacity_rows) {
        for (size_t i = 0; i < table->column_count; i++)
            allocate_nulls(&table->columns[i], row_count, row_count,
                           table->flags & MF_TABLE_EXTENDS);
        table->row_count = owned->capacity_rows = row_count;
        return;
    }
    if (row_count > owned->capacity_rows) {
        owned->capacity_rows = MF_MAX(row_count, owned->capacity_rows * 2);
        for (size_t i = 0; i < table->column_count; i++)
            set_capacity(&table->columns[i], owned->capacity_rows);
    }
    for (size_t i = 0; i < table->column_count; i++)
        fill_nulls(&table->columns[i], table->row_count, row_count);
    table->row_count = row_count;
}

bool table_has_columns(const mf_table *table, const mf_table_decl *decl)
{
    size_t count = 0;
    for (; table && count < table->column_count && decl->columns[count].name; count++) {
        const mf_column_decl *column = &table->columns[count].decl;
        if (column->type != decl->columns[count].type ||
            !mf_equal(column->name, decl->columns[count].name))
            return false;
    }
    return table && count == table->column_count && !decl->columns[count].name;
}

void table_remove_column(mf_table *table, const char *name)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (mf_equal(table->columns[i].decl.name, name))
            release_cells(&table->columns[i]);
        else
            table->columns[kept_count++] = table->columns[i];
    }
    table->column_count = kept_count;
}

void table_lead_with_last_column(mf_table *table)
{
    const mf_column last = table->columns[table->column_count - 1];
    memmove(table->columns + 1, table->columns, (table->column_count - 1) * sizeof last);
    table->columns[0] = last;
}

void table_take_columns(mf_table *table, mf_table *extension)
{
    for (size_t i = 0; i < extension->column_count; i++) {
        const mf_column *replaced = mf_column_find(table, extension->columns[i].decl.name);
        if (replaced)
            release_cells(replaced);
        mf_column *column =
            replaced ? &table->columns[replaced - table->columns] : new_column(table);
        *column = extension->columns[i];
    }
    /* All that is known of every column now is that it holds the present rows. */
    ((owned_table *)table)->capacity_rows = table->row_count;
    extension->column_count = 0;
    table_destroy(extension);
}

mf_status table_append_table(mf_context *ctx, mf_table *table, const mf_table *from)
{
    for (size_t i = 0; i < from->column_count; i++) {
        const mf_column_decl *decl = &from->columns[i].decl;
        const mf_column *present = mf_column_find(table, decl->name);
        if (!present) {
            table_add_column(table, decl);
        } else if (present->decl.type != decl->type || present->decl.decimals != decl->decimals) {
            mf_hint(ctx, "give one of the two tables another name");
            return mf_fail(ctx, "table \"%s\" is made twice, with two types of column \"%s\"",
                           table->name, decl->name);
        }
    }
    mf_table_copy_rows(ctx, table, from, NULL, from->row_count);
    return MF_OK;
}

static bool are_rows_equal(const mf_table *table, size_t row, size_t other)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (mf_cell_key(&table->columns[i], row) != mf_cell_key(&table->columns[i], other))
            return false;
    }
    return true;
}

void table_drop_repeated_rows(mf_context *ctx, mf_table *table)
{
    mf_groups seen = mf_groups_create(ctx, 1);
    int64_t *cells = MF_NEW(ctx, int64_t, table->column_count);
    uint32_t *first_rows = MF_NEW(ctx, uint32_t, table->row_count);
    size_t kept_count = 0;
    for (uint32_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++)
            cells[i] = mf_cell_key(&table->columns[i], row);
        /* A row whose hash is taken by another row tries the next number. */
        uint64_t hash = mf_hash_bytes(cells, table->column_count * sizeof *cells, 0);
        uint32_t group = 0;
        while ((group = mf_groups_add(&seen, MF_KEY((int64_t)hash++))) < kept_count &&
               !are_rows_equal(table, row, first_rows[group]))
            continue;
        if (group == kept_count)
            first_rows[kept_count++] = row;
    }
    if (kept_count < table->row_count)
        mf_table_select(ctx, table, first_rows, kept_count);
    mf_free(ctx, first_rows);
    mf_free(ctx, cells);
    mf_groups_release(&seen);
}
