#include "axes.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define TICK_SPACING 90
#define MAX_ROWS_HEIGHT 800.0
#define MIN_LABEL_PITCH 15
#define MAX_LEGEND_NAME_WIDTH 280
#define LEGEND_GAP 22

scale scale_create(double low, double high, double x, double width)
{
    low = fmin(low, 0);
    high = fmax(high, 0);
    return (scale){low, high - low > 1e-300 ? high : 1, x, width};
}

double scale_position(const scale *self, double value)
{
    return self->x + self->width * ((value - self->low) / (self->high - self->low));
}

void draw_ticks(canvas *on, const scale *axis, double y, double grid_height)
{
    const double step =
        mf_round_step((axis->high - axis->low) / fmax(axis->width / TICK_SPACING, 2));
    for (int i = (int)ceil(axis->low / step); i * step <= axis->high + step / 1e6; i++) {
        const double x = scale_position(axis, i * step);
        fill_box(on, (box){x, y - LINE_HEIGHT / 2.0 - grid_height, 1, grid_height},
                 i == 0 ? MUTED_RGB : GRID_RGB);
        draw_text(on, x, y, mf_display_number(on->ctx, i * step),
                  (text_style){MUTED_RGB, ALIGN_CENTER});
    }
}

const char *value_text(mf_context *ctx, const mf_chart_data *data, double value)
{
    const bool is_apart = *data->unit && !mf_equal(data->unit, "%");
    return mf_format(ctx, "%s%s%s", mf_display_number(ctx, value), is_apart ? " " : "", data->unit);
}

const char *value_caption(mf_context *ctx, const mf_chart_data *data)
{
    return *data->unit ? mf_format(ctx, "%s (%s)", data->value_name, data->unit) : data->value_name;
}

double rows_height(size_t row_count, double preferred)
{
    const double count = (double)row_count;
    return count * fmax(fmin(preferred, round(MAX_ROWS_HEIGHT / count)), 1);
}

size_t label_step(double pitch, double size)
{
    /* Ranks and cores come in powers of two. */
    size_t step = 1;
    while ((double)step * pitch < size)
        step *= 2;
    return step;
}

static size_t row_label_step(const mf_chart_data *data, double height)
{
    return label_step(height / (double)data->labels.count, MIN_LABEL_PITCH);
}

double row_labels_width(canvas *on, const mf_chart_data *data, double height, double max_width)
{
    double width = text_width(on, data->label_name);
    const size_t step = row_label_step(data, height);
    for (size_t i = 0; i < data->labels.count && width < max_width; i += step)
        width = fmax(width, text_width(on, data->labels.items[i]));
    return round(fmin(width + 1, max_width)) + LABEL_GAP;
}

void draw_row_labels(canvas *on, const mf_chart_data *data, box area)
{
    const double pitch = area.height / (double)data->labels.count;
    const double right = area.x + area.width - LABEL_GAP;
    const size_t step = row_label_step(data, area.height);
    draw_text(on, right, area.y - LINE_HEIGHT + fmin(pitch / 2, 8), data->label_name,
              (text_style){MUTED_RGB, ALIGN_RIGHT, area.width - LABEL_GAP});
    for (size_t i = 0; i < data->labels.count; i += step) {
        const double y = area.y + pitch * ((double)i + 0.5);
        draw_text(on, right, y, data->labels.items[i],
                  (text_style){INK_RGB, ALIGN_RIGHT, area.width - LABEL_GAP});
        if (step > 1)
            fill_box(on, (box){right + 4, floor(y), LABEL_GAP - 5, 1}, MUTED_RGB);
    }
}

double lay_out_legend(canvas *on, const mf_chart_series_list *list, box area, bool draws)
{
    double x = 0;
    double height = 0;
    for (size_t i = 0; i < list->count; i++) {
        const mf_chart_series *series = &list->items[i];
        if (!*series->name)
            continue;
        const double width =
            SWATCH_SIZE + 6 + fmin(text_width(on, series->name), MAX_LEGEND_NAME_WIDTH);
        if (height == 0 || x + width > area.width) {
            x = 0;
            height += LINE_HEIGHT;
        }
        const double y = area.y + height - LINE_HEIGHT / 2.0;
        if (draws) {
            fill_box(on, (box){area.x + x, y - SWATCH_SIZE / 2.0, SWATCH_SIZE, SWATCH_SIZE},
                     series->rgb);
            draw_text(on, area.x + x + SWATCH_SIZE + 6, y, series->name,
                      (text_style){INK_RGB, ALIGN_LEFT, MAX_LEGEND_NAME_WIDTH});
        }
        x += width + LEGEND_GAP;
    }
    return height;
}
