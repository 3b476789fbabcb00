/* A section's table. When it has to be cut, the rows that the top findings are about stay. */
#include "blocks.h"
#include "markup.h"
#include "places.h"

#include <moeflow/sdk/report/display.h>
#include <stdlib.h>

#define MAX_ROWS 2048
#define MAX_COLUMNS 128
#define PROTECTED_FINDINGS 10
#define MAX_WORDS 64
#define REAL_DIGITS 6
/* A JavaScript number holds any decimal of up to 15 digits. */
#define MAX_EXACT_NUMBER INT64_C(999999999999999)

static void mark_subject_rows(mf_context *ctx, const mf_table *table,
                              const mf_finding_view *finding, bool *is_marked, size_t limit)
{
    const subject_test test = subject_test_for(ctx, table, finding);
    for (size_t row = 0; test.count > 0 && row < table->row_count && limit > 0; row++) {
        const bool agrees = is_about_subject(&test, row);
        is_marked[row] |= agrees;
        limit -= agrees;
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

/* The translations of the column's cells. */
static void put_words(mf_buffer *out, const mf_table *table, const mf_column *column)
{
    mf_context *ctx = out->ctx;
    mf_groups seen = mf_groups_create(ctx, 1);
    mf_put(out, "\"words\":[");
    for (size_t row = 0; row < table->row_count && seen.count < MAX_WORDS; row++) {
        const size_t seen_count = seen.count;
        if (mf_groups_add(&seen, MF_KEY(column->strs[row])) < seen_count)
            continue;
        const char *word = mf_text(ctx, column->strs[row]);
        mf_put_char(out, '[');
        put_string(out, word, MAX_NAME_CHARACTERS);
        mf_put_char(out, ',');
        put_string(out, mf_chart_word(ctx, word), MAX_NAME_CHARACTERS);
        mf_put(out, "],");
    }
    close_list(out, "],");
    mf_groups_release(&seen);
}

static void put_columns(mf_buffer *out, const mf_table *table, const mf_column_list *columns)
{
    mf_context *ctx = out->ctx;
    mf_put(out, "\"columns\":[");
    for (size_t i = 0; i < columns->count; i++) {
        const mf_column_decl *decl = &columns->items[i]->decl;
        mf_put_char(out, '{');
        put_member(out, "name", decl->name);
        put_member(out, "title", mf_column_title(ctx, decl));
        if (mf_holds_words(ctx, table, columns->items[i]))
            put_words(out, table, columns->items[i]);
        put_member(out, "unit", mf_is_ratio(ctx, decl) ? "ratio" : decl->unit);
        put_member(out, "help", decl->help ? ctx->host->translate(ctx, decl->help) : NULL);
        mf_putf(out, "\"isNumber\":%s},", decl->type == MF_STR ? "false" : "true");
    }
    close_list(out, "],");
}

/* Writes the marked rows, and the first others up to `limit` in all. Returns how many it wrote.
 * A row's address on the timeline follows its cells. */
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
    const row_places places = places_of_rows(out->ctx, page, table);
    size_t count = 0;
    size_t unplaced_count = 0;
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
        const char *address = places.starts_ns ? address_of_row(out->ctx, &places, row) : NULL;
        if (address)
            put_string(out, address, MAX_NAME_CHARACTERS);
        unplaced_count += places.starts_ns && !address;
        close_list(out, "],");
    }
    close_list(out, "],");
    if (unplaced_count > 0)
        put_member(out, "note",
                   mf_tr(out->ctx, "The timeline holds a few of the ranks. Run again with --rank "
                                   "to see the place of a row that has no link."));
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
    put_columns(out, section->table, &columns);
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
