/* From the points of flows to links between spans. */
#include "timeline_state.h"

#include <moeflow/sdk.h>
#include <string.h>

static int compare_times(const void *user, uint32_t a, uint32_t b)
{
    const flow_point *points = user;
    return MF_COMPARE(points[a].time_ns, points[b].time_ns);
}

/* Walks the spans of one track in step with its flow points. */
typedef struct track_sweep {
    mf_context *ctx;
    const int64_t *starts, *ends;
    uint32_t end_row;
    uint32_t first_later;    /* the first span that starts after the time */
    uint32_t first_upcoming; /* the first that starts at the time or after it */
    uint32_t just_ended;
    MF_VECTOR(uint32_t) open;
} track_sweep;

/* The innermost span at that time. One that ends just then counts only when there is no other. */
static uint32_t enclosing_span(track_sweep *sweep, int64_t time_ns)
{
    for (; sweep->first_later < sweep->end_row && sweep->starts[sweep->first_later] <= time_ns;
         sweep->first_later++) {
        if (sweep->ends[sweep->first_later] >= time_ns)
            *MF_PUSH(sweep->ctx, &sweep->open) = sweep->first_later;
    }
    if (sweep->just_ended != NO_SPAN && sweep->ends[sweep->just_ended] != time_ns)
        sweep->just_ended = NO_SPAN;
    for (; sweep->open.count > 0; sweep->open.count--) {
        const uint32_t span = sweep->open.items[sweep->open.count - 1];
        if (sweep->ends[span] > time_ns || sweep->starts[span] == time_ns)
            return span;
        if (sweep->ends[span] == time_ns && sweep->just_ended == NO_SPAN)
            sweep->just_ended = span;
    }
    return sweep->just_ended;
}

static uint32_t upcoming_span(track_sweep *sweep, int64_t time_ns)
{
    while (sweep->first_upcoming < sweep->end_row && sweep->starts[sweep->first_upcoming] < time_ns)
        sweep->first_upcoming++;
    return sweep->first_upcoming < sweep->end_row ? sweep->first_upcoming : NO_SPAN;
}

static void bind_points(mf_timeline *timeline, const span_places *places)
{
    mf_context *ctx = timeline->ctx;
    flow_points *flows = &timeline->flows;
    flow_point *points = flows->points.items;
    for (size_t i = 0; i < flows->points.count; i++) {
        if (points[i].span != NO_SPAN)
            points[i].span = places->row_of_span[points[i].span];
    }
    mf_buckets by_track =
        mf_bucket_rows(ctx, flows->tracks.items, flows->points.count, timeline->tracks.count);
    mf_free(ctx, flows->tracks.items);
    mf_sort_buckets(ctx, &by_track, compare_times, points);
    track_sweep sweep = {.ctx = ctx,
                         .starts = timeline->spans->columns[SPAN_START].ints,
                         .ends = timeline->spans->columns[SPAN_END].ints};
    for (size_t track = 0; track < by_track.count; track++) {
        const uint32_t row = places->row_of_track[track];
        if (row == MF_NO_GROUP)
            continue;
        sweep.first_later = sweep.first_upcoming = places->first_span[row];
        sweep.end_row = places->first_span[row + 1];
        sweep.just_ended = NO_SPAN;
        sweep.open.count = 0;
        for (size_t i = 0; i < mf_bucket_size(&by_track, track); i++) {
            flow_point *point = &points[mf_bucket(&by_track, track)[i]];
            point->span = point->role == FLOW_END_AT_NEXT ? upcoming_span(&sweep, point->time_ns)
                                                          : enclosing_span(&sweep, point->time_ns);
        }
    }
    mf_free(ctx, sweep.open.items);
    mf_buckets_release(ctx, &by_track);
}

static int compare_within_id(const void *user, uint32_t a, uint32_t b)
{
    const flow_point *left = (const flow_point *)user + a;
    const flow_point *right = (const flow_point *)user + b;
    if (left->family != right->family)
        return MF_COMPARE((uint32_t)left->family, (uint32_t)right->family);
    return MF_COMPARE(left->time_ns, right->time_ns);
}

/* Links the points of one cat, name and id, which are in time order. An id may be used again. One
 * start may have many ends, as a graph launch has, and by a skewed device clock they may even
 * precede it. */
static void link_flow(mf_timeline *timeline, const uint32_t *rows, size_t count)
{
    const flow_point *points = timeline->flows.points.items;
    const mf_str cat = (mf_str)*mf_groups_key(&timeline->flows.families, points[rows[0]].family);
    size_t first_start = 0;
    while (first_start < count && points[rows[first_start]].role != FLOW_START)
        first_start++;
    uint32_t from = first_start < count ? points[rows[first_start]].span : NO_SPAN;
    for (size_t i = 0; i < count; i++) {
        const flow_point *point = &points[rows[i]];
        if (point->role != FLOW_START && from != NO_SPAN && point->span != NO_SPAN &&
            point->span != from)
            *MF_PUSH(timeline->ctx, &timeline->links) = (span_link){from, point->span, cat};
        if ((point->role == FLOW_START && i != first_start) ||
            (point->role == FLOW_STEP && point->span != NO_SPAN))
            from = point->span;
    }
}

static void link_flows(mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    const size_t count = timeline->flows.points.count;
    const flow_point *points = timeline->flows.points.items;
    const int64_t *ids = timeline->flows.ids.items;
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, ids);
    for (size_t first = 0, id_end = 0; first < count;) {
        if (first == id_end) {
            while (id_end < count && ids[order[id_end]] == ids[order[first]])
                id_end++;
            mf_sort_rows(ctx, order + first, id_end - first, compare_within_id, points);
        }
        size_t end = first + 1;
        while (end < id_end && points[order[end]].family == points[order[first]].family)
            end++;
        if (end - first > 1)
            link_flow(timeline, order + first, end - first);
        first = end;
    }
    mf_free(ctx, order);
    mf_free(ctx, timeline->flows.points.items);
    mf_free(ctx, timeline->flows.ids.items);
}

static int compare_links(const void *user, uint32_t a, uint32_t b)
{
    const mf_timeline *timeline = user;
    const span_link *left = &timeline->links.items[a];
    const span_link *right = &timeline->links.items[b];
    if (left->from != right->from)
        return MF_COMPARE(left->from, right->from);
    if (left->to != right->to)
        return MF_COMPARE(left->to, right->to);
    return strcmp(mf_text(timeline->ctx, left->cat), mf_text(timeline->ctx, right->cat));
}

static uint32_t *order_links(const mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    const size_t count = timeline->links.count;
    int64_t *origins = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        origins[i] = timeline->links.items[i].from;
    uint32_t *order = mf_row_numbers(ctx, count);
    /* The linear sort leaves little for the full comparison to do. */
    mf_sort_rows_by_key(ctx, order, count, origins);
    mf_free(ctx, origins);
    mf_sort_rows(ctx, order, count, compare_links, timeline);
    return order;
}

void mf_publish_links(mf_timeline *timeline, const span_places *places)
{
    mf_context *ctx = timeline->ctx;
    for (size_t i = 0; i < timeline->links.count; i++) {
        span_link *link = &timeline->links.items[i];
        link->from = places->row_of_span[link->from];
        link->to = places->row_of_span[link->to];
    }
    bind_points(timeline, places);
    link_flows(timeline);

    uint32_t *order = order_links(timeline);
    mf_table *table = mf_table_create(ctx, &mf_links_table);
    mf_table_resize(ctx, table, timeline->links.count);
    for (size_t row = 0; row < table->row_count; row++) {
        const span_link *link = &timeline->links.items[order[row]];
        table->columns[0].ints[row] = link->from;
        table->columns[1].ints[row] = link->to;
        table->columns[2].strs[row] = link->cat;
    }
    mf_free(ctx, order);
    mf_free(ctx, timeline->links.items);
}
