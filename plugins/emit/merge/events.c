#include "events.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLACES 10
#define MICROSECOND_DECIMALS 3
#define MAX_HEX_BYTES 17 /* 0x and 15 digits, which fit in 63 bits */
/* What lies beside the events and is a part of the picture. */
#define LOST_PARTS "stackFrames,samples,systemTraceEvents"

enum {
    ARG_NAME,
    ARG_LABELS,
    ARG_SORT_INDEX,
    ARG_COLLECTIVE,
    ARG_GROUP,
    ARG_GROUP_RANKS,
    ARG_COUNT
};

static int64_t hash_of(const mf_json_value *value, int64_t seed)
{
    const bool is_there = value && value->kind != MF_JSON_ABSENT;
    return (int64_t)mf_hash_bytes(is_there ? value->text : "", is_there ? value->size_bytes : 0,
                                  (uint64_t)seed);
}

/* 31, "31" and "0x1f" are one value. Other text gives a negative key. */
static int64_t key_of(const mf_json_value *value)
{
    int64_t number = 0;
    if (mf_json_int(value, &number) && number >= 0)
        return number;
    if (value->kind == MF_JSON_STRING && value->size_bytes <= MAX_HEX_BYTES &&
        strncasecmp(value->text, "0x", 2) == 0) {
        char *end = NULL;
        number = strtoll(value->text, &end, 16);
        if (end == value->text + value->size_bytes)
            return number;
    }
    return hash_of(value, 0) | INT64_MIN;
}

static void add_place(merge_event *out, place added)
{
    size_t at = out->place_count++;
    for (; at > 0 && out->places[at - 1].start > added.start; at--)
        out->places[at] = out->places[at - 1];
    out->places[at] = added;
}

static void add_value(merge_event *out, const mf_streamed_event *in, place_kind kind,
                      const mf_json_value *value, int64_t key)
{
    const uint32_t quote_bytes = value->kind == MF_JSON_STRING;
    const uint32_t start = (uint32_t)(value->text - in->text.data);
    add_place(out, (place){start - quote_bytes, start + (uint32_t)value->size_bytes + quote_bytes,
                           kind, key});
}

static int64_t add_id(merge_event *out, const mf_streamed_event *in, const mf_json_value *id)
{
    if (!id || (id->kind != MF_JSON_NUMBER && id->kind != MF_JSON_STRING))
        return 0;
    const int64_t key = key_of(id);
    add_value(out, in, PLACE_ID, id, key);
    return key;
}

/* Returns what tells the event's flow or async span from the others of its category. */
static int64_t add_ids(merge_event *out, const mf_streamed_event *in)
{
    const mf_json_value *id2 = mf_streamed_field(in, MF_TRACE_ID2);
    const int64_t key = add_id(out, in, mf_streamed_field(in, MF_TRACE_ID));
    add_id(out, in, mf_streamed_field(in, MF_TRACE_BIND_ID));
    if (!id2)
        return key;
    const mf_json_value global = mf_json_get(*id2, "global");
    return global.kind == MF_JSON_ABSENT ? hash_of(id2, out->pid) : add_id(out, in, &global);
}

static int64_t tie_of(const merge_event *out, const mf_streamed_event *in, int64_t id)
{
    if (out->phase == 'B' || out->phase == 'E')
        return hash_of(mf_streamed_field(in, MF_TRACE_TID), out->pid);
    const int64_t tie = hash_of(mf_streamed_field(in, MF_TRACE_CAT), id);
    return is_flow_point(out->phase) ? hash_of(mf_streamed_field(in, MF_TRACE_NAME), tie) : tie;
}

static void read_metadata(merge_event *out, const mf_streamed_event *in, const mf_json_value *name)
{
    static const struct {
        const char *name;
        size_t arg;
        event_role role;
    } known[] = {{"process_name", ARG_NAME, ROLE_PROCESS_NAME},
                 {"process_labels", ARG_LABELS, ROLE_PROCESS_LABELS},
                 {"process_sort_index", ARG_SORT_INDEX, ROLE_PROCESS_SORT_INDEX}};
    for (size_t i = 0; i < MF_COUNT_OF(known); i++) {
        const mf_json_value *arg = &in->args[known[i].arg];
        if (arg->kind == MF_JSON_ABSENT || !mf_json_is(name, known[i].name))
            continue;
        out->role = (uint8_t)known[i].role;
        add_value(out, in, PLACE_ARG, arg, 0);
        mf_json_int(arg, &out->subject);
    }
}

static void read_times(merge_event *out, const mf_streamed_event *in)
{
    const mf_json_value *time = mf_streamed_field(in, MF_TRACE_TS);
    const mf_json_value *duration = mf_streamed_field(in, MF_TRACE_DUR);
    int64_t start_ns = 0;
    int64_t duration_ns = 0;
    if (!time || !mf_json_decimal(time, MICROSECOND_DECIMALS, &start_ns))
        return;
    if (duration && !mf_json_decimal(duration, MICROSECOND_DECIMALS, &duration_ns))
        duration_ns = 0;
    add_value(out, in, PLACE_TIME, time, 0);
    out->start_ns = start_ns;
    out->end_ns = mf_add_ns(start_ns, MF_MAX(duration_ns, 0));
}

static bool contains(const mf_json_value *value, const char *part)
{
    return memmem(value->text, value->size_bytes, part, strlen(part)) != NULL;
}

static void read_step(merge_event *out, const mf_json_value *name, const mf_json_value *cat)
{
    static const char *const prefixes[] = {"ProfilerStep#", "Iteration "};
    for (size_t i = 0; i < MF_COUNT_OF(prefixes); i++) {
        const size_t prefix_bytes = strlen(prefixes[i]);
        if (name->size_bytes > prefix_bytes && memcmp(name->text, prefixes[i], prefix_bytes) == 0 &&
            !(cat && mf_json_is(cat, "gpu_user_annotation")) &&
            mf_parse_int(name->text + prefix_bytes, name->size_bytes - prefix_bytes, &out->subject))
            out->role = ROLE_STEP;
    }
}

/* Ascend's device tasks have no category, and its host calls have an @ in their names. */
static void read_task(merge_event *out, const mf_streamed_event *in, const mf_json_value *name,
                      const mf_json_value *cat)
{
    if (name->kind != MF_JSON_STRING)
        return;
    if (!cat && !contains(name, "@"))
        out->naming = MF_NAMING_ASCEND;
    else if (cat && (mf_json_is(cat, "kernel") || mf_json_is(cat, "Kernel")))
        out->naming = MF_NAMING_GPU;
    else if (cat && mf_json_is(cat, "user_annotation") && contains(name, "gloo:"))
        out->naming = MF_NAMING_CPU;
    else
        return;
    out->role = ROLE_TASK;
    out->subject = hash_of(name, out->naming);
    add_value(out, in, PLACE_NAME, name, 0);
    for (int arg = ARG_COLLECTIVE; arg <= ARG_GROUP_RANKS; arg++) {
        out->subject = hash_of(&in->args[arg], out->subject);
        if (in->args[arg].kind == MF_JSON_STRING)
            add_value(out, in, (place_kind)(PLACE_COLLECTIVE + arg - ARG_COLLECTIVE),
                      &in->args[arg], 0);
    }
}

static void read_meaning(merge_event *out, const mf_streamed_event *in, const settings *options)
{
    const mf_json_value *name = mf_streamed_field(in, MF_TRACE_NAME);
    const int64_t id = add_ids(out, in);
    const bool cuts = cuts_time(options);
    if (cuts || shifts_time(options))
        read_times(out, in);
    if (out->phase == 'M' && name) {
        read_metadata(out, in, name);
    } else if (is_flow_point(out->phase) || is_begin_or_end(out->phase)) {
        if (cuts || options->items.count > 0)
            out->subject = tie_of(out, in, id);
    } else if (out->phase == 'X' && name && name->size_bytes > 0 && out->start_ns != MF_NULL_INT) {
        const mf_json_value *cat = mf_streamed_field(in, MF_TRACE_CAT);
        read_step(out, name, cat);
        if (options->wants_tasks && out->role != ROLE_STEP)
            read_task(out, in, name, cat);
    }
}

static void decode(const void *options, const mf_streamed_event *in, mf_buffer *records)
{
    merge_event *out = (merge_event *)(void *)mf_buffer_reserve(
        records,
        sizeof(merge_event) + MAX_PLACES * sizeof(place) + in->text.size + _Alignof(merge_event));
    const mf_json_value *phase = mf_streamed_field(in, MF_TRACE_PH);
    const mf_json_value *pid = mf_streamed_field(in, MF_TRACE_PID);
    *out = (merge_event){.text_bytes = (uint32_t)in->text.size,
                         .phase = (char)(phase && phase->size_bytes == 1 ? phase->text[0] : '\0'),
                         .pid = pid && pid->kind != MF_JSON_NULL ? key_of(pid) : 0,
                         .start_ns = MF_NULL_INT,
                         .end_ns = MF_NULL_INT};
    if (pid)
        add_value(out, in, PLACE_PID, pid, out->pid);
    else
        add_place(out, (place){1, 1, PLACE_NO_PID, 0});
    read_meaning(out, in, options);
    char *text = (char *)&out->places[out->place_count];
    memcpy(text, in->text.data, in->text.size);
    const size_t size_bytes = (size_t)(text - (char *)out) + in->text.size;
    out->size_bytes =
        (uint32_t)((size_bytes + _Alignof(merge_event) - 1) & ~(_Alignof(merge_event) - 1));
    records->size_bytes += out->size_bytes;
}

const char *event_value(mf_context *ctx, const merge_event *self, place_kind kind)
{
    for (const place *at = self->places; at < self->places + self->place_count; at++) {
        if (at->kind != kind)
            continue;
        const char *text = event_text(self) + at->start;
        const size_t quote_bytes = *text == '"';
        const mf_json_value value = {text + quote_bytes, at->end - at->start - 2 * quote_bytes,
                                     MF_JSON_STRING, true};
        mf_buffer plain = mf_buffer_create(ctx);
        mf_json_put_text(&plain, &value);
        return mf_buffer_text(&plain);
    }
    return "";
}

typedef struct file_reading {
    mf_context *ctx;
    rank_input *rank;
    const event_visitor *visitor;
    bool has_events;
    const char *lost_part;
} file_reading;

static mf_status take(void *user, mf_bytes records)
{
    file_reading *self = user;
    const event_visitor *visitor = self->visitor;
    self->has_events = true;
    for (size_t at = 0; at < records.size;) {
        const merge_event *next = (const merge_event *)(const void *)(records.data + at);
        visitor->visit(visitor->user, next);
        at += next->size_bytes;
    }
    return visitor->after_some ? visitor->after_some(visitor->user) : MF_OK;
}

static void note_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    file_reading *self = user;
    if (is_whole && mf_equal(key, "baseTimeNanoseconds") &&
        !mf_json_int(value, &self->rank->base_time_ns))
        self->rank->base_time_ns = 0;
    if (self->lost_part || value->size_bytes == 0)
        return;
    char *part = mf_copy_text(self->ctx, key, strcspn(key, "."));
    if (mf_list_contains(LOST_PARTS, part))
        self->lost_part = part;
    else
        mf_free(self->ctx, part);
}

/* A file that is whole may well be empty. One with nothing but damage is a failure. */
static mf_status check_empty_file(mf_context *ctx, const char *path)
{
    mf_json_value root = {0};
    const bool is_whole = mf_json_load(ctx, path, &root) == MF_OK;
    const mf_json_value events =
        root.kind == MF_JSON_OBJECT ? mf_json_get(root, "traceEvents") : root;
    mf_json_items items = mf_json_items_of(&events);
    mf_recover(ctx);
    if (is_whole && !mf_json_advance(&items)) {
        mf_warn(ctx, "%s has no events", path);
        return MF_OK;
    }
    mf_hint(ctx, "export or copy it again, or leave it out with --rank");
    return mf_fail(ctx, "%s holds no event that can be read", path);
}

mf_status events_read(mf_context *ctx, const settings *options, rank_input *rank,
                      const event_visitor *visitor)
{
    const char *keys[ARG_COUNT] = {"name",
                                   "labels",
                                   "sort_index",
                                   "Collective name",
                                   "Process Group Name",
                                   "Process Group Ranks"};
    for (size_t i = 0; i < rank->files.count; i++) {
        const char *path = rank->files.items[i];
        file_reading reading = {ctx, rank, visitor};
        const mf_trace_streamer streamer = {.arg_keys = {.items = keys, .count = ARG_COUNT},
                                            .decode = decode,
                                            .settings = options,
                                            .take = take,
                                            .scalar = note_scalar,
                                            .user = &reading,
                                            .reports_damage = visitor->is_last_reading};
        MF_TRY(mf_trace_stream(ctx, path, &streamer));
        if (!visitor->is_last_reading)
            continue;
        if (reading.lost_part)
            mf_warn(ctx, "%s: \"%s\" lies beside the events and is not merged", path,
                    reading.lost_part);
        if (!reading.has_events)
            MF_TRY(check_empty_file(ctx, path));
    }
    return MF_OK;
}
