#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/report/workbook.h>

const mf_table_decl mf_sheets_table = {
    .name = "workbook_sheets",
    .help = "The sheets that analyzers ask workbooks to hold.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("order", "", "The place in the workbook."),
                          MF_STR_COLUMN("name", "The sheet's name."),
                          MF_STR_COLUMN("table", "The table shown."),
                          MF_STR_COLUMN("columns", "The columns and their headings; null for all."),
                          MF_STR_COLUMN("sort", "The order of the rows.")),
};

const mf_table_decl mf_sheet_charts_table = {
    .name = "workbook_charts",
    .help = "The bar charts that analyzers ask workbooks to draw.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("sheet", "The sheet whose cells are drawn."),
                          MF_STR_COLUMN("title", "The heading."),
                          MF_STR_COLUMN("label", "The column that names a bar."),
                          MF_STR_COLUMN("value", "The column that gives its length."),
                          MF_INT_COLUMN("max_labels", "", "How many of the largest; 0 for any."),
                          MF_STR_COLUMN("where", "The column that picks the rows; null for all."),
                          MF_STR_COLUMN("equals", "What that column reads in the rows drawn.")),
};

const mf_table_decl mf_workbook_wanted_table = {
    .name = "workbook_wanted",
    .help = "Present when the run writes a workbook.",
    .flags = MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("emitter", "The emitter that writes it.")),
};

bool mf_workbook_is_wanted(mf_context *ctx)
{
    return mf_table_find(ctx, mf_workbook_wanted_table.name) != NULL;
}

void mf_workbook_sheet(mf_context *ctx, const mf_sheet *sheet)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_sheets_table), mf_cell_int(sheet->order),
              mf_cell_text(sheet->name), mf_cell_text(sheet->table), mf_cell_text(sheet->columns),
              mf_cell_text(sheet->sort));
}

void mf_workbook_chart(mf_context *ctx, const mf_sheet_chart *chart)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_sheet_charts_table), mf_cell_text(chart->sheet),
              mf_cell_text(chart->title ? ctx->host->translate(ctx, chart->title) : NULL),
              mf_cell_text(chart->label), mf_cell_text(chart->value),
              mf_cell_int(chart->max_labels), mf_cell_text(chart->where),
              mf_cell_text(chart->equals));
}
