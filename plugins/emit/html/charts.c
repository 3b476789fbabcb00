/* Bars, pies, heat maps and x-y plots, as JSON. */
#include "blocks.h"
#include "markup.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define MAX_SERIES 12
#define MAX_STACKS 2048
#define MAX_HEATMAP_SIDE 8192
#define MAX_HEATMAP_CELLS ((size_t)128 * 1024)
#define HEATMAP_CELL_BYTES 8
#define VALUE_DIGITS 4

static void add_notes(mf_context *ctx, mf_texts *notes, const mf_texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        *MF_PUSH(ctx, notes) = more->items[i];
}

static void put_names(mf_buffer *out, const char *kind, const mf_chart_data *data)
{
    put_member(out, "kind", kind);
    put_member(out, "labelName", data->label_name);
    put_member(out, "seriesName", data->series_name);
    put_member(out, "labelColumns", data->label_columns);
    put_member(out, "seriesColumns", data->series_columns);
    put_member(out, "valueName", data->value_name);
    put_member(out, "unit", data->unit);
}

static void put_parts(mf_buffer *out, const mf_chart_view *chart, const mf_chart_data *data)
{
    put_names(out, chart->kind == MF_CHART_PIE ? "pie" : "bars", data);
    put_texts(out, "labels", &data->labels);
    put_series(out, &data->series);
    mf_put(out, "\"parts\":[");
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        mf_putf(out, "[%u,%u,", point->label, point->series);
        put_number(out, point->value, 2 * VALUE_DIGITS);
        if (point->note) {
            mf_put_char(out, ',');
            put_string(out, point->note, MAX_NAME_CHARACTERS);
        }
        mf_put(out, "],");
    }
    close_list(out, "],");
}

/* A heat map in which one cell may stand for several neighbours. */
typedef struct pooled_grid {
    size_t row_step, column_step, row_count, column_count;
} pooled_grid;

static pooled_grid pool_to(const mf_chart_data *data, size_t max_cells)
{
    pooled_grid grid = {1, 1, data->labels.count, data->series.count};
    while (grid.row_count * grid.column_count > MF_MAX(max_cells, 1)) {
        if (grid.row_count > grid.column_count)
            grid.row_step *= 2;
        else
            grid.column_step *= 2;
        grid.row_count = (data->labels.count + grid.row_step - 1) / grid.row_step;
        grid.column_count = (data->series.count + grid.column_step - 1) / grid.column_step;
    }
    return grid;
}

static mf_texts pooled_names(mf_context *ctx, const mf_texts *names, size_t step)
{
    mf_texts pooled = {0};
    for (size_t i = 0; i < names->count; i += step) {
        const size_t last = MF_MIN(i + step, names->count) - 1;
        *MF_PUSH(ctx, &pooled) =
            last > i ? mf_format(ctx, "%s .. %s", names->items[i], names->items[last])
                     : names->items[i];
    }
    return pooled;
}

/* A pooled cell takes the value that is farthest from the mean, so that no outlier is hidden. */
static void put_grid(mf_buffer *out, const mf_chart_data *data, const pooled_grid *grid)
{
    mf_context *ctx = out->ctx;
    const size_t cell_count = grid->row_count * grid->column_count;
    double *cells = MF_NEW(ctx, double, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        cells[i] = NAN;
    double mean = 0;
    for (size_t i = 0; i < data->points.count; i++)
        mean += data->points.items[i].value / (double)data->points.count;
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        double *cell = &cells[point->label / grid->row_step * grid->column_count +
                              point->series / grid->column_step];
        if (isnan(*cell) || fabs(point->value - mean) > fabs(*cell - mean))
            *cell = point->value;
    }
    mf_texts series_names = {0};
    for (size_t i = 0; i < data->series.count; i++)
        *MF_PUSH(ctx, &series_names) = data->series.items[i].name;
    const mf_texts rows = pooled_names(ctx, &data->labels, grid->row_step);
    const mf_texts columns = pooled_names(ctx, &series_names, grid->column_step);
    put_names(out, "heatmap", data);
    put_texts(out, "rows", &rows);
    put_texts(out, "columns", &columns);
    mf_put(out, "\"cells\":[");
    for (size_t i = 0; i < cell_count; i++) {
        put_number(out, cells[i], VALUE_DIGITS);
        mf_put_char(out, ',');
    }
    close_list(out, "],");
    mf_free(ctx, cells);
}

static void write_heatmap(mf_buffer *out, const mf_chart_data *data, size_t budget_bytes,
                          mf_texts *notes)
{
    const size_t start_bytes = out->size_bytes;
    size_t max_cells = MF_MIN(budget_bytes / HEATMAP_CELL_BYTES, MAX_HEATMAP_CELLS);
    pooled_grid grid;
    do {
        out->size_bytes = start_bytes;
        grid = pool_to(data, max_cells);
        put_grid(out, data, &grid);
        max_cells = grid.row_count * grid.column_count / 2;
    } while (out->size_bytes - start_bytes > budget_bytes && max_cells > 0);
    if (grid.row_step * grid.column_step > 1)
        *MF_PUSH(out->ctx, notes) =
            mf_tr(out->ctx,
                  "Each cell stands for %zu x %zu cells, and shows the one farthest from the mean.",
                  grid.row_step, grid.column_step);
}

static size_t label_limit(const mf_chart_view *chart, size_t top_n)
{
    static const size_t limits[] = {[MF_CHART_BAR] = MAX_STACKS,
                                    [MF_CHART_STACKED] = MAX_STACKS,
                                    [MF_CHART_PIE] = MAX_SERIES,
                                    [MF_CHART_HEATMAP] = MAX_HEATMAP_SIDE};
    return mf_chart_label_limit(chart, limits[chart->kind], top_n);
}

void write_chart(mf_buffer *out, const report_page *page, const block *self, size_t budget_bytes,
                 mf_texts *notes)
{
    mf_context *ctx = out->ctx;
    const mf_chart_view *chart = self->chart;
    size_t max_labels = label_limit(chart, page->top_n);
    mf_chart_data data = {0};
    if (chart->kind == MF_CHART_HEATMAP) {
        data = mf_chart_data_of(ctx, chart, max_labels, MAX_HEATMAP_SIDE);
        write_heatmap(out, &data, budget_bytes, notes);
    } else {
        const size_t start_bytes = out->size_bytes;
        do {
            out->size_bytes = start_bytes;
            data = mf_chart_data_of(ctx, chart, max_labels, MAX_SERIES);
            put_parts(out, chart, &data);
            max_labels = data.labels.count / 2;
        } while (out->size_bytes - start_bytes > budget_bytes && max_labels > 0);
    }
    add_notes(ctx, notes, &data.omissions);
    mf_free(ctx, data.points.items);
}

static void put_numbers(mf_buffer *out, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_number(out, values[i], VALUE_DIGITS);
        mf_put_char(out, ',');
    }
}

static void put_place(mf_buffer *out, mf_place at)
{
    put_numbers(out, (const double[]){at.x, at.y}, 2);
}

static void put_ticks(mf_buffer *out, const char *key, const mf_plot_ticks *ticks)
{
    mf_putf(out, "\"%s\":[", key);
    for (size_t i = 0; i < ticks->count; i++) {
        mf_put_char(out, '[');
        put_numbers(out, &ticks->items[i].share, 1);
        put_string(out, ticks->items[i].text, MAX_NAME_CHARACTERS);
        mf_put(out, "],");
    }
    close_list(out, "],");
}

static void put_lines_and_marks(mf_buffer *out, const mf_plot_data *data)
{
    mf_put(out, "\"lines\":[");
    for (size_t i = 0; i < data->lines.count; i++) {
        const mf_placed_line *line = &data->lines.items[i];
        mf_putf(out, "{\"color\":\"#%06x\",\"isDashed\":%d,", (unsigned)line->rgb, line->is_dashed);
        put_member(out, "label", line->label);
        mf_put(out, "\"vertices\":[");
        for (size_t j = 0; j < line->vertices.count; j++) {
            mf_put_char(out, '[');
            put_place(out, line->vertices.items[j]);
            close_list(out, "],");
        }
        close_list(out, "]},");
    }
    close_list(out, "],\"marks\":[");
    for (size_t i = 0; i < data->marks.count; i++) {
        mf_put_char(out, '[');
        put_place(out, data->marks.items[i].at);
        put_string(out, data->marks.items[i].label, MAX_NAME_CHARACTERS);
        mf_put(out, "],");
    }
    close_list(out, "],");
}

void write_plot(mf_buffer *out, const report_page *page, const block *self, size_t budget_bytes,
                mf_texts *notes)
{
    (void)page;
    mf_context *ctx = out->ctx;
    const mf_plot_data *data = self->plot;
    const size_t end_bytes = out->size_bytes + budget_bytes;
    put_member(out, "kind", "plot");
    put_member(out, "xName", data->plot.x_name);
    put_member(out, "yName", data->plot.y_name);
    put_member(out, "sizeName", data->plot.size_name);
    put_ticks(out, "xTicks", &data->x_ticks);
    put_ticks(out, "yTicks", &data->y_ticks);
    put_series(out, &data->series);
    put_lines_and_marks(out, data);
    mf_put(out, "\"points\":[");
    size_t count = 0;
    for (; count < data->points.count && out->size_bytes < end_bytes; count++) {
        const mf_placed_point *placed = &data->points.items[count];
        const mf_plot_point *point = &placed->point;
        mf_putf(out, "[%u,", placed->series);
        put_place(out, placed->at);
        put_numbers(out, (const double[]){placed->radius, point->x, point->y, point->size}, 4);
        put_string(out, point->label, MAX_NAME_CHARACTERS);
        mf_put(out, "],");
    }
    close_list(out, "],");
    add_notes(ctx, notes, &data->notes);
    if (count < data->points.count)
        *MF_PUSH(ctx, notes) =
            mf_tr(ctx, "Showing the largest %zu of %zu points.", count, data->points.count);
}
