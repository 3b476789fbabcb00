/* The x-y charts of a report, laid out for any way of drawing them. Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_PLOT_DATA_H
#define MOEFLOW_SDK_PLOT_DATA_H

#include <moeflow/sdk/report/chart_data.h>

MF_BEGIN_DECLS

#define MF_MAX_PLOT_POINTS 2000

/* Shares of the plot's width and height, from its bottom left corner. */
typedef struct mf_place {
    double x, y;
} mf_place;

typedef struct mf_plot_tick {
    double share;     /* of the axis */
    const char *text; /* NULL for a minor tick */
} mf_plot_tick;

typedef MF_VECTOR(mf_plot_tick) mf_plot_ticks;

typedef struct mf_placed_point {
    mf_plot_point point; /* its texts are never NULL; its size is NaN when it has none */
    mf_place at;
    double radius; /* from 0 to 1, the largest point's */
    uint32_t series;
} mf_placed_point;

typedef struct mf_placed_line {
    const char *label;
    MF_VECTOR(mf_place) vertices; /* at least two, all inside the plot */
    bool is_dashed;
    uint32_t rgb;
} mf_placed_line;

typedef struct mf_placed_mark {
    const char *label;
    mf_place at; /* one of the two is NaN in a rule */
} mf_placed_mark;

typedef struct mf_plot_data {
    mf_plot plot; /* its title and the names of its axes are never NULL */
    mf_plot_ticks x_ticks, y_ticks;
    mf_chart_series_list series;
    MF_VECTOR(mf_placed_point) points; /* largest first */
    MF_VECTOR(mf_placed_line) lines;
    MF_VECTOR(mf_placed_mark) marks;
    mf_texts notes; /* sentences on what was cut, and on the size of points */
} mf_plot_data;

typedef MF_VECTOR(mf_plot_data) mf_plots;

/* By order, for a component that needs "*". A plot with nothing to draw is left out. */
mf_plots mf_read_plots(mf_context *ctx);

MF_END_DECLS

#endif
