#include "blocks.h"

#include "markup.h"
#include "places.h"

#include <moeflow/sdk/report/display.h>
#include <string.h>

#define MAX_PARAGRAPHS 40
#define CITING_FINDINGS 6
#define MIN_OPEN_BLOCKS 3
#define MAX_QUOTES 20
#define MAX_QUOTE_CHARACTERS 8000
/* A picture may take this many times the room of a table. */
#define PICTURE_WEIGHT 8
/* Its analyzer has chosen the spans with more care than a cut here could. */
#define TIMELINE_WEIGHT 300
#define MIN_BUDGET_BYTES ((size_t)8 * 1024)

static void add_picture(mf_context *ctx, report_page *page, block picture, const char *text)
{
    if (text)
        *MF_PUSH(ctx, &picture.paragraphs) = text;
    picture.is_listed = !picture.scenes && !mf_shows_picture(ctx, &page->outline, picture.id);
    picture.is_folded = picture.is_listed || picture.order >= MF_ORDER_DETAIL;
    *MF_PUSH(ctx, &page->blocks) = picture;
}

static void add_pictures(mf_context *ctx, report_page *page)
{
    const timeline_list timelines = read_timelines(ctx);
    for (size_t i = 0; i < timelines.count; i++) {
        const mf_excerpt *first = &timelines.items[i].items->declared;
        add_picture(ctx, page,
                    (block){first->order, first->title, .write = write_timeline,
                            .scenes = &timelines.items[i]},
                    first->text);
    }
    const mf_plots plots = mf_read_plots(ctx);
    for (const mf_plot_data *at = plots.items; at && at < plots.items + plots.count; at++)
        add_picture(ctx, page,
                    (block){at->plot.order, at->plot.title, at->plot.table, at->plot.file,
                            .write = write_plot, .plot = at},
                    at->plot.text);
    const mf_chart_views charts = mf_read_charts(ctx);
    for (const mf_chart_view *at = charts.items; at && at < charts.items + charts.count; at++)
        add_picture(ctx, page,
                    (block){at->order, at->title, at->table->name, at->file, .write = write_chart,
                            .chart = at},
                    at->text);
}

static void add_section(mf_context *ctx, report_page *page, const mf_section_view *section)
{
    const bool has_own_text = section->paragraphs.count > 0 && section->order < MF_ORDER_DETAIL;
    if (section->is_listed && section->table && section->row_count == 0 && !has_own_text)
        return;
    *MF_PUSH(ctx, &page->blocks) =
        (block){.order = section->order,
                .title = section->title,
                .table = section->table ? section->table->name : NULL,
                .paragraphs = section->paragraphs,
                .write = section->table ? write_table : NULL,
                .is_folded = page->outline.is_brief
                                 ? section->is_listed
                                 : !section->is_overview && section->order >= MF_ORDER_DETAIL,
                .is_listed = section->is_listed,
                .section = section};
}

static bool has_section_of(const report_page *page, const char *table)
{
    for (size_t i = 0; i < page->blocks.count; i++) {
        if (page->blocks.items[i].section && mf_equal(page->blocks.items[i].table, table))
            return true;
    }
    return false;
}

/* Evidence may rest on a table that is no result. */
static void add_evidence_tables(mf_context *ctx, report_page *page, const mf_finding_view *finding)
{
    for (size_t i = 0; i < finding->evidence.count; i++) {
        const char *name = finding->evidence.items[i].table;
        const mf_table *table = name ? mf_table_find(ctx, name) : NULL;
        if (!table || has_section_of(page, name))
            continue;
        mf_section_view *section = MF_NEW(ctx, mf_section_view, 1);
        *section = mf_plain_section(ctx, table);
        add_section(ctx, page, section);
    }
}

size_t scene_named(const block *self, const char *id)
{
    for (size_t i = 0; self->scenes && i < self->scenes->count; i++) {
        if (mf_equal(self->scenes->items[i].declared.id, id))
            return i;
    }
    return NO_SCENE;
}

bool block_shows(const block *self, const mf_finding_view *finding, const char *name)
{
    if (self->scenes)
        return scene_named(self, name) != NO_SCENE;
    if (!name || !(mf_equal(self->table, name) || mf_equal(self->id, name)))
        return false;
    const char *where = self->section ? self->section->where : NULL;
    for (size_t i = 0; where && i < finding->subject.count; i++) {
        const mf_subject_part *part = &finding->subject.items[i];
        const size_t key_bytes = strlen(part->key);
        if (mf_starts_with(where, part->key) && where[key_bytes] == '=')
            return mf_equal(where + key_bytes + 1, part->value);
    }
    return true;
}

static bool is_cited(const report_page *page, const block *self)
{
    for (size_t i = 0; i < MF_MIN(page->findings.count, CITING_FINDINGS); i++) {
        const mf_finding_view *finding = &page->findings.items[i];
        for (size_t j = 0; j < finding->evidence.count; j++) {
            if (block_shows(self, finding, finding->evidence.items[j].table))
                return true;
        }
    }
    return false;
}

/* With all analyzers on, dozens of tables and pictures claim a place. Open are the pictures that
 * are no details, the tables that the top findings cite, and the first few of either kind. */
static void fold_blocks(report_page *page)
{
    size_t picture_count = 0;
    size_t table_count = 0;
    for (size_t i = 0; i < page->blocks.count; i++) {
        block *self = &page->blocks.items[i];
        const mf_section_view *section = self->section;
        if (self->is_listed)
            continue;
        if (!section) {
            self->is_folded &= picture_count >= MIN_OPEN_BLOCKS || page->outline.is_brief;
            self->is_folded |= self->chart && self->chart->table->row_count <= 1;
            picture_count += !self->is_folded;
        } else if (section->is_overview) {
            /* Counts of what was read would only push the pictures off the first screen. */
            self->is_folded = mf_equal(self->table, "sources") || mf_equal(self->table, "summary");
        } else if (self->table && !self->is_folded && section->quotes.count == 0) {
            const bool is_spare = table_count >= MIN_OPEN_BLOCKS && !is_cited(page, self);
            self->is_folded = is_spare || (section->row_count == 0 && self->paragraphs.count == 0);
            table_count += !self->is_folded;
        }
    }
}

enum { PART_OVERVIEW, PART_PICTURES, PART_EVIDENCE, PART_DETAILS, PART_LIST };

static int part_of(const block *self)
{
    if (self->is_folded)
        return self->is_listed ? PART_LIST : PART_DETAILS;
    if (!self->section)
        return PART_PICTURES;
    return self->section->is_overview ? PART_OVERVIEW : PART_EVIDENCE;
}

static int compare_parts(const void *user, uint32_t a, uint32_t b)
{
    const block *blocks = user;
    return MF_COMPARE(part_of(&blocks[a]), part_of(&blocks[b]));
}

static int compare_orders(const void *user, uint32_t a, uint32_t b)
{
    const block *blocks = user;
    return MF_COMPARE(blocks[a].order, blocks[b].order);
}

static void sort_blocks(mf_context *ctx, report_page *page, mf_row_compare compare)
{
    const block *unsorted = page->blocks.items;
    uint32_t *order = mf_row_numbers(ctx, page->blocks.count);
    mf_sort_rows(ctx, order, page->blocks.count, compare, unsorted);
    page->blocks.items = MF_NEW(ctx, block, page->blocks.count);
    page->blocks.capacity = page->blocks.count;
    for (size_t i = 0; unsorted && i < page->blocks.count; i++)
        page->blocks.items[i] = unsorted[order[i]];
}

report_page read_page(mf_context *ctx, size_t top_n)
{
    const mf_outline outline = mf_read_outline(ctx);
    report_page page = {outline.title, top_n, mf_read_findings(ctx), outline, mf_read_story(ctx)};
    add_pictures(ctx, &page);
    for (size_t i = 0; i < outline.sections.count; i++)
        add_section(ctx, &page, &outline.sections.items[i]);
    for (size_t i = 0; i < page.findings.count; i++)
        add_evidence_tables(ctx, &page, &page.findings.items[i]);
    sort_blocks(ctx, &page, compare_orders);
    fold_blocks(&page);
    sort_blocks(ctx, &page, compare_parts);
    read_anchors(ctx, &page);
    return page;
}

static void put_quotes(mf_buffer *out, const mf_section_view *section, mf_texts *notes)
{
    for (size_t i = 0; i < MF_MIN(section->quotes.count, MAX_QUOTES); i++) {
        const mf_quote *quote = &section->quotes.items[i];
        mf_put(out, "<figure>");
        put_element(out, "figcaption", NULL, quote->caption);
        mf_put(out, "<pre>\n");
        put_html(out, mf_shorten(out->ctx, quote->text, MAX_QUOTE_CHARACTERS));
        mf_put(out, "</pre></figure>");
    }
    if (section->quotes.count > MAX_QUOTES)
        *MF_PUSH(out->ctx, notes) = mf_tr(out->ctx, "Showing %zu of %zu quotes.",
                                          (size_t)MAX_QUOTES, section->quotes.count);
}

static void put_block(mf_buffer *out, const report_page *page, size_t index, size_t budget_bytes)
{
    mf_context *ctx = out->ctx;
    const block *self = &page->blocks.items[index];
    mf_texts notes = {0};
    mf_putf(out, "<details class=\"block%s\" id=\"b%zu\"%s><summary>",
            self->is_listed ? " listed" : "", index, self->is_folded ? "" : " open");
    put_element(out, "h3", NULL, mf_shorten(ctx, self->title, MAX_NAME_CHARACTERS));
    if (self->section && self->section->csv_file)
        put_element(out, "span", "count file", self->section->csv_file);
    if (self->section && self->table)
        put_element(out, "span", "count", mf_tr(ctx, "Rows: %zu", self->section->row_count));
    mf_put(out, "</summary>");
    for (size_t i = 0; i < MF_MIN(self->paragraphs.count, MAX_PARAGRAPHS); i++)
        put_element(out, "p", NULL, self->paragraphs.items[i]);
    if (self->paragraphs.count > MAX_PARAGRAPHS)
        *MF_PUSH(ctx, &notes) =
            mf_tr(ctx, "Showing %zu of %zu notes.", (size_t)MAX_PARAGRAPHS, self->paragraphs.count);
    if (self->write) {
        mf_put(out, "<div class=\"view\"></div><script type=\"application/json\">{");
        self->write(out, page, self, budget_bytes, &notes);
        close_list(out, "}</script>");
    }
    if (self->section)
        put_quotes(out, self->section, &notes);
    for (size_t i = 0; i < notes.count; i++)
        put_element(out, "p", "note", notes.items[i]);
    mf_put(out, "</details>\n");
}

static size_t weight_of(const block *self)
{
    if (self->scenes)
        return TIMELINE_WEIGHT;
    return self->section ? 1 : PICTURE_WEIGHT;
}

static void put_part_heading(mf_buffer *out, int part)
{
    mf_context *ctx = out->ctx;
    const char *const headings[] = {NULL, mf_tr(ctx, "Visualizations"), mf_tr(ctx, "Evidence"),
                                    mf_tr(ctx, "Details"), mf_tr(ctx, "More Tables")};
    put_element(out, "h2", NULL, headings[part]);
}

/* Each block gets its share of the room that the earlier ones have left. */
void put_blocks(mf_buffer *out, report_page *page, size_t budget_bytes)
{
    size_t weight_left = 0;
    for (size_t i = 0; i < page->blocks.count; i++)
        weight_left += weight_of(&page->blocks.items[i]);
    size_t left_out_count = 0;
    int part = PART_OVERVIEW;
    for (size_t i = 0; i < page->blocks.count; i++) {
        block *self = &page->blocks.items[i];
        const size_t start_bytes = out->size_bytes;
        const size_t share_bytes =
            (budget_bytes - start_bytes) * weight_of(self) / MF_MAX(weight_left, 1);
        weight_left -= weight_of(self);
        if (part_of(self) != part)
            put_part_heading(out, part_of(self));
        put_block(out, page, i, MF_MAX(share_bytes * 9 / 10, MIN_BUDGET_BYTES));
        self->is_left_out = out->size_bytes > budget_bytes;
        left_out_count += self->is_left_out;
        if (self->is_left_out)
            out->size_bytes = start_bytes;
        else
            part = part_of(self);
    }
    if (left_out_count > 0)
        put_element(out, "p", "note",
                    mf_tr(out->ctx, "To fit the size limit, %zu of %zu sections were left out.",
                          left_out_count, page->blocks.count));
}
