/* Horizontal bars. A plain bar is a stack of one. */
#include "axes.h"
#include "panel.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define ROW_PITCH 26
#define MAX_ROW_PITCH 64
#define MIN_PITCH_FOR_VALUES 15
#define AXIS_HEIGHT (2 * LINE_HEIGHT + 4)
#define MAX_NOTE_CHARACTERS 28

/* Positive parts stack to the right of 0, negative ones to the left. */
typedef struct stack {
    double low, high;
    const char *note;
} stack;

static stack *measure_stacks(mf_context *ctx, const mf_chart_data *data)
{
    stack *stacks = MF_NEW(ctx, stack, data->labels.count);
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        stack *bar = &stacks[point->label];
        *(point->value < 0 ? &bar->low : &bar->high) += point->value;
        bar->note = point->note;
    }
    return stacks;
}

static const char *end_text(mf_context *ctx, const mf_chart_data *data, const stack *bar)
{
    const char *total = value_text(ctx, data, bar->low + bar->high);
    if (!bar->note)
        return total;
    return mf_format(ctx, "%s (%s)", total, mf_shorten(ctx, bar->note, MAX_NOTE_CHARACTERS));
}

static void draw_parts(canvas *on, const mf_chart_data *data, const scale *axis, box plot)
{
    const double pitch = plot.height / (double)data->labels.count;
    const double gap = pitch >= 4 ? ceil(pitch / 4) : 0;
    stack *drawn = MF_NEW(on->ctx, stack, data->labels.count);
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        double *end = point->value < 0 ? &drawn[point->label].low : &drawn[point->label].high;
        const double from_x = scale_position(axis, *end);
        *end += point->value;
        fill_box(on,
                 (box){from_x, plot.y + pitch * point->label + floor(gap / 2),
                       scale_position(axis, *end) - from_x, pitch - gap},
                 data->series.items[point->series].rgb);
    }
    mf_free(on->ctx, drawn);
}

static void draw_plot(canvas *on, const mf_chart_data *data, box plot)
{
    const double pitch = plot.height / (double)data->labels.count;
    const bool shows_values = pitch >= MIN_PITCH_FOR_VALUES;
    const stack *stacks = measure_stacks(on->ctx, data);
    stack range = {0};
    double end_width = 2 * LINE_HEIGHT;
    for (size_t i = 0; i < data->labels.count; i++) {
        range = (stack){fmin(range.low, stacks[i].low), fmax(range.high, stacks[i].high)};
        if (shows_values)
            end_width = fmax(end_width, text_width(on, end_text(on->ctx, data, &stacks[i])) + 1);
    }
    end_width = fmin(end_width, plot.width / 2);
    const scale axis = scale_create(range.low, range.high, plot.x, plot.width - end_width - 6);
    const double ticks_y = plot.y + plot.height + 4 + LINE_HEIGHT / 2.0;
    draw_ticks(on, &axis, ticks_y, plot.height + 4);
    draw_text(on, axis.x + axis.width / 2, ticks_y + LINE_HEIGHT, value_caption(on->ctx, data),
              (text_style){MUTED_RGB, ALIGN_CENTER, axis.width});
    draw_parts(on, data, &axis, plot);
    for (size_t i = 0; shows_values && i < data->labels.count; i++)
        draw_text(on, scale_position(&axis, stacks[i].high) + 6, plot.y + pitch * ((double)i + 0.5),
                  end_text(on->ctx, data, &stacks[i]),
                  (text_style){INK_RGB, ALIGN_LEFT, end_width});
}

/* A legend that repeats the row labels says nothing. */
static bool needs_legend(const mf_chart_data *data)
{
    return !mf_equal(data->series_name, data->label_name);
}

static double bars_height(canvas *on, const mf_chart_data *data, double width)
{
    const double legend_height =
        needs_legend(data) ? lay_out_legend(on, &data->series, (box){.width = width}, false) : 0;
    return legend_height + LINE_HEIGHT + 8 + rows_height(data->labels.count, ROW_PITCH) +
           AXIS_HEIGHT;
}

static void draw_bars(canvas *on, const mf_chart_data *data, box area)
{
    const double top =
        (needs_legend(data) ? lay_out_legend(on, &data->series, area, true) : 0) + LINE_HEIGHT + 8;
    /* Beside a taller panel the bars grow to use the room. */
    const double count = (double)data->labels.count;
    const double height =
        count * fmin(floor((area.height - top - AXIS_HEIGHT) / count), MAX_ROW_PITCH);
    const double labels_width = row_labels_width(on, data, height, area.width * 0.4);
    draw_row_labels(on, data, (box){area.x, area.y + top, labels_width, height});
    draw_plot(on, data,
              (box){area.x + labels_width, area.y + top, area.width - labels_width, height});
}

const panel_kind bar_kind = {MAX_ROWS, 12, bars_height, draw_bars};
const panel_kind stacked_kind = {MAX_ROWS, 12, bars_height, draw_bars};
