/* An x-y chart, as a whole image. */
#ifndef PNG_PLOT_H
#define PNG_PLOT_H

#include "canvas.h"

#include <moeflow/sdk/report/plot_data.h>

#define PLOT_HEIGHT 800

void plot_draw(canvas *on, const mf_plot_data *data);

#endif
