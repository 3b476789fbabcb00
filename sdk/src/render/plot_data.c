#include "cells.h"
#include "plot_axis.h"

#include <math.h>
#include <moeflow/sdk/general/group.h>

#define MAX_SERIES 12
#define MAX_LINES 32
#define MAX_VERTICES 2000
#define MAX_MARKS 64

/* Darker than the colours of points, so that neither is taken for the other. */
static const uint32_t line_palette[] = {0x22262c, 0x5b4a9e, 0x8a5a14, 0x1b6b6b, 0x8e2f55, 0x56606e};

typedef struct plot_reader {
    mf_context *ctx;
    const mf_table *items;
    const double *xs, *ys, *sizes;
    plot_axis x, y;
    mf_plot_data *data;
} plot_reader;

typedef MF_VECTOR(uint32_t) row_list;

static const char *item_text(const plot_reader *self, const char *column, size_t row)
{
    return text_or(self->ctx, self->items, column, row, "");
}

/* The first `limit` items of a kind that the axes can show, which are widened to hold them. */
static row_list take_rows(plot_reader *self, const uint32_t *order, const char *kind, size_t limit)
{
    mf_context *ctx = self->ctx;
    const mf_str *files = mf_strs(ctx, self->items, "file");
    const mf_str *kinds = mf_strs(ctx, self->items, "kind");
    const mf_str wanted_file = mf_intern(ctx, self->data->plot.file);
    const mf_str wanted_kind = mf_intern(ctx, kind);
    const bool allows_rules = mf_equal(kind, "mark");
    row_list rows = {0};
    size_t fitting_count = 0;
    size_t unfit_count = 0;
    for (size_t i = 0; i < self->items->row_count; i++) {
        const uint32_t row = order ? order[i] : (uint32_t)i;
        if (files[row] != wanted_file || kinds[row] != wanted_kind)
            continue;
        const bool has_x = mf_axis_can_show(&self->x, self->xs[row]);
        const bool has_y = mf_axis_can_show(&self->y, self->ys[row]);
        const bool is_rule =
            allows_rules && (has_x ? isnan(self->ys[row]) : has_y && isnan(self->xs[row]));
        if (!(has_x && has_y) && !is_rule) {
            unfit_count++;
        } else if (fitting_count++ < limit) {
            *MF_PUSH(ctx, &rows) = row;
            mf_axis_include(&self->x, self->xs[row]);
            mf_axis_include(&self->y, self->ys[row]);
        }
    }
    if (fitting_count > limit)
        *MF_PUSH(ctx, &self->data->notes) =
            order ? mf_tr(ctx, "Showing the largest %zu of %zu points.", limit, fitting_count)
                  : mf_tr(ctx, "Showing %zu of %zu marks or line vertices.", limit, fitting_count);
    if (unfit_count > 0)
        *MF_PUSH(ctx, &self->data->notes) =
            mf_tr(ctx, "Values that these axes cannot show: %zu.", unfit_count);
    return rows;
}

static mf_place place_of(const plot_reader *self, size_t row)
{
    return (mf_place){mf_axis_share(&self->x, self->xs[row]),
                      mf_axis_share(&self->y, self->ys[row])};
}

static void place_points(const plot_reader *self, const row_list *rows)
{
    mf_context *ctx = self->ctx;
    mf_plot_data *data = self->data;
    mf_groups names = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < rows->count; i++) {
        const size_t row = rows->items[i];
        const mf_plot_point point = {item_text(self, "series", row), item_text(self, "label", row),
                                     self->xs[row], self->ys[row], self->sizes[row]};
        const uint32_t series = mf_groups_add(&names, MF_KEY(mf_intern(ctx, point.series)));
        if (series == data->series.count && series < MAX_SERIES)
            MF_PUSH(ctx, &data->series)->name = point.series;
        const double area = point.size / self->sizes[rows->items[0]];
        *MF_PUSH(ctx, &data->points) =
            (mf_placed_point){point, place_of(self, row), area > 0 && area <= 1 ? sqrt(area) : 0,
                              MF_MIN(series, MAX_SERIES)};
    }
    mf_choose_colors(ctx, data->series.items, data->series.count);
    if (names.count > MAX_SERIES)
        *MF_PUSH(ctx, &data->series) = mf_other_series(ctx, names.count - MAX_SERIES);
}

/* How many steps lead from `from` to the edge of the plot. */
static double steps_to_edge(double from, double step)
{
    if (step == 0)
        return INFINITY;
    return ((step > 0 ? 1 : 0) - from) / step;
}

static void extend_to_edge(mf_place *end, mf_place neighbour)
{
    const mf_place step = {end->x - neighbour.x, end->y - neighbour.y};
    const double count = fmin(steps_to_edge(end->x, step.x), steps_to_edge(end->y, step.y));
    if (isfinite(count))
        *end = (mf_place){end->x + count * step.x, end->y + count * step.y};
}

static void place_line(const plot_reader *self, const row_list *rows, const uint32_t *members,
                       size_t count)
{
    mf_context *ctx = self->ctx;
    const size_t first_row = rows->items[members[0]];
    const int64_t flags = int_at(self->items, "flags", first_row, 0);
    mf_placed_line line = {.label = item_text(self, "label", first_row),
                           .is_dashed = (flags & MF_LINE_DASHED) != 0,
                           .rgb =
                               line_palette[self->data->lines.count % MF_COUNT_OF(line_palette)]};
    for (size_t i = 0; i < count; i++)
        *MF_PUSH(ctx, &line.vertices) = place_of(self, rows->items[members[i]]);
    if (count < 2)
        return;
    if (flags & MF_LINE_EXTENDS) {
        extend_to_edge(&line.vertices.items[0], line.vertices.items[1]);
        extend_to_edge(&line.vertices.items[count - 1], line.vertices.items[count - 2]);
    }
    *MF_PUSH(ctx, &self->data->lines) = line;
}

static void place_lines(const plot_reader *self, const row_list *rows)
{
    mf_context *ctx = self->ctx;
    const mf_str *labels = mf_strs(ctx, self->items, "label");
    mf_groups names = mf_groups_create(ctx, 1);
    uint32_t *line_of_vertex = MF_NEW(ctx, uint32_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        line_of_vertex[i] = mf_groups_add(&names, MF_KEY(labels[rows->items[i]]));
    const mf_buckets lines = mf_bucket_rows(ctx, line_of_vertex, rows->count, names.count);
    for (size_t i = 0; rows->items && i < MF_MIN(lines.count, MAX_LINES); i++)
        place_line(self, rows, mf_bucket(&lines, i), mf_bucket_size(&lines, i));
    if (lines.count > MAX_LINES)
        *MF_PUSH(ctx, &self->data->notes) =
            mf_tr(ctx, "Showing the first %d of %zu lines.", MAX_LINES, lines.count);
}

static void lay_out(mf_context *ctx, const mf_table *items, const uint32_t *largest_first,
                    mf_plot_data *data)
{
    plot_reader self = {.ctx = ctx,
                        .items = items,
                        .xs = mf_reals(ctx, items, "x"),
                        .ys = mf_reals(ctx, items, "y"),
                        .sizes = mf_reals(ctx, items, "size"),
                        .x = mf_axis_create(data->plot.is_x_log),
                        .y = mf_axis_create(data->plot.is_y_log),
                        .data = data};
    const row_list points = take_rows(&self, largest_first, "point", MF_MAX_PLOT_POINTS);
    const row_list vertices = take_rows(&self, NULL, "line", MAX_VERTICES);
    const row_list marks = take_rows(&self, NULL, "mark", MAX_MARKS);
    if (data->plot.size_name && points.count > 0)
        *MF_PUSH(ctx, &data->notes) =
            mf_tr(ctx, "The area of a point shows: %s", data->plot.size_name);
    data->x_ticks = mf_axis_settle(ctx, &self.x);
    data->y_ticks = mf_axis_settle(ctx, &self.y);
    place_points(&self, &points);
    place_lines(&self, &vertices);
    for (size_t i = 0; i < marks.count; i++)
        *MF_PUSH(ctx, &data->marks) = (mf_placed_mark){item_text(&self, "label", marks.items[i]),
                                                       place_of(&self, marks.items[i])};
}

static mf_plot declared_plot(mf_context *ctx, const mf_table *declared, size_t row)
{
    const char *file = text_or(ctx, declared, "file", row, "plot");
    return (mf_plot){.order = (int)int_at(declared, "order", row, MF_ORDER_DETAIL),
                     .file = file,
                     .title = text_or(ctx, declared, "title", row, file),
                     .text = text_at(ctx, declared, "text", row),
                     .table = text_at(ctx, declared, "table", row),
                     .x_name = text_or(ctx, declared, "x_name", row, ""),
                     .y_name = text_or(ctx, declared, "y_name", row, ""),
                     .size_name = text_at(ctx, declared, "size_name", row),
                     .is_x_log = int_at(declared, "is_x_log", row, 0) != 0,
                     .is_y_log = int_at(declared, "is_y_log", row, 0) != 0};
}

mf_plots mf_read_plots(mf_context *ctx)
{
    mf_plots plots = {0};
    const mf_table *declared = mf_table_find(ctx, mf_plots_table.name);
    const mf_table *items = mf_table_find(ctx, mf_plot_items_table.name);
    if (!declared || !items)
        return plots;
    const uint32_t *rows = mf_table_order(ctx, declared, "order");
    const uint32_t *largest_first = mf_table_order(ctx, items, "-size");
    mf_groups files = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < declared->row_count; i++) {
        mf_plot_data data = {.plot = declared_plot(ctx, declared, rows[i])};
        const size_t file_count = files.count;
        if (mf_groups_add(&files, MF_KEY(mf_intern(ctx, data.plot.file))) < file_count)
            continue;
        lay_out(ctx, items, largest_first, &data);
        if (data.points.count + data.lines.count > 0)
            *MF_PUSH(ctx, &plots) = data;
    }
    return plots;
}
