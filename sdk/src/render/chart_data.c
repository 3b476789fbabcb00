#include "cells.h"

#include <math.h>
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/report/chart_data.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

/* Below this no sum of cells overflows. */
#define MAX_MAGNITUDE 1e290

/* The distinct combinations of some columns' cells. */
typedef struct key_set {
    const mf_column_list *columns;
    mf_groups groups;
    int64_t *key;
} key_set;

static key_set key_set_create(mf_context *ctx, const mf_column_list *columns)
{
    const size_t width = MF_MAX(columns->count, 1);
    return (key_set){columns, mf_groups_create(ctx, width), MF_NEW(ctx, int64_t, width)};
}

static uint32_t key_of_row(key_set *set, size_t row)
{
    for (size_t i = 0; i < set->columns->count; i++)
        set->key[i] = mf_cell_key(set->columns->items[i], row);
    return mf_groups_add(&set->groups, set->key);
}

static const char *joined_cells(mf_context *ctx, const mf_column_list *columns, size_t row)
{
    const char *joined = "";
    for (size_t i = 0; i < columns->count; i++) {
        const char *cell = mf_display_cell(ctx, columns->items[i], row);
        if (*cell)
            joined = *joined ? mf_format(ctx, "%s / %s", joined, cell) : cell;
    }
    return joined;
}

static const char *joined_names(mf_context *ctx, const mf_column_list *columns, bool is_shown)
{
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < columns->count; i++) {
        const mf_column_decl *decl = &columns->items[i]->decl;
        mf_putf(&names, "%s%s", i > 0 ? " / " : "",
                is_shown ? mf_column_title(ctx, decl) : decl->name);
    }
    return mf_buffer_text(&names);
}

static const char *note_of_row(mf_context *ctx, const mf_column *column, size_t row)
{
    if (!column || mf_cell_is_null(column, row))
        return NULL;
    if (mf_is_ratio(ctx, &column->decl))
        return mf_format(ctx, "%.1f%%", 100 * mf_cell_number(column, row));
    const char *cell = mf_display_cell(ctx, column, row);
    if (column->decl.type == MF_STR)
        return mf_chart_word(ctx, cell);
    return mf_format(ctx, "%s %s", mf_chart_word(ctx, column->decl.name), cell);
}

/* Labels and series past the limits are only counted. */
static void collect_points(mf_context *ctx, const mf_chart_view *chart, size_t max_labels,
                           size_t max_series, mf_chart_data *data)
{
    const bool is_bar = chart->kind == MF_CHART_BAR;
    key_set labels = key_set_create(ctx, &chart->label);
    key_set series_set = key_set_create(ctx, &chart->series);
    mf_groups cells = mf_groups_create(ctx, 2);
    size_t label_count = 0;
    size_t empty_count = 0;
    for (size_t row = 0; row < chart->table->row_count; row++) {
        const double value = mf_cell_number(chart->value, row);
        if (isnan(value) || fabs(value) > MAX_MAGNITUDE) {
            empty_count++;
            continue;
        }
        const uint32_t label = is_bar ? (uint32_t)label_count : key_of_row(&labels, row);
        label_count = MF_MAX(label_count, (size_t)label + 1);
        if (label >= max_labels)
            continue;
        if (label >= data->labels.count)
            *MF_PUSH(ctx, &data->labels) = joined_cells(ctx, &chart->label, row);
        const uint32_t series = key_of_row(&series_set, row);
        if (series >= max_series)
            continue;
        if (series >= data->series.count)
            MF_PUSH(ctx, &data->series)->name = joined_cells(ctx, &chart->series, row);
        const uint32_t cell = mf_groups_add(&cells, MF_KEY(label, series));
        if (cell >= data->points.count)
            *MF_PUSH(ctx, &data->points) = (mf_chart_point){
                label, series, 0, is_bar ? note_of_row(ctx, chart->note, row) : NULL};
        data->points.items[cell].value += value;
    }
    if (label_count > max_labels)
        *MF_PUSH(ctx, &data->omissions) =
            mf_tr(ctx, "Showing the first %zu of %zu rows.", max_labels, label_count);
    if (series_set.groups.count > max_series)
        *MF_PUSH(ctx, &data->omissions) = mf_tr(ctx, "Showing the first %zu of %zu columns.",
                                                max_series, series_set.groups.count);
    if (empty_count > 0 && data->points.count > 0 && chart->kind != MF_CHART_HEATMAP)
        *MF_PUSH(ctx, &data->omissions) = mf_tr(ctx, "Rows without a value: %zu.", empty_count);
    mf_groups_release(&labels.groups);
    mf_groups_release(&series_set.groups);
    mf_groups_release(&cells);
}

static int compare_larger_first(const void *user, uint32_t a, uint32_t b)
{
    const double *sizes = user;
    return MF_COMPARE(sizes[b], sizes[a]);
}

static uint32_t *largest_first(mf_context *ctx, const double *sizes, size_t count)
{
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_larger_first, sizes);
    return order;
}

/* Returns how many series keep their own name. */
static size_t make_slices(mf_context *ctx, size_t max_slices, mf_chart_data *data)
{
    const mf_texts names = data->labels;
    double *sizes = MF_NEW(ctx, double, names.count);
    size_t positive_count = 0;
    size_t negative_count = 0;
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        sizes[point->label] = point->value;
        positive_count += point->value > 0;
        negative_count += point->value < 0;
    }
    const uint32_t *order = largest_first(ctx, sizes, names.count);
    const size_t named = positive_count > max_slices ? max_slices - 1 : positive_count;
    data->labels = (mf_texts){0};
    data->series.count = data->points.count = 0;
    for (uint32_t i = 0; i < positive_count; i++) {
        if (i <= named) {
            const mf_chart_series slice = i < named ? (mf_chart_series){names.items[order[i]]}
                                                    : mf_other_series(ctx, positive_count - named);
            *MF_PUSH(ctx, &data->series) = slice;
            *MF_PUSH(ctx, &data->labels) = slice.name;
            *MF_PUSH(ctx, &data->points) = (mf_chart_point){i, i};
        }
        data->points.items[data->points.count - 1].value += sizes[order[i]];
    }
    if (negative_count > 0)
        *MF_PUSH(ctx, &data->omissions) =
            mf_tr(ctx, "Negative values that a pie cannot show: %zu.", negative_count);
    return named;
}

/* Renumbers the series so that the largest keep their order and the rest share the last number.
 * Returns how many keep their own name. */
static size_t fold_series(mf_context *ctx, size_t max_series, mf_chart_data *data)
{
    const size_t count = data->series.count;
    if (count <= max_series)
        return count;
    double *sizes = MF_NEW(ctx, double, count);
    for (size_t i = 0; i < data->points.count; i++)
        sizes[data->points.items[i].series] += fabs(data->points.items[i].value);
    const uint32_t *order = largest_first(ctx, sizes, count);
    const size_t named = max_series - 1;
    uint32_t *numbers = MF_NEW(ctx, uint32_t, count);
    for (size_t i = named; i < count; i++)
        numbers[order[i]] = MF_NO_GROUP;
    data->series.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == MF_NO_GROUP)
            continue;
        numbers[i] = (uint32_t)data->series.count;
        data->series.items[data->series.count++] = data->series.items[i];
    }
    *MF_PUSH(ctx, &data->series) = mf_other_series(ctx, count - named);
    for (size_t i = 0; i < data->points.count; i++) {
        uint32_t *series = &data->points.items[i].series;
        *series = MF_MIN(numbers[*series], (uint32_t)named);
    }
    return named;
}

/* Orders the points by series, and adds up those that folding made equal. */
static void stack_points(mf_context *ctx, mf_chart_data *data)
{
    const size_t label_count = data->labels.count;
    double *sums = MF_NEW(ctx, double, (data->series.count * label_count));
    for (size_t i = 0; i < data->points.count; i++) {
        const mf_chart_point *point = &data->points.items[i];
        sums[point->series * label_count + point->label] += point->value;
    }
    const size_t point_count = data->points.count;
    data->points.count = 0;
    for (uint32_t series = 0; series < data->series.count; series++) {
        for (uint32_t label = 0; label < label_count; label++) {
            const double sum = sums[series * label_count + label];
            if (sum != 0)
                *MF_PUSH(ctx, &data->points) = (mf_chart_point){label, series, sum};
        }
    }
    if (point_count > 0 && data->points.count == 0) /* all zero is not the same as no rows */
        MF_PUSH(ctx, &data->points)->value = 0;
    mf_free(ctx, sums);
}

/* Ratios become percentages. Times of five digits or more move to a larger unit. */
static void choose_unit(mf_context *ctx, const mf_column_decl *decl, mf_chart_data *data)
{
    static const char *const time_units[] = {"ns", "us", "ms", "s"};
    double largest = 0;
    for (size_t i = 0; i < data->points.count; i++)
        largest = fmax(largest, fabs(data->points.items[i].value));
    double factor = 1;
    data->unit = decl->unit ? decl->unit : "";
    data->value_name = mf_column_title(ctx, decl);
    if (mf_is_ratio(ctx, decl)) {
        factor = 100;
        data->unit = "%";
    }
    for (size_t i = 0; i + 1 < MF_COUNT_OF(time_units); i++) {
        if (mf_equal(data->unit, time_units[i]) && largest * factor >= 1e4) {
            factor /= 1000;
            data->unit = time_units[i + 1];
        }
    }
    for (size_t i = 0; i < data->points.count; i++)
        data->points.items[i].value *= factor;
}

size_t mf_chart_label_limit(const mf_chart_view *chart, size_t capacity, size_t top_n)
{
    if (chart->max_labels > 0)
        capacity = MF_MIN(capacity, chart->max_labels);
    return chart->kind == MF_CHART_BAR && top_n > 0 ? MF_MIN(capacity, top_n) : capacity;
}

static int compare_names(const void *user, uint32_t a, uint32_t b)
{
    const char *const *names = user;
    return mf_compare_natural(names[a], names[b]);
}

/* Sorts names that are whole numbers, and returns the new place of each. */
static uint32_t *sort_numbers(mf_context *ctx, const mf_column_list *columns, const char **names,
                              size_t count)
{
    uint32_t *places = mf_row_numbers(ctx, count);
    if (columns->count != 1 || columns->items[0]->decl.type != MF_INT || !names)
        return places;
    const char **unsorted = MF_NEW(ctx, const char *, count);
    memcpy((void *)unsorted, (const void *)names, count * sizeof *names);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_names, (const void *)unsorted);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = unsorted[order[i]];
        places[order[i]] = i;
    }
    return places;
}

/* In a sparse map, such as that of links, the order of first appearance looks shuffled. */
static void sort_grid(mf_context *ctx, const mf_chart_view *chart, mf_chart_data *data)
{
    const char **names = MF_NEW(ctx, const char *, data->series.count);
    for (size_t i = 0; i < data->series.count; i++)
        names[i] = data->series.items[i].name;
    const uint32_t *rows = sort_numbers(ctx, &chart->label, data->labels.items, data->labels.count);
    const uint32_t *columns = sort_numbers(ctx, &chart->series, names, data->series.count);
    for (size_t i = 0; i < data->series.count; i++)
        data->series.items[i].name = names[i];
    for (size_t i = 0; i < data->points.count; i++) {
        mf_chart_point *point = &data->points.items[i];
        *point = (mf_chart_point){rows[point->label], columns[point->series], point->value};
    }
}

mf_chart_data mf_chart_data_of(mf_context *ctx, const mf_chart_view *chart, size_t max_labels,
                               size_t max_series)
{
    mf_chart_data data = {.label_name = joined_names(ctx, &chart->label, true),
                          .series_name = joined_names(ctx, &chart->series, true),
                          .label_columns = joined_names(ctx, &chart->label, false),
                          .series_columns = joined_names(ctx, &chart->series, false)};
    collect_points(ctx, chart, chart->kind == MF_CHART_PIE ? SIZE_MAX : max_labels,
                   chart->kind == MF_CHART_HEATMAP ? max_series : SIZE_MAX, &data);
    size_t colored_count = 0;
    if (chart->kind == MF_CHART_PIE)
        colored_count = make_slices(ctx, max_labels, &data);
    else if (chart->kind == MF_CHART_HEATMAP)
        sort_grid(ctx, chart, &data);
    else
        colored_count = fold_series(ctx, max_series, &data);
    if (chart->kind == MF_CHART_STACKED)
        stack_points(ctx, &data);
    mf_choose_colors(ctx, data.series.items, colored_count);
    choose_unit(ctx, &chart->value->decl, &data);
    if (chart->kind != MF_CHART_PIE && chart->label.count == 1 &&
        mf_holds_words(ctx, chart->table, chart->label.items[0])) {
        for (size_t i = 0; i < data.labels.count; i++)
            data.labels.items[i] = mf_chart_word(ctx, data.labels.items[i]);
    }
    for (size_t i = 0; i < colored_count; i++) {
        data.series.items[i].name = mf_chart_word(ctx, data.series.items[i].name);
        if (chart->kind == MF_CHART_PIE)
            data.labels.items[i] = data.series.items[i].name;
    }
    return data;
}
