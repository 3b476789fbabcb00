#include "excerpts.h"

#include "blocks.h"
#include "markup.h"

#define MAX_LANES 64
#define MAX_SERIES 24
#define MIN_SPAN_BYTES 12

static const char *text_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return mf_text(ctx, mf_strs(ctx, table, column)[row]);
}

excerpt_views read_excerpts(mf_context *ctx)
{
    excerpt_views excerpts = {0};
    const mf_table *declared = mf_table_find(ctx, mf_excerpts_table.name);
    const mf_table *lanes = mf_table_find(ctx, mf_lanes_table.name);
    if (!declared || !lanes || !mf_table_find(ctx, mf_lane_spans_table.name))
        return excerpts;
    const uint32_t *lane_rows = mf_table_order(ctx, lanes, "group_order");
    const mf_str *lane_ids = mf_strs(ctx, lanes, "excerpt");
    mf_groups seen = mf_groups_create(ctx, 1);
    for (size_t row = 0; row < declared->row_count; row++) {
        const mf_str id = mf_strs(ctx, declared, "excerpt")[row];
        const char *text = text_at(ctx, declared, "text", row);
        const size_t seen_count = seen.count;
        if (mf_groups_add(&seen, MF_KEY(id)) < seen_count)
            continue;
        excerpt_view view = {{(int)mf_ints(ctx, declared, "order")[row], mf_text(ctx, id),
                              text_at(ctx, declared, "title", row), *text ? text : NULL}};
        for (size_t i = 0; i < lanes->row_count; i++) {
            if (lane_ids[lane_rows[i]] == id)
                *MF_PUSH(ctx, &view.lanes) = lane_rows[i];
        }
        if (view.lanes.count > 0)
            *MF_PUSH(ctx, &excerpts) = view;
    }
    return excerpts;
}

typedef struct excerpt_writer {
    mf_context *ctx;
    const mf_table *spans;
    const int64_t *starts_ns, *ends_ns, *is_critical;
    mf_groups lanes; /* by excerpt, group and name */
    uint32_t *lane_of_row;
    MF_VECTOR(uint32_t) rows; /* the critical path, then the longest spans */
} excerpt_writer;

static uint32_t lane_number(excerpt_writer *self, const mf_table *table, size_t row)
{
    mf_context *ctx = self->ctx;
    return mf_groups_add(&self->lanes, MF_KEY(mf_strs(ctx, table, "excerpt")[row],
                                              mf_strs(ctx, table, "group")[row],
                                              mf_strs(ctx, table, "lane")[row]));
}

/* Returns how many spans the analyzer had already left out of these lanes. */
static int64_t put_lanes(mf_buffer *out, excerpt_writer *self, const excerpt_view *excerpt)
{
    mf_context *ctx = self->ctx;
    const mf_table *lanes = mf_table_find(ctx, mf_lanes_table.name);
    int64_t cut_count = 0;
    mf_put(out, "\"lanes\":[");
    for (size_t i = 0; i < MF_MIN(excerpt->lanes.count, MAX_LANES); i++) {
        const size_t row = excerpt->lanes.items[i];
        const size_t lane_count = self->lanes.count;
        cut_count = mf_add_ns(cut_count, MF_MAX(mf_ints(ctx, lanes, "cut_count")[row], 0));
        if (lane_number(self, lanes, row) < lane_count)
            continue;
        mf_put_char(out, '{');
        put_member(out, "group", text_at(ctx, lanes, "group", row));
        put_member(out, "name", text_at(ctx, lanes, "lane", row));
        close_list(out, "},");
    }
    close_list(out, "],");
    return cut_count;
}

static void collect_rows(excerpt_writer *self)
{
    mf_context *ctx = self->ctx;
    const mf_str *excerpts = mf_strs(ctx, self->spans, "excerpt");
    const mf_str *groups = mf_strs(ctx, self->spans, "group");
    const mf_str *lanes = mf_strs(ctx, self->spans, "lane");
    int64_t *keys = MF_NEW(ctx, int64_t, self->spans->row_count);
    self->lane_of_row = MF_NEW(ctx, uint32_t, self->spans->row_count);
    for (uint32_t row = 0; row < self->spans->row_count; row++) {
        self->lane_of_row[row] =
            mf_groups_find(&self->lanes, MF_KEY(excerpts[row], groups[row], lanes[row]));
        if (self->lane_of_row[row] == MF_NO_GROUP || self->starts_ns[row] == MF_NULL_INT ||
            self->ends_ns[row] < self->starts_ns[row])
            continue;
        keys[row] = self->is_critical[row] == 1
                        ? -INT64_MAX
                        : -mf_length_ns(self->starts_ns[row], self->ends_ns[row]);
        *MF_PUSH(ctx, &self->rows) = row;
    }
    mf_sort_rows_by_key(ctx, self->rows.items, self->rows.count, keys);
    mf_free(ctx, keys);
}

/* Five numbers each: lane, start, length, name and series. A piece of the critical path has the
 * name -1, and a span that is coloured by its name the series -1. */
static void put_spans(mf_buffer *out, const excerpt_writer *self, size_t count)
{
    mf_context *ctx = self->ctx;
    const mf_str *name_ids = mf_strs(ctx, self->spans, "name");
    const mf_str *series_ids = mf_strs(ctx, self->spans, "series");
    mf_groups name_numbers = mf_groups_create(ctx, 1);
    mf_groups series_numbers = mf_groups_create(ctx, 1);
    mf_texts names = {0};
    mf_chart_series_list series = {0};
    mf_put(out, "\"spans\":[");
    for (size_t i = 0; i < count; i++) {
        const size_t row = self->rows.items[i];
        int64_t numbers[] = {self->lane_of_row[row], self->starts_ns[row],
                             mf_length_ns(self->starts_ns[row], self->ends_ns[row]), -1, -1};
        if (self->is_critical[row] != 1)
            numbers[3] = mf_groups_add(&name_numbers, MF_KEY(name_ids[row]));
        if (name_numbers.count > names.count)
            *MF_PUSH(ctx, &names) = mf_text(ctx, name_ids[row]);
        if (series_ids[row] != MF_NULL_STR)
            numbers[4] = mf_groups_add(&series_numbers, MF_KEY(series_ids[row]));
        if (numbers[4] >= MAX_SERIES)
            numbers[4] = -1;
        else if (numbers[4] == (int64_t)series.count)
            MF_PUSH(ctx, &series)->name = mf_text(ctx, series_ids[row]);
        for (size_t j = 0; j < MF_COUNT_OF(numbers); j++) {
            mf_put_int(out, numbers[j]);
            mf_put_char(out, ',');
        }
    }
    close_list(out, "],");
    mf_choose_colors(ctx, series.items, series.count);
    for (size_t i = 0; i < series.count; i++)
        series.items[i].name = mf_chart_word(ctx, series.items[i].name);
    put_series(out, &series);
    put_texts(out, "names", &names);
}

void write_excerpt(mf_buffer *out, const report_page *page, const block *self, size_t budget_bytes,
                   mf_texts *notes)
{
    (void)page;
    mf_context *ctx = out->ctx;
    const mf_table *spans = mf_table_find(ctx, mf_lane_spans_table.name);
    excerpt_writer writer = {.ctx = ctx,
                             .spans = spans,
                             .starts_ns = mf_ints(ctx, spans, "start_ns"),
                             .ends_ns = mf_ints(ctx, spans, "end_ns"),
                             .is_critical = mf_ints(ctx, spans, "is_critical"),
                             .lanes = mf_groups_create(ctx, 3)};
    put_member(out, "kind", "timeline");
    int64_t cut_count = put_lanes(out, &writer, self->excerpt);
    collect_rows(&writer);
    const size_t start_bytes = out->size_bytes;
    size_t count = MF_MIN(writer.rows.count, budget_bytes / MIN_SPAN_BYTES);
    put_spans(out, &writer, count);
    while (count > 0 && out->size_bytes - start_bytes > budget_bytes) {
        count = count * budget_bytes / (out->size_bytes - start_bytes) * 9 / 10;
        out->size_bytes = start_bytes;
        put_spans(out, &writer, count);
    }
    cut_count = mf_add_ns(cut_count, (int64_t)(writer.rows.count - count));
    if (cut_count > 0)
        *MF_PUSH(ctx, notes) =
            mf_tr(ctx, "The shortest spans are left out: %lld.", (long long)cut_count);
    if (self->excerpt->lanes.count > MAX_LANES)
        *MF_PUSH(ctx, notes) =
            mf_tr(ctx, "Showing the first %d of %zu lanes.", MAX_LANES, self->excerpt->lanes.count);
}
