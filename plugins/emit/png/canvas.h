/* Shapes and text on any cairo surface, in pixels from the top left. */
#ifndef PNG_CANVAS_H
#define PNG_CANVAS_H

#include <moeflow/sdk.h>
#include <pango/pangocairo.h>

#define INK_RGB 0x22262cU
#define MUTED_RGB 0x636a73U
#define GRID_RGB 0xe3e6eaU
#define PAPER_RGB 0xffffffU
/* The room that one line of plain text needs. */
#define LINE_HEIGHT 20

typedef struct box {
    double x, y, width, height;
} box;

typedef struct canvas {
    mf_context *ctx;
    cairo_t *cairo; /* the owner sets it before drawing; measuring needs none */
    PangoFontMap *fonts;
    PangoLayout *plain, *title;
} canvas;

typedef enum text_align { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } text_align;

typedef struct text_style {
    uint32_t rgb;
    text_align align;
    double max_width; /* longer text loses its middle; 0 for no limit */
    bool is_title;
    bool is_upward; /* turned a quarter, to read from bottom to top */
} text_style;

/* False when the system has no font. Then there is nothing to release. */
bool canvas_open(canvas *self, mf_context *ctx);
void canvas_release(canvas *self);

void set_color(canvas *self, uint32_t rgb);
/* On whole pixels, so that edges are sharp and neighbours leave no seam. */
void fill_box(canvas *self, box area, uint32_t rgb);
/* Of plain text. Names are cut to a length that suits a chart, here and when drawn. */
double text_width(canvas *self, const char *text);
/* One line, never taken as markup. `y` is its middle. */
void draw_text(canvas *self, double x, double y, const char *text, text_style style);
/* Black or white, whichever reads better on `rgb`. */
uint32_t ink_on(uint32_t rgb);

#endif
