/* Slices clockwise from the top, with a legend that gives each one's share. */
#include "axes.h"
#include "panel.h"

#include <math.h>

#define RADIUS 125
#define LEGEND_PITCH 23
#define SHARE_WIDTH 52
/* The legend alone names a slice that is too thin for its figure. */
#define MIN_LABELLED_SHARE 0.045

static void draw_slice(canvas *on, double x, double y, double from_share, double share,
                       uint32_t rgb)
{
    const double from_angle = 2 * M_PI * from_share - M_PI / 2;
    if (share < 1)
        cairo_move_to(on->cairo, x, y);
    cairo_arc(on->cairo, x, y, RADIUS, from_angle, from_angle + 2 * M_PI * share);
    cairo_close_path(on->cairo);
    set_color(on, rgb);
    cairo_fill_preserve(on->cairo);
    set_color(on, PAPER_RGB);
    cairo_set_line_width(on->cairo, 1);
    cairo_stroke(on->cairo);
    if (share < MIN_LABELLED_SHARE)
        return;
    const double middle_angle = from_angle + M_PI * share;
    draw_text(on, x + 0.72 * RADIUS * cos(middle_angle), y + 0.72 * RADIUS * sin(middle_angle),
              mf_format(on->ctx, "%.0f%%", 100 * share), (text_style){ink_on(rgb), ALIGN_CENTER});
}

static void draw_legend(canvas *on, const mf_chart_data *data, double total, box area)
{
    double name_width = 0;
    double value_width = text_width(on, data->value_name);
    for (size_t i = 0; i < data->points.count; i++) {
        name_width = fmax(name_width, text_width(on, data->labels.items[i]) + 1);
        value_width = fmax(value_width,
                           text_width(on, value_text(on->ctx, data, data->points.items[i].value)));
    }
    value_width = fmin(value_width + 1, area.width / 3);
    const double name_x = area.x + SWATCH_SIZE + 6;
    const double figures_width = 2 * LABEL_GAP + value_width + SHARE_WIDTH;
    name_width = fmin(name_width, area.x + area.width - name_x - figures_width);
    const double right = name_x + name_width + figures_width;
    const double value_right = right - SHARE_WIDTH - LABEL_GAP;
    double y = area.y + (area.height - LEGEND_PITCH * (double)data->points.count) / 2;
    draw_text(on, value_right, y, data->value_name,
              (text_style){MUTED_RGB, ALIGN_RIGHT, value_width});
    for (size_t i = 0; i < data->points.count; i++) {
        const double value = data->points.items[i].value;
        y += LEGEND_PITCH;
        fill_box(on, (box){area.x, y - SWATCH_SIZE / 2.0, SWATCH_SIZE, SWATCH_SIZE},
                 data->series.items[i].rgb);
        draw_text(on, name_x, y, data->labels.items[i],
                  (text_style){INK_RGB, ALIGN_LEFT, name_width});
        draw_text(on, value_right, y, value_text(on->ctx, data, value),
                  (text_style){INK_RGB, ALIGN_RIGHT, value_width});
        draw_text(on, right, y, mf_format(on->ctx, "%.1f%%", 100 * value / total),
                  (text_style){INK_RGB, ALIGN_RIGHT});
    }
}

static double pie_height(canvas *on, const mf_chart_data *data, double width)
{
    (void)on;
    (void)width;
    return fmax(2 * RADIUS + 8, LEGEND_PITCH * (double)(data->points.count + 1));
}

static void draw_pie(canvas *on, const mf_chart_data *data, box area)
{
    double total = 0;
    for (size_t i = 0; i < data->points.count; i++)
        total += data->points.items[i].value;
    double from_share = 0;
    for (size_t i = 0; i < data->points.count; i++) {
        const double share = data->points.items[i].value / total;
        draw_slice(on, area.x + RADIUS, area.y + area.height / 2, from_share, share,
                   data->series.items[i].rgb);
        from_share += share;
    }
    const double legend_x = 2 * RADIUS + 24;
    draw_legend(on, data, total,
                (box){area.x + legend_x, area.y, area.width - legend_x, area.height});
}

const panel_kind pie_kind = {12, 12, pie_height, draw_pie};
