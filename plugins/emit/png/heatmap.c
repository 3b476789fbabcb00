/* A row per label and a column per series. The colour scale includes 0, so that the noise of a
 * healthy run does not look like a pattern. */
#include "axes.h"
#include "panel.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define ROW_PITCH 24
#define MAX_COLUMN_PITCH 160
#define MAX_COLUMNS 1024
#define MAX_COLUMN_LABEL_WIDTH 170
#define MAX_CELLS_WITH_VALUES 400
#define KEY_WIDTH 400
#define KEY_HEIGHT (3 * LINE_HEIGHT)
#define NO_VALUE_RGB 0xe9ebeeU

typedef struct grid {
    box cells; /* relative to the plot */
    double column_pitch, row_pitch;
    size_t column_step; /* between labels */
    bool has_upward_labels;
    double column_labels_height;
} grid;

/* From pale yellow to dark blue: it darkens steadily, so it also reads without colour vision. */
static uint32_t heat_color(double fraction)
{
    static const uint32_t stops[] = {0xfffbd6, 0xbfe5b0, 0x41b0c0, 0x2560a8, 0x0b1d58};
    const size_t last = MF_COUNT_OF(stops) - 1;
    const double place = fmin(fmax(fraction, 0), 1) * (double)last;
    const size_t below = MF_MIN((size_t)place, last - 1);
    uint32_t rgb = 0;
    for (int shift = 0; shift <= 16; shift += 8) {
        const double from = stops[below] >> shift & 0xff;
        const double to = stops[below + 1] >> shift & 0xff;
        rgb |= (uint32_t)(from + (to - from) * (place - (double)below)) << shift;
    }
    return rgb;
}

static grid plan_grid(canvas *on, const mf_chart_data *data, double width)
{
    const double column_count = (double)data->series.count;
    grid plan = {.cells.height = rows_height(data->labels.count, ROW_PITCH)};
    plan.row_pitch = plan.cells.height / (double)data->labels.count;
    plan.cells.x = row_labels_width(on, data, plan.cells.height, width * 0.2);
    plan.column_pitch = fmin(floor((width - plan.cells.x) / column_count), MAX_COLUMN_PITCH);
    plan.cells.width = plan.column_pitch * column_count;
    plan.column_step = label_step(plan.column_pitch, LINE_HEIGHT - 5);
    double label_width = 0;
    for (size_t i = 0; i < data->series.count; i += plan.column_step)
        label_width = fmax(label_width, text_width(on, data->series.items[i].name));
    plan.has_upward_labels = label_width + 4 > plan.column_pitch * (double)plan.column_step;
    plan.column_labels_height = plan.has_upward_labels
                                    ? fmin(label_width + 1, MAX_COLUMN_LABEL_WIDTH) + 6
                                    : LINE_HEIGHT + 4;
    plan.cells.y = KEY_HEIGHT;
    return plan;
}

static uint32_t color_of(const scale *key, double value)
{
    return heat_color((value - key->low) / (key->high - key->low));
}

/* One pixel per cell, stretched: far faster than a rectangle each, and small in a vector file. */
static void draw_cells(canvas *on, const mf_chart_data *data, const scale *key, box area)
{
    const size_t width = data->series.count;
    const size_t height = data->labels.count;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    if (!pixels)
        mf_panic(on->ctx, "out of memory");
    const size_t stride = (size_t)cairo_image_surface_get_stride(image) / sizeof *pixels;
    for (size_t i = 0; i < stride * height; i++)
        pixels[i] = NO_VALUE_RGB;
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        pixels[point->label * stride + point->series] = color_of(key, point->value);
    }
    cairo_surface_mark_dirty(image);
    cairo_save(on->cairo);
    cairo_translate(on->cairo, area.x, area.y);
    cairo_scale(on->cairo, area.width / (double)width, area.height / (double)height);
    cairo_set_source_surface(on->cairo, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(on->cairo), CAIRO_FILTER_NEAREST);
    cairo_pattern_set_extend(cairo_get_source(on->cairo), CAIRO_EXTEND_PAD);
    cairo_rectangle(on->cairo, 0, 0, (double)width, (double)height);
    cairo_fill(on->cairo);
    cairo_restore(on->cairo);
    cairo_surface_destroy(image);
}

static void draw_cell_values(canvas *on, const mf_chart_data *data, const scale *key,
                             const grid *plan)
{
    if (data->points.count > MAX_CELLS_WITH_VALUES || plan->row_pitch < LINE_HEIGHT - 4 ||
        plan->column_pitch < 3 * LINE_HEIGHT)
        return;
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        draw_text(on, plan->cells.x + plan->column_pitch * (point->series + 0.5),
                  plan->cells.y + plan->row_pitch * (point->label + 0.5),
                  mf_display_number(on->ctx, point->value),
                  (text_style){ink_on(color_of(key, point->value)), ALIGN_CENTER});
    }
}

static void draw_column_labels(canvas *on, const mf_chart_data *data, const grid *plan)
{
    const double top = plan->cells.y + plan->cells.height;
    for (size_t i = 0; i < data->series.count; i += plan->column_step) {
        const double x = plan->cells.x + plan->column_pitch * ((double)i + 0.5);
        if (plan->column_step > 1)
            fill_box(on, (box){floor(x), top, 1, 4}, MUTED_RGB);
        if (plan->has_upward_labels)
            draw_text(
                on, x, top + 6, data->series.items[i].name,
                (text_style){INK_RGB, ALIGN_RIGHT, MAX_COLUMN_LABEL_WIDTH, .is_upward = true});
        else
            draw_text(on, x, top + 4 + LINE_HEIGHT / 2.0, data->series.items[i].name,
                      (text_style){INK_RGB, ALIGN_CENTER});
    }
    draw_text(on, plan->cells.x + plan->cells.width / 2,
              top + plan->column_labels_height + LINE_HEIGHT / 2.0 + 2, data->series_name,
              (text_style){MUTED_RGB, ALIGN_CENTER});
}

/* The largest cell is named, since thin rows do not all have a label. */
static void draw_key(canvas *on, const mf_chart_data *data, const scale *key,
                     const mf_chart_point *largest, box area)
{
    mf_context *ctx = on->ctx;
    for (int x = 0; x < KEY_WIDTH; x += 4)
        fill_box(on, (box){key->x + x, area.y + 2, 4, LINE_HEIGHT - 4},
                 heat_color((x + 2.0) / KEY_WIDTH));
    draw_ticks(on, key, area.y + 1.5 * LINE_HEIGHT, 2);
    const double x = key->x + key->width + 2 * LINE_HEIGHT;
    const text_style style = {MUTED_RGB, ALIGN_LEFT, area.x + area.width - x};
    draw_text(on, x, area.y + LINE_HEIGHT / 2.0, value_caption(ctx, data), style);
    draw_text(on, x, area.y + 1.5 * LINE_HEIGHT,
              mf_tr(ctx, "The largest value is %s, in row %s and column %s.",
                    value_text(ctx, data, largest->value),
                    mf_shorten(ctx, data->labels.items[largest->label], 30),
                    mf_shorten(ctx, data->series.items[largest->series].name, 30)),
              style);
}

static double heatmap_height(canvas *on, const mf_chart_data *data, double width)
{
    const grid plan = plan_grid(on, data, width);
    return plan.cells.y + plan.cells.height + plan.column_labels_height + LINE_HEIGHT + 2;
}

static void draw_heatmap(canvas *on, const mf_chart_data *data, box area)
{
    grid plan = plan_grid(on, data, area.width);
    const double labels_width = plan.cells.x;
    plan.cells.x += area.x;
    plan.cells.y += area.y;
    const mf_chart_point *largest = &data->points.items[0];
    double low = 0;
    for (size_t i = 0; i < data->points.count; i++) {
        low = fmin(low, data->points.items[i].value);
        if (data->points.items[i].value > largest->value)
            largest = &data->points.items[i];
    }
    const scale key = scale_create(low, largest->value, plan.cells.x, KEY_WIDTH);
    draw_key(on, data, &key, largest, area);
    draw_cells(on, data, &key, plan.cells);
    draw_cell_values(on, data, &key, &plan);
    draw_row_labels(on, data, (box){area.x, plan.cells.y, labels_width, plan.cells.height});
    draw_column_labels(on, data, &plan);
}

const panel_kind heatmap_kind = {MAX_ROWS, MAX_COLUMNS, heatmap_height, draw_heatmap};
