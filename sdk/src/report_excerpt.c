#include "report_cells.h"

#include <moeflow/sdk/draft/scenes.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/report/report.h>

#define LANE_KEY_COLUMNS                                                                           \
    MF_STR_COLUMN("excerpt", "The excerpt's id."),                                                 \
        MF_STR_COLUMN("group", "The group of lanes, such as a rank."),                             \
        MF_STR_COLUMN("lane", "The lane's name within its group.")

const mf_table_decl mf_excerpts_table = {
    .name = "report_excerpts",
    .help = "The stretches of the timeline that analyzers ask reports to show.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("order", "", "The place in the report."),
                          MF_STR_COLUMN("excerpt", "The excerpt's id."),
                          MF_STR_COLUMN("title", "The heading."),
                          MF_STR_COLUMN("text", "How to read the excerpt.")),
};

const mf_table_decl mf_lanes_table = {
    .name = "report_lanes",
    .help = "The lanes of the timeline excerpts.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(LANE_KEY_COLUMNS,
                          MF_INT_COLUMN("group_order", "", "The group's place, from the top."),
                          MF_INT_COLUMN("cut_count", "", "Short spans that were left out.")),
};

const mf_table_decl mf_lane_spans_table = {
    .name = "report_lane_spans",
    .help = "The spans of the timeline excerpts, and the pieces of their critical paths.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns =
        MF_COLUMNS(LANE_KEY_COLUMNS, MF_NS_COLUMN("start_ns", "The start, from the lane's origin."),
                   MF_NS_COLUMN("end_ns", "The end, from the lane's origin."),
                   MF_STR_COLUMN("name", "The span's name."),
                   MF_STR_COLUMN("series", "Its colour and legend entry."),
                   MF_INT_COLUMN("is_critical", "", "1 for a piece of the critical path.")),
};

typedef MF_VECTOR(mf_lane_span) span_list;

void mf_report_excerpt(mf_context *ctx, const mf_excerpt *excerpt)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_excerpts_table), mf_cell_int(excerpt->order),
              mf_cell_text(excerpt->id), translated_cell(ctx, excerpt->title),
              translated_cell(ctx, excerpt->text));
}

static void add_clipped(mf_context *ctx, const mf_lane *lane, mf_lane_span span, span_list *list)
{
    span.start_ns = MF_MAX(span.start_ns, lane->window.start_ns);
    span.end_ns = MF_MIN(span.end_ns, lane->window.end_ns);
    if (span.start_ns < span.end_ns)
        *MF_PUSH(ctx, list) = span;
}

/* Appends the longest of `list` and frees it. Returns how many were left out. */
static size_t append_longest(mf_context *ctx, const mf_lane *lane, span_list *list,
                             size_t max_count, bool is_critical)
{
    const size_t kept_count = MF_MIN(list->count, max_count);
    uint32_t *rows = mf_row_numbers(ctx, list->count);
    if (kept_count < list->count) {
        int64_t *keys = MF_NEW(ctx, int64_t, list->count);
        for (size_t i = 0; i < list->count; i++)
            keys[i] = -mf_length_ns(list->items[i].start_ns, list->items[i].end_ns);
        mf_sort_rows_by_key(ctx, rows, list->count, keys);
        mf_free(ctx, keys);
    }
    mf_table *table = mf_table_create(ctx, &mf_lane_spans_table);
    const mf_cell excerpt = mf_cell_str(mf_intern(ctx, lane->excerpt));
    const mf_cell group = mf_cell_str(mf_intern(ctx, lane->group));
    const mf_cell name = mf_cell_str(mf_intern(ctx, lane->name));
    for (size_t i = 0; i < kept_count; i++) {
        const mf_lane_span *span = &list->items[rows[i]];
        MF_APPEND(ctx, table, excerpt, group, name,
                  mf_cell_int(mf_length_ns(lane->origin_ns, span->start_ns)),
                  mf_cell_int(mf_length_ns(lane->origin_ns, span->end_ns)), mf_cell_str(span->name),
                  mf_cell_str(span->series), mf_cell_int(is_critical));
    }
    mf_free(ctx, rows);
    mf_free(ctx, list->items);
    return list->count - kept_count;
}

static void append_lane(mf_context *ctx, const mf_lane *lane, span_list *spans, size_t max_count,
                        size_t cut_count)
{
    span_list path = {0};
    for (size_t i = 0; lane->critical && i < lane->critical->count; i++) {
        const mf_interval piece = lane->critical->items[i];
        add_clipped(ctx, lane, (mf_lane_span){piece.start_ns, piece.end_ns}, &path);
    }
    cut_count += append_longest(ctx, lane, spans, max_count, false);
    cut_count += append_longest(ctx, lane, &path, MF_MAX_LANE_SPANS, true);
    MF_APPEND(ctx, mf_table_create(ctx, &mf_lanes_table), mf_cell_text(lane->excerpt),
              mf_cell_text(lane->group), mf_cell_text(lane->name), mf_cell_int(lane->group_order),
              mf_cell_count(cut_count));
}

static span_list visible_of(mf_context *ctx, const mf_lane *lane, const mf_lane_span *spans,
                            size_t count)
{
    span_list visible = {0};
    for (size_t i = 0; i < count; i++)
        add_clipped(ctx, lane, spans[i], &visible);
    return visible;
}

void mf_report_lane(mf_context *ctx, const mf_lane *lane, const mf_lane_span *spans, size_t count)
{
    span_list visible = visible_of(ctx, lane, spans, count);
    append_lane(ctx, lane, &visible, MF_MAX_LANE_SPANS, 0);
}

void mf_report_chosen_spans(mf_context *ctx, const mf_lane *lane, const mf_lane_span *spans,
                            size_t count, size_t cut_count)
{
    span_list visible = visible_of(ctx, lane, spans, count);
    append_lane(ctx, lane, &visible, SIZE_MAX, cut_count);
}

void mf_report_track(mf_context *ctx, const mf_lane *lane, const mf_table *spans, int64_t track,
                     const char *series_column)
{
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, spans, "end_ns");
    const mf_str *names = mf_strs(ctx, spans, "name");
    const mf_str *series = series_column ? mf_find_strs(spans, series_column) : NULL;
    span_list visible = {0};
    for (size_t row = mf_count_below(tracks, spans->row_count, track);
         row < spans->row_count && tracks[row] == track && starts_ns[row] < lane->window.end_ns;
         row++) {
        const mf_lane_span span = {starts_ns[row], ends_ns[row], names[row],
                                   series ? series[row] : MF_NULL_STR};
        add_clipped(ctx, lane, span, &visible);
    }
    append_lane(ctx, lane, &visible, MF_MAX_LANE_SPANS, 0);
}
