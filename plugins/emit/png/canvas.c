#include "canvas.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CHECKS_LEAKS
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(CHECKS_LEAKS)
#include <sanitizer/lsan_interface.h>
#define IGNORING_LEAKS(call) (__lsan_disable(), (void)(call), __lsan_enable())
#else
#define IGNORING_LEAKS(call) ((void)(call))
#endif

/* Naming the Chinese font gives Han characters their Simplified forms in any locale. */
#define FONT_FAMILIES "DejaVu Sans,Noto Sans CJK SC,sans-serif"
#define PLAIN_PIXELS 14
#define TITLE_PIXELS 18
#define MAX_TEXT_CHARACTERS 160

static PangoLayout *create_layout(PangoContext *context, int size_pixels)
{
    PangoLayout *layout = pango_layout_new(context);
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family_static(font, FONT_FAMILIES);
    pango_font_description_set_absolute_size(font, size_pixels * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
    return layout;
}

static bool has_fonts(void)
{
    /* Fontconfig's process-wide configuration reaches some of its blocks through offsets, which
     * LeakSanitizer cannot follow. Only what this one call allocates is exempt. */
    IGNORING_LEAKS(FcInit());
    const FcFontSet *fonts = FcConfigGetFonts(NULL, FcSetSystem);
    return fonts && fonts->nfont > 0;
}

bool canvas_open(canvas *self, mf_context *ctx)
{
    if (!has_fonts())
        return false;
    /* A font map of our own, since the default one lives as long as its thread. */
    *self = (canvas){.ctx = ctx, .fonts = pango_cairo_font_map_new()};
    PangoContext *context = pango_font_map_create_context(self->fonts);
    pango_context_set_language(context, pango_language_from_string("en"));
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    self->plain = create_layout(context, PLAIN_PIXELS);
    self->title = create_layout(context, TITLE_PIXELS);
    g_object_unref(context);
    return true;
}

void canvas_release(canvas *self)
{
    g_object_unref(self->plain);
    g_object_unref(self->title);
    g_object_unref(self->fonts);
}

void set_color(canvas *self, uint32_t rgb)
{
    cairo_set_source_rgb(self->cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                         (rgb & 0xff) / 255.0);
}

void fill_box(canvas *self, box area, uint32_t rgb)
{
    const double left = round(area.x);
    const double top = round(area.y);
    set_color(self, rgb);
    cairo_rectangle(self->cairo, left, top, round(area.x + area.width) - left,
                    round(area.y + area.height) - top);
    cairo_fill(self->cairo);
}

/* Returns the width. */
static double lay_out(canvas *self, PangoLayout *layout, const char *text, double max_width)
{
    const char *shortened = mf_shorten(self->ctx, text, MAX_TEXT_CHARACTERS);
    char *line = mf_copy_text(self->ctx, shortened, strlen(shortened));
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
    pango_layout_set_text(layout, line, -1);
    mf_free(self->ctx, line);
    pango_layout_set_width(layout, max_width > 0 ? (int)(max_width * PANGO_SCALE) : -1);
    int width = 0;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

double text_width(canvas *self, const char *text)
{
    return lay_out(self, self->plain, text, 0);
}

void draw_text(canvas *self, double x, double y, const char *text, text_style style)
{
    PangoLayout *layout = style.is_title ? self->title : self->plain;
    const double width = lay_out(self, layout, text, style.max_width);
    /* By the baseline, which stays put when a taller fallback font joins the line. */
    const double baseline = round(0.36 * (style.is_title ? TITLE_PIXELS : PLAIN_PIXELS));
    cairo_save(self->cairo);
    cairo_translate(self->cairo, round(x), round(y));
    if (style.is_upward)
        cairo_transform(self->cairo, &(cairo_matrix_t){.yx = -1, .xy = 1});
    set_color(self, style.rgb);
    cairo_move_to(self->cairo, -round(width * style.align / 2), baseline);
    pango_cairo_show_layout_line(self->cairo, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(self->cairo);
    cairo_restore(self->cairo);
}

uint32_t ink_on(uint32_t rgb)
{
    const double lightness = 0.3 * (rgb >> 16) + 0.59 * (rgb >> 8 & 0xff) + 0.11 * (rgb & 0xff);
    return lightness > 150 ? INK_RGB : PAPER_RGB;
}
