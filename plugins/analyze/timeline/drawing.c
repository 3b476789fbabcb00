#include "drawing.h"

#include "gaps.h"

#include <moeflow/sdk/draft/scenes.h>

#define MAX_GAPS 1500
/* Spans that are left out merge into one box while they lie this close, as a part of the window. */
#define MERGED_BOXES 1000

typedef MF_VECTOR(mf_lane_span) span_list;

static const char *const ROLE_SERIES[MF_SPAN_ROLE_COUNT] = {
    [MF_SPAN_CALL] = "runtime call",     [MF_SPAN_OPERATOR] = "operator",
    [MF_SPAN_ANNOTATION] = "annotation", [MF_SPAN_FRAME] = "Python function",
    [MF_SPAN_QUEUE] = "runtime call",    [MF_SPAN_PAUSE] = "pause",
    [MF_SPAN_OVERHEAD] = "pause"};

static const char *const SERIES_COLORS[][2] = {
    {"runtime call", "#e6cfa3"}, {"operator", "#b9d9c4"},
    {"annotation", "#d5cbe8"},   {"Python function", "#c3d4e6"},
    {"pause", "#f08a3c"},        {"short spans", "#a9afb8"},
    {"idle", "#d64f45"}};

void declare_scene_excerpt(mf_context *ctx, const char *id, int order)
{
    mf_report_excerpt(ctx, &(mf_excerpt){.order = MF_ORDER_OVERVIEW + 1 + order,
                                         .id = id,
                                         .title = "Host And Device Timeline",
                                         .text = "The host's call stack stands above the streams. "
                                                 "An idle gap is named after the host code that "
                                                 "ran throughout it."});
    for (size_t i = 0; i < MF_COUNT_OF(SERIES_COLORS); i++)
        mf_report_color(ctx, SERIES_COLORS[i][0], SERIES_COLORS[i][1]);
}

static uint8_t *weigh_lane(const drawing *self, const lane *own, quota *counted)
{
    const trace *source = self->source;
    uint8_t *weights = MF_NEW(source->ctx, uint8_t, own->spans.end - own->spans.first);
    sight_cursor cursor = {0};
    for (size_t span = own->spans.first; span < own->spans.end; span++) {
        if (self->task_of_span[span] == MF_NO_GROUP && !is_on_host(role_of(source, span)))
            continue;
        const uint8_t weight = weigh(&self->sights, &cursor, times_of(source, span));
        weights[span - own->spans.first] = weight;
        counted->counts[weight]++;
    }
    return weights;
}

static mf_lane_span box_of(const drawing *self, size_t span)
{
    const trace *source = self->source;
    mf_context *ctx = source->ctx;
    const uint32_t task = self->task_of_span[span];
    mf_lane_span box = {source->starts_ns[span], source->ends_ns[span]};
    if (task == MF_NO_GROUP) {
        box.name = span_label(source, span);
        box.series = mf_intern(ctx, ROLE_SERIES[role_of(source, span)]);
    } else {
        box.name = mf_strs(ctx, source->tasks, "op")[task];
        box.series = mf_strs(ctx, source->tasks, "stage")[task];
    }
    return box;
}

/* Spans that are left out. Where nothing else covers them, an empty lane would look idle. */
typedef struct crowd {
    mf_interval times;
    size_t count;
} crowd;

static void close_crowd(mf_context *ctx, crowd *open, span_list *boxes)
{
    if (open->count > 0)
        *MF_PUSH(ctx, boxes) =
            (mf_lane_span){open->times.start_ns, open->times.end_ns,
                           mf_intern(ctx, mf_tr(ctx, "Short spans: %zu", open->count)),
                           mf_intern(ctx, "short spans")};
    open->count = 0;
}

/* A thread's Python frames have a lane of their own, or deep stacks would bury its operators. */
static void draw_lane(drawing *self, const lane *own, bool of_frames, const uint8_t *weights,
                      quota *admitted)
{
    mf_context *ctx = self->source->ctx;
    const mf_interval window = self->frame.window;
    const int64_t merged_gap_ns = mf_length_ns(window.start_ns, window.end_ns) / MERGED_BOXES;
    span_list boxes = {0};
    crowd open = {0};
    size_t cut_count = 0;
    int64_t covered_ns = window.start_ns;
    for (size_t span = own->spans.first; span < own->spans.end; span++) {
        const uint8_t weight = weights[span - own->spans.first];
        const mf_interval times = times_of(self->source, span);
        if (weight == 0 || (role_of(self->source, span) == MF_SPAN_FRAME) != of_frames)
            continue;
        self->is_drawn[span] = quota_admits(admitted, weight);
        if (self->is_drawn[span] || mf_length_ns(open.times.end_ns, times.start_ns) > merged_gap_ns)
            close_crowd(ctx, &open, &boxes);
        if (self->is_drawn[span]) {
            *MF_PUSH(ctx, &boxes) = box_of(self, span);
        } else if (times.end_ns > covered_ns) {
            open.times.start_ns =
                open.count++ > 0 ? open.times.start_ns : MF_MAX(times.start_ns, covered_ns);
            open.times.end_ns = times.end_ns;
        }
        cut_count += !self->is_drawn[span];
        covered_ns = MF_MAX(covered_ns, times.end_ns);
    }
    close_crowd(ctx, &open, &boxes);
    if (of_frames && boxes.count == 0)
        return;
    mf_intervals critical =
        of_frames ? (mf_intervals){0} : critical_times(ctx, ctx->source->index, own->track);
    mf_lane frame = self->frame;
    frame.name = of_frames ? mf_format(ctx, "Python, %s", own->name) : own->name;
    frame.critical = &critical;
    mf_report_chosen_spans(ctx, &frame, boxes.items, boxes.count, cut_count);
    mf_intervals_release(ctx, &critical);
    mf_free(ctx, boxes.items);
}

static row_list choose_gaps(const drawing *self, size_t *cut_count)
{
    mf_context *ctx = self->source->ctx;
    const mf_table *gaps = self->source->gaps;
    const row_range rows = rows_with(gaps, "rank", self->rank);
    row_list chosen = {0};
    if (rows.first == rows.end)
        return chosen;
    const int64_t *starts_ns = mf_ints(ctx, gaps, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, gaps, "end_ns");
    uint8_t *weights = MF_NEW(ctx, uint8_t, rows.end - rows.first);
    quota admitted = {0};
    sight_cursor cursor = {0};
    for (size_t row = rows.first; row < rows.end; row++) {
        if (row > rows.first && starts_ns[row] < starts_ns[row - 1]) /* the next device */
            cursor = (sight_cursor){0};
        weights[row - rows.first] =
            weigh(&self->sights, &cursor, (mf_interval){starts_ns[row], ends_ns[row]});
        admitted.counts[weights[row - rows.first]]++;
    }
    *cut_count = rows.end - rows.first - admitted.counts[0] -
                 quota_set_room(&admitted, MF_MIN(MAX_GAPS, self->max_spans / 4));
    for (size_t row = rows.first; row < rows.end; row++) {
        if (quota_admits(&admitted, weights[row - rows.first]))
            *MF_PUSH(ctx, &chosen) = (uint32_t)row;
    }
    mf_free(ctx, weights);
    return chosen;
}

static void draw_gaps(const drawing *self)
{
    mf_context *ctx = self->source->ctx;
    const mf_table *gaps = self->source->gaps;
    size_t cut_count = 0;
    const row_list rows = choose_gaps(self, &cut_count);
    if (rows.count == 0)
        return;
    const mf_str *labels = covering_code(self->source, &rows);
    mf_lane_span *boxes = MF_NEW(ctx, mf_lane_span, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t row = rows.items[i];
        const char *cause = mf_text(ctx, mf_strs(ctx, gaps, "cause")[row]);
        const char *label = mf_equal(cause, "queued") ? mf_tr(ctx, "between queued tasks")
                            : mf_equal(cause, "stream_wait")
                                ? mf_tr(ctx, "waits for another stream")
                            : labels[i] != MF_NULL_STR ? mf_text(ctx, labels[i])
                                                       : mf_tr(ctx, "no host span covers it");
        boxes[i] =
            (mf_lane_span){mf_ints(ctx, gaps, "start_ns")[row], mf_ints(ctx, gaps, "end_ns")[row],
                           mf_intern(ctx, label), mf_intern(ctx, "idle")};
    }
    mf_lane frame = self->frame;
    frame.name = mf_tr(ctx, "Idle");
    mf_report_chosen_spans(ctx, &frame, boxes, rows.count, cut_count);
}

static uint32_t *index_tasks(const trace *source, int64_t rank)
{
    uint32_t *task_of_span =
        mf_realloc(source->ctx, NULL, source->spans->row_count, sizeof *task_of_span);
    for (size_t span = 0; span < source->spans->row_count; span++)
        task_of_span[span] = MF_NO_GROUP;
    const int64_t *spans = mf_ints(source->ctx, source->tasks, "span");
    const row_range tasks = rows_with(source->tasks, "rank", rank);
    for (size_t task = tasks.first; task < tasks.end; task++) {
        if (spans[task] != MF_NULL_INT)
            task_of_span[spans[task]] = (uint32_t)task;
    }
    return task_of_span;
}

/* Threads and streams get half each, and what the others do not need. */
static void share_room(quota quotas[2], size_t room)
{
    /* Once spans are left out, a box for them may stand between any two that are kept. */
    if (quota_set_room(&quotas[0], SIZE_MAX) + quota_set_room(&quotas[1], SIZE_MAX) > room)
        room = room * 2 / 3;
    const size_t host_count = quota_set_room(&quotas[true], room / 2);
    const size_t task_count = quota_set_room(&quotas[false], room - host_count);
    quota_set_room(&quotas[true], room - task_count);
}

void draw_rank(drawing *self)
{
    const trace *source = self->source;
    mf_context *ctx = source->ctx;
    const mf_interval window = self->frame.window;
    mf_intervals_add(ctx, &self->sights.sets[SIGHT_WINDOW], window.start_ns, window.end_ns);
    self->task_of_span = index_tasks(source, self->rank);
    self->is_drawn = MF_NEW(ctx, bool, source->spans->row_count);
    self->lanes = choose_lanes(source, self->rank, window, self->task_of_span);
    if (self->lanes.hidden_count > 0)
        self->frame.group = mf_tr(ctx, "%s (quiet threads and streams left out: %zu)",
                                  self->frame.group, self->lanes.hidden_count);
    const lane *lanes = self->lanes.shown.items;
    const size_t count = self->lanes.shown.count;
    uint8_t **weights = MF_NEW(ctx, uint8_t *, count);
    quota quotas[2] = {0}; /* of the streams, and of the threads */
    for (size_t i = 0; i < count; i++)
        weights[i] = weigh_lane(self, &lanes[i], &quotas[lanes[i].is_host]);
    share_room(quotas, self->max_spans);
    for (size_t i = 0; i < count; i++) {
        if (lanes[i].is_host)
            draw_lane(self, &lanes[i], true, weights[i], &quotas[true]);
        draw_lane(self, &lanes[i], false, weights[i], &quotas[lanes[i].is_host]);
        mf_free(ctx, weights[i]);
    }
    draw_gaps(self);
    draw_arrows(self);
    mf_report_anchor(ctx, &self->frame, "rank", self->rank);
    mf_free(ctx, self->task_of_span);
    mf_free(ctx, self->is_drawn);
}
