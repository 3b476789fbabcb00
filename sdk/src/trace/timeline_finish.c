/* Putting a timeline in the order of its tables. */
#include "timeline_state.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/runs.h>
#include <string.h>

#define SORT_TASKS 64

typedef struct bucket_sort {
    mf_context *ctx;
    const mf_buckets *buckets;
    mf_row_compare compare;
    const void *user;
} bucket_sort;

static void sort_some_buckets(void *user, size_t task)
{
    const bucket_sort *sort = user;
    const mf_buckets *buckets = sort->buckets;
    const size_t end = buckets->count * (task + 1) / SORT_TASKS;
    for (size_t i = buckets->count * task / SORT_TASKS; i < end; i++)
        mf_sort_rows(sort->ctx, buckets->rows + buckets->starts[i], mf_bucket_size(buckets, i),
                     sort->compare, sort->user);
}

void mf_sort_buckets(mf_context *ctx, const mf_buckets *buckets, mf_row_compare compare,
                     const void *user)
{
    if (buckets->starts[buckets->count] > 0)
        mf_parallel_for(ctx, SORT_TASKS, sort_some_buckets,
                        &(bucket_sort){ctx, buckets, compare, user});
}

static int compare_tracks(const void *user, uint32_t a, uint32_t b)
{
    const mf_timeline *timeline = user;
    const track_info *left = &timeline->tracks.items[a];
    const track_info *right = &timeline->tracks.items[b];
    const bool by_pid = left->pid != right->pid;
    return strcmp(mf_text(timeline->ctx, by_pid ? left->pid : left->tid),
                  mf_text(timeline->ctx, by_pid ? right->pid : right->tid));
}

/* Fills `tracks`, and returns each track's row in it. */
static uint32_t *publish_tracks(mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    const size_t track_count = timeline->tracks.count;
    const mf_column *columns = timeline->spans->columns;
    bool *has_span = MF_NEW(ctx, bool, track_count);
    for (size_t span = 0; span < timeline->span_args.count; span++) {
        if (columns[SPAN_END].ints[span] != MF_NULL_INT)
            has_span[columns[SPAN_TRACK].ints[span]] = true;
    }
    uint32_t *order = mf_row_numbers(ctx, track_count);
    mf_sort_rows(ctx, order, track_count, compare_tracks, timeline);

    mf_table *table = mf_table_create(ctx, &mf_tracks_table);
    if (timeline->has_placed_tracks)
        mf_add_place_columns(ctx, table);
    uint32_t *row_of_track = MF_NEW(ctx, uint32_t, track_count);
    for (size_t i = 0; i < track_count; i++) {
        row_of_track[order[i]] = has_span[order[i]] ? (uint32_t)table->row_count : MF_NO_GROUP;
        if (!has_span[order[i]])
            continue;
        const track_info *track = &timeline->tracks.items[order[i]];
        const process_info *process = mf_timeline_process(timeline, track->pid);
        const mf_cell cells[] = {mf_cell_str(track->pid),        mf_cell_str(track->tid),
                                 mf_cell_str(process->name),     mf_cell_str(track->name),
                                 mf_cell_str(process->labels),   mf_cell_int(process->sort_index),
                                 mf_cell_int(track->sort_index), mf_cell_int(track->device),
                                 mf_cell_int(track->rank)};
        mf_table_append(ctx, table, cells, table->column_count);
    }
    return row_of_track;
}

static int compare_spans(const void *user, uint32_t a, uint32_t b)
{
    const mf_column *columns = user;
    const int64_t *starts = columns[SPAN_START].ints;
    const int64_t *ends = columns[SPAN_END].ints;
    return starts[a] != starts[b] ? MF_COMPARE(starts[a], starts[b]) : MF_COMPARE(ends[b], ends[a]);
}

/* The complete spans by row of `tracks`, each bucket in the order of the table. */
static mf_buckets order_spans(const mf_timeline *timeline, const uint32_t *row_of_track,
                              size_t track_count)
{
    mf_context *ctx = timeline->ctx;
    const size_t count = timeline->span_args.count;
    const mf_column *columns = timeline->spans->columns;
    uint32_t *track_of_span = MF_NEW(ctx, uint32_t, count);
    for (size_t span = 0; span < count; span++)
        track_of_span[span] = columns[SPAN_END].ints[span] == MF_NULL_INT
                                  ? MF_NO_GROUP
                                  : row_of_track[columns[SPAN_TRACK].ints[span]];
    const mf_buckets by_track = mf_bucket_rows(ctx, track_of_span, count, track_count);
    mf_free(ctx, track_of_span);
    mf_sort_buckets(ctx, &by_track, compare_spans, columns);
    return by_track;
}

static void permute_ints(int64_t *cells, const uint32_t *order, size_t count, int64_t *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = cells[order[i]];
    memcpy(cells, scratch, count * sizeof *cells);
}

static void permute_ids(uint32_t *cells, const uint32_t *order, size_t count, void *scratch)
{
    for (size_t i = 0; i < count; i++)
        memcpy((char *)scratch + i * sizeof *cells, &cells[order[i]], sizeof *cells);
    memcpy(cells, scratch, count * sizeof *cells);
}

static bool is_uniform(const mf_str *cells, size_t count)
{
    return memcmp(cells, cells + 1, (count - 1) * sizeof *cells) == 0;
}

/* The track column is known from the buckets, so until the end it serves as the scratch space. */
static void permute_spans(mf_timeline *timeline, const mf_buckets *by_track)
{
    const size_t count = mf_timeline_span_count(timeline);
    const mf_column *columns = timeline->spans->columns;
    int64_t *tracks = columns[SPAN_TRACK].ints;
    if (count > 0) {
        permute_ints(columns[SPAN_START].ints, by_track->rows, count, tracks);
        permute_ints(columns[SPAN_END].ints, by_track->rows, count, tracks);
        permute_ids(columns[SPAN_NAME].strs, by_track->rows, count, tracks);
        permute_ids(columns[SPAN_CAT].strs, by_track->rows, count, tracks);
        if (is_uniform(columns[SPAN_PH].strs, timeline->span_args.count))
            mf_fill_rows(timeline->ctx, &columns[SPAN_PH], 0, count, columns[SPAN_PH].strs[0]);
        else
            permute_ids(columns[SPAN_PH].strs, by_track->rows, count, tracks);
        permute_ids(timeline->span_args.items, by_track->rows, count, tracks);
    }
    for (size_t track = 0; track < by_track->count; track++) {
        for (size_t row = by_track->starts[track]; row < by_track->starts[track + 1]; row++)
            tracks[row] = (int64_t)track;
    }
    mf_table_resize(timeline->ctx, timeline->spans, count);
}

static bool has_links_by_span(const mf_timeline *timeline)
{
    for (size_t i = 0; i < timeline->flows.tracks.count; i++) {
        if (timeline->flows.tracks.items[i] == MF_NO_GROUP)
            return true;
    }
    return timeline->links.count > 0;
}

static uint32_t *rows_of_spans(const mf_timeline *timeline, const uint32_t *order)
{
    uint32_t *row_of_span = MF_NEW(timeline->ctx, uint32_t, timeline->span_args.count);
    memset(row_of_span, 0xff, timeline->span_args.count * sizeof *row_of_span);
    for (uint32_t row = 0; row < timeline->spans->row_count; row++)
        row_of_span[order[row]] = row;
    return row_of_span;
}

static void publish_metadata(const mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    mf_table *table = mf_table_create(ctx, &mf_metadata_table);
    for (size_t i = 0; i < timeline->metadata.count; i++) {
        const metadata_row *row = &timeline->metadata.items[i];
        MF_APPEND(ctx, table, mf_cell_str((mf_str)*mf_groups_key(&timeline->metadata_keys, i)),
                  row->value != MF_NULL_STR
                      ? mf_cell_str(row->value)
                      : mf_cell_text(mf_format(ctx, "%lld", (long long)row->count)));
    }
}

static void describe(mf_timeline *timeline, size_t track_count)
{
    const size_t count = timeline->spans->row_count;
    const int64_t *starts = timeline->spans->columns[SPAN_START].ints;
    const int64_t *ends = timeline->spans->columns[SPAN_END].ints;
    const left_out_spans *left_out = &timeline->left_out;
    mf_source_summary summary = {.rank = timeline->rank,
                                 .intervals = (int64_t)count + left_out->count,
                                 .sum_ns = left_out->sum_ns,
                                 .tracks = (int64_t)track_count,
                                 .first_start_ns =
                                     count > 0 ? left_out->first_start_ns : MF_NULL_INT,
                                 .last_end_ns = left_out->last_end_ns,
                                 .dropped = timeline->dropped_count};
    mf_intervals covered = left_out->covered;
    timeline->left_out.covered = (mf_intervals){0};
    for (size_t row = 0; row < count; row++) {
        summary.sum_ns = mf_add_ns(summary.sum_ns, mf_length_ns(starts[row], ends[row]));
        summary.first_start_ns = MF_MIN(summary.first_start_ns, starts[row]);
        summary.last_end_ns = MF_MAX(summary.last_end_ns, ends[row]);
        mf_intervals_add(timeline->ctx, &covered, starts[row], ends[row]);
    }
    mf_intervals_normalize(timeline->ctx, &covered);
    summary.union_ns = mf_intervals_length_ns(&covered);
    mf_intervals_release(timeline->ctx, &covered);
    mf_describe_source(timeline->ctx, &summary);
}

static uint32_t *sort_timeline(mf_timeline *timeline, bool wants_rows)
{
    mf_context *ctx = timeline->ctx;
    span_places places = {.row_of_track = publish_tracks(timeline)};
    const size_t track_count = mf_table_create(ctx, &mf_tracks_table)->row_count;
    const mf_buckets by_track = order_spans(timeline, places.row_of_track, track_count);
    permute_spans(timeline, &by_track);
    places.first_span = by_track.starts;
    if (wants_rows || has_links_by_span(timeline))
        places.row_of_span = rows_of_spans(timeline, by_track.rows);
    mf_free(ctx, by_track.rows);

    mf_publish_links(timeline, &places);
    timeline->is_sorted = true;
    return places.row_of_span;
}

uint32_t *mf_timeline_sort(mf_timeline *timeline)
{
    return timeline->is_sorted ? NULL : sort_timeline(timeline, true);
}

void mf_timeline_finish(mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    if (!timeline->is_sorted)
        mf_free(ctx, sort_timeline(timeline, false));
    describe(timeline, mf_table_create(ctx, &mf_tracks_table)->row_count);
    mf_unpack_args(&timeline->plan, &timeline->arg_records, timeline->span_args.items,
                   timeline->spans);
    mf_buffer_close(&timeline->arg_records);
    mf_free(ctx, timeline->span_args.items);
    publish_metadata(timeline);
}
