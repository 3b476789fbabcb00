/* Launches and waits between the spans that were drawn. */
#include "drawing.h"

#include <moeflow/sdk/draft/scenes.h>
#include <moeflow/sdk/draft/search.h>

#define SPANS_PER_ARROW 4
#define MAX_NESTED_CALLS 4

typedef struct arrow_list {
    MF_VECTOR(mf_arrow) arrows;
    MF_VECTOR(int64_t) keys; /* the least is kept first */
} arrow_list;

static const char *lane_name_of(const drawing *self, int64_t span)
{
    for (size_t i = 0; i < self->lanes.shown.count; i++) {
        if (self->lanes.shown.items[i].track == self->source->span_tracks[span])
            return self->lanes.shown.items[i].name;
    }
    return NULL;
}

static void add(const drawing *self, arrow_list *list, mf_arrow arrow, int64_t key)
{
    const mf_interval window = self->frame.window;
    if (!arrow.from_lane || arrow.from_lane == arrow.to_lane ||
        MF_MIN(arrow.from_ns, arrow.to_ns) < window.start_ns ||
        MF_MAX(arrow.from_ns, arrow.to_ns) > window.end_ns)
        return;
    *MF_PUSH(self->source->ctx, &list->arrows) = arrow;
    *MF_PUSH(self->source->ctx, &list->keys) = key;
}

/* The launch that the device waited for longest says most. */
static void add_launches(const drawing *self, arrow_list *list)
{
    const trace *source = self->source;
    const int64_t *spans = mf_ints(source->ctx, source->tasks, "span");
    const int64_t *launches = mf_ints(source->ctx, source->tasks, "launch_span");
    const row_range tasks = rows_with(source->tasks, "rank", self->rank);
    int64_t busy_until_ns = self->frame.window.start_ns;
    for (size_t task = tasks.first; task < tasks.end; task++) {
        const int64_t span = spans[task];
        if (span == MF_NULL_INT)
            continue;
        if (self->is_drawn[span] && launches[task] != MF_NULL_INT && self->is_drawn[launches[task]])
            add(self, list,
                (mf_arrow){lane_name_of(self, launches[task]), lane_name_of(self, span),
                           source->starts_ns[launches[task]], source->starts_ns[span]},
                mf_length_ns(source->starts_ns[span], busy_until_ns));
        busy_until_ns = MF_MAX(busy_until_ns, source->ends_ns[span]);
    }
}

static void add_waits(const drawing *self, arrow_list *list)
{
    const trace *source = self->source;
    const int64_t *froms = mf_ints(source->ctx, source->links, "from_span");
    const int64_t *tos = mf_ints(source->ctx, source->links, "to_span");
    const mf_str *cats = mf_strs(source->ctx, source->links, "cat");
    for (size_t row = 0; row < source->links->row_count; row++) {
        const mf_link_type type = mf_type_of_link(&source->roles, cats[row]);
        if (type < MF_LINK_STREAM_WAIT || !self->is_drawn[tos[row]])
            continue;
        const mf_interval from = times_of(source, (size_t)froms[row]);
        const mf_interval to = times_of(source, (size_t)tos[row]);
        const bool is_wait = type != MF_LINK_HANDOVER;
        add(self, list,
            (mf_arrow){lane_name_of(self, froms[row]), lane_name_of(self, tos[row]),
                       is_wait ? from.end_ns : from.start_ns,
                       type == MF_LINK_SYNC ? to.end_ns : to.start_ns, is_wait},
            mf_length_ns(to.end_ns, to.start_ns));
    }
}

/* The drawn call of that name in which a thread was at that time, or MF_NULL_INT. */
static int64_t find_call(const drawing *self, mf_str name, int64_t time_ns)
{
    const trace *source = self->source;
    for (size_t i = 0; i < self->lanes.shown.count; i++) {
        const row_range spans = self->lanes.shown.items[i].spans;
        const size_t count =
            mf_count_below(source->starts_ns + spans.first, spans.end - spans.first, time_ns);
        for (size_t back = 1; back <= MF_MIN(count, MAX_NESTED_CALLS); back++) {
            const size_t span = spans.first + count - back;
            if (source->names[span] == name && source->ends_ns[span] >= time_ns &&
                self->is_drawn[span])
                return (int64_t)span;
        }
    }
    return MF_NULL_INT;
}

/* Most profilers record no link for a wait, but the gap that it leaves tells of it. */
static void add_waits_of_gaps(const drawing *self, arrow_list *list)
{
    const trace *source = self->source;
    mf_context *ctx = source->ctx;
    const int64_t *spans = mf_ints(ctx, source->tasks, "span");
    const int64_t *previous = mf_ints(ctx, source->gaps, "previous_task");
    const int64_t *next = mf_ints(ctx, source->gaps, "next_task");
    const mf_str *causes = mf_strs(ctx, source->gaps, "cause");
    const mf_str *syncs = mf_strs(ctx, source->gaps, "sync");
    const mf_str stream_wait = mf_intern(ctx, "stream_wait");
    const row_range gaps = rows_with(source->gaps, "rank", self->rank);
    for (size_t gap = gaps.first; gap < gaps.end; gap++) {
        const int64_t from = spans[previous[gap]];
        const int64_t after = spans[next[gap]];
        const bool is_of_stream = causes[gap] == stream_wait;
        if ((!is_of_stream && syncs[gap] == MF_NULL_STR) || from == MF_NULL_INT ||
            after == MF_NULL_INT || !self->is_drawn[from])
            continue;
        const int64_t to =
            is_of_stream ? after : find_call(self, syncs[gap], source->ends_ns[from]);
        if (to != MF_NULL_INT && self->is_drawn[to])
            add(self, list,
                (mf_arrow){lane_name_of(self, from), lane_name_of(self, to), source->ends_ns[from],
                           (is_of_stream ? source->starts_ns : source->ends_ns)[to], true},
                mf_length_ns(source->starts_ns[after], source->ends_ns[from]));
    }
}

void draw_arrows(const drawing *self)
{
    mf_context *ctx = self->source->ctx;
    arrow_list list = {0};
    add_launches(self, &list);
    if (self->source->links)
        add_waits(self, &list);
    if (self->source->gaps)
        add_waits_of_gaps(self, &list);
    uint32_t *order = mf_row_numbers(ctx, list.arrows.count);
    mf_sort_rows_by_key(ctx, order, list.arrows.count, list.keys.items);
    for (size_t i = 0; i < MF_MIN(list.arrows.count, self->max_spans / SPANS_PER_ARROW); i++)
        mf_report_arrow(ctx, &self->frame, &list.arrows.items[order[i]]);
}
