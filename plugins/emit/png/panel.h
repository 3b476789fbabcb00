/* One chart of an image. A new kind of chart is a new `panel_kind`. */
#ifndef PNG_PANEL_H
#define PNG_PANEL_H

#include "canvas.h"

#include <moeflow/sdk/report/chart_data.h>

/* Rows beyond this would be thinner than a pixel, and could hide an outlier. */
#define MAX_ROWS 1024

typedef struct panel_kind {
    size_t max_labels, max_series;
    /* Of the plot alone. Neither function is called without points. */
    double (*height)(canvas *on, const mf_chart_data *data, double width);
    void (*draw)(canvas *on, const mf_chart_data *data, box area);
} panel_kind;

extern const panel_kind bar_kind, stacked_kind, pie_kind, heatmap_kind;

typedef struct panel {
    const char *title;
    const panel_kind *kind;
    mf_chart_data data;
} panel;

/* `top_n` 0 shows as many bars as fit. */
panel panel_create(mf_context *ctx, const mf_chart_view *chart, size_t top_n);
/* Whether the two read well at half the image's width. */
bool panels_fit_side_by_side(canvas *on, const panel *left, const panel *right);
double panel_height(canvas *on, const panel *self, double width);
void panel_draw(canvas *on, const panel *self, box area);
/* A title at the top of `area` and notes at its bottom. Returns what is left between them. */
box draw_frame(canvas *on, const char *title, const mf_texts *footnotes, box area);

#endif
