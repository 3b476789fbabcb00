/* Taking tracks, spans and links in. */
#include "timeline_state.h"

#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>
#include <string.h>

/* Few enough for the new rows to stay in the cache until they are filled. */
#define SPAN_GROWTH_ROWS 2048

mf_status mf_timeline_create(mf_context *ctx, mf_timeline **timeline)
{
    *timeline = MF_NEW(ctx, mf_timeline, 1);
    **timeline = (mf_timeline){.ctx = ctx,
                               .empty_text = mf_intern(ctx, ""),
                               .complete_phase = mf_intern(ctx, "X"),
                               .spans = mf_table_create(ctx, &mf_spans_table),
                               .arg_records = mf_buffer_create(ctx),
                               .async_spans = mf_table_create(ctx, &mf_async_spans_table),
                               .track_ids = mf_groups_create(ctx, 2),
                               .process_ids = mf_groups_create(ctx, 1),
                               .metadata_keys = mf_groups_create(ctx, 1),
                               .flows.families = mf_groups_create(ctx, 2),
                               .left_out = NO_SPANS_LEFT_OUT,
                               .rank = MF_NULL_INT};
    return mf_arg_plan_create(ctx, &(*timeline)->plan);
}

void mf_timeline_keep_args(mf_timeline *timeline, const mf_private_arg *args, size_t count)
{
    mf_arg_plan_keep(timeline->ctx, &timeline->plan, args, count);
}

void mf_timeline_private_args(const mf_timeline *timeline, size_t row, mf_cell *cells)
{
    mf_unpack_private_args(&timeline->plan, &timeline->arg_records, timeline->span_args.items[row],
                           cells);
}

bool mf_timeline_has_process(const mf_timeline *timeline, mf_str name)
{
    for (size_t i = 0; i < timeline->processes.count; i++) {
        if (timeline->processes.items[i].name == name)
            return true;
    }
    return false;
}

uint32_t mf_timeline_track(mf_timeline *timeline, mf_str pid, mf_str tid)
{
    const uint32_t track = mf_groups_add(&timeline->track_ids, MF_KEY(pid, tid));
    if (track >= timeline->tracks.count)
        *MF_PUSH(timeline->ctx, &timeline->tracks) = (track_info){.pid = pid,
                                                                  .tid = tid,
                                                                  .sort_index = MF_NULL_INT,
                                                                  .rank = MF_NULL_INT,
                                                                  .device = MF_NULL_INT};
    return track;
}

process_info *mf_timeline_process(mf_timeline *timeline, mf_str pid)
{
    const uint32_t process = mf_groups_add(&timeline->process_ids, MF_KEY(pid));
    if (process >= timeline->processes.count)
        MF_PUSH(timeline->ctx, &timeline->processes)->sort_index = MF_NULL_INT;
    return &timeline->processes.items[process];
}

/* Inputs know lanes by their names, in which an editor may have left no-break spaces. */
static mf_str with_plain_spaces(mf_context *ctx, mf_str name)
{
    static const char NO_BREAK[] = "\xc2\xa0";
    const char *rest = mf_text(ctx, name);
    if (!strstr(rest, NO_BREAK))
        return name;
    mf_buffer plain = mf_buffer_create(ctx);
    for (const char *space; (space = strstr(rest, NO_BREAK)); rest = space + strlen(NO_BREAK))
        mf_putf(&plain, "%.*s ", (int)(space - rest), rest);
    mf_put(&plain, rest);
    name = mf_intern(ctx, mf_buffer_text(&plain));
    mf_buffer_close(&plain);
    return name;
}

void mf_timeline_name_process(mf_timeline *timeline, mf_str pid, mf_str name)
{
    mf_timeline_process(timeline, pid)->name = with_plain_spaces(timeline->ctx, name);
}

void mf_timeline_name_thread(mf_timeline *timeline, uint32_t track, mf_str name)
{
    timeline->tracks.items[track].name = with_plain_spaces(timeline->ctx, name);
}

void mf_add_place_columns(mf_context *ctx, mf_table *tracks)
{
    static const mf_column_decl COLUMNS[] = {
        MF_INT_COLUMN("device", "", "The device, local to its host; null on the host."),
        MF_INT_COLUMN("rank", "", "The rank that the track is of.")};
    for (size_t i = 0; i < MF_COUNT_OF(COLUMNS); i++)
        mf_table_add_column(ctx, tracks, &COLUMNS[i]);
}

void mf_timeline_place_track(mf_timeline *timeline, uint32_t track, int64_t rank, int64_t device)
{
    if (timeline->is_sorted) {
        mf_table *tracks = mf_table_create(timeline->ctx, &mf_tracks_table);
        if (!timeline->has_placed_tracks)
            mf_add_place_columns(timeline->ctx, tracks);
        mf_column_find(tracks, "rank")->ints[track] = rank;
        mf_column_find(tracks, "device")->ints[track] = device;
    } else {
        timeline->tracks.items[track].rank = rank;
        timeline->tracks.items[track].device = device;
    }
    timeline->has_placed_tracks = true;
}

void mf_timeline_grow_spans(mf_timeline *timeline)
{
    mf_table_resize(timeline->ctx, timeline->spans, timeline->spans->row_count + SPAN_GROWTH_ROWS);
}

static uint64_t text_arg_bits(mf_context *ctx, mf_type type, const char *text)
{
    int64_t value = 0;
    if (type == MF_STR)
        return mf_intern(ctx, text);
    if (type == MF_REAL)
        return mf_real_arg_bits(text, strlen(text));
    return mf_parse_int(text, strlen(text), &value) ? int_arg_bits(value) : 0;
}

static uint32_t pack_text_args(mf_timeline *timeline, const mf_span *span)
{
    const arg_plan *plan = &timeline->plan;
    mf_buffer *records = &timeline->arg_records;
    const uint32_t args = mf_next_args(records);
    for (const mf_span_arg *arg = span->args; arg && arg < span->args + span->arg_count; arg++) {
        for (size_t i = 0; i < plan->wanted_count && arg->text; i++) {
            const arg_column *column = &plan->columns[i];
            const char *key = plan->keys.items[column->key];
            if (!arg->key || *key != *arg->key || strcmp(key, arg->key) != 0)
                continue;
            char packed[PACKED_ARG_BYTES];
            const uint64_t bits = text_arg_bits(timeline->ctx, column->type, arg->text);
            mf_put_bytes(records, packed, (size_t)(pack_arg(packed, plan, column, bits) - packed));
        }
    }
    if (mf_next_args(records) == args)
        return NO_ARGS;
    mf_put_char(records, END_OF_ARGS_TAG);
    return args;
}

uint32_t mf_timeline_add_span(mf_timeline *timeline, const mf_span *span)
{
    if (span->track >= timeline->tracks.count || span->start_ns == MF_NULL_INT ||
        span->end_ns < span->start_ns)
        mf_panic(timeline->ctx, "a span needs a track, a start, and an end that is not before it");
    mf_span named = *span;
    if (named.name == MF_NULL_STR)
        named.name = timeline->empty_text;
    return timeline_push_span(timeline, &named, timeline->complete_phase,
                              pack_text_args(timeline, span));
}

void mf_timeline_add_link(mf_timeline *timeline, uint32_t from_span, uint32_t to_span, mf_str cat)
{
    if (MF_MAX(from_span, to_span) >= timeline->span_args.count)
        mf_panic(timeline->ctx, "a link needs two spans of its timeline");
    *MF_PUSH(timeline->ctx, &timeline->links) = (span_link){from_span, to_span, cat};
}

static metadata_row *metadata_of(mf_timeline *timeline, const char *key)
{
    const uint32_t row =
        mf_groups_add(&timeline->metadata_keys, MF_KEY(mf_intern(timeline->ctx, key)));
    return row == timeline->metadata.count ? MF_PUSH(timeline->ctx, &timeline->metadata)
                                           : &timeline->metadata.items[row];
}

void mf_timeline_set_metadata(mf_timeline *timeline, const char *key, const char *value)
{
    metadata_of(timeline, key)->value = mf_intern(timeline->ctx, value ? value : "");
}

void mf_timeline_count(mf_timeline *timeline, const char *key, int64_t count)
{
    metadata_row *row = metadata_of(timeline, key);
    *row = (metadata_row){.count = row->count + count};
}

int64_t mf_timeline_count_of(const mf_timeline *timeline, const char *key)
{
    const uint32_t row =
        mf_groups_find(&timeline->metadata_keys, MF_KEY(mf_intern(timeline->ctx, key)));
    return row == MF_NO_GROUP ? 0 : timeline->metadata.items[row].count;
}

void mf_timeline_set_rank(mf_timeline *timeline, int64_t rank)
{
    timeline->rank = rank;
}

void mf_timeline_add_dropped(mf_timeline *timeline, int64_t event_count)
{
    timeline->dropped_count += event_count;
}

size_t mf_timeline_span_count(const mf_timeline *timeline)
{
    return timeline->span_args.count - timeline->open_span_count;
}
