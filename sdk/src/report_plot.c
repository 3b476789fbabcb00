#include "report_cells.h"

#include <math.h>
#include <moeflow/sdk/report/report.h>

const mf_table_decl mf_plots_table = {
    .name = "report_plots",
    .help = "The x-y charts that analyzers ask reports to draw.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("order", "", "The place in the report."),
                          MF_STR_COLUMN("file", "The plot's name and image."),
                          MF_STR_COLUMN("title", "The heading."),
                          MF_STR_COLUMN("text", "How to read the plot."),
                          MF_STR_COLUMN("table", "The table that holds its figures."),
                          MF_STR_COLUMN("x_name", "The caption of the x axis."),
                          MF_STR_COLUMN("y_name", "The caption of the y axis."),
                          MF_STR_COLUMN("size_name", "What the area of a point stands for."),
                          MF_INT_COLUMN("is_x_log", "", "1 for a logarithmic x axis."),
                          MF_INT_COLUMN("is_y_log", "", "1 for a logarithmic y axis.")),
};

const mf_table_decl mf_plot_items_table = {
    .name = "report_plot_items",
    .help = "The points, line vertices and marks of the x-y charts.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("file", "The plot."),
                          MF_STR_COLUMN("kind", "point, line or mark."),
                          MF_STR_COLUMN("label", "Its name. The vertices of a line share it."),
                          MF_REAL_COLUMN("x", "", "Its place on the x axis."),
                          MF_REAL_COLUMN("y", "", "Its place on the y axis."),
                          MF_INT_COLUMN("flags", "", "A line's mf_plot_line_flag bits."),
                          MF_STR_COLUMN("series", "A point's colour and legend entry."),
                          MF_REAL_COLUMN("size", "", "A point's area.")),
};

void mf_report_plot(mf_context *ctx, const mf_plot *plot)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_plots_table), mf_cell_int(plot->order),
              mf_cell_text(plot->file), translated_cell(ctx, plot->title),
              translated_cell(ctx, plot->text), mf_cell_text(plot->table),
              translated_cell(ctx, plot->x_name), translated_cell(ctx, plot->y_name),
              translated_cell(ctx, plot->size_name), mf_cell_int(plot->is_x_log),
              mf_cell_int(plot->is_y_log));
}

static void add_item(mf_context *ctx, const char *file, const char *kind, const mf_plot_point *item,
                     uint32_t flags)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_plot_items_table), mf_cell_text(file),
              mf_cell_text(kind), mf_cell_text(item->label), mf_cell_real(item->x),
              mf_cell_real(item->y), mf_cell_int(flags), mf_cell_text(item->series),
              mf_cell_real(item->size));
}

void mf_report_point(mf_context *ctx, const char *file, const mf_plot_point *point)
{
    add_item(ctx, file, "point", point, 0);
}

void mf_report_line(mf_context *ctx, const char *file, const mf_plot_line *line)
{
    for (size_t i = 0; i < line->vertex_count; i++)
        add_item(ctx, file, "line",
                 &(mf_plot_point){NULL, line->label, line->x[i], line->y[i], NAN}, line->flags);
}

void mf_report_mark(mf_context *ctx, const char *file, const char *label, double x, double y)
{
    add_item(ctx, file, "mark", &(mf_plot_point){NULL, label, x, y, NAN}, 0);
}
