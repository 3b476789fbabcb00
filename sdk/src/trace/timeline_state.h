/* A timeline while it is built. */
#ifndef MOEFLOW_TRACE_TIMELINE_STATE_H
#define MOEFLOW_TRACE_TIMELINE_STATE_H

#include "span_args.h"

#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/intervals.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

#define NO_SPAN UINT32_MAX

/* The places of the columns in `spans`. */
enum { SPAN_START, SPAN_END, SPAN_TRACK, SPAN_NAME, SPAN_CAT, SPAN_PH };

typedef struct process_info {
    mf_str name, labels;
    int64_t sort_index;
} process_info;

typedef struct track_info {
    mf_str pid, tid, name;
    int64_t sort_index, rank, device;
} track_info;

typedef enum flow_role { FLOW_START, FLOW_STEP, FLOW_END, FLOW_END_AT_NEXT } flow_role;

typedef struct flow_point {
    int64_t time_ns;
    uint32_t span;        /* NO_SPAN until it is bound to one of its track */
    uint32_t family : 30; /* the group of its cat and name */
    uint32_t role : 2;
} flow_point;

/* Three arrays of one length, so that each can be a sort key and be freed when it has served. */
typedef struct flow_points {
    MF_VECTOR(flow_point) points;
    MF_VECTOR(int64_t) ids;
    MF_VECTOR(uint32_t) tracks; /* MF_NO_GROUP for a point that came with its span */
    mf_groups families;
} flow_points;

typedef struct span_link {
    uint32_t from, to;
    mf_str cat;
} span_link;

typedef struct metadata_row {
    mf_str value; /* MF_NULL_STR for a count */
    int64_t count;
} metadata_row;

/* Spans that were read and not kept, for the table `sources`. */
typedef struct left_out_spans {
    int64_t count, sum_ns, first_start_ns, last_end_ns;
    mf_intervals covered;
} left_out_spans;

#define NO_SPANS_LEFT_OUT                                                                          \
    ((left_out_spans){.first_start_ns = INT64_MAX, .last_end_ns = MF_NULL_INT})

struct mf_timeline {
    mf_context *ctx;
    arg_plan plan;
    mf_str empty_text, complete_phase;

    /* In the order of arrival. A begin has its row from the start, with a null end until it is
     * paired. The table grows in steps, so it has more rows than are in use. */
    mf_table *spans;
    size_t open_span_count;
    MF_VECTOR(uint32_t) span_args; /* one per row in use */
    mf_buffer arg_records;
    mf_table *async_spans;

    mf_groups track_ids, process_ids, metadata_keys;
    MF_VECTOR(track_info) tracks;
    MF_VECTOR(process_info) processes;
    MF_VECTOR(metadata_row) metadata;
    flow_points flows;
    left_out_spans left_out;
    MF_VECTOR(span_link) links;
    int64_t rank, dropped_count;
    bool is_sorted, has_placed_tracks;
};

process_info *mf_timeline_process(mf_timeline *timeline, mf_str pid);
void mf_timeline_grow_spans(mf_timeline *timeline);
/* `device` and `rank`, on the right of `tracks`. */
void mf_add_place_columns(mf_context *ctx, mf_table *tracks);

static inline uint32_t timeline_push_span(mf_timeline *timeline, const mf_span *span, mf_str phase,
                                          uint32_t args)
{
    const size_t row = timeline->span_args.count;
    if (row == timeline->spans->row_count)
        mf_timeline_grow_spans(timeline);
    const mf_column *columns = timeline->spans->columns;
    columns[SPAN_START].ints[row] = span->start_ns;
    columns[SPAN_END].ints[row] = span->end_ns;
    columns[SPAN_TRACK].ints[row] = span->track;
    columns[SPAN_NAME].strs[row] = span->name;
    columns[SPAN_CAT].strs[row] = span->cat;
    columns[SPAN_PH].strs[row] = phase;
    *MF_PUSH(timeline->ctx, &timeline->span_args) = args;
    return (uint32_t)row;
}

/* Where the sorted spans are. */
typedef struct span_places {
    uint32_t *row_of_span;  /* NO_SPAN for a begin that was never closed; only if links need it */
    uint32_t *row_of_track; /* MF_NO_GROUP for a track without spans */
    uint32_t *first_span;   /* by row of `tracks`, and one more */
} span_places;

/* Turns the flows and links into the table `links`, and frees them. */
void mf_publish_links(mf_timeline *timeline, const span_places *places);

/* Sorts the rows of each bucket, on all threads. */
void mf_sort_buckets(mf_context *ctx, const mf_buckets *buckets,
                     int (*compare)(const void *user, uint32_t a, uint32_t b), const void *user);

#endif
