#include "figure.h"

#include <math.h>

static double panel_width(const band *self)
{
    return (double)FIGURE_WIDTH / (double)self->panel_count - 2 * SIDE_MARGIN;
}

figure figure_lay_out(canvas *on, const panel *panels, size_t panel_count)
{
    figure whole = {0};
    for (size_t first = 0; first < panel_count;) {
        band next = {.panels = &panels[first], .panel_count = 1};
        if (first + 1 < panel_count &&
            panels_fit_side_by_side(on, &panels[first], &panels[first + 1]))
            next.panel_count = 2;
        double height = 0;
        for (size_t i = 0; i < next.panel_count; i++)
            height = fmax(height, panel_height(on, &next.panels[i], panel_width(&next)));
        next.height = (size_t)ceil(height + 2 * BAND_MARGIN);
        whole.height += next.height;
        *MF_PUSH(on->ctx, &whole.bands) = next;
        first += next.panel_count;
    }
    return whole;
}

void band_draw(canvas *on, const band *self)
{
    const double width = panel_width(self);
    const double height = (double)self->height;
    fill_box(on, (box){0, 0, FIGURE_WIDTH, height}, PAPER_RGB);
    for (size_t i = 0; i < self->panel_count; i++)
        panel_draw(on, &self->panels[i],
                   (box){SIDE_MARGIN + (double)i * (width + 2 * SIDE_MARGIN), BAND_MARGIN, width,
                         height - 2 * BAND_MARGIN});
}
