/* Scales, row labels and legends that the kinds of chart share. */
#ifndef PNG_AXES_H
#define PNG_AXES_H

#include "canvas.h"

#include <moeflow/sdk/report/chart_data.h>

#define LABEL_GAP 10
#define SWATCH_SIZE 12

/* A linear scale from `low` at `x` to `high` at `x + width`. */
typedef struct scale {
    double low, high, x, width;
} scale;

/* Widens the range to hold 0 and to be more than a point. */
scale scale_create(double low, double high, double x, double width);
double scale_position(const scale *self, double value);
/* Round values, written with their middle at `y`. Grid lines rise `grid_height` above them. */
void draw_ticks(canvas *on, const scale *axis, double y, double grid_height);

/* "153.1 us" */
const char *value_text(mf_context *ctx, const mf_chart_data *data, double value);
/* "union (us)" */
const char *value_caption(mf_context *ctx, const mf_chart_data *data);

/* For this many rows: `preferred` each, but thinner, down to a pixel, when there are many. */
double rows_height(size_t row_count, double preferred);
/* Every how many items a label fits, when each has `pitch` pixels and a label needs `size`. */
size_t label_step(double pitch, double size);
/* What `draw_row_labels` needs to the left of a plot of this height. */
double row_labels_width(canvas *on, const mf_chart_data *data, double height, double max_width);
/* Fills `area` with one label per row, or per several thin rows, and puts their name above it. */
void draw_row_labels(canvas *on, const mf_chart_data *data, box area);

/* The series in lines of `area.width`; returns the height, which is 0 without names. */
double lay_out_legend(canvas *on, const mf_chart_series_list *list, box area, bool draws);

#endif
