#include "brief.h"
#include "cells.h"

#include <limits.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/report/chart_data.h>
#include <moeflow/sdk/report/outline.h>
#include <string.h>

#define OVERVIEW_COLUMNS                                                                           \
    "num_instances,num_phases,num_names,num_pids,num_tids,num_core_groups,core_groups,"            \
    "total_wall_us"

const mf_table_decl mf_csv_files_table = {
    .name = "csv_files",
    .help = "The tables that were written as CSV.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("table", "The table."),
                          MF_STR_COLUMN("file", "Its file in the output folder.")),
};

const mf_table_decl mf_chart_files_table = {
    .name = "chart_files",
    .help = "The images that were drawn, in report order.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("file", "The image in the output folder."),
                          MF_STR_COLUMN("title", "The titles of its panels.")),
};

const mf_table_decl mf_llm_analysis_table = {
    .name = "llm_analysis",
    .help = "What the LLM command answered: one row when an analysis was asked for.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("status", "ok, not_configured, timeout or error."),
                          MF_STR_COLUMN("analysis", "The answer, as Markdown."),
                          MF_STR_COLUMN("error", "Why there is none.")),
};

static bool is_shown(const mf_column *column)
{
    return column && !(column->decl.flags & MF_COLUMN_HIDDEN);
}

static void add_column(mf_context *ctx, mf_column_list *list, const mf_column *column)
{
    if (column)
        *MF_PUSH(ctx, list) = column;
}

mf_column_list mf_pick_columns(mf_context *ctx, const mf_table *table, const char *names,
                               bool tells_sources_apart)
{
    mf_column_list list = {0};
    if (!names) {
        for (size_t i = 0; i < table->column_count; i++)
            add_column(ctx, &list, is_shown(&table->columns[i]) ? &table->columns[i] : NULL);
        return list;
    }
    /* One result folder can hold the rows of many sources. */
    if (tells_sources_apart &&
        (ctx->source_count > 1 || is_shown(mf_column_find(table, "source")))) {
        const bool has_labels = ctx->source_count > 1 && ctx->sources[0]->label;
        const char *const added[] = {"source", has_labels ? "label" : NULL};
        for (size_t i = 0; i < MF_COUNT_OF(added) && added[i]; i++) {
            const mf_column *column = mf_column_find(table, added[i]);
            if (is_shown(column) && !mf_list_contains(names, added[i]))
                add_column(ctx, &list, column);
        }
    }
    const mf_texts listed = mf_split(ctx, names, ',');
    for (size_t i = 0; i < listed.count; i++)
        add_column(ctx, &list, mf_column_find(table, listed.items[i]));
    return list;
}

/* Keys that name an absent column are skipped, as the columns are. */
static const uint32_t *order_rows(mf_context *ctx, const mf_table *table, const char *sort)
{
    const mf_texts keys = mf_split(ctx, sort, ',');
    mf_buffer present = mf_buffer_create(ctx);
    for (size_t i = 0; i < keys.count; i++) {
        if (mf_column_find(table, keys.items[i] + (keys.items[i][0] == '-')))
            mf_put_list_item(&present, keys.items[i]);
    }
    return present.size_bytes > 0 ? mf_table_order(ctx, table, mf_buffer_text(&present)) : NULL;
}

static const char *csv_file_of(mf_context *ctx, const mf_table *table)
{
    const mf_table *files = mf_table_find(ctx, mf_csv_files_table.name);
    for (size_t row = 0; row < row_count_of(files); row++) {
        if (mf_equal(text_at(ctx, files, "table", row), table->name))
            return text_at(ctx, files, "file", row);
    }
    return NULL;
}

static mf_section_view section_of(mf_context *ctx, const char *title, const mf_table *table,
                                  const char *columns)
{
    mf_section_view section = {
        .order = MF_ORDER_EVIDENCE, .title = title, .table = table, .row_factor = 1};
    if (table) {
        section.row_count = table->row_count;
        section.columns = mf_pick_columns(ctx, table, columns, true);
        section.csv_file = csv_file_of(ctx, table);
    }
    return section;
}

/* Without such a column no row is left. */
static void keep_rows_where(mf_context *ctx, const char *where, mf_section_view *section)
{
    const size_t name_bytes = strcspn(where, "=");
    const char *value = where + name_bytes + (where[name_bytes] != '\0');
    const mf_column *column = mf_column_find(section->table, mf_copy_text(ctx, where, name_bytes));
    MF_VECTOR(uint32_t) kept = {0};
    mf_buffer cell = mf_buffer_create(ctx);
    for (uint32_t place = 0; column && place < section->row_count; place++) {
        const uint32_t row = section->rows ? section->rows[place] : place;
        cell.size_bytes = 0;
        mf_put_cell(&cell, column, row);
        if (mf_equal(mf_buffer_text(&cell), value))
            *MF_PUSH(ctx, &kept) = row;
    }
    section->rows = kept.items;
    section->row_count = kept.count;
}

static mf_section_view declared_section(mf_context *ctx, const mf_table *declared, size_t row,
                                        const mf_table *table)
{
    const char *title = text_at(ctx, declared, "title", row);
    if (!title)
        title = table ? table->name : "";
    mf_section_view section = section_of(ctx, title, table, text_at(ctx, declared, "columns", row));
    if (table)
        section.rows = order_rows(ctx, table, text_at(ctx, declared, "sort", row));
    section.where = text_at(ctx, declared, "where", row);
    if (table && section.where)
        keep_rows_where(ctx, section.where, &section);
    section.row_factor = (size_t)MF_MAX(int_at(declared, "row_factor", row, 1), 1);
    section.in_prompt = int_at(declared, "in_prompt", row, 0) != 0;
    section.order = (int)int_at(declared, "order", row, MF_ORDER_DETAIL);
    section.is_overview = section.order <= MF_ORDER_OVERVIEW;
    return section;
}

/* Sources that give one section different texts each add a paragraph to it. */
static void add_declared_sections(mf_context *ctx, mf_outline *outline)
{
    const mf_table *declared = mf_table_find(ctx, mf_sections_table.name);
    if (!declared)
        return;
    const uint32_t *rows = mf_table_order(ctx, declared, "order");
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t i = 0; i < declared->row_count; i++) {
        const char *table_name = text_at(ctx, declared, "table", rows[i]);
        const mf_table *table = table_name ? mf_table_find(ctx, table_name) : NULL;
        if (table_name && !table)
            continue;
        const size_t at = mf_groups_add(&seen, MF_KEY(mf_strs(ctx, declared, "title")[rows[i]],
                                                      mf_strs(ctx, declared, "table")[rows[i]]));
        if (at >= outline->sections.count)
            *MF_PUSH(ctx, &outline->sections) = declared_section(ctx, declared, rows[i], table);
        const mf_texts lines = mf_split(ctx, text_at(ctx, declared, "text", rows[i]), '\n');
        for (size_t line = 0; line < lines.count; line++)
            *MF_PUSH(ctx, &outline->sections.items[at].paragraphs) = lines.items[line];
    }
    mf_groups_release(&seen);
}

static mf_section_view *find_titled(const mf_outline *outline, const char *title)
{
    for (size_t i = 0; i < outline->sections.count; i++) {
        if (mf_equal(outline->sections.items[i].title, title))
            return &outline->sections.items[i];
    }
    return NULL;
}

static bool shows_table(const mf_outline *outline, const mf_table *table)
{
    for (size_t i = 0; i < outline->sections.count; i++) {
        if (outline->sections.items[i].table == table)
            return true;
    }
    return false;
}

/* Unless an analyzer declared one, the overview shows `summary`, or else what was read. */
static void add_overview(mf_context *ctx, mf_outline *outline)
{
    const char *title = mf_tr(ctx, "Overview");
    mf_section_view *declared = find_titled(outline, title);
    if (declared) {
        declared->is_overview = declared->in_prompt = true;
        return;
    }
    const mf_table *summary = mf_table_find(ctx, "summary");
    const mf_table *table = summary ? summary : mf_table_find(ctx, "sources");
    if (!table || shows_table(outline, table))
        return;
    const char *columns = mf_column_find(table, "num_instances") ? OVERVIEW_COLUMNS : NULL;
    mf_section_view overview = section_of(ctx, title, table, columns);
    overview.order = 0;
    overview.is_overview = overview.in_prompt = true;
    mf_section_view *last = MF_PUSH(ctx, &outline->sections);
    for (; last > outline->sections.items; last--)
        *last = last[-1];
    *last = overview;
}

/* A quote whose section was left out gets a section to itself. */
static void add_quotes(mf_context *ctx, mf_outline *outline)
{
    const mf_table *quotes = mf_table_find(ctx, mf_quotes_table.name);
    for (size_t row = 0; row < row_count_of(quotes); row++) {
        const char *title = text_at(ctx, quotes, "section", row);
        const mf_quote quote = {title ? title : mf_tr(ctx, "Source Code"),
                                text_at(ctx, quotes, "caption", row),
                                text_at(ctx, quotes, "text", row)};
        if (!quote.text)
            continue;
        mf_section_view *section = find_titled(outline, quote.section);
        if (!section) {
            section = MF_PUSH(ctx, &outline->sections);
            *section = section_of(ctx, quote.section, NULL, NULL);
        }
        *MF_PUSH(ctx, &section->quotes) = quote;
    }
}

mf_section_view mf_plain_section(mf_context *ctx, const mf_table *table)
{
    mf_section_view section = section_of(ctx, mf_chart_word(ctx, table->name), table, NULL);
    section.order = INT_MAX;
    if (table->help && *table->help)
        *MF_PUSH(ctx, &section.paragraphs) = ctx->host->translate(ctx, table->help);
    return section;
}

static void add_other_results(mf_context *ctx, mf_outline *outline)
{
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (table->flags & MF_TABLE_RESULT && !shows_table(outline, table))
            *MF_PUSH(ctx, &outline->sections) = mf_plain_section(ctx, table);
    }
}

mf_outline mf_read_outline(mf_context *ctx)
{
    const mf_table *titles = mf_table_find(ctx, mf_titles_table.name);
    const char *title = row_count_of(titles) > 0 ? text_at(ctx, titles, "title", 0) : NULL;
    mf_outline outline = {.title = title ? title : mf_tr(ctx, "moeflow report")};
    add_declared_sections(ctx, &outline);
    add_overview(ctx, &outline);
    add_quotes(ctx, &outline);
    add_other_results(ctx, &outline);
    mf_abridge_outline(ctx, &outline);
    return outline;
}

size_t mf_section_row_count(const mf_section_view *section, size_t top_n)
{
    const size_t row_count = section->row_count;
    size_t limit = 0;
    if (top_n == 0 || __builtin_mul_overflow(top_n, section->row_factor, &limit))
        return row_count;
    return MF_MIN(row_count, limit);
}
