/* A brief report shows the sections that its findings cite, then the first other evidence. No
 * analyzer has to know how many others there are. */
#include "brief.h"

#include "cells.h"

#include <moeflow/sdk/general/sort.h>

/* The findings, the pictures and the list of the rest. */
#define STANDING_SECTIONS 3
#define LEADING_FINDINGS 3
#define MAX_NAMED_FILES 4
#define FEW_FILES 10

mf_story mf_read_story(mf_context *ctx)
{
    return mf_story_of(ctx, mf_table_find(ctx, mf_shares_table.name),
                       mf_table_find(ctx, mf_changes_table.name));
}

bool mf_story_shows(const mf_story *story, const char *table)
{
    return table &&
           ((story->parts.count > 0 && mf_equal(story->parts.items->shares.items->table, table)) ||
            (story->changes.count > 0 && mf_equal(story->changes.items->table, table)));
}

/* The place of `name` among the cited; their count when it is not there. */
static size_t citation_of(const mf_texts *cited, const char *name)
{
    size_t place = 0;
    while (place < cited->count && !mf_equal(cited->items[place], name))
        place++;
    return place;
}

/* What the first `limit` findings above "info" rest on, in their order. */
static mf_texts cited_names(mf_context *ctx, const mf_finding_views *findings, size_t limit)
{
    mf_texts cited = {0};
    for (size_t i = 0; i < MF_MIN(findings->count, limit); i++) {
        const mf_finding_view *finding = &findings->items[i];
        for (size_t j = 0; finding->severity > MF_INFO && j < finding->evidence.count; j++) {
            const char *name = finding->evidence.items[j].table;
            if (name && citation_of(&cited, name) == cited.count)
                *MF_PUSH(ctx, &cited) = name;
        }
    }
    return cited;
}

static bool is_minor(mf_context *ctx, const char *name)
{
    const mf_table *brief = mf_table_find(ctx, mf_brief_table.name);
    return name && mf_list_contains(text_or(ctx, brief, "minor", 0, ""), name);
}

/* Lower is better, and a section with INT64_MAX is never shown. */
static int64_t priority_of(mf_context *ctx, const mf_outline *outline, const mf_story *story,
                           const mf_section_view *section)
{
    const char *table = section->table ? section->table->name : NULL;
    if (section->quotes.count > 0)
        return -1;
    if ((table && section->row_count == 0) || mf_story_shows(story, table))
        return INT64_MAX;
    const size_t citation = citation_of(&outline->cited, table);
    /* Of the parts of one table, only the first counts as cited. */
    const bool is_further_part =
        section->where && section > outline->sections.items && section[-1].table == section->table;
    if (citation < outline->cited.count && !is_further_part)
        return (int64_t)citation;
    const bool is_detail = section->order >= MF_ORDER_DETAIL || is_minor(ctx, table);
    return is_detail ? INT64_MAX : (int64_t)outline->cited.count;
}

static void drop_empty_columns(mf_section_view *section)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < section->columns.count; i++) {
        const mf_column *column = section->columns.items[i];
        size_t row = 0;
        while (row < section->table->row_count && mf_cell_is_null(column, row))
            row++;
        if (row < section->table->row_count)
            section->columns.items[kept_count++] = column;
    }
    section->columns.count = kept_count;
}

void mf_abridge_outline(mf_context *ctx, mf_outline *outline)
{
    const mf_table *brief = mf_table_find(ctx, mf_brief_table.name);
    if (row_count_of(brief) == 0)
        return;
    const mf_finding_views findings = mf_read_findings(ctx);
    const mf_story story = mf_read_story(ctx);
    const size_t count = outline->sections.count;
    outline->is_brief = true;
    outline->cited = cited_names(ctx, &findings, SIZE_MAX);
    int64_t *priorities = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        priorities[i] = priority_of(ctx, outline, &story, &outline->sections.items[i]);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, priorities);
    const int64_t room = int_at(brief, "max_sections", 0, 0) - STANDING_SECTIONS -
                         (story.parts.count > 0) - (story.changes.count > 0) -
                         (row_count_of(mf_table_find(ctx, mf_llm_analysis_table.name)) > 0);
    for (size_t place = 0; place < count; place++) {
        mf_section_view *section = &outline->sections.items[order[place]];
        section->is_listed = (int64_t)place >= room || priorities[order[place]] == INT64_MAX;
        section->has_plain_words = true;
        drop_empty_columns(section);
    }
}

static bool has_plot_item(mf_context *ctx, const char *file, const char *kind)
{
    const mf_table *items = mf_table_find(ctx, mf_plot_items_table.name);
    for (size_t row = 0; row < row_count_of(items); row++) {
        if (mf_equal(text_at(ctx, items, "file", row), file) &&
            mf_equal(text_at(ctx, items, "kind", row), kind))
            return true;
    }
    return false;
}

/* Whether a picture among those `declared` has that file, and is cited or is no detail. */
static bool is_evidence(mf_context *ctx, const mf_outline *outline, const mf_table *declared,
                        const char *file)
{
    const mf_texts *cited = &outline->cited;
    for (size_t row = 0; row < row_count_of(declared); row++) {
        if (mf_equal(text_at(ctx, declared, "file", row), file) &&
            ((int_at(declared, "order", row, MF_ORDER_DETAIL) < MF_ORDER_DETAIL &&
              !is_minor(ctx, file)) ||
             citation_of(cited, text_at(ctx, declared, "table", row)) < cited->count))
            return true;
    }
    return false;
}

bool mf_shows_picture(mf_context *ctx, const mf_outline *outline, const char *file)
{
    if (!outline->is_brief || citation_of(&outline->cited, file) < outline->cited.count ||
        is_evidence(ctx, outline, mf_table_find(ctx, mf_charts_table.name), file))
        return true;
    /* Points say something against a line, as kernels do against a roof. */
    return is_evidence(ctx, outline, mf_table_find(ctx, mf_plots_table.name), file) &&
           has_plot_item(ctx, file, "point") && has_plot_item(ctx, file, "line");
}

const char *mf_files_to_open(mf_context *ctx, const mf_finding_views *findings)
{
    const mf_table *files = mf_table_find(ctx, mf_csv_files_table.name);
    if (row_count_of(files) <= FEW_FILES)
        return NULL;
    const mf_texts cited = cited_names(ctx, findings, LEADING_FINDINGS);
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0, named_count = 0; i < cited.count; i++) {
        for (size_t row = 0; row < files->row_count && named_count < MAX_NAMED_FILES; row++) {
            if (!mf_equal(text_at(ctx, files, "table", row), cited.items[i]))
                continue;
            mf_put_list_item(&names, text_or(ctx, files, "file", row, ""));
            named_count++;
        }
    }
    if (names.size_bytes == 0)
        return mf_tr(ctx, "The report is all that you need to open. The other files hold details.");
    return mf_tr(ctx, "The first findings rest on %s. The other files hold details.",
                 mf_buffer_text(&names));
}
