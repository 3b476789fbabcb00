/* kernels.csv, streamed from each source. */
#include "rating.h"

#include <string.h>

#define SEPARATOR_BYTES 2

/* Text as a CSV field, quoted once for each distinct string. */
typedef struct field_cache {
    mf_context *ctx;
    mf_bytes *fields; /* by string id */
} field_cache;

static mf_bytes field_of(const field_cache *cache, mf_str id)
{
    mf_bytes *field = &cache->fields[id];
    if (!field->data) {
        mf_buffer text = mf_buffer_create(cache->ctx);
        mf_put_csv_field(&text, mf_text(cache->ctx, id));
        *field = (mf_bytes){mf_buffer_text(&text), text.size_bytes};
    }
    return *field;
}

static void put_row(mf_buffer *out, const field_cache *cache, const mf_table *table, size_t row)
{
    size_t most_bytes = table->column_count * (MF_NUMBER_BYTES + SEPARATOR_BYTES);
    const mf_column *end = table->columns + table->column_count;
    for (const mf_column *column = table->columns; column < end; column++)
        most_bytes += column->decl.type == MF_STR ? field_of(cache, column->strs[row]).size : 0;
    char *const start = mf_buffer_reserve(out, most_bytes);
    char *at = start;
    for (const mf_column *column = table->columns; column < end; column++) {
        if (column->decl.type == MF_STR) {
            const mf_bytes field = cache->fields[column->strs[row]];
            at = mempcpy(at, field.data, field.size);
        } else if (column->decl.type == MF_INT && column->ints[row] != MF_NULL_INT) {
            at = mf_write_decimal(at, column->ints[row], column->decl.decimals);
        }
        *at++ = ',';
    }
    at[-1] = '\r';
    *at++ = '\n';
    out->size_bytes += (size_t)(at - start);
}

mf_status write_kernels_csv(mf_context *ctx)
{
    /* Columns that other components add to the table may differ between sources. */
    mf_table own = *mf_table_get(ctx, kernels_table.name);
    const char *lead = ctx->source_count > 1 ? mf_format(ctx, "%zu,", ctx->source->index) : "";
    mf_buffer header = mf_buffer_create(ctx);
    mf_put(&header, *lead ? "source," : "");
    for (own.column_count = 0; kernels_table.columns[own.column_count].name; own.column_count++)
        mf_putf(&header, "%s%s", own.column_count > 0 ? "," : "",
                kernels_table.columns[own.column_count].name);
    mf_put(&header, "\r\n");
    mf_buffer out =
        mf_buffer_open_spec(ctx, &(mf_file_spec){.name = "kernels.csv",
                                                 .flags = MF_FILE_PART,
                                                 .header = {header.data, header.size_bytes}});
    const field_cache cache = {ctx, MF_NEW(ctx, mf_bytes, mf_string_count(ctx))};
    for (size_t row = 0; row < own.row_count; row++) {
        mf_put(&out, lead);
        put_row(&out, &cache, &own, row);
    }
    return mf_buffer_close(&out);
}
