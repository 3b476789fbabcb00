/* The whole capture of one rank, in most detail where the report's tables lead. */
#include "drawing.h"

#include <moeflow/sdk/draft/scenes.h>

#define DETAILED_GAPS 20
#define DETAILED_STEPS 5
/* After the scenes of findings. */
#define OVERVIEW_ORDER 20

const mf_table_decl drawn_lanes_table = {
    .name = "timeline:lanes",
    .help = "The lanes on which the critical path is still to be marked.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."),
                          MF_INT_COLUMN("track", "", "The lane's track."),
                          MF_STR_COLUMN("excerpt", "Its excerpt."),
                          MF_STR_COLUMN("group", "Its group."), MF_STR_COLUMN("lane", "Its name."),
                          MF_NS_COLUMN("start_ns", "The start of its window, which is time 0."),
                          MF_NS_COLUMN("end_ns", "The end.")),
};

static void widen(mf_interval *window, const mf_table *table, row_range rows, const char *column)
{
    const int64_t *times_ns = mf_find_ints(table, column);
    for (size_t row = rows.first; times_ns && row < rows.end; row++) {
        if (times_ns[row] == MF_NULL_INT)
            continue;
        window->start_ns = MF_MIN(window->start_ns, times_ns[row]);
        window->end_ns = MF_MAX(window->end_ns, times_ns[row]);
    }
}

static mf_interval whole_window(const trace *source, int64_t rank)
{
    const row_range tasks = rows_with(source->tasks, "rank", rank);
    const row_range steps = rows_with(source->steps, "rank", rank);
    mf_interval window = {INT64_MAX, -INT64_MAX};
    widen(&window, source->tasks, tasks, "start_ns");
    widen(&window, source->tasks, tasks, "end_ns");
    widen(&window, source->steps, steps, "start_ns");
    widen(&window, source->steps, steps, "end_ns");
    widen(&window, source->steps, steps, "mark_start_ns");
    const int64_t launch = mf_ints(source->ctx, source->tasks, "launch_span")[tasks.first];
    if (launch != MF_NULL_INT)
        window.start_ns = MF_MIN(window.start_ns, source->starts_ns[launch]);
    return window;
}

typedef MF_VECTOR(mf_interval) interval_list;

/* The times of the rank's longest rows of `table`, longest first. */
static interval_list by_length(mf_context *ctx, const mf_table *table, int64_t rank, size_t limit)
{
    const row_range rows = rows_with(table, "rank", rank);
    const size_t count = rows.end - rows.first;
    interval_list longest = {0};
    if (count == 0)
        return longest;
    const int64_t *starts_ns = mf_ints(ctx, table, "start_ns") + rows.first;
    const int64_t *ends_ns = mf_ints(ctx, table, "end_ns") + rows.first;
    int64_t *keys = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = mf_length_ns(ends_ns[i], starts_ns[i]);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, keys);
    for (size_t i = 0; i < MF_MIN(count, limit); i++)
        *MF_PUSH(ctx, &longest) = (mf_interval){starts_ns[order[i]], ends_ns[order[i]]};
    mf_free(ctx, keys);
    mf_free(ctx, order);
    return longest;
}

/* Returns the step of median length; empty without steps. */
static mf_interval choose_sights(drawing *self)
{
    mf_context *ctx = self->source->ctx;
    mf_intervals *sets = self->sights.sets;
    const interval_list gaps = by_length(ctx, self->source->gaps, self->rank, DETAILED_GAPS);
    for (size_t i = 0; i < gaps.count; i++) {
        const mf_interval gap = gaps.items[i];
        const int64_t margin_ns = mf_length_ns(gap.start_ns, gap.end_ns) / 2;
        mf_intervals_add(ctx, &sets[SIGHT_GAPS], mf_add_ns(gap.start_ns, -margin_ns),
                         mf_add_ns(gap.end_ns, margin_ns));
    }
    mf_intervals_normalize(ctx, &sets[SIGHT_GAPS]);
    const interval_list steps = by_length(ctx, self->source->steps, self->rank, SIZE_MAX);
    if (steps.count == 0)
        return (mf_interval){0};
    const mf_interval median = steps.items[steps.count / 2];
    for (size_t i = 0; i < MF_MIN(steps.count, DETAILED_STEPS); i++)
        mf_intervals_add(ctx, &sets[SIGHT_STEPS], steps.items[i].start_ns, steps.items[i].end_ns);
    mf_intervals_add(ctx, &sets[SIGHT_STEPS], median.start_ns, median.end_ns);
    mf_intervals_normalize(ctx, &sets[SIGHT_STEPS]);
    return median;
}

static void note_lanes(mf_context *ctx, const drawing *drawn)
{
    const mf_lane *frame = &drawn->frame;
    for (size_t i = 0; i < drawn->lanes.shown.count; i++) {
        const lane *own = &drawn->lanes.shown.items[i];
        MF_APPEND(ctx, mf_table_create(ctx, &drawn_lanes_table), mf_cell_int(drawn->rank),
                  mf_cell_int(own->track), mf_cell_text(frame->excerpt), mf_cell_text(frame->group),
                  mf_cell_text(own->name), mf_cell_int(frame->window.start_ns),
                  mf_cell_int(frame->window.end_ns));
    }
}

void draw_overview(const trace *source, int64_t rank, size_t max_spans, bool knows_path)
{
    mf_context *ctx = source->ctx;
    const mf_interval window = whole_window(source, rank);
    const char *caption = mf_tr(ctx, "Rank %lld", (long long)rank);
    if (ctx->source->label)
        caption = mf_format(ctx, "%s: %s", ctx->source->label, caption);
    drawing self = {source, rank, .max_spans = max_spans};
    self.frame = (mf_lane){mf_format(ctx, "timeline:%zu:%lld", ctx->source->index, (long long)rank),
                           caption, .window = window, .origin_ns = window.start_ns};
    const mf_interval step = choose_sights(&self);
    draw_rank(&self);
    mf_scene scene = {self.frame.excerpt, caption};
    if (step.start_ns < step.end_ns)
        scene.view = (mf_interval){mf_length_ns(window.start_ns, step.start_ns),
                                   mf_length_ns(window.start_ns, step.end_ns)};
    declare_scene_excerpt(ctx, scene.excerpt, OVERVIEW_ORDER);
    mf_report_scene(ctx, &scene);
    if (!knows_path)
        note_lanes(ctx, &self);
}
