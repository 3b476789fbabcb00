#include <moeflow/sdk/general/csv_write.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/parallel.h>
#include <moeflow/sdk/general/tables.h>

#define CHUNK_ROWS 4096
#define MAX_CHUNKS 8

/* Rows are formatted in chunks, a round of them at a time, and joined in order. */
typedef struct table_writer {
    MF_VECTOR(const mf_column *) shown;
    size_t first_row, row_count;
    mf_buffer chunks[MAX_CHUNKS];
} table_writer;

/* Where the chunk already holds a column's last text, escaped. */
typedef struct last_text {
    mf_str id;
    size_t offset_bytes, size_bytes;
} last_text;

static void put_text(mf_buffer *out, mf_str id, last_text *last)
{
    if (id == last->id) {
        mf_buffer_reserve(out, last->size_bytes);
        mf_put_bytes(out, out->data + last->offset_bytes, last->size_bytes);
        return;
    }
    const size_t offset_bytes = out->size_bytes;
    mf_put_csv_field(out, mf_text(out->ctx, id));
    *last = (last_text){id, offset_bytes, out->size_bytes - offset_bytes};
}

static void put_row(mf_buffer *out, const table_writer *self, size_t row, last_text *lasts)
{
    for (size_t i = 0; i < self->shown.count; i++) {
        const mf_column *column = self->shown.items[i];
        if (column->decl.type == MF_STR)
            put_text(out, column->strs[row], &lasts[i]);
        char *const start = mf_buffer_reserve(out, MF_NUMBER_BYTES + 1);
        char *end = start;
        if (column->decl.type == MF_INT && column->ints[row] != MF_NULL_INT)
            end = mf_write_decimal(end, column->ints[row], column->decl.decimals);
        else if (column->decl.type == MF_REAL && !mf_cell_is_null(column, row))
            end = mf_write_real(end, column->reals[row]);
        if (i + 1 < self->shown.count)
            *end++ = ',';
        out->size_bytes += (size_t)(end - start);
    }
    /* Readers skip a blank line, so a lone null is written as empty text. */
    if (self->shown.count == 1 && mf_cell_is_null(self->shown.items[0], row))
        mf_put(out, "\"\"");
    mf_put_bytes(out, "\r\n", 2);
}

static void fill_chunk(void *user, size_t index)
{
    table_writer *self = user;
    mf_buffer out = self->chunks[index];
    const size_t first_row = self->first_row + index * CHUNK_ROWS;
    last_text *lasts = MF_NEW(out.ctx, last_text, self->shown.count);
    out.size_bytes = 0;
    for (size_t row = first_row; row < MF_MIN(first_row + CHUNK_ROWS, self->row_count); row++)
        put_row(&out, self, row, lasts);
    mf_free(out.ctx, lasts);
    self->chunks[index] = out;
}

void mf_put_table_csv(mf_buffer *buffer, const mf_table *table)
{
    mf_context *ctx = buffer->ctx;
    table_writer self = {.row_count = table->row_count};
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].decl.flags & MF_COLUMN_HIDDEN)
            continue;
        if (self.shown.count > 0)
            mf_put_char(buffer, ',');
        mf_put_csv_field(buffer, table->columns[i].decl.name);
        *MF_PUSH(ctx, &self.shown) = &table->columns[i];
    }
    mf_put(buffer, "\r\n");
    const size_t round_chunks = MF_MIN(MF_MAX(ctx->thread_count, 1) * 2, MAX_CHUNKS);
    for (size_t i = 0; i < round_chunks; i++)
        self.chunks[i] = mf_buffer_create(ctx);
    for (; self.first_row < self.row_count; self.first_row += round_chunks * CHUNK_ROWS) {
        const size_t count =
            MF_MIN((self.row_count - self.first_row + CHUNK_ROWS - 1) / CHUNK_ROWS, round_chunks);
        mf_parallel_for(ctx, count, fill_chunk, &self);
        for (size_t i = 0; i < count; i++)
            mf_put_bytes(buffer, self.chunks[i].data, self.chunks[i].size_bytes);
    }
    for (size_t i = 0; i < round_chunks; i++)
        mf_buffer_close(&self.chunks[i]);
    mf_free(ctx, (void *)self.shown.items);
}
