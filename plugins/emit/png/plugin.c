/* One PNG image for each `file` of the declared charts. */
#include "encoder.h"
#include "figure.h"

typedef struct painter {
    canvas canvas;
    size_t top_n;
    /* Shared by all bands of all images: fresh pages cost more than drawing on them. */
    uint32_t *pixels;
    size_t row_capacity;
} painter;

static void paint_band(painter *self, const band *part, png_encoder *encoder)
{
    mf_context *ctx = self->canvas.ctx;
    if (part->height > self->row_capacity) {
        self->row_capacity = part->height;
        self->pixels = mf_realloc(ctx, self->pixels, part->height * FIGURE_WIDTH, sizeof(uint32_t));
    }
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)self->pixels, CAIRO_FORMAT_RGB24, FIGURE_WIDTH, (int)part->height,
        FIGURE_WIDTH * (int)sizeof(uint32_t));
    self->canvas.cairo = cairo_create(surface);
    band_draw(&self->canvas, part);
    const cairo_status_t status = cairo_status(self->canvas.cairo);
    cairo_destroy(self->canvas.cairo);
    cairo_surface_destroy(surface);
    png_add_rows(encoder, self->pixels, part->height);
    if (status != CAIRO_STATUS_SUCCESS)
        mf_warn(ctx, "the chart \"%s\" is incomplete: %s", part->panels[0].title,
                cairo_status_to_string(status));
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
    MF_APPEND(ctx, mf_table_create(ctx, &mf_chart_files_table), mf_cell_text(file),
              mf_cell_text(mf_buffer_text(&titles)));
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

static mf_status write_images(painter *self, const mf_chart_views *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        if (is_first_of_its_file(charts, i))
            MF_TRY(write_image(self, charts, charts->items[i].file));
    }
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    const mf_chart_views charts = mf_read_charts(ctx);
    if (charts.count == 0)
        return mf_skip(ctx, "no analyzer asked for a chart");
    painter self = {.top_n = (size_t)mf_option_int(ctx, "top_n")};
    if (!canvas_open(&self.canvas, ctx)) {
        mf_warn(ctx, "no chart is drawn, since no font is installed; install DejaVu Sans and, for "
                     "Chinese, Noto Sans CJK");
        return mf_skip(ctx, "no font is installed");
    }
    const mf_status status = write_images(&self, &charts);
    canvas_release(&self.canvas);
    return status;
}

static const mf_component png = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "png",
    .help = "Draws the charts that analyzers declare as PNG images.",
    .options = MF_OPTIONS({"top_n", MF_OPTION_COUNT, "20", "Bars per bar chart; 0 shows all."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_chart_files_table),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &png)
