/* Findings and sections, shared by the report and the LLM prompt so that both tell one story. */
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/report/chart_data.h>
#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/report/markdown.h>
#include <string.h>

/* Kernel names pass 1,000 bytes. The CSV and JSON files keep them whole. */
#define MAX_CELL_CHARACTERS 120
#define MAX_TITLE_CHARACTERS 300
#define MAX_SENTENCE_CHARACTERS 800
/* A small `top_n` is meant for tables: a section keeps this many paragraphs and quotes. */
#define MIN_BLOCKS 8

static void put_shortened(mf_buffer *out, const char *text, size_t max_characters)
{
    mf_put_markdown_text(out, mf_shorten(out->ctx, text, max_characters));
}

void mf_put_markdown_failures(mf_buffer *out, const mf_finding_views *findings, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (!mf_is_input_gap(&findings->items[i]) || ++count > limit)
            continue;
        if (count == 1) {
            mf_start_markdown_block(out);
            mf_putf(out, "**%s**\n\n", mf_input_gaps_warning(out->ctx, findings));
        }
        mf_put(out, "- ");
        put_shortened(out, findings->items[i].title, MAX_SENTENCE_CHARACTERS);
        mf_put_char(out, '\n');
    }
    if (count > limit)
        mf_put_markdown_paragraph(out,
                                  mf_tr(out->ctx, "In all there are %zu such problems.", count));
}

/* One line under a finding. `indent` is the width of the finding's number. */
static void start_detail(mf_buffer *out, int indent, const char *label)
{
    mf_putf(out, "%*s- %s ", indent, "", label);
}

static void put_detail(mf_buffer *out, int indent, const char *label, const char *text)
{
    if (!text)
        return;
    start_detail(out, indent, label);
    put_shortened(out, text, MAX_SENTENCE_CHARACTERS);
    mf_put_char(out, '\n');
}

static void put_code_detail(mf_buffer *out, int indent, const char *label, const char *code)
{
    if (!code)
        return;
    start_detail(out, indent, label);
    mf_put_markdown_code(out, code);
    mf_put_char(out, '\n');
}

/* Commands in it stand between backticks. */
static void put_advice(mf_buffer *out, int indent, const char *advice)
{
    mf_context *ctx = out->ctx;
    if (!advice)
        return;
    start_detail(out, indent, mf_tr(ctx, "Action:"));
    const mf_texts parts = mf_split_at_code(ctx, mf_shorten(ctx, advice, MAX_SENTENCE_CHARACTERS));
    for (size_t i = 0; i < parts.count; i++) {
        if (i % 2 == 1) {
            mf_put_markdown_code(out, parts.items[i]);
            continue;
        }
        /* The space also keeps two pieces of code from running into one. */
        mf_put(out, i > 0 && (parts.items[i][0] == ' ' || !parts.items[i][0]) ? " " : "");
        mf_put_markdown_text(out, parts.items[i]);
    }
    mf_put_char(out, '\n');
}

static void put_evidence(mf_buffer *out, int indent, const mf_evidence *evidence)
{
    start_detail(out, indent, mf_tr(out->ctx, "Evidence:"));
    put_shortened(out, evidence->text, MAX_SENTENCE_CHARACTERS);
    if (evidence->table && *evidence->table) {
        mf_put(out, " (");
        mf_put_markdown_code(out, evidence->table);
        mf_put_char(out, ')');
    }
    mf_put_char(out, '\n');
}

static void put_finding(mf_buffer *out, size_t number, const mf_finding_view *finding)
{
    mf_context *ctx = out->ctx;
    int indent = 3;
    for (size_t rest = number; rest >= 10; rest /= 10)
        indent++;
    mf_putf(out, "%zu. [%s] ", number, ctx->host->translate(ctx, mf_level_name(finding->severity)));
    put_shortened(out, finding->title, MAX_TITLE_CHARACTERS);
    mf_put_char(out, '\n');
    put_detail(out, indent, mf_tr(ctx, "Follows from:"), finding->caused_by);
    for (size_t i = 0; i < finding->evidence.count; i++)
        put_evidence(out, indent, &finding->evidence.items[i]);
    if (finding->impact_ns != MF_NULL_INT)
        put_detail(out, indent, mf_tr(ctx, "Impact:"),
                   mf_tr(ctx, "Removing the cause saves at most %s.",
                         mf_duration_text(ctx, finding->impact_ns)));
    if (finding->confidence)
        put_detail(out, indent, mf_tr(ctx, "Confidence:"),
                   ctx->host->translate(ctx, finding->confidence));
    put_code_detail(out, indent, mf_tr(ctx, "Location:"), finding->location);
    put_advice(out, indent, finding->advice);
    put_code_detail(out, indent, mf_tr(ctx, "Next command:"), finding->next_command);
}

void mf_put_markdown_findings(mf_buffer *out, const mf_finding_views *findings, size_t limit)
{
    mf_context *ctx = out->ctx;
    mf_put_markdown_paragraph(out,
                              mf_shorten(ctx, mf_headline(ctx, findings), MAX_TITLE_CHARACTERS));
    if (findings->count > 0 && findings->items[0].severity < MF_MEDIUM)
        mf_put_markdown_paragraph(out, mf_tr(ctx, "Nothing of high or medium severity was found."));
    const size_t count = MF_MIN(findings->count, limit);
    if (count > 0)
        mf_start_markdown_block(out);
    for (size_t i = 0; i < count; i++)
        put_finding(out, i + 1, &findings->items[i]);
    if (count < findings->count)
        mf_put_markdown_paragraph(
            out, mf_tr(ctx, "Showing %zu of %zu findings; findings.json has them all.", count,
                       findings->count));
}

/* "median (us) `p50_us`", or the id alone when it says as much. */
static void put_column_heading(mf_buffer *out, const mf_column_decl *decl, bool has_plain_words)
{
    mf_context *ctx = out->ctx;
    const char *title = has_plain_words ? mf_column_title(ctx, decl) : decl->name;
    const bool has_unit =
        has_plain_words && decl->unit && *decl->unit && !mf_equal(decl->unit, "ratio");
    put_shortened(out, has_unit ? mf_format(ctx, "%s (%s)", title, decl->unit) : title,
                  MAX_CELL_CHARACTERS);
    if (!mf_equal(title, decl->name) && !strchr(decl->name, '|')) {
        mf_put_char(out, ' ');
        mf_put_markdown_code(out, decl->name);
    }
}

static void put_table(mf_buffer *out, const mf_section_view *section, size_t row_count)
{
    mf_context *ctx = out->ctx;
    const mf_column_list *columns = &section->columns;
    bool *holds_words = MF_NEW(ctx, bool, columns->count);
    mf_start_markdown_block(out);
    for (size_t i = 0; i < columns->count; i++) {
        mf_put(out, "| ");
        put_column_heading(out, &columns->items[i]->decl, section->has_plain_words);
        holds_words[i] =
            section->has_plain_words && mf_holds_words(ctx, section->table, columns->items[i]);
        mf_put_char(out, ' ');
    }
    mf_put(out, "|\n");
    for (size_t i = 0; i < columns->count; i++)
        mf_put(out, "| --- ");
    mf_put(out, "|\n");
    for (size_t place = 0; place < row_count; place++) {
        const size_t row = section->rows ? section->rows[place] : place;
        for (size_t i = 0; i < columns->count; i++) {
            const char *cell = mf_display_cell(ctx, columns->items[i], row);
            mf_put(out, "| ");
            put_shortened(out, holds_words[i] ? mf_chart_word(ctx, cell) : cell,
                          MAX_CELL_CHARACTERS);
            mf_put_char(out, ' ');
        }
        mf_put(out, "|\n");
    }
}

static void put_rows(mf_buffer *out, const mf_section_view *section, size_t top_n)
{
    mf_context *ctx = out->ctx;
    const size_t shown = mf_section_row_count(section, top_n);
    const size_t total = section->row_count;
    if (total == 0 || section->columns.count == 0) {
        mf_put_markdown_paragraph(out, mf_tr(ctx, "No data."));
        return;
    }
    put_table(out, section, shown);
    if (shown < total && section->csv_file)
        mf_put_markdown_paragraph(out, mf_tr(ctx, "Showing %zu of %zu rows; %s has them all.",
                                             shown, total, section->csv_file));
    else if (shown < total)
        mf_put_markdown_paragraph(out, mf_tr(ctx, "Showing %zu of %zu rows.", shown, total));
}

static void put_quote(mf_buffer *out, const mf_quote *quote)
{
    if (quote->caption) {
        mf_start_markdown_block(out);
        mf_put_markdown_code(out, quote->caption);
        mf_put_char(out, '\n');
    }
    mf_put_markdown_fence(out, quote->text);
}

void mf_put_markdown_section(mf_buffer *out, int level, const mf_section_view *section,
                             size_t top_n)
{
    const size_t limit = top_n == 0 ? SIZE_MAX : MF_MAX(top_n, MIN_BLOCKS);
    mf_put_markdown_heading(out, level, section->title);
    for (size_t i = 0; i < MF_MIN(section->paragraphs.count, limit); i++)
        mf_put_markdown_paragraph(out, section->paragraphs.items[i]);
    if (section->paragraphs.count > limit)
        mf_put_markdown_paragraph(
            out, mf_tr(out->ctx, "Showing %zu of %zu notes.", limit, section->paragraphs.count));
    if (section->table)
        put_rows(out, section, top_n);
    for (size_t i = 0; i < MF_MIN(section->quotes.count, limit); i++)
        put_quote(out, &section->quotes.items[i]);
    if (section->quotes.count > limit)
        mf_put_markdown_paragraph(
            out, mf_tr(out->ctx, "Showing %zu of %zu quotes.", limit, section->quotes.count));
}
