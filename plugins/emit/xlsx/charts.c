/* Draws a sheet's charts to the right of its cells. They refer to the cells and copy none. */
#include "sheets.h"

#include <math.h>
#include <moeflow/sdk/report/workbook.h>
#include <string.h>

#define MAX_BARS 100
#define CHARTS_PER_ROW 3
#define CHART_COLUMNS 10
#define CHART_ROWS 23
#define CHART_WIDTH_SCALE 1.3
#define CHART_HEIGHT_SCALE 1.55

typedef struct bars {
    const sheet *of_sheet;
    size_t label, value;       /* columns of the sheet */
    MF_VECTOR(uint32_t) lines; /* rows of the sheet below its heading, from 0 */
    bool is_cut;
} bars;

static bool find_column(const sheet *self, const char *name, size_t *index)
{
    for (*index = 0; *index < self->columns.count; ++*index) {
        if (mf_equal(self->columns.items[*index].cells->decl.name, name))
            return true;
    }
    return false;
}

static double value_at(const bars *self, uint32_t line)
{
    return mf_cell_number(self->of_sheet->columns.items[self->value].cells,
                          self->of_sheet->rows[line]);
}

static int compare_larger_first(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(value_at(user, b), value_at(user, a));
}

/* False when there is nothing to draw. */
static bool pick_bars(mf_context *ctx, const mf_sheet_chart *chart, bars *self)
{
    const sheet *from = self->of_sheet;
    size_t where = 0;
    if (!find_column(from, chart->label, &self->label) ||
        !find_column(from, chart->value, &self->value) ||
        (*chart->where && !find_column(from, chart->where, &where))) {
        mf_warn(ctx, "the chart \"%s\" is left out: sheet %s lacks one of its columns",
                chart->title, from->name);
        return false;
    }
    bool has_length = false;
    mf_buffer cell = mf_buffer_create(ctx);
    for (uint32_t line = 0; line < from->row_count; line++) {
        cell.size_bytes = 0;
        if (*chart->where)
            mf_put_cell(&cell, from->columns.items[where].cells, from->rows[line]);
        if (!isfinite(value_at(self, line)) || !mf_equal(mf_buffer_text(&cell), chart->equals))
            continue;
        *MF_PUSH(ctx, &self->lines) = line;
        has_length |= value_at(self, line) != 0;
    }
    if (chart->max_labels > 0) {
        mf_sort_rows(ctx, self->lines.items, self->lines.count, compare_larger_first, self);
        self->lines.count = MF_MIN(self->lines.count, (size_t)chart->max_labels);
    }
    self->is_cut = self->lines.count > MAX_BARS;
    self->lines.count = MF_MIN(self->lines.count, MAX_BARS);
    return has_length;
}

/* Such as ='name'!$B$2:$B$9, or =('name'!$B$7,'name'!$B$2:$B$3) for rows that lie apart. */
static const char *reference_to(mf_context *ctx, const bars *self, size_t column)
{
    mf_buffer ranges = mf_buffer_create(ctx);
    size_t range_count = 0;
    for (size_t first = 0, end = 0; first < self->lines.count; first = end, range_count++) {
        const uint32_t *lines = self->lines.items;
        for (end = first + 1; end < self->lines.count && lines[end] == lines[end - 1] + 1;)
            end++;
        char range[LXW_MAX_CELL_RANGE_LENGTH];
        lxw_rowcol_to_range_abs(range, lines[first] + 1, (lxw_col_t)column, lines[end - 1] + 1,
                                (lxw_col_t)column);
        mf_putf(&ranges, "%s'%s'!%s", range_count > 0 ? "," : "", self->of_sheet->name, range);
    }
    return mf_format(ctx, range_count > 1 ? "=(%s)" : "=%s", mf_buffer_text(&ranges));
}

/* libxlsxwriter takes a leading = for a formula, and writes control characters raw. */
static const char *plain_title(mf_context *ctx, const char *title)
{
    mf_buffer plain = mf_buffer_create(ctx);
    mf_put(&plain, *title == '=' ? " " : "");
    mf_put_printable(&plain, title);
    return mf_buffer_text(&plain);
}

static lxw_chart *create_chart(mf_context *ctx, lxw_workbook *book, const bars *self,
                               const char *title)
{
    lxw_chart *chart = workbook_add_chart(book, LXW_CHART_BAR);
    if (!chart)
        return NULL;
    chart_add_series(chart, reference_to(ctx, self, self->label),
                     reference_to(ctx, self, self->value));
    if (self->is_cut)
        title = mf_tr(ctx, "%s (the first %d)", title, MAX_BARS);
    chart_title_set_name(chart, plain_title(ctx, title));
    chart_title_set_name_font(chart, &(lxw_chart_font){.size = 12, .bold = LXW_TRUE});
    chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
    /* In a bar chart the labels are on the library's y axis. */
    chart_axis_set_reverse(chart->y_axis);
    chart_axis_set_name(chart->x_axis,
                        plain_title(ctx, self->of_sheet->columns.items[self->value].heading));
    return chart;
}

static mf_sheet_chart chart_at(mf_context *ctx, const mf_table *declared, size_t row)
{
    const int64_t max_labels = mf_ints(ctx, declared, "max_labels")[row];
    const char *where = mf_text(ctx, mf_strs(ctx, declared, "where")[row]);
    return (mf_sheet_chart){.sheet = mf_text(ctx, mf_strs(ctx, declared, "sheet")[row]),
                            .title = mf_text(ctx, mf_strs(ctx, declared, "title")[row]),
                            .label = mf_text(ctx, mf_strs(ctx, declared, "label")[row]),
                            .value = mf_text(ctx, mf_strs(ctx, declared, "value")[row]),
                            .max_labels = max_labels > 0 ? (int)MF_MIN(max_labels, LXW_ROW_MAX) : 0,
                            .where = where,
                            .equals =
                                *where ? mf_text(ctx, mf_strs(ctx, declared, "equals")[row]) : ""};
}

void draw_charts(mf_context *ctx, lxw_workbook *book, lxw_worksheet *page, const sheet *self)
{
    const mf_table *declared = mf_table_find(ctx, mf_sheet_charts_table.name);
    lxw_chart_options size = {.x_scale = CHART_WIDTH_SCALE, .y_scale = CHART_HEIGHT_SCALE};
    for (size_t row = 0, place = 0; declared && row < declared->row_count; row++) {
        const mf_sheet_chart described = chart_at(ctx, declared, row);
        bars picked = {.of_sheet = self};
        if (mf_equal(described.sheet, self->declared_name) && pick_bars(ctx, &described, &picked)) {
            worksheet_insert_chart_opt(
                page, (lxw_row_t)(1 + place / CHARTS_PER_ROW * CHART_ROWS),
                (lxw_col_t)(self->columns.count + 1 + place % CHARTS_PER_ROW * CHART_COLUMNS),
                create_chart(ctx, book, &picked, described.title), &size);
            place++;
        }
        mf_free(ctx, picked.lines.items);
    }
}
