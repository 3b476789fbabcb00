#include "trace_import.h"

#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/general/tables.h>
#include <string.h>

trace_import mf_import_create(mf_timeline *timeline, const char *path)
{
    mf_context *ctx = timeline->ctx;
    return (trace_import){.timeline = timeline,
                          .path = path,
                          .pair_phase = mf_intern(ctx, "BE"),
                          .bound_flow_cat = mf_intern(ctx, "bind_id"),
                          .async_lanes = mf_groups_create(ctx, 3),
                          .top_key = mf_buffer_create(ctx)};
}

static bool is_recent(const recent_pair *recent, mf_str first, mf_str second)
{
    return recent->first == first && recent->second == second && recent->group_plus_one > 0;
}

static inline uint32_t track_of(trace_import *import, const event_record *record)
{
    const mf_str pid = record->pid;
    const mf_str tid = record->tid;
    recent_pair *recent = &import->recent_tracks[(pid * 7 + tid) % RECENT_TRACKS];
    if (!is_recent(recent, pid, tid))
        *recent = (recent_pair){pid, tid, mf_timeline_track(import->timeline, pid, tid) + 1};
    return recent->group_plus_one - 1;
}

static uint32_t family_of(trace_import *import, mf_str cat, mf_str name)
{
    mf_groups *families = &import->timeline->flows.families;
    if (!is_recent(&import->recent_family, cat, name))
        import->recent_family =
            (recent_pair){cat, name, mf_groups_add(families, MF_KEY(cat, name)) + 1};
    return import->recent_family.group_plus_one - 1;
}

static void add_mark(trace_import *import, pair_marks *marks, const event_record *record,
                     uint32_t lane, uint32_t payload)
{
    const mf_timeline *timeline = import->timeline;
    const bool is_end = record->kind == RECORD_END || record->kind == RECORD_ASYNC_END;
    import->usage.begins_less_ends += is_end ? -1 : 1;
    *MF_PUSH(timeline->ctx, marks) =
        (pair_mark){.time_ns = record->time_ns,
                    .offset_bytes = record->offset_bytes & INT64_MAX,
                    .is_end = is_end,
                    .name = record->name == timeline->empty_text ? MF_NULL_STR : record->name,
                    .cat = record->cat,
                    .lane = lane,
                    .payload = payload};
}

/* A begin's payload is its row, and an end's its args. */
static void add_span_event(trace_import *import, const event_record *record, uint32_t args)
{
    mf_timeline *timeline = import->timeline;
    const mf_span span = {.track = track_of(import, record),
                          .start_ns = record->time_ns,
                          .end_ns = record->value,
                          .name = record->name,
                          .cat = record->cat};
    if (record->kind == RECORD_COMPLETE) {
        timeline_push_span(timeline, &span, timeline->complete_phase, args);
    } else if (record->kind == RECORD_BEGIN) {
        timeline->open_span_count++;
        add_mark(import, &import->marks, record, span.track,
                 timeline_push_span(timeline, &span, import->pair_phase, args));
    } else {
        add_mark(import, &import->marks, record, span.track, args);
    }
}

static void add_flow_point(trace_import *import, const event_record *record)
{
    mf_context *ctx = import->timeline->ctx;
    flow_points *flows = &import->timeline->flows;
    const bool is_bound = record->kind >= RECORD_BOUND_FLOW_IN;
    uint32_t role = (uint32_t)record->kind - RECORD_FLOW_START;
    if (is_bound)
        role = record->kind == RECORD_BOUND_FLOW_IN ? FLOW_END : FLOW_START;
    const uint32_t family = is_bound ? family_of(import, import->bound_flow_cat, MF_NULL_STR)
                                     : family_of(import, record->cat, record->name);
    *MF_PUSH(ctx, &flows->points) =
        (flow_point){.time_ns = record->time_ns,
                     .span = is_bound ? (uint32_t)import->timeline->span_args.count - 1 : NO_SPAN,
                     .family = family & (UINT32_MAX >> 2),
                     .role = role & 3};
    *MF_PUSH(ctx, &flows->ids) = record->value;
    *MF_PUSH(ctx, &flows->tracks) = is_bound ? MF_NO_GROUP : track_of(import, record);
}

static void add_description(trace_import *import, const event_record *record)
{
    mf_timeline *timeline = import->timeline;
    if (record->kind == RECORD_THREAD_NAME) {
        mf_timeline_name_thread(timeline, track_of(import, record), (mf_str)record->value);
    } else if (record->kind == RECORD_THREAD_SORT_INDEX) {
        const uint32_t track = track_of(import, record);
        timeline->tracks.items[track].sort_index = record->value;
    } else if (record->kind == RECORD_PROCESS_NAME) {
        mf_timeline_name_process(timeline, record->pid, (mf_str)record->value);
    } else if (record->kind == RECORD_PROCESS_LABELS) {
        mf_timeline_process(timeline, record->pid)->labels = (mf_str)record->value;
    } else {
        mf_timeline_process(timeline, record->pid)->sort_index = record->value;
    }
}

/* In place of `add_span_event` and `add_flow_point`, for the events that may be left out. */
static void add_if_near_window(trace_import *import, const event_batch *batch,
                               const event_record *record)
{
    const bool is_bound = record->kind >= RECORD_BOUND_FLOW_IN;
    if (record->kind > RECORD_END) {
        if (is_bound ? import->has_kept_last_span
                     : mf_narrowing_keeps_flow(import->narrowing, record,
                                               family_of(import, record->cat, record->name)))
            add_flow_point(import, record);
        return;
    }
    const char *args = record->args == NO_ARGS ? NULL : batch->arg_records.data + record->args - 1;
    import->has_kept_last_span =
        mf_narrowing_keeps_span(import->narrowing, record, track_of(import, record), args);
    if (import->has_kept_last_span)
        add_span_event(import, record, mf_copy_args(import->timeline, args));
}

mf_status mf_import_batch(trace_import *import, event_batch *batch)
{
    mf_context *ctx = import->timeline->ctx;
    mf_buffer *arg_records = &import->timeline->arg_records;
    const uint32_t args_shift = mf_next_args(arg_records) - 1;
    if (!import->narrowing)
        mf_put_bytes(arg_records, batch->arg_records.data, batch->arg_records.size_bytes);
    for (size_t i = 0; i < batch->records.count; i++) {
        const event_record *record = &batch->records.items[i];
        if (record->kind <= RECORD_ASYNC_END)
            mf_usage_add_name(ctx, &import->usage, record->name);
        const bool is_flow =
            record->kind >= RECORD_FLOW_START && record->kind <= RECORD_BOUND_FLOW_OUT;
        if (import->narrowing && (is_flow || record->kind <= RECORD_END)) {
            add_if_near_window(import, batch, record);
        } else if (record->kind <= RECORD_END) {
            add_span_event(import, record,
                           record->args == NO_ARGS ? NO_ARGS : record->args + args_shift);
        } else if (record->kind <= RECORD_ASYNC_END) {
            const uint32_t lane = mf_groups_add(&import->async_lanes,
                                                MF_KEY(record->pid, record->cat, record->value));
            add_mark(import, &import->async_marks, record, lane, 0);
        } else if (is_flow) {
            add_flow_point(import, record);
        } else {
            add_description(import, record);
        }
    }
    mf_damage_merge(&import->damage, &batch->damage);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        import->phase_counts[phase] += batch->phase_counts[phase];
    mf_batch_clear(batch);
    import->usage.track_count = import->timeline->tracks.count;
    return mf_usage_check(ctx, &import->usage, mf_stream_name(import->path));
}

/* Counts a row under its top-level key, so that one large value cannot crowd the others out. */
static bool has_room_for(trace_import *import, const char *key)
{
    const size_t top_size_bytes = strcspn(key, ".");
    mf_buffer *top_key = &import->top_key;
    if (top_key->size_bytes != top_size_bytes ||
        memcmp(mf_buffer_text(top_key), key, top_size_bytes) != 0) {
        top_key->size_bytes = 0;
        mf_put_bytes(top_key, key, top_size_bytes);
        import->rows_of_top_key = 0;
    }
    return import->rows_of_top_key++ < MF_TRACE_MAX_METADATA_PER_KEY &&
           import->metadata_row_count++ < MF_TRACE_MAX_METADATA_ROWS;
}

/* What identifies a rank and its clock is kept however much comes before it. */
static bool is_essential(const char *key)
{
    return mf_list_contains("baseTimeNanoseconds,distributedInfo.rank,distributedInfo.world_size,"
                            "distributedInfo.backend,host_name",
                            key);
}

void mf_import_scalar(trace_import *import, const char *key, const mf_json_value *value,
                      bool is_whole)
{
    mf_timeline *timeline = import->timeline;
    if (import->narrowing && mf_equal(key, "schemaVersion"))
        mf_narrowing_allow(import->narrowing);
    import->has_ftrace_text |= value->kind == MF_JSON_STRING && value->size_bytes > 0 &&
                               mf_equal(key, "systemTraceEvents");
    if (!is_whole || value->kind == MF_JSON_NULL ||
        value->size_bytes > MF_TRACE_MAX_METADATA_BYTES ||
        strnlen(key, MF_TRACE_MAX_METADATA_BYTES + 1) > MF_TRACE_MAX_METADATA_BYTES ||
        !(is_essential(key) || has_room_for(import, key)))
        return;
    int64_t rank = 0;
    if (mf_equal(key, "distributedInfo.rank") && mf_json_int(value, &rank))
        mf_timeline_set_rank(timeline, rank);
    mf_buffer text = mf_buffer_create(timeline->ctx);
    mf_json_put_text(&text, value);
    mf_timeline_set_metadata(timeline, key, mf_buffer_text(&text));
    mf_buffer_close(&text);
}

static void close_span(void *user, const pair_mark *begin, const pair_mark *end)
{
    trace_import *import = user;
    mf_timeline *timeline = import->timeline;
    if (!end) {
        mf_damage_add(&import->damage, DAMAGE_UNCLOSED_BEGIN, begin->offset_bytes);
    } else if (!begin) {
        mf_damage_add(&import->damage, DAMAGE_UNMATCHED_END, end->offset_bytes);
    } else {
        const uint32_t row = begin->payload;
        uint32_t *args = &timeline->span_args.items[row];
        *args = mf_join_args(&timeline->arg_records, *args, end->payload);
        timeline->spans->columns[SPAN_END].ints[row] = end->time_ns;
        if (begin->cat == MF_NULL_STR)
            timeline->spans->columns[SPAN_CAT].strs[row] = end->cat;
        timeline->open_span_count--;
    }
}

static void close_async_span(void *user, const pair_mark *begin, const pair_mark *end)
{
    trace_import *import = user;
    const mf_timeline *timeline = import->timeline;
    if (!begin || !end) {
        mf_damage_add(&import->damage, DAMAGE_UNPAIRED_ASYNC, (begin ? begin : end)->offset_bytes);
        return;
    }
    const int64_t *pid_cat_id = mf_groups_key(&import->async_lanes, begin->lane);
    MF_APPEND(timeline->ctx, timeline->async_spans, mf_cell_int(begin->time_ns),
              mf_cell_int(end->time_ns), mf_cell_str((mf_str)pid_cat_id[0]),
              mf_cell_str(begin->name == MF_NULL_STR ? timeline->empty_text : begin->name),
              mf_cell_str(begin->cat), mf_cell_str((mf_str)pid_cat_id[2]));
}

void mf_import_finish(trace_import *import)
{
    mf_timeline *timeline = import->timeline;
    mf_context *ctx = timeline->ctx;
    mf_pair_marks(ctx, &import->marks, timeline->tracks.count, close_span, import);
    mf_pair_marks(ctx, &import->async_marks, import->async_lanes.count, close_async_span, import);
    mf_groups_release(&import->async_lanes);

    uint64_t event_count = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const uint64_t count = import->phase_counts[phase];
        event_count += count;
        if (phase > 0 && count > 0)
            mf_timeline_count(timeline, mf_format(ctx, "events.%c", phase), (int64_t)count);
    }
    mf_timeline_count(timeline, "events", (int64_t)event_count);
    for (damage_kind kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        const uint64_t count = import->damage.kinds[kind].count;
        if (count > 0)
            mf_timeline_count(timeline, mf_format(ctx, "damage.%s", mf_damage_name(kind)),
                              (int64_t)count);
    }
    mf_timeline_add_dropped(timeline, (int64_t)mf_damage_dropped_count(&import->damage));
    mf_damage_report(ctx, &import->damage, import->path, event_count);
    mf_free(ctx, import->usage.is_name);
    if (import->has_ftrace_text)
        mf_warn(ctx, "%s also holds ftrace text, which is left out here; `moeflow host` reads it",
                mf_stream_name(import->path));
}
