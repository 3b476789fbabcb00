#include "cells.h"

#include <moeflow/sdk/report/chart_data.h>
#include <stdlib.h>
#include <string.h>

#define OTHERS_RGB 0xc4c8ceU

static const uint32_t palette[] = {0x2f7ebc, 0xe58a2e, 0x25966f, 0xd64f45, 0x7b61b3, 0x3fb3c4,
                                   0xb85c9e, 0x9aa832, 0x8c6239, 0x1f4e79, 0xe6bf3c, 0xf09ca4};

mf_chart_series mf_other_series(mf_context *ctx, size_t count)
{
    return (mf_chart_series){mf_tr(ctx, "%zu others", count), OTHERS_RGB};
}

static bool find_fixed_color(mf_context *ctx, const char *series, uint32_t *rgb)
{
    const mf_table *colors = mf_table_find(ctx, mf_colors_table.name);
    for (size_t row = 0; row < row_count_of(colors); row++) {
        const char *color = text_at(ctx, colors, "color", row);
        if (color && mf_equal(text_at(ctx, colors, "series", row), series) && strlen(color) == 7 &&
            color[0] == '#' && strspn(color + 1, "0123456789abcdefABCDEF") == 6) {
            *rgb = (uint32_t)strtoul(color + 1, NULL, 16);
            return true;
        }
    }
    return false;
}

/* The palette's colours that a fixed series of this chart has are passed over. */
void mf_choose_colors(mf_context *ctx, mf_chart_series *series, size_t count)
{
    bool *is_fixed = MF_NEW(ctx, bool, count);
    bool is_taken[MF_COUNT_OF(palette)] = {0};
    for (size_t i = 0; i < count; i++) {
        is_fixed[i] = find_fixed_color(ctx, series[i].name, &series[i].rgb);
        /* Two analyzers may have chosen one colour for series that meet here. */
        for (size_t j = 0; is_fixed[i] && j < i; j++)
            is_fixed[i] = !is_fixed[j] || series[j].rgb != series[i].rgb;
        for (size_t j = 0; is_fixed[i] && j < MF_COUNT_OF(palette); j++)
            is_taken[j] |= palette[j] == series[i].rgb;
    }
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        while (next < MF_COUNT_OF(palette) && is_taken[next])
            next++;
        if (!is_fixed[i])
            series[i].rgb = palette[next++ % MF_COUNT_OF(palette)];
    }
}
