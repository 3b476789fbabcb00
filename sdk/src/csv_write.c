#include <moeflow/sdk/csv_write.h>
#include <moeflow/sdk/tables.h>

static void put_field(mf_buffer *buffer, const mf_column *column, size_t row)
{
    if (column->decl.type == MF_STR)
        mf_put_csv_field(buffer, mf_text(buffer->ctx, column->strs[row]));
    else
        mf_put_cell(buffer, column, row);
}

void mf_put_table_csv(mf_buffer *buffer, const mf_table *table)
{
    MF_VECTOR(const mf_column *) shown = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].decl.flags & MF_COLUMN_HIDDEN)
            continue;
        if (shown.count > 0)
            mf_put_char(buffer, ',');
        mf_put_csv_field(buffer, table->columns[i].decl.name);
        *MF_PUSH(buffer->ctx, &shown) = &table->columns[i];
    }
    mf_put(buffer, "\r\n");
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < shown.count; i++) {
            if (i > 0)
                mf_put_char(buffer, ',');
            put_field(buffer, shown.items[i], row);
        }
        /* Readers skip a blank line, so a lone null is written as empty text. */
        if (shown.count == 1 && mf_cell_is_null(shown.items[0], row))
            mf_put(buffer, "\"\"");
        mf_put(buffer, "\r\n");
    }
    mf_free(buffer->ctx, (void *)shown.items);
}
