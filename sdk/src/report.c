#include "report_cells.h"

#include <moeflow/sdk/report/report.h>
#include <string.h>

const mf_table_decl mf_sections_table = {
    .name = "report_sections",
    .help = "The sections that analyzers ask reports to show.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("order", "", "The place in the report."),
                          MF_STR_COLUMN("title", "The heading."),
                          MF_STR_COLUMN("text", "How to read the section."),
                          MF_STR_COLUMN("table", "The table shown."),
                          MF_STR_COLUMN("columns", "The columns shown; null for all."),
                          MF_STR_COLUMN("sort", "The order of the rows."),
                          MF_INT_COLUMN("row_factor", "", "Rows shown, as a multiple of top_n."),
                          MF_INT_COLUMN("in_prompt", "", "1 when the LLM prompt shows it too."),
                          MF_STR_COLUMN("where", "column=value: the rows shown; null for all.")),
};

const mf_table_decl mf_charts_table = {
    .name = "report_charts",
    .help = "The charts that analyzers ask reports to draw.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("order", "", "The place in the report."),
                          MF_STR_COLUMN("file", "The image that the chart is a panel of."),
                          MF_STR_COLUMN("kind", "How it is drawn."),
                          MF_STR_COLUMN("title", "The heading."),
                          MF_STR_COLUMN("table", "The table drawn."),
                          MF_STR_COLUMN("label", "The columns that name a bar, slice or row."),
                          MF_STR_COLUMN("series", "The columns that name a colour or a column."),
                          MF_STR_COLUMN("value", "The column that gives the size."),
                          MF_STR_COLUMN("note", "The column shown beside each bar."),
                          MF_INT_COLUMN("max_labels", "", "How many labels to draw; 0 for any."),
                          MF_STR_COLUMN("text", "How to read the chart.")),
};

const mf_table_decl mf_colors_table = {
    .name = "report_colors",
    .help = "Fixed colours of chart series.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("series", "The name of a series or slice."),
                          MF_STR_COLUMN("color", "Its colour, as #rrggbb.")),
};

const mf_table_decl mf_titles_table = {
    .name = "report_titles",
    .help = "The headings that analyzers propose for the report; the first is used.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("title", "The heading.")),
};

const mf_table_decl mf_quotes_table = {
    .name = "report_quotes",
    .help = "Source code that sections quote.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("section", "The title of the section."),
                          MF_STR_COLUMN("caption", "Where the lines come from."),
                          MF_STR_COLUMN("text", "The lines.")),
};

void mf_report_title(mf_context *ctx, const char *title)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_titles_table), translated_cell(ctx, title));
}

void mf_report_quote(mf_context *ctx, const mf_quote *quote)
{
    mf_buffer text = mf_buffer_create(ctx);
    mf_put_valid_utf8(&text, quote->text, strlen(quote->text));
    MF_APPEND(ctx, mf_table_create(ctx, &mf_quotes_table), translated_cell(ctx, quote->section),
              mf_cell_text(quote->caption), mf_cell_text(mf_buffer_text(&text)));
    mf_buffer_close(&text);
}

void mf_report_section(mf_context *ctx, const mf_section *section)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_sections_table), mf_cell_int(section->order),
              translated_cell(ctx, section->title), translated_cell(ctx, section->text),
              mf_cell_text(section->table), mf_cell_text(section->columns),
              mf_cell_text(section->sort), mf_cell_int(MF_MAX(section->row_factor, 1)),
              mf_cell_int(section->in_prompt), mf_cell_text(section->where));
}

void mf_report_chart(mf_context *ctx, const mf_chart *chart)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_charts_table), mf_cell_int(chart->order),
              mf_cell_text(chart->file), mf_cell_text(chart->kind),
              translated_cell(ctx, chart->title), mf_cell_text(chart->table),
              mf_cell_text(chart->label), mf_cell_text(chart->series), mf_cell_text(chart->value),
              mf_cell_text(chart->note), mf_cell_int(chart->max_labels),
              translated_cell(ctx, chart->text));
}

void mf_report_color(mf_context *ctx, const char *series, const char *color)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_colors_table), mf_cell_text(series),
              mf_cell_text(color));
}
