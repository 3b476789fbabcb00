/* A section's table. When it has to be cut, the rows that the top findings are about stay. */
#include "blocks.h"
#include "markup.h"

#include <moeflow/sdk/display.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 2048
#define MAX_COLUMNS 128
#define PROTECTED_FINDINGS 10
#define REAL_DIGITS 6
/* A JavaScript number holds any decimal of up to 15 digits. */
#define MAX_EXACT_NUMBER INT64_C(999999999999999)

typedef struct wanted_cell {
    const mf_column *column;
    int64_t key;
} wanted_cell;

/* Marks the rows that agree with the subject in every key that the table has as a column. */
static void mark_subject_rows(mf_context *ctx, const mf_table *table,
                              const mf_finding_view *finding, bool *is_marked, size_t limit)
{
    MF_VECTOR(wanted_cell) wanted = {0};
    for (size_t i = 0; i < finding->subject.count; i++) {
        const mf_subject_part *part = &finding->subject.items[i];
        wanted_cell cell = {mf_column_find(table, part->key), mf_intern(ctx, part->value)};
        if (cell.column && (cell.column->decl.type == MF_STR ||
                            (cell.column->decl.type == MF_INT &&
                             mf_parse_int(part->value, strlen(part->value), &cell.key))))
            *MF_PUSH(ctx, &wanted) = cell;
    }
    for (size_t row = 0; wanted.count > 0 && row < table->row_count && limit > 0; row++) {
        size_t i = 0;
        while (i < wanted.count && mf_cell_key(wanted.items[i].column, row) == wanted.items[i].key)
            i++;
        is_marked[row] |= i == wanted.count;
        limit -= i == wanted.count;
    }
}

static void put_cell(mf_buffer *out, const mf_column *column, size_t row)
{
    if (mf_cell_is_null(column, row))
        mf_put(out, "null");
    else if (column->decl.type == MF_STR)
        put_string(out, mf_text(out->ctx, column->strs[row]), MAX_NAME_CHARACTERS);
    else if (column->decl.type == MF_REAL)
        put_number(out, column->reals[row], REAL_DIGITS);
    else if (llabs(column->ints[row]) <= MAX_EXACT_NUMBER)
        mf_put_cell(out, column, row);
    else
        mf_putf(out, "\"%s\"", mf_display_cell(out->ctx, column, row));
    mf_put_char(out, ',');
}

static void put_columns(mf_buffer *out, const mf_column_list *columns, bool is_overview)
{
    mf_context *ctx = out->ctx;
    mf_put(out, "\"columns\":[");
    for (size_t i = 0; i < columns->count; i++) {
        const mf_column_decl *decl = &columns->items[i]->decl;
        mf_put_char(out, '{');
        put_member(out, "name", decl->name);
        if (is_overview)
            put_member(out, "word", mf_chart_word(ctx, decl->name));
        put_member(out, "unit", mf_is_ratio(ctx, decl) ? "ratio" : decl->unit);
        put_member(out, "help", decl->help ? ctx->host->translate(ctx, decl->help) : NULL);
        mf_putf(out, "\"isNumber\":%s},", decl->type == MF_STR ? "false" : "true");
    }
    close_list(out, "],");
}

/* Writes the marked rows, and the first others up to `limit` in all. Returns how many it wrote. */
static size_t put_rows(mf_buffer *out, const report_page *page, const mf_section_view *section,
                       const mf_column_list *columns, size_t limit)
{
    const mf_table *table = section->table;
    bool *is_marked = MF_NEW(out->ctx, bool, table->row_count);
    for (size_t i = 0;
         section->row_count > limit && i < MF_MIN(page->findings.count, PROTECTED_FINDINGS); i++)
        mark_subject_rows(out->ctx, table, &page->findings.items[i], is_marked, limit >> (i + 2));
    size_t other_count = limit;
    for (size_t place = 0; place < section->row_count; place++)
        other_count -= is_marked[section->rows ? section->rows[place] : place];
    size_t count = 0;
    mf_put(out, "\"rows\":[");
    for (size_t place = 0; place < section->row_count && count < limit; place++) {
        const size_t row = section->rows ? section->rows[place] : place;
        if (!is_marked[row] && other_count == 0)
            continue;
        other_count -= !is_marked[row];
        count++;
        mf_put_char(out, '[');
        for (size_t i = 0; i < columns->count; i++)
            put_cell(out, columns->items[i], row);
        close_list(out, "],");
    }
    close_list(out, "],");
    mf_free(out->ctx, is_marked);
    return count;
}

void write_table(mf_buffer *out, const report_page *page, const block *self, size_t budget_bytes,
                 mf_texts *notes)
{
    mf_context *ctx = out->ctx;
    const mf_section_view *section = self->section;
    const size_t total = section->row_count;
    mf_column_list columns = section->columns;
    columns.count = MF_MIN(columns.count, MAX_COLUMNS);
    mf_putf(out, "\"kind\":\"table\",\"pageSize\":%zu,",
            mf_section_row_count(section, page->top_n));
    put_columns(out, &columns, section->is_overview);
    const size_t start_bytes = out->size_bytes;
    size_t count = put_rows(out, page, section, &columns, MAX_ROWS);
    while (count > 1 && out->size_bytes - start_bytes > budget_bytes) {
        const size_t limit = count * budget_bytes / (out->size_bytes - start_bytes) * 9 / 10;
        out->size_bytes = start_bytes;
        count = put_rows(out, page, section, &columns, MF_MAX(limit, 1));
    }
    if (count < total && section->csv_file)
        *MF_PUSH(ctx, notes) = mf_tr(ctx, "This page holds %zu of %zu rows; %s has them all.",
                                     count, total, section->csv_file);
    else if (count < total)
        *MF_PUSH(ctx, notes) = mf_tr(ctx, "This page holds %zu of %zu rows.", count, total);
    if (columns.count < section->columns.count)
        *MF_PUSH(ctx, notes) = mf_tr(ctx, "Showing the first %zu of %zu columns.", columns.count,
                                     section->columns.count);
}
