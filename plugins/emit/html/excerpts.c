#include "excerpts.h"

#include "blocks.h"
#include "markup.h"

#define MAX_LANES 64
#define MAX_SERIES 24
#define MIN_SPAN_BYTES 12
#define ARROW_BUDGET_DIVISOR 5

static const char *text_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return mf_text(ctx, mf_strs(ctx, table, column)[row]);
}

static mf_scene scene_of(mf_context *ctx, mf_str id)
{
    const mf_table *scenes = mf_table_find(ctx, mf_scenes_table.name);
    for (size_t row = 0; scenes && row < scenes->row_count; row++) {
        if (mf_strs(ctx, scenes, "excerpt")[row] == id)
            return (mf_scene){mf_text(ctx, id),
                              text_at(ctx, scenes, "caption", row),
                              {mf_ints(ctx, scenes, "view_start_ns")[row],
                               mf_ints(ctx, scenes, "view_end_ns")[row]},
                              {mf_ints(ctx, scenes, "focus_start_ns")[row],
                               mf_ints(ctx, scenes, "focus_end_ns")[row]}};
    }
    return (mf_scene){0};
}

static void add_excerpt(mf_context *ctx, timeline_list *timelines, const excerpt_view *view)
{
    excerpt_views *own = NULL;
    for (size_t i = 0; view->scene.caption && i < timelines->count; i++) {
        const excerpt_view *first = timelines->items[i].items;
        if (first->scene.caption && mf_equal(first->declared.title, view->declared.title))
            own = &timelines->items[i];
    }
    own = own ? own : MF_PUSH(ctx, timelines);
    *MF_PUSH(ctx, own) = *view;
}

timeline_list read_timelines(mf_context *ctx)
{
    timeline_list timelines = {0};
    const mf_table *declared = mf_table_find(ctx, mf_excerpts_table.name);
    const mf_table *lanes = mf_table_find(ctx, mf_lanes_table.name);
    if (!declared || !lanes || !mf_table_find(ctx, mf_lane_spans_table.name))
        return timelines;
    const uint32_t *lane_rows = mf_table_order(ctx, lanes, "group_order");
    const mf_str *lane_ids = mf_strs(ctx, lanes, "excerpt");
    mf_groups seen = mf_groups_create(ctx, 1);
    const uint32_t *declared_rows = mf_table_order(ctx, declared, "order");
    for (size_t place = 0; place < declared->row_count; place++) {
        const size_t row = declared_rows[place];
        const mf_str id = mf_strs(ctx, declared, "excerpt")[row];
        const char *text = text_at(ctx, declared, "text", row);
        const size_t seen_count = seen.count;
        if (mf_groups_add(&seen, MF_KEY(id)) < seen_count)
            continue;
        excerpt_view view = {{(int)mf_ints(ctx, declared, "order")[row], mf_text(ctx, id),
                              text_at(ctx, declared, "title", row), *text ? text : NULL},
                             scene_of(ctx, id)};
        for (size_t i = 0; i < lanes->row_count; i++) {
            if (lane_ids[lane_rows[i]] == id)
                *MF_PUSH(ctx, &view.lanes) = lane_rows[i];
        }
        if (view.lanes.count > 0)
            add_excerpt(ctx, &timelines, &view);
    }
    return timelines;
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
    for (size_t i = 0; i < excerpt->lanes.count; i++) {
        const size_t row = excerpt->lanes.items[i];
        const size_t lane_count = self->lanes.count;
        cut_count = mf_add_ns(cut_count, MF_MAX(mf_ints(ctx, lanes, "cut_count")[row], 0));
        if (lane_number(self, lanes, row) < lane_count || lane_count >= MAX_LANES)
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
        if (self->lane_of_row[row] >= MAX_LANES || self->starts_ns[row] == MF_NULL_INT ||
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

/* Five numbers each: the lane and the time of the tail, those of the head, and 1 for a wait. */
static void put_arrows(mf_buffer *out, const excerpt_writer *self, size_t budget_bytes)
{
    mf_context *ctx = self->ctx;
    const mf_table *arrows = mf_table_find(ctx, mf_arrows_table.name);
    const size_t end_bytes = out->size_bytes + budget_bytes;
    mf_put(out, "\"arrows\":[");
    for (size_t row = 0; arrows && row < arrows->row_count && out->size_bytes < end_bytes; row++) {
        const mf_str excerpt = mf_strs(ctx, arrows, "excerpt")[row];
        const mf_str group = mf_strs(ctx, arrows, "group")[row];
        const uint32_t from = mf_groups_find(
            &self->lanes, MF_KEY(excerpt, group, mf_strs(ctx, arrows, "from_lane")[row]));
        if (from >= MAX_LANES)
            continue;
        const uint32_t to = mf_groups_find(
            &self->lanes, MF_KEY(excerpt, group, mf_strs(ctx, arrows, "to_lane")[row]));
        if (to < MAX_LANES)
            mf_putf(out, "%u,%lld,%u,%lld,%d,", from,
                    (long long)mf_ints(ctx, arrows, "from_ns")[row], to,
                    (long long)mf_ints(ctx, arrows, "to_ns")[row],
                    mf_ints(ctx, arrows, "is_wait")[row] == 1);
    }
    close_list(out, "],");
}

static void put_interval(mf_buffer *out, const char *key, mf_interval times)
{
    if (times.start_ns < times.end_ns)
        mf_putf(out, "\"%s\":[%lld,%lld],", key, (long long)times.start_ns,
                (long long)times.end_ns);
}

static const char *caption_of(mf_context *ctx, const report_page *page, const mf_scene *scene)
{
    for (size_t i = 0; scene->caption && i < page->findings.count; i++) {
        const mf_finding_view *finding = &page->findings.items[i];
        for (size_t j = 0; j < finding->evidence.count; j++) {
            if (mf_equal(finding->evidence.items[j].table, scene->excerpt))
                return mf_tr(ctx, "Finding %zu: %s", i + 1, scene->caption);
        }
    }
    return scene->caption;
}

/* Returns how many spans are left out. */
static int64_t put_scene(mf_buffer *out, const report_page *page, const excerpt_view *excerpt,
                         size_t budget_bytes, mf_texts *notes)
{
    mf_context *ctx = out->ctx;
    const mf_table *spans = mf_table_find(ctx, mf_lane_spans_table.name);
    excerpt_writer writer = {.ctx = ctx,
                             .spans = spans,
                             .starts_ns = mf_ints(ctx, spans, "start_ns"),
                             .ends_ns = mf_ints(ctx, spans, "end_ns"),
                             .is_critical = mf_ints(ctx, spans, "is_critical"),
                             .lanes = mf_groups_create(ctx, 3)};
    mf_put_char(out, '{');
    put_member(out, "caption", caption_of(ctx, page, &excerpt->scene));
    put_interval(out, "view", excerpt->scene.view);
    put_interval(out, "focus", excerpt->scene.focus);
    const int64_t cut_count = put_lanes(out, &writer, excerpt);
    put_arrows(out, &writer, budget_bytes / ARROW_BUDGET_DIVISOR);
    budget_bytes -= budget_bytes / ARROW_BUDGET_DIVISOR;
    collect_rows(&writer);
    const size_t start_bytes = out->size_bytes;
    size_t count = MF_MIN(writer.rows.count, budget_bytes / MIN_SPAN_BYTES);
    put_spans(out, &writer, count);
    while (count > 0 && out->size_bytes - start_bytes > budget_bytes) {
        count = count * budget_bytes / (out->size_bytes - start_bytes) * 9 / 10;
        out->size_bytes = start_bytes;
        put_spans(out, &writer, count);
    }
    close_list(out, "},");
    if (writer.lanes.count > MAX_LANES)
        *MF_PUSH(ctx, notes) =
            mf_tr(ctx, "Showing the first %d of %zu lanes.", MAX_LANES, writer.lanes.count);
    return mf_add_ns(cut_count, (int64_t)(writer.rows.count - count));
}

/* The scenes share the room by their spans. */
void write_timeline(mf_buffer *out, const report_page *page, const block *self, size_t budget_bytes,
                    mf_texts *notes)
{
    mf_context *ctx = out->ctx;
    const mf_table *spans = mf_table_find(ctx, mf_lane_spans_table.name);
    const mf_str *ids = mf_strs(ctx, spans, "excerpt");
    size_t *weights = MF_NEW(ctx, size_t, self->scenes->count);
    size_t all_weight = 1;
    for (size_t i = 0; i < self->scenes->count; i++) {
        const mf_str id = mf_intern(ctx, self->scenes->items[i].declared.id);
        weights[i] = MF_MAX_LANE_SPANS;
        for (size_t row = 0; row < spans->row_count; row++)
            weights[i] += ids[row] == id;
        all_weight += weights[i];
    }
    int64_t cut_count = 0;
    mf_put(out, "\"kind\":\"timeline\",\"scenes\":[");
    for (size_t i = 0; i < self->scenes->count; i++)
        cut_count = mf_add_ns(cut_count, put_scene(out, page, &self->scenes->items[i],
                                                   budget_bytes * weights[i] / all_weight, notes));
    close_list(out, "],");
    if (cut_count > 0)
        *MF_PUSH(ctx, notes) =
            mf_tr(ctx, "The shortest spans are left out: %lld.", (long long)cut_count);
}
