#include "panel.h"

#define TITLE_HEIGHT 38
#define EMPTY_HEIGHT 80
#define MAX_NARROW_LABELS 16
#define MAX_NARROW_LABEL_WIDTH 200

panel panel_create(mf_context *ctx, const mf_chart_view *chart, size_t top_n)
{
    static const panel_kind *const kinds[] = {[MF_CHART_BAR] = &bar_kind,
                                              [MF_CHART_STACKED] = &stacked_kind,
                                              [MF_CHART_PIE] = &pie_kind,
                                              [MF_CHART_HEATMAP] = &heatmap_kind};
    const panel_kind *kind = kinds[chart->kind];
    const size_t max_labels = mf_chart_label_limit(chart, kind->max_labels, top_n);
    return (panel){chart->title, kind, mf_chart_data_of(ctx, chart, max_labels, kind->max_series)};
}

static bool is_narrow(canvas *on, const panel *self)
{
    const mf_texts *labels = &self->data.labels;
    if (self->kind == &pie_kind)
        return true;
    if (self->kind == &heatmap_kind || labels->count > MAX_NARROW_LABELS)
        return false;
    for (size_t i = 0; i < labels->count; i++) {
        if (text_width(on, labels->items[i]) > MAX_NARROW_LABEL_WIDTH)
            return false;
    }
    return true;
}

bool panels_fit_side_by_side(canvas *on, const panel *left, const panel *right)
{
    return is_narrow(on, left) && is_narrow(on, right);
}

static double frame_height(const mf_texts *footnotes)
{
    return TITLE_HEIGHT + LINE_HEIGHT * (double)footnotes->count;
}

box draw_frame(canvas *on, const char *title, const mf_texts *footnotes, box area)
{
    draw_text(on, area.x, area.y + LINE_HEIGHT / 2.0, title,
              (text_style){INK_RGB, ALIGN_LEFT, area.width, .is_title = true});
    fill_box(on, (box){area.x, area.y + LINE_HEIGHT + 6, area.width, 1}, GRID_RGB);
    const box inside = {area.x, area.y + TITLE_HEIGHT, area.width,
                        area.height - frame_height(footnotes)};
    for (size_t i = 0; i < footnotes->count; i++)
        draw_text(on, inside.x, inside.y + inside.height + LINE_HEIGHT * ((double)i + 0.5),
                  footnotes->items[i], (text_style){MUTED_RGB, ALIGN_LEFT, inside.width});
    return inside;
}

double panel_height(canvas *on, const panel *self, double width)
{
    const double plot_height =
        self->data.points.count > 0 ? self->kind->height(on, &self->data, width) : EMPTY_HEIGHT;
    return plot_height + frame_height(&self->data.omissions);
}

void panel_draw(canvas *on, const panel *self, box area)
{
    const box plot = draw_frame(on, self->title, &self->data.omissions, area);
    if (self->data.points.count > 0)
        self->kind->draw(on, &self->data, plot);
    else
        draw_text(on, plot.x + plot.width / 2, plot.y + plot.height / 2, mf_tr(on->ctx, "No data."),
                  (text_style){MUTED_RGB, ALIGN_CENTER});
}
