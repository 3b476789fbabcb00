/* The charts of a report, resolved and added up, for any way of drawing them.
 * Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_CHART_DATA_H
#define MOEFLOW_SDK_CHART_DATA_H

#include <moeflow/sdk/report/outline.h>

MF_BEGIN_DECLS

typedef enum mf_chart_kind {
    MF_CHART_BAR,
    MF_CHART_STACKED,
    MF_CHART_PIE,
    MF_CHART_HEATMAP
} mf_chart_kind;

typedef struct mf_chart_view {
    int order;
    const char *file;
    const char *title;
    const char *text; /* or NULL */
    mf_chart_kind kind;
    const mf_table *table;
    mf_column_list label, series;
    const mf_column *value;
    const mf_column *note; /* or NULL */
    size_t max_labels;     /* as declared; 0 leaves it to the emitter */
} mf_chart_view;

typedef MF_VECTOR(mf_chart_view) mf_chart_views;

/* By order, for a component that needs "*". A chart whose table is absent is left out; so is one
 * that cannot be drawn, with a warning. */
mf_chart_views mf_read_charts(mf_context *ctx);

typedef struct mf_chart_point {
    uint32_t label, series;
    double value;     /* finite, in the data's `unit` */
    const char *note; /* of a bar, or NULL */
} mf_chart_point;

typedef struct mf_chart_series {
    const char *name;
    uint32_t rgb;
} mf_chart_series;

typedef MF_VECTOR(mf_chart_series) mf_chart_series_list;

/* Labels and series are in order of first appearance, but a heat map's whole numbers ascend. A bar
 * chart has a point per label. A pie has a point and a series per label, largest first, and only
 * positive values. */
typedef struct mf_chart_data {
    mf_texts labels;
    mf_chart_series_list series;
    MF_VECTOR(mf_chart_point) points;                  /* by series, in a stacked chart */
    const char *label_name, *series_name, *value_name; /* for the axes */
    const char *unit;   /* times get the unit that suits their size */
    mf_texts omissions; /* sentences on what the limits cut and what could not be drawn */
    const char *label_columns, *series_columns; /* the two names, untranslated */
} mf_chart_data;

/* Both limits are at least 1. Past them, a pie's smallest slices and a stacked chart's smallest
 * series are added up as one, so that totals hold; anything else is cut. */
mf_chart_data mf_chart_data_of(mf_context *ctx, const mf_chart_view *chart, size_t max_labels,
                               size_t max_series);
/* The labels to draw: at most `capacity`, what the chart asks for, and `top_n` plain bars. */
size_t mf_chart_label_limit(const mf_chart_view *chart, size_t capacity, size_t top_n);

/* Gives each named series its fixed colour, or else one of the palette. */
void mf_choose_colors(mf_context *ctx, mf_chart_series *series, size_t count);
/* Stands for the `count` series that have no colour of their own. */
mf_chart_series mf_other_series(mf_context *ctx, size_t count);

/* A series or an axis in the run's language, where a catalog has "chart: <word>". Tables keep the
 * English word. */
const char *mf_chart_word(mf_context *ctx, const char *word);

MF_END_DECLS

#endif
