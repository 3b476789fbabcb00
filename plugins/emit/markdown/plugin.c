/* report.md and statistical_summary.md. */
#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/report/markdown.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A small `top_n` is meant for tables, and hides no finding below this count. */
#define MIN_FINDINGS 20
#define MAX_HIGHLIGHT_CHARACTERS 1200

typedef struct report {
    mf_outline outline;
    mf_finding_views findings;
    mf_story story;
    size_t top_n;
} report;

static void put_link_target(mf_buffer *out, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    for (; *path; path++) {
        if (strchr(plain, *path))
            mf_put_char(out, *path);
        else
            mf_putf(out, "%%%02X", (unsigned)(unsigned char)*path);
    }
}

static bool is_image_shown(mf_context *ctx, const report *all, const char *file)
{
    const char *dot = strrchr(file, '.');
    return mf_shows_picture(ctx, &all->outline,
                            dot ? mf_copy_text(ctx, file, (size_t)(dot - file)) : file);
}

/* `image_folder` is NULL for a report that lies beside its images. */
static void put_images(mf_buffer *out, const report *all, const char *image_folder)
{
    mf_context *ctx = out->ctx;
    const mf_table *images = mf_table_find(ctx, mf_chart_files_table.name);
    for (size_t row = 0, shown_count = 0; images && row < images->row_count; row++) {
        const char *file = mf_text(ctx, mf_strs(ctx, images, "file")[row]);
        const char *title = mf_text(ctx, mf_strs(ctx, images, "title")[row]);
        if (!is_image_shown(ctx, all, file))
            continue;
        if (shown_count++ == 0)
            mf_put_markdown_heading(out, 2, mf_tr(ctx, "Visualizations"));
        mf_start_markdown_block(out);
        mf_put(out, "![");
        /* A bracket without its partner would end the description. */
        mf_put_markdown_text(out, strpbrk(title, "[]") ? "" : title);
        mf_put(out, "](");
        put_link_target(out, image_folder ? mf_path_join(ctx, image_folder, file) : file);
        mf_put(out, ")\n");
    }
}

static void put_highlights(mf_buffer *out, int level, const mf_table *highlights)
{
    mf_context *ctx = out->ctx;
    const mf_str *texts = mf_find_strs(highlights, "text");
    mf_put_markdown_heading(out, level, mf_tr(ctx, "Statistical Highlights"));
    if (!texts || highlights->row_count == 0) {
        mf_put_markdown_paragraph(out, mf_tr(ctx, "No data."));
        return;
    }
    mf_start_markdown_block(out);
    for (size_t row = 0; row < highlights->row_count; row++) {
        mf_put(out, "- ");
        mf_put_markdown_text(out,
                             mf_shorten(ctx, mf_text(ctx, texts[row]), MAX_HIGHLIGHT_CHARACTERS));
        mf_put_char(out, '\n');
    }
}

static void put_llm_analysis(mf_buffer *out)
{
    mf_context *ctx = out->ctx;
    const mf_table *answer = mf_table_find(ctx, mf_llm_analysis_table.name);
    if (!answer || answer->row_count == 0)
        return;
    const char *analysis = mf_text(ctx, mf_strs(ctx, answer, "analysis")[0]);
    mf_put_markdown_heading(out, 2, mf_tr(ctx, "LLM Analysis"));
    if (*analysis) {
        mf_put_markdown_paragraph(
            out, mf_tr(ctx, "A language model wrote this from llm_prompt.md. Check it against the "
                            "tables."));
        mf_put_markdown_foreign(out, analysis);
    } else {
        mf_put_markdown_paragraph(
            out, mf_tr(ctx,
                       "The LLM gave no analysis (status: %s). The prompt is in llm_prompt.md and "
                       "the details are in llm_analysis_meta.json.",
                       mf_text(ctx, mf_strs(ctx, answer, "status")[0])));
    }
}

static void put_sections(mf_buffer *out, const report *all, bool is_overview)
{
    for (size_t i = 0; i < all->outline.sections.count; i++) {
        const mf_section_view *section = &all->outline.sections.items[i];
        if (section->is_overview == is_overview && !section->is_listed)
            mf_put_markdown_section(out, 2, section, all->top_n);
    }
}

static void put_line(mf_buffer *out, const char *title, const char *text)
{
    mf_put(out, "- ");
    mf_put_markdown_text(out, mf_shorten(out->ctx, mf_format(out->ctx, "%s: %s", title, text),
                                         MAX_HIGHLIGHT_CHARACTERS));
    mf_put_char(out, '\n');
}

/* A table that has no file keeps its first sentence, which is all that the reader can get. */
static void list_section(mf_buffer *out, const mf_section_view *section)
{
    mf_context *ctx = out->ctx;
    const char *text = section->paragraphs.count > 0 ? section->paragraphs.items[0] : NULL;
    if (section->csv_file && section->row_count > 0)
        put_line(out, section->title,
                 mf_format(ctx, "%s (%s)", section->csv_file,
                           mf_tr(ctx, "Rows: %zu", section->row_count)));
    else if (text && (!section->table || section->order < MF_ORDER_DETAIL))
        put_line(out, section->title, text);
    else if (section->row_count > 0)
        put_line(out, section->title, "report.html");
}

/* What a brief report does not show. */
static void put_list(mf_buffer *out, const report *all)
{
    mf_context *ctx = out->ctx;
    mf_put_markdown_heading(out, 2, mf_tr(ctx, "More Tables"));
    mf_start_markdown_block(out);
    for (size_t i = 0; i < all->outline.sections.count; i++) {
        if (all->outline.sections.items[i].is_listed)
            list_section(out, &all->outline.sections.items[i]);
    }
    const mf_table *images = mf_table_find(ctx, mf_chart_files_table.name);
    for (size_t row = 0; images && row < images->row_count; row++) {
        const char *file = mf_text(ctx, mf_strs(ctx, images, "file")[row]);
        if (!is_image_shown(ctx, all, file))
            put_line(out, mf_text(ctx, mf_strs(ctx, images, "title")[row]), file);
    }
    if (mf_table_find(ctx, "highlights"))
        put_line(out, mf_tr(ctx, "Statistical Highlights"), "statistical_summary.md");
}

static mf_status write_report(mf_buffer out, const report *all, const char *image_folder)
{
    const mf_table *highlights = mf_table_find(out.ctx, "highlights");
    mf_put_markdown_heading(&out, 1, all->outline.title);
    mf_put_markdown_failures(&out, &all->findings, SIZE_MAX);
    mf_put_markdown_heading(&out, 2, mf_tr(out.ctx, "Automatic Diagnosis"));
    mf_put_markdown_findings(&out, &all->findings,
                             all->top_n == 0 ? SIZE_MAX : MF_MAX(all->top_n, MIN_FINDINGS));
    const char *files = mf_files_to_open(out.ctx, &all->findings);
    if (files)
        mf_put_markdown_paragraph(&out, files);
    mf_put_markdown_story(&out, 2, &all->story);
    put_sections(&out, all, true);
    put_images(&out, all, image_folder);
    if (highlights && !all->outline.is_brief)
        put_highlights(&out, 2, highlights);
    put_llm_analysis(&out);
    put_sections(&out, all, false);
    if (all->outline.is_brief)
        put_list(&out, all);
    return mf_buffer_close(&out);
}

static const char *absolute_output_dir(mf_context *ctx)
{
    char *working_dir = MF_NEW(ctx, char, PATH_MAX);
    return getcwd(working_dir, PATH_MAX) ? mf_path_join(ctx, working_dir, ctx->output_dir)
                                         : ctx->output_dir;
}

static bool has_suffix(const char *path, const char *suffix)
{
    return !suffix || (strlen(path) >= strlen(suffix) &&
                       strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0);
}

static mf_status run(mf_context *ctx)
{
    const report all = {.outline = mf_read_outline(ctx),
                        .findings = mf_read_findings(ctx),
                        .story = mf_read_story(ctx),
                        .top_n = (size_t)mf_option_int(ctx, "top_n")};
    MF_TRY(write_report(mf_buffer_open(ctx, "report.md", MF_FILE_REPORT), &all, NULL));
    const char *copy_path = mf_option_text(ctx, "file");
    if (copy_path && *copy_path && has_suffix(copy_path, mf_option_text(ctx, "file_suffix")))
        MF_TRY(write_report(mf_buffer_open(ctx, copy_path, MF_FILE_AT_PATH), &all,
                            absolute_output_dir(ctx)));

    const mf_table *highlights = mf_table_find(ctx, "highlights");
    if (!highlights)
        return MF_OK;
    mf_buffer out = mf_buffer_open(ctx, "statistical_summary.md", 0);
    put_highlights(&out, 1, highlights);
    return mf_buffer_close(&out);
}

static const mf_component markdown = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "markdown",
    .help = "Writes report.md, findings first, and statistical_summary.md.",
    .options = MF_OPTIONS({"top_n", MF_OPTION_COUNT, "20", "Rows per table; 0 shows all."},
                          {"file", MF_OPTION_PATH, NULL, "Where to write a copy of the report."},
                          {"file_suffix", MF_OPTION_TEXT, NULL,
                           "Write the copy only when its name ends so, in any letter case."}),
    .needs =
        MF_NEEDS({"*"}, {"csv_files", NULL, MF_NEED_OPTIONAL},
                 {"chart_files", NULL, MF_NEED_OPTIONAL}, {"llm_analysis", NULL, MF_NEED_OPTIONAL}),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &markdown)
