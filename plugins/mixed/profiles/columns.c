#include "columns.h"

#include <string.h>

/* A longer cell pushes the rest of its own row aside, and not that of every row. */
#define MAX_WIDTH 60

void add_cells(mf_context *ctx, mf_texts *cells, const char *const *added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *MF_PUSH(ctx, cells) = added[i];
}

static const char *printable(mf_context *ctx, const char *text)
{
    mf_buffer buffer = mf_buffer_create(ctx);
    mf_put_printable(&buffer, text ? text : "");
    return mf_buffer_text(&buffer);
}

/* Characters from U+3000 on are taken to be two cells wide, as Chinese is. */
static int width_of(const char *text)
{
    int width = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        width += ((*at & 0xC0U) != 0x80U) + (*at >= 0xE3U);
    return width;
}

void put_columns(mf_buffer *out, const mf_texts *cells, const char *alignments)
{
    mf_context *ctx = out->ctx;
    const size_t column_count = strlen(alignments);
    int *widths = MF_NEW(ctx, int, column_count);
    for (size_t i = 0; i < cells->count; i++) {
        const int width = width_of(printable(ctx, cells->items[i]));
        widths[i % column_count] = MF_MAX(widths[i % column_count], MF_MIN(width, MAX_WIDTH));
    }
    int owed_blanks = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const size_t column = i % column_count;
        const char *text = printable(ctx, cells->items[i]);
        const int padding = MF_MAX(widths[column] - width_of(text), 0);
        owed_blanks += alignments[column] == 'r' ? padding : 0;
        if (text[0]) {
            mf_putf(out, "%*s%s", owed_blanks, "", text);
            owed_blanks = 0;
        }
        owed_blanks += 2 + (alignments[column] == 'r' ? 0 : padding);
        if (column + 1 == column_count) {
            mf_put_char(out, '\n');
            owed_blanks = 0;
        }
    }
}

void put_rows_as_json(mf_buffer *out, const mf_texts *cells, size_t column_count)
{
    mf_put_char(out, '[');
    for (size_t i = column_count; i < cells->count; i++) {
        const size_t column = i % column_count;
        mf_put(out, column > 0 ? ", " : i > column_count ? ",\n {" : "{");
        mf_put_json_string(out, cells->items[column]);
        mf_put(out, ": ");
        mf_put_json_string(out, cells->items[i]);
        mf_put(out, column + 1 == column_count ? "}" : "");
    }
    mf_put(out, "]\n");
}
