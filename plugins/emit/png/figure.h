/* The panels of one image, in bands of one or two. Bands can be drawn one at a time. */
#ifndef PNG_FIGURE_H
#define PNG_FIGURE_H

#include "panel.h"

#define FIGURE_WIDTH 1400
#define SIDE_MARGIN 28
#define BAND_MARGIN 16

typedef struct band {
    const panel *panels;
    size_t panel_count;
    size_t height;
} band;

typedef struct figure {
    MF_VECTOR(band) bands;
    size_t height;
} figure;

figure figure_lay_out(canvas *on, const panel *panels, size_t panel_count);
/* With its background, from the canvas's origin. */
void band_draw(canvas *on, const band *self);

#endif
