/* One PNG image for each `file` of the declared charts. An x-y chart is also written as SVG. */
#include "encoder.h"
#include "figure.h"
#include "plot.h"

#include <cairo-svg.h>

typedef struct painter {
    canvas canvas;
    size_t top_n;
    /* Shared by all bands of all images: fresh pages cost more than drawing on them. */
    uint32_t *pixels;
    size_t row_capacity;
} painter;

/* The canvas takes over the surface. */
static void start_drawing(painter *self, cairo_surface_t *surface)
{
    self->canvas.cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
}

static void start_pixels(painter *self, size_t height)
{
    if (height > self->row_capacity) {
        self->row_capacity = height;
        self->pixels =
            mf_realloc(self->canvas.ctx, self->pixels, height * FIGURE_WIDTH, sizeof(uint32_t));
    }
    start_drawing(self, cairo_image_surface_create_for_data(
                            (unsigned char *)self->pixels, CAIRO_FORMAT_RGB24, FIGURE_WIDTH,
                            (int)height, FIGURE_WIDTH * (int)sizeof(uint32_t)));
}

static void end_drawing(painter *self, const char *title)
{
    const cairo_status_t status = cairo_status(self->canvas.cairo);
    cairo_surface_finish(cairo_get_target(self->canvas.cairo));
    cairo_destroy(self->canvas.cairo);
    if (status != CAIRO_STATUS_SUCCESS)
        mf_warn(self->canvas.ctx, "the chart \"%s\" is incomplete: %s", title,
                cairo_status_to_string(status));
}

static void paint_band(painter *self, const band *part, png_encoder *encoder)
{
    start_pixels(self, part->height);
    band_draw(&self->canvas, part);
    end_drawing(self, part->panels[0].title);
    png_add_rows(encoder, self->pixels, part->height);
}

static void list_image(mf_context *ctx, const char *file, const char *title)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_chart_files_table), mf_cell_text(file),
              mf_cell_text(title));
}

static cairo_status_t put_svg_bytes(void *out, const unsigned char *data, unsigned size_bytes)
{
    mf_put_bytes(out, data, size_bytes);
    return CAIRO_STATUS_SUCCESS;
}

static mf_status write_plot(painter *self, const mf_plot_data *data)
{
    mf_context *ctx = self->canvas.ctx;
    const char *file = mf_format(ctx, "%s.png", data->plot.file);
    png_encoder *encoder = png_begin(ctx, file, FIGURE_WIDTH, PLOT_HEIGHT);
    start_pixels(self, PLOT_HEIGHT);
    plot_draw(&self->canvas, data);
    end_drawing(self, data->plot.title);
    png_add_rows(encoder, self->pixels, PLOT_HEIGHT);
    list_image(ctx, file, data->plot.title);
    MF_TRY(png_end(encoder));

    mf_buffer svg = mf_buffer_open(ctx, mf_format(ctx, "%s.svg", data->plot.file), 0);
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(put_svg_bytes, &svg, FIGURE_WIDTH, PLOT_HEIGHT);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    start_drawing(self, surface);
    plot_draw(&self->canvas, data);
    end_drawing(self, data->plot.title);
    return mf_buffer_close(&svg);
}

static mf_status write_image(painter *self, const mf_chart_views *charts, const char *name)
{
    mf_context *ctx = self->canvas.ctx;
    MF_VECTOR(panel) panels = {0};
    mf_buffer titles = mf_buffer_create(ctx);
    for (size_t i = 0; i < charts->count; i++) {
        if (!mf_equal(charts->items[i].file, name))
            continue;
        *MF_PUSH(ctx, &panels) = panel_create(ctx, &charts->items[i], self->top_n);
        mf_put_list_item(&titles, charts->items[i].title);
    }
    const char *file = mf_format(ctx, "%s.png", name);
    const figure whole = figure_lay_out(&self->canvas, panels.items, panels.count);
    png_encoder *encoder = png_begin(ctx, file, FIGURE_WIDTH, whole.height);
    for (size_t i = 0; i < whole.bands.count; i++)
        paint_band(self, &whole.bands.items[i], encoder);
    for (size_t i = 0; i < panels.count; i++)
        mf_free(ctx, panels.items[i].data.points.items);
    list_image(ctx, file, mf_buffer_text(&titles));
    return png_end(encoder);
}

static bool is_first_of_its_file(const mf_chart_views *charts, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (mf_equal(charts->items[i].file, charts->items[index].file))
            return false;
    }
    return true;
}

static mf_status write_images(painter *self, const mf_chart_views *charts, const mf_plots *plots)
{
    for (size_t chart = 0, plot = 0; chart < charts->count || plot < plots->count;) {
        if (plot < plots->count &&
            (chart == charts->count || plots->items[plot].plot.order < charts->items[chart].order))
            MF_TRY(write_plot(self, &plots->items[plot++]));
        else if (is_first_of_its_file(charts, chart++))
            MF_TRY(write_image(self, charts, charts->items[chart - 1].file));
    }
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    const mf_chart_views charts = mf_read_charts(ctx);
    const mf_plots plots = mf_read_plots(ctx);
    if (charts.count + plots.count == 0)
        return mf_skip(ctx, "no analyzer asked for a chart");
    painter self = {.top_n = (size_t)mf_option_int(ctx, "top_n")};
    if (!canvas_open(&self.canvas, ctx)) {
        mf_warn(ctx, "no chart is drawn, since no font is installed; install DejaVu Sans and, for "
                     "Chinese, Noto Sans CJK");
        return mf_skip(ctx, "no font is installed");
    }
    const mf_status status = write_images(&self, &charts, &plots);
    canvas_release(&self.canvas);
    return status;
}

static const mf_component png = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "png",
    .help = "Draws the charts that analyzers declare as PNG images, and x-y charts as SVG too.",
    .options = MF_OPTIONS({"top_n", MF_OPTION_COUNT, "20", "Bars per bar chart; 0 shows all."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_chart_files_table),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &png)
