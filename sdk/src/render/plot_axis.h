/* An axis that is fitted to its values. Its coordinates are the values, or their logarithms. */
#ifndef MOEFLOW_RENDER_PLOT_AXIS_H
#define MOEFLOW_RENDER_PLOT_AXIS_H

#include <moeflow/sdk/report/plot_data.h>

typedef struct plot_axis {
    bool is_log;
    double low, high; /* coordinates */
} plot_axis;

plot_axis mf_axis_create(bool is_log);
bool mf_axis_can_show(const plot_axis *axis, double value);
/* A value that the axis cannot show changes nothing. */
void mf_axis_include(plot_axis *axis, double value);
/* Leaves a margin around the values, and returns the ticks. */
mf_plot_ticks mf_axis_settle(mf_context *ctx, plot_axis *axis);
/* From 0 to 1 on a settled axis; NaN for NaN. */
double mf_axis_share(const plot_axis *axis, double value);

#endif
