/* Writes the cells of a sheet. Text is always written as text, so none becomes a formula. */
#include "sheets.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

/* A spreadsheet keeps 15 digits of a number. */
#define MAX_EXACT_NUMBER 999999999999999LL
/* Even a text of characters that count twice then fits a cell. */
#define MAX_TEXT_CHARACTERS (32767 / 2)
#define MIN_WIDTH_CHARACTERS 10
#define MAX_WIDTH_CHARACTERS 60
#define HEADING_MARGIN_CHARACTERS 2

typedef struct cell_writer {
    mf_context *ctx;
    lxw_worksheet *page;
    mf_buffer text;
    size_t shortened_count;
} cell_writer;

/* The format reads _x0041_ as "A", and has no other way to hold what XML forbids. The library does
 * this for control characters, but not in the copies of labels that it puts into charts. */
static void put_escaped(mf_buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (mf_starts_with(at, "_x") && strspn(at + 2, "0123456789abcdefABCDEF") == 4 &&
            at[6] == '_') {
            mf_put(out, "_x005F_");
        } else if (mf_starts_with(at, "\xEF\xBF\xBE") || mf_starts_with(at, "\xEF\xBF\xBF")) {
            mf_put(out, at[2] == '\xBE' ? "_xFFFE_" : "_xFFFF_");
            at += 2;
        } else if ((unsigned char)*at < ' ' && *at != '\t' && *at != '\n') {
            mf_putf(out, "_x%04X_", (unsigned)*at);
        } else if (at == text && mf_starts_with(at, "<r>")) {
            mf_put(out, "_x003C_"); /* libxlsxwriter takes <r>...</r> for markup of its own */
        } else {
            mf_put_char(out, *at);
        }
    }
}

static void write_text(cell_writer *self, lxw_row_t row, lxw_col_t column, const char *text,
                       lxw_format *format)
{
    self->text.size_bytes = 0;
    put_escaped(&self->text, text);
    const char *whole = mf_buffer_text(&self->text);
    const char *fitting = mf_shorten(self->ctx, whole, MAX_TEXT_CHARACTERS);
    self->shortened_count += !mf_equal(fitting, whole);
    worksheet_write_string(self->page, row, column, fitting, format);
}

static bool is_too_long_a_number(int64_t value)
{
    while (value != 0 && value % 10 == 0)
        value /= 10;
    return value > MAX_EXACT_NUMBER || value < -MAX_EXACT_NUMBER;
}

static void write_cell(cell_writer *self, lxw_row_t row, lxw_col_t column, const mf_column *cells,
                       size_t table_row)
{
    if (mf_cell_is_null(cells, table_row))
        return;
    if (cells->decl.type == MF_STR)
        write_text(self, row, column, mf_text(self->ctx, cells->strs[table_row]), NULL);
    else if (cells->decl.type == MF_INT && is_too_long_a_number(cells->ints[table_row]))
        write_text(self, row, column, mf_display_cell(self->ctx, cells, table_row), NULL);
    else if (isfinite(mf_cell_number(cells, table_row)))
        worksheet_write_number(self->page, row, column, mf_cell_number(cells, table_row), NULL);
}

static double width_of(mf_context *ctx, const sheet *self, const sheet_column *column)
{
    size_t width =
        MF_MAX(strlen(column->heading) + HEADING_MARGIN_CHARACTERS, MIN_WIDTH_CHARACTERS);
    for (size_t i = 0; i < self->row_count && column->cells->decl.type == MF_STR; i++) {
        const size_t length = strlen(mf_text(ctx, column->cells->strs[self->rows[i]]));
        width = MF_MAX(width, length + 1);
    }
    return (double)MF_MIN(width, MAX_WIDTH_CHARACTERS);
}

lxw_worksheet *write_sheet(mf_context *ctx, lxw_workbook *book, const sheet *self)
{
    cell_writer writer = {ctx, workbook_add_worksheet(book, self->name), mf_buffer_create(ctx)};
    lxw_format *bold = workbook_add_format(book);
    if (!writer.page || !bold)
        return NULL;
    format_set_bold(bold);
    const lxw_col_t column_count = (lxw_col_t)MF_MIN(self->columns.count, LXW_COL_MAX);
    for (lxw_col_t i = 0; i < column_count; i++) {
        worksheet_set_column(writer.page, i, i, width_of(ctx, self, &self->columns.items[i]), NULL);
        write_text(&writer, 0, i, self->columns.items[i].heading, bold);
    }
    for (lxw_row_t row = 0; row < self->row_count; row++) {
        for (lxw_col_t i = 0; i < column_count; i++)
            write_cell(&writer, row + 1, i, self->columns.items[i].cells, self->rows[row]);
    }
    worksheet_freeze_panes(writer.page, 1, 0);
    if (writer.shortened_count > 0)
        mf_warn(ctx, "%zu text(s) of sheet %s lose their middle to fit a cell",
                writer.shortened_count, self->name);
    return writer.page;
}
