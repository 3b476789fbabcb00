#ifndef MOEFLOW_RENDER_COLORS_H
#define MOEFLOW_RENDER_COLORS_H

#include <moeflow/sdk/chart_data.h>

/* Gives each named series its fixed colour, or else one of the palette. */
void mf_choose_colors(mf_context *ctx, mf_chart_series *series, size_t count);
/* Stands for the `count` series that have no colour of their own. */
mf_chart_series mf_other_series(mf_context *ctx, size_t count);

#endif
