#include "plot.h"

#include "axes.h"
#include "figure.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>

#define Y_AXIS_WIDTH 96
#define X_AXIS_HEIGHT (2 * LINE_HEIGHT + 10)
#define MINOR_GRID_RGB 0xf3f4f6U
#define MIN_RADIUS 3.5
#define MAX_RADIUS 24
#define MARK_RADIUS 5
#define LABEL_HEIGHT 16
#define MAX_AVOIDED_POINTS 100
#define MAX_LABEL_STEPS 7
#define MAX_POINT_LABELS 8
#define MAX_LABEL_CHARACTERS 48

typedef struct plotter {
    canvas *on;
    const mf_plot_data *data;
    box area;
    MF_VECTOR(box) taken; /* by labels */
    bool may_cover_points;
} plotter;

static mf_place pixel_of(const plotter *self, mf_place at)
{
    return (mf_place){self->area.x + at.x * self->area.width,
                      self->area.y + (1 - at.y) * self->area.height};
}

static void draw_axes(const plotter *self)
{
    canvas *on = self->on;
    const box area = self->area;
    const double bottom = area.y + area.height;
    for (size_t i = 0; i < self->data->x_ticks.count; i++) {
        const mf_plot_tick *tick = &self->data->x_ticks.items[i];
        const double x = area.x + tick->share * area.width;
        fill_box(on, (box){x, area.y, 1, area.height}, tick->text ? GRID_RGB : MINOR_GRID_RGB);
        if (tick->text)
            draw_text(on, x, bottom + 14, tick->text, (text_style){MUTED_RGB, ALIGN_CENTER});
    }
    for (size_t i = 0; i < self->data->y_ticks.count; i++) {
        const mf_plot_tick *tick = &self->data->y_ticks.items[i];
        const double y = bottom - tick->share * area.height;
        fill_box(on, (box){area.x, y, area.width, 1}, tick->text ? GRID_RGB : MINOR_GRID_RGB);
        if (tick->text)
            draw_text(on, area.x - 8, y, tick->text, (text_style){MUTED_RGB, ALIGN_RIGHT});
    }
    fill_box(on, (box){area.x, area.y, 1, area.height}, MUTED_RGB);
    fill_box(on, (box){area.x, bottom, area.width, 1}, MUTED_RGB);
    draw_text(on, area.x + area.width / 2, bottom + 18 + LINE_HEIGHT, self->data->plot.x_name,
              (text_style){INK_RGB, ALIGN_CENTER, area.width});
    draw_text(on, area.x - Y_AXIS_WIDTH + 10, area.y + area.height / 2, self->data->plot.y_name,
              (text_style){INK_RGB, ALIGN_CENTER, area.height, .is_upward = true});
}

static void stroke_through(const plotter *self, const mf_place *places, size_t count, uint32_t rgb,
                           bool is_dashed)
{
    static const double dashes[] = {6, 4};
    cairo_t *cairo = self->on->cairo;
    for (size_t i = 0; i < count; i++) {
        const mf_place at = pixel_of(self, places[i]);
        cairo_line_to(cairo, at.x, at.y);
    }
    set_color(self->on, rgb);
    cairo_set_line_width(cairo, is_dashed ? 1.25 : 2);
    cairo_set_dash(cairo, dashes, is_dashed ? MF_COUNT_OF(dashes) : 0, 0);
    cairo_stroke(cairo);
    cairo_set_dash(cairo, NULL, 0, 0);
}

static double radius_of(const mf_placed_point *point)
{
    return fmax(MAX_RADIUS * point->radius, MIN_RADIUS);
}

static void draw_point(const plotter *self, const mf_placed_point *point)
{
    cairo_t *cairo = self->on->cairo;
    const mf_place at = pixel_of(self, point->at);
    const uint32_t rgb = self->data->series.items[point->series].rgb;
    cairo_arc(cairo, at.x, at.y, radius_of(point), 0, 2 * M_PI);
    cairo_set_source_rgba(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                          (rgb & 0xff) / 255.0, 0.65);
    cairo_fill(cairo);
}

static bool is_rule(const mf_placed_mark *mark)
{
    return isnan(mark->at.x) || isnan(mark->at.y);
}

static void draw_mark(const plotter *self, const mf_placed_mark *mark)
{
    if (is_rule(mark)) {
        const mf_place ends[] = {{fmax(mark->at.x, 0), fmax(mark->at.y, 0)},
                                 {fmin(mark->at.x, 1), fmin(mark->at.y, 1)}};
        stroke_through(self, ends, MF_COUNT_OF(ends), MUTED_RGB, true);
        return;
    }
    cairo_t *cairo = self->on->cairo;
    const mf_place at = pixel_of(self, mark->at);
    cairo_move_to(cairo, at.x - MARK_RADIUS, at.y);
    cairo_line_to(cairo, at.x, at.y - MARK_RADIUS);
    cairo_line_to(cairo, at.x + MARK_RADIUS, at.y);
    cairo_line_to(cairo, at.x, at.y + MARK_RADIUS);
    set_color(self->on, INK_RGB);
    cairo_fill(cairo);
}

static bool covers_a_point(const plotter *self, box wanted)
{
    for (size_t i = 0; i < MF_MIN(self->data->points.count, MAX_AVOIDED_POINTS); i++) {
        const mf_placed_point *point = &self->data->points.items[i];
        const mf_place at = pixel_of(self, point->at);
        if (hypot(at.x - fmin(fmax(at.x, wanted.x), wanted.x + wanted.width),
                  at.y - fmin(fmax(at.y, wanted.y), wanted.y + wanted.height)) < radius_of(point))
            return true;
    }
    return false;
}

static bool is_free(const plotter *self, box wanted)
{
    const box area = self->area;
    if (wanted.x < area.x || wanted.x + wanted.width > area.x + area.width || wanted.y < area.y ||
        wanted.y + wanted.height > area.y + area.height)
        return false;
    for (size_t i = 0; i < self->taken.count; i++) {
        const box other = self->taken.items[i];
        if (wanted.x < other.x + other.width + 6 && other.x < wanted.x + wanted.width + 6 &&
            wanted.y < other.y + other.height && other.y < wanted.y + wanted.height)
            return false;
    }
    return self->may_cover_points || !covers_a_point(self, wanted);
}

/* Writes the label on the first side of `place` that has room. False when none has. */
static bool draw_label(plotter *self, const char *label, mf_place place, double distance,
                       uint32_t rgb, const char *sides)
{
    if (!*label)
        return true;
    const char *text = mf_shorten(self->on->ctx, label, MAX_LABEL_CHARACTERS);
    const double width = text_width(self->on, text);
    const mf_place at = pixel_of(self, place);
    /* Each side is a key of a number pad, around 5. */
    for (; *sides; sides++) {
        const int across = (*sides - '1') % 3 - 1;
        const int upward = (*sides - '1') / 3 - 1;
        const box wanted = {at.x - width / 2 + across * (width / 2 + distance),
                            at.y - LABEL_HEIGHT / 2.0 - upward * (LABEL_HEIGHT / 2.0 + distance),
                            width, LABEL_HEIGHT};
        if (!is_free(self, wanted))
            continue;
        *MF_PUSH(self->on->ctx, &self->taken) = wanted;
        draw_text(self->on, wanted.x, wanted.y + LABEL_HEIGHT / 2.0, text, (text_style){rgb});
        return true;
    }
    return false;
}

/* Lines that lie close together take turns along their last segments. */
static bool draw_line_label(plotter *self, const mf_placed_line *line)
{
    enum { TRIES = 16 };
    const mf_place end = line->vertices.items[line->vertices.count - 1];
    const mf_place from = line->vertices.items[line->vertices.count - 2];
    for (int i = 0; i < TRIES; i++) {
        const mf_place at = {end.x + (from.x - end.x) * i / TRIES,
                             end.y + (from.y - end.y) * i / TRIES};
        if (draw_label(self, line->label, at, 2, line->rgb, "71"))
            return true;
    }
    return false;
}

/* In a crowd the label moves away, and a line leads to it. */
static void draw_point_label(plotter *self, const mf_placed_point *point)
{
    const char *label = point->point.label;
    if (draw_label(self, label, point->at, radius_of(point) + 3, INK_RGB, "6248"))
        return;
    for (int step = 1; step <= MAX_LABEL_STEPS; step++) {
        if (!draw_label(self, label, point->at, radius_of(point) + step * LABEL_HEIGHT, INK_RGB,
                        "213879"))
            continue;
        const box drawn = self->taken.items[self->taken.count - 1];
        const mf_place at = pixel_of(self, point->at);
        cairo_t *cairo = self->on->cairo;
        cairo_move_to(cairo, at.x, at.y);
        cairo_line_to(cairo, fmin(fmax(at.x, drawn.x), drawn.x + drawn.width),
                      fmin(fmax(at.y, drawn.y), drawn.y + drawn.height));
        set_color(self->on, MUTED_RGB);
        cairo_set_line_width(cairo, 0.6);
        cairo_set_dash(cairo, NULL, 0, 0);
        cairo_stroke(cairo);
        return;
    }
}

static void draw_labels(plotter *self)
{
    const mf_plot_data *data = self->data;
    for (size_t i = 0; i < data->lines.count; i++) {
        self->may_cover_points = false;
        if (draw_line_label(self, &data->lines.items[i]))
            continue;
        self->may_cover_points = true;
        draw_line_label(self, &data->lines.items[i]);
    }
    self->may_cover_points = true;
    for (size_t i = 0; i < data->marks.count; i++) {
        const mf_placed_mark *mark = &data->marks.items[i];
        draw_label(self, mark->label, (mf_place){fmax(mark->at.x, 0), fmax(mark->at.y, 0)},
                   MARK_RADIUS, MUTED_RGB, is_rule(mark) ? "97" : "7493");
    }
    self->may_cover_points = false;
    for (size_t i = 0; i < MF_MIN(data->points.count, MAX_POINT_LABELS); i++)
        draw_point_label(self, &data->points.items[i]);
}

void plot_draw(canvas *on, const mf_plot_data *data)
{
    fill_box(on, (box){0, 0, FIGURE_WIDTH, PLOT_HEIGHT}, PAPER_RGB);
    const box inside = draw_frame(on, data->plot.title, &data->notes,
                                  (box){SIDE_MARGIN, BAND_MARGIN, FIGURE_WIDTH - 2 * SIDE_MARGIN,
                                        PLOT_HEIGHT - 2 * BAND_MARGIN});
    const double top = lay_out_legend(on, &data->series, inside, true) + 8;
    plotter self = {.on = on,
                    .data = data,
                    .area = {inside.x + Y_AXIS_WIDTH, inside.y + top, inside.width - Y_AXIS_WIDTH,
                             inside.height - top - X_AXIS_HEIGHT}};
    draw_axes(&self);
    for (size_t i = 0; i < data->lines.count; i++) {
        const mf_placed_line *line = &data->lines.items[i];
        stroke_through(&self, line->vertices.items, line->vertices.count, line->rgb,
                       line->is_dashed);
    }
    for (size_t i = 0; i < data->marks.count; i++)
        draw_mark(&self, &data->marks.items[i]);
    for (size_t i = 0; i < data->points.count; i++)
        draw_point(&self, &data->points.items[i]);
    draw_labels(&self);
}
