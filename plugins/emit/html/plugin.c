/* report.html: one file that needs no network, and whose size no input can push past a limit. */
#include "markup.h"
#include "script_words.h"
#include "verdict.h"

#include <moeflow/sdk/report/display.h>
#include <stdlib.h>

#define MAX_PAGE_BYTES ((size_t)5 * 1000 * 1000)
#define MAX_VERDICT_BYTES ((size_t)600 * 1000)
/* For the closing tags, and the notes on what did not fit. */
#define RESERVED_BYTES ((size_t)4000)
#define MAX_LABELS 4
#define MAX_PATH_CHARACTERS 90
#define MAX_HIGHLIGHTS 30
#define MAX_ANALYSIS_CHARACTERS 30000

/* The files of page/, from embed.cmake. */
extern const unsigned char page_style[], page_script[];

static const char *valid_path(mf_context *ctx, const char *path)
{
    return mf_shorten(ctx, mf_text(ctx, mf_intern(ctx, path)), MAX_PATH_CHARACTERS);
}

/* As the user knows it, which interning gives for a copied or unpacked file. */
static const char *source_path(mf_context *ctx, size_t index)
{
    return mf_text(ctx, mf_intern(ctx, ctx->sources[index]->path));
}

/* The name of the only source, or of the folder that holds them all, or else of the first. */
static const char *input_name(mf_context *ctx)
{
    if (ctx->source_count == 0)
        return NULL;
    const char *path = source_path(ctx, 0);
    const char *folder = mf_path_folder(ctx, path);
    size_t inside_count = 0;
    for (size_t i = 0; i < ctx->source_count; i++)
        inside_count += mf_equal(mf_path_folder(ctx, source_path(ctx, i)), folder);
    const bool is_folder = inside_count > 1 && inside_count == ctx->source_count;
    path = is_folder ? folder : path;
    /* For ".", and for a slash at the end. */
    char *whole = *mf_path_name(path) == '.' || !*mf_path_name(path) ? realpath(path, NULL) : NULL;
    const char *name = valid_path(ctx, mf_path_name(whole ? whole : path));
    free(whole);
    return is_folder || ctx->source_count == 1
               ? name
               : mf_tr(ctx, "%s and %zu more", name, ctx->source_count - 1);
}

static void put_head(mf_buffer *out, const report_page *page)
{
    mf_putf(out, "<!DOCTYPE html>\n<html lang=\"%s\">\n",
            mf_equal(out->ctx->language, "zh") ? "zh-Hans" : "en");
    mf_put(out, "<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
                "<link rel=\"icon\" href=\"data:,\">\n");
    const char *input = input_name(out->ctx);
    put_element(out, "title", NULL,
                input ? mf_format(out->ctx, "%s - %s", input, page->title) : page->title);
    mf_putf(out, "\n<style>\n%s</style>\n</head>\n", (const char *)page_style);
}

/* Sources with one label follow each other. What the heading says is not repeated. */
static void put_sources(mf_buffer *out, const char *heading)
{
    mf_context *ctx = out->ctx;
    for (size_t first = 0, end = 0, shown = 0; first < ctx->source_count && shown < MAX_LABELS;
         first = end, shown++) {
        const mf_source *source = ctx->sources[first];
        while (end < ctx->source_count && mf_equal(ctx->sources[end]->label, source->label))
            end++;
        const char *text = valid_path(ctx, source->path);
        if (end - first > 1)
            text = mf_tr(ctx, "%s and %zu more", text, end - first - 1);
        if (source->label)
            text = mf_format(ctx, "%s: %s", mf_chart_word(ctx, source->label), text);
        if (!mf_equal(text, heading) &&
            !(mf_equal(text, ".") && mf_equal(heading, input_name(ctx))))
            put_element(out, "span", NULL, text);
    }
}

static void put_header(mf_buffer *out, const report_page *page)
{
    mf_context *ctx = out->ctx;
    mf_put(out, "<header>");
    const bool has_own_title = !mf_equal(page->title, mf_tr(ctx, "moeflow report"));
    const char *heading = has_own_title || ctx->source_count == 0 ? page->title : input_name(ctx);
    put_element(out, "h1", NULL, heading);
    mf_put(out, "<p class=\"note\">");
    put_sources(out, heading);
    put_element(out, "span", NULL, mf_format(ctx, "moeflow %s", ctx->host->version));
    mf_put(out, "</p></header>\n");
}

static void start_text_block(mf_buffer *out, const char *id, const char *title, bool is_open)
{
    mf_putf(out, "<details class=\"block\" id=\"%s\"%s><summary>", id, is_open ? " open" : "");
    put_element(out, "h3", NULL, title);
    mf_put(out, "</summary>");
}

static void put_highlights(mf_buffer *out)
{
    mf_context *ctx = out->ctx;
    const mf_table *highlights = mf_table_find(ctx, "highlights");
    const mf_str *texts = mf_find_strs(highlights, "text");
    if (!texts || highlights->row_count == 0)
        return;
    start_text_block(out, "highlights", mf_tr(ctx, "Statistical Highlights"), false);
    mf_put(out, "<ul>");
    for (size_t row = 0; row < MF_MIN(highlights->row_count, MAX_HIGHLIGHTS); row++)
        put_element(out, "li", NULL, mf_text(ctx, texts[row]));
    if (highlights->row_count > MAX_HIGHLIGHTS)
        put_element(
            out, "li", NULL,
            mf_tr(ctx, "Showing %zu of %zu notes.", (size_t)MAX_HIGHLIGHTS, highlights->row_count));
    mf_put(out, "</ul></details>\n");
}

static void put_llm_analysis(mf_buffer *out)
{
    mf_context *ctx = out->ctx;
    const mf_table *answer = mf_table_find(ctx, mf_llm_analysis_table.name);
    const mf_str *texts = mf_find_strs(answer, "analysis");
    if (!texts || answer->row_count == 0 || !*mf_text(ctx, texts[0]))
        return;
    start_text_block(out, "llm", mf_tr(ctx, "LLM Analysis"), true);
    put_element(out, "p", NULL,
                mf_tr(ctx, "A language model wrote this from llm_prompt.md. Check it against the "
                           "tables."));
    mf_put(out, "<blockquote>");
    put_html(out, mf_shorten(ctx, mf_text(ctx, texts[0]), MAX_ANALYSIS_CHARACTERS));
    mf_put(out, "</blockquote></details>\n");
}

static void put_script(mf_buffer *out)
{
    mf_put(out, "<script>\n\"use strict\";\n");
    put_script_words(out);
    mf_putf(out, "%s</script>\n", (const char *)page_script);
}

static void put_navigation(mf_buffer *out)
{
    mf_put(out, "<a class=\"skip\" href=\"#findings\">");
    put_html(out, mf_tr(out->ctx, "Skip to the findings"));
    mf_put(out, "</a>\n<nav><details>");
    put_element(out, "summary", NULL, mf_tr(out->ctx, "Contents"));
    mf_put(out, "</details></nav>\n");
}

static mf_status run(mf_context *ctx)
{
    report_page page = read_page(ctx, (size_t)mf_option_int(ctx, "top_n"));
    mf_buffer top = mf_buffer_create(ctx);
    put_head(&top, &page);
    mf_put(&top, "<body>\n");
    put_navigation(&top);
    mf_put(&top, "<main>\n");
    put_header(&top, &page);

    mf_buffer notes = mf_buffer_create(ctx);
    put_llm_analysis(&notes);

    mf_buffer bottom = mf_buffer_create(ctx);
    if (!page.outline.is_brief)
        put_highlights(&bottom);
    put_element(&bottom, "p", "note", mf_files_to_open(ctx, &page.findings));
    mf_put(&bottom, "<noscript>");
    put_element(&bottom, "p", "gaps",
                mf_tr(ctx, "The tables and pictures need JavaScript. report.md has them too."));
    mf_put(&bottom, "</noscript>\n</main>\n");
    put_script(&bottom);
    mf_put(&bottom, "</body>\n</html>\n");

    mf_buffer blocks = mf_buffer_create(ctx);
    put_blocks(&blocks, &page,
               MAX_PAGE_BYTES - MAX_VERDICT_BYTES - RESERVED_BYTES - top.size_bytes -
                   notes.size_bytes - bottom.size_bytes);
    put_verdict(&top, &page, MAX_VERDICT_BYTES);

    mf_file *file = ctx->host->file_open(ctx, &(mf_file_spec){"report.html", MF_FILE_REPORT});
    const mf_buffer *const parts[] = {&top, &notes, &blocks, &bottom};
    for (size_t i = 0; i < MF_COUNT_OF(parts); i++)
        MF_TRY(ctx->host->file_write(ctx, file, parts[i]->data, parts[i]->size_bytes));
    return MF_OK;
}

static const mf_component html = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "html",
    .help = "Writes report.html: the findings, pictures and tables in one file of at most 5 MB.",
    .options = MF_OPTIONS({"top_n", MF_OPTION_COUNT, "20",
                           "Bars per bar chart, and rows that a table shows at first; 0 for all."}),
    .needs = MF_NEEDS({"*"}, {"csv_files", NULL, MF_NEED_OPTIONAL},
                      {"llm_analysis", NULL, MF_NEED_OPTIONAL}),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &html)
