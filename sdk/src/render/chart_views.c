#include "cells.h"

#include <moeflow/sdk/report/chart_data.h>

static const char *const kind_names[] = {"bar", "stacked", "pie", "heatmap"};

static bool parse_kind(const char *name, mf_chart_kind *kind)
{
    for (size_t i = 0; i < MF_COUNT_OF(kind_names); i++) {
        if (mf_equal(name, kind_names[i])) {
            *kind = (mf_chart_kind)i;
            return true;
        }
    }
    return false;
}

/* Returns why the chart cannot be drawn, or NULL. */
static const char *resolve(mf_context *ctx, const mf_table *declared, size_t row,
                           mf_chart_view *chart)
{
    const mf_table *table = chart->table;
    const char *kind = text_or(ctx, declared, "kind", row, "");
    const char *value = text_or(ctx, declared, "value", row, "");
    chart->file = text_or(ctx, declared, "file", row, table->name);
    chart->title = text_or(ctx, declared, "title", row, table->name);
    if (!parse_kind(kind, &chart->kind))
        return mf_format(ctx, "its kind \"%s\" is unknown", kind);
    chart->value = mf_column_find(table, value);
    if (!chart->value || chart->value->decl.type == MF_STR)
        return mf_format(ctx, "table \"%s\" has no numeric column \"%s\"", table->name, value);
    /* Only plain bars are not added up, and would otherwise repeat their labels. */
    chart->label = mf_pick_columns(ctx, table, text_or(ctx, declared, "label", row, ""),
                                   chart->kind == MF_CHART_BAR);
    if (chart->kind != MF_CHART_PIE)
        chart->series =
            mf_pick_columns(ctx, table, text_or(ctx, declared, "series", row, ""), false);
    chart->note = mf_column_find(table, text_at(ctx, declared, "note", row));
    chart->max_labels = (size_t)MF_MAX(int_at(declared, "max_labels", row, 0), 0);
    chart->order = (int)int_at(declared, "order", row, MF_ORDER_DETAIL);
    chart->text = text_at(ctx, declared, "text", row);
    return NULL;
}

mf_chart_views mf_read_charts(mf_context *ctx)
{
    mf_chart_views charts = {0};
    const mf_table *declared = mf_table_find(ctx, mf_charts_table.name);
    if (!declared)
        return charts;
    const uint32_t *rows = mf_table_order(ctx, declared, "order");
    for (size_t i = 0; i < declared->row_count; i++) {
        const char *table_name = text_at(ctx, declared, "table", rows[i]);
        mf_chart_view chart = {.table = table_name ? mf_table_find(ctx, table_name) : NULL};
        if (!chart.table)
            continue;
        const char *problem = resolve(ctx, declared, rows[i], &chart);
        if (problem)
            mf_warn(ctx, "the chart \"%s\" is left out: %s", chart.title, problem);
        else
            *MF_PUSH(ctx, &charts) = chart;
    }
    return charts;
}
