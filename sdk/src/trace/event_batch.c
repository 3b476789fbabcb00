#include "event_batch.h"

#include "json_inline.h"

#include <moeflow/sdk/general/number.h>

#define CACHE_BITS 13
#define CONTAINER_CACHE_BITS 9
#define MICROSECOND_DECIMALS 3
#define FEMTOSECOND_DECIMALS 6 /* of a nanosecond */
#define FS_PER_NS 1000000
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* Saves the host's lock, and its wider search, for all but a string's first use. */
typedef struct cached_string {
    const char *text; /* the interned copy */
    uint64_t tail;    /* the bytes after its last whole word */
    uint32_t size_bytes;
    mf_str id;
} cached_string;

/* A short list or object as it is written, which saves writing it anew in the normal form. */
typedef struct cached_container {
    char text[56];
    uint32_t size_bytes;
    mf_str id;
} cached_container;

struct event_decoder {
    mf_context *ctx;
    const arg_plan *plan;
    mf_str zero, empty;
    mf_buffer text;
    cached_string cache[1 << CACHE_BITS];
    cached_container containers[1 << CONTAINER_CACHE_BITS];
};

event_batch mf_batch_create(mf_context *ctx)
{
    return (event_batch){.arg_records = mf_buffer_create(ctx)};
}

void mf_batch_clear(event_batch *batch)
{
    batch->records.count = 0;
    batch->arg_records.size_bytes = 0;
    batch->damage = (damage_log){0};
    memset(batch->phase_counts, 0, sizeof batch->phase_counts);
}

void mf_batch_release(event_batch *batch)
{
    mf_free(batch->arg_records.ctx, batch->records.items);
    mf_buffer_close(&batch->arg_records);
}

event_decoder *mf_event_decoder_create(mf_context *ctx, const arg_plan *plan)
{
    event_decoder *decoder = MF_NEW(ctx, event_decoder, 1);
    decoder->ctx = ctx;
    decoder->plan = plan;
    decoder->zero = mf_intern(ctx, "0");
    decoder->empty = mf_intern(ctx, "");
    decoder->text = mf_buffer_create(ctx);
    return decoder;
}

void mf_event_decoder_destroy(event_decoder *decoder)
{
    mf_buffer_close(&decoder->text);
    mf_free(decoder->ctx, decoder);
}

/* `text` is followed by at least a word of readable bytes. */
static inline uint64_t hash_padded(const char *text, size_t size_bytes, uint64_t *tail)
{
    uint64_t hash = size_bytes;
    size_t at = 0;
    for (; at + sizeof hash <= size_bytes; at += sizeof hash)
        hash = (hash >> 32 ^ hash ^ load_word(text + at)) * HASH_MULTIPLIER;
    *tail = load_word(text + at) & ~(UINT64_MAX << 8 * (size_bytes - at));
    return (hash >> 32 ^ hash ^ *tail) * HASH_MULTIPLIER;
}

static inline mf_str intern_padded(event_decoder *decoder, const char *text, size_t size_bytes)
{
    uint64_t tail = 0;
    cached_string *entry =
        &decoder->cache[hash_padded(text, size_bytes, &tail) >> (64 - CACHE_BITS)];
    bool is_equal = entry->text && entry->size_bytes == size_bytes && entry->tail == tail;
    for (size_t at = 0; is_equal && at + sizeof tail <= size_bytes; at += sizeof tail)
        is_equal = load_word(entry->text + at) == load_word(text + at);
    if (is_equal)
        return entry->id;
    const mf_str id = mf_intern_bytes(decoder->ctx, text, size_bytes);
    const char *interned = mf_text(decoder->ctx, id);
    /* The host may have changed the text. */
    if (strlen(interned) == size_bytes)
        *entry = (cached_string){interned, tail, (uint32_t)size_bytes, id};
    return id;
}

static mf_str intern_rewritten(event_decoder *decoder, const mf_json_value *value,
                               void (*put)(mf_buffer *, const mf_json_value *))
{
    decoder->text.size_bytes = 0;
    put(&decoder->text, value);
    mf_buffer_reserve(&decoder->text, sizeof(uint64_t));
    return intern_padded(decoder, decoder->text.data, decoder->text.size_bytes);
}

static mf_str intern_container(event_decoder *decoder, const mf_json_value *value)
{
    const size_t size_bytes = value->size_bytes;
    if (size_bytes > sizeof decoder->containers->text)
        return intern_rewritten(decoder, value, mf_json_put_value);
    const uint64_t hash = hash_padded(value->text, size_bytes, &(uint64_t){0});
    cached_container *entry = &decoder->containers[hash >> (64 - CONTAINER_CACHE_BITS)];
    if (entry->size_bytes != size_bytes || memcmp(entry->text, value->text, size_bytes) != 0) {
        memcpy(entry->text, value->text, size_bytes);
        entry->size_bytes = (uint32_t)size_bytes;
        entry->id = intern_rewritten(decoder, value, mf_json_put_value);
    }
    return entry->id;
}

/* Any value as its text, and null as MF_NULL_STR. */
static inline mf_str intern_value(event_decoder *decoder, const mf_json_value *value)
{
    if (value->kind == MF_JSON_NULL)
        return MF_NULL_STR;
    if (value->kind == MF_JSON_ARRAY || value->kind == MF_JSON_OBJECT)
        return intern_container(decoder, value);
    return value->needs_decoding ? intern_rewritten(decoder, value, mf_json_put_text)
                                 : intern_padded(decoder, value->text, value->size_bytes);
}

static inline mf_str intern_field(event_decoder *decoder, const parsed_event *event,
                                  mf_trace_field field, mf_str fallback)
{
    const mf_str id =
        event_has(event, field) ? intern_value(decoder, &event->fields[field]) : MF_NULL_STR;
    return id == MF_NULL_STR ? fallback : id;
}

static bool field_is(const parsed_event *event, mf_trace_field field, const char *text)
{
    return event_has(event, field) && mf_json_is(&event->fields[field], text);
}

static bool read_time(const parsed_event *event, mf_trace_field field, int64_t *time_ns)
{
    return event_has(event, field) &&
           mf_json_decimal(&event->fields[field], MICROSECOND_DECIMALS, time_ns);
}

static uint64_t arg_bits(event_decoder *decoder, mf_type type, const mf_json_value *value)
{
    int64_t whole = 0;
    if (type == MF_INT)
        return mf_json_int(value, &whole) ? int_arg_bits(whole) : 0;
    if (type == MF_STR)
        return intern_value(decoder, value);
    return mf_real_arg_bits(value->text, value->size_bytes);
}

static char *pack_duration_rest(char *out, const arg_plan *plan, const parsed_event *event)
{
    const mf_json_value *duration = &event->fields[MF_TRACE_DUR];
    int64_t duration_fs = 0;
    if (!event_has(event, MF_TRACE_DUR) ||
        !mf_json_decimal(duration, MICROSECOND_DECIMALS + FEMTOSECOND_DECIMALS, &duration_fs))
        return out;
    int64_t duration_ns = 0;
    read_time(event, MF_TRACE_DUR, &duration_ns);
    const int64_t rest_fs =
        (duration_fs / FS_PER_NS - duration_ns) * FS_PER_NS + duration_fs % FS_PER_NS;
    return rest_fs == 0 ? out : pack_arg(out, plan, plan->duration_rest, int_arg_bits(rest_fs));
}

static uint32_t pack_args(event_batch *batch, event_decoder *decoder, const parsed_event *event)
{
    if (event->arg_count == 0)
        return NO_ARGS;
    const arg_plan *plan = decoder->plan;
    mf_buffer *records = &batch->arg_records;
    char *const start = mf_buffer_reserve(records, plan->column_count * PACKED_ARG_BYTES + 1);
    char *out = start;
    for (size_t i = 0; i < event->arg_count; i++) {
        const uint32_t key = event->arg_keys[i];
        for (const arg_column *column = plan->first_of_key[key]; column;
             column = column->next_of_key)
            out = pack_arg(out, plan, column,
                           arg_bits(decoder, column->type, &event->arg_values[key]));
    }
    if (out == start)
        return NO_ARGS;
    if (plan->duration_rest)
        out = pack_duration_rest(out, plan, event);
    *out++ = END_OF_ARGS_TAG;
    const uint32_t args = mf_next_args(records);
    records->size_bytes += (size_t)(out - start);
    return args;
}

static event_record *add_record(event_batch *batch, event_decoder *decoder,
                                const parsed_event *event, record_kind kind, int64_t time_ns)
{
    event_record *record = MF_PUSH(decoder->ctx, &batch->records);
    record->kind = kind;
    record->time_ns = time_ns;
    record->offset_bytes = event->offset_bytes;
    record->pid = intern_field(decoder, event, MF_TRACE_PID, decoder->zero);
    record->tid = intern_field(decoder, event, MF_TRACE_TID, decoder->zero);
    record->name = intern_field(decoder, event, MF_TRACE_NAME, decoder->empty);
    record->cat = intern_field(decoder, event, MF_TRACE_CAT, MF_NULL_STR);
    return record;
}

/* The event's id or id2, or a null value. */
static mf_json_value id_of(const parsed_event *event, bool *is_global)
{
    const mf_json_value none = {.kind = MF_JSON_NULL};
    const mf_json_value *id2 = &event->fields[MF_TRACE_ID2];
    *is_global = false;
    if (!event_has(event, MF_TRACE_ID2) || id2->kind != MF_JSON_OBJECT)
        return event_has(event, MF_TRACE_ID) ? event->fields[MF_TRACE_ID] : none;
    mf_json_scanner scanner = mf_json_scanner_create(id2->text, id2->size_bytes);
    mf_json_value scope;
    mf_json_value id;
    if (mf_json_next_key(&scanner, true, &scope) != MF_JSON_OK ||
        mf_json_next_value(&scanner, &id) != MF_JSON_OK)
        return none;
    *is_global = mf_json_is(&scope, "global");
    return id;
}

/* Flow ids are many and mostly numbers, which need no string. Other text gives a negative key. */
static int64_t flow_key(event_decoder *decoder, const mf_json_value *id)
{
    int64_t number = 0;
    if (mf_json_int(id, &number) && number >= 0)
        return number;
    return -1 - (int64_t)intern_value(decoder, id);
}

static void add_bound_flows(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                            int64_t time_ns)
{
    const int64_t key = flow_key(decoder, &event->fields[MF_TRACE_BIND_ID]);
    if (field_is(event, MF_TRACE_FLOW_IN, "true") || field_is(event, MF_TRACE_FLOW_IN, "1"))
        add_record(batch, decoder, event, RECORD_BOUND_FLOW_IN, time_ns)->value = key;
    if (field_is(event, MF_TRACE_FLOW_OUT, "true") || field_is(event, MF_TRACE_FLOW_OUT, "1"))
        add_record(batch, decoder, event, RECORD_BOUND_FLOW_OUT, time_ns)->value = key;
}

static void add_span_record(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                            record_kind kind, int64_t time_ns, int64_t end_ns)
{
    event_record *record = add_record(batch, decoder, event, kind, time_ns);
    record->value = end_ns;
    record->args = pack_args(batch, decoder, event);
    if (kind != RECORD_END && event_has(event, MF_TRACE_BIND_ID))
        add_bound_flows(batch, decoder, event, time_ns);
}

static bool is_device_event(const parsed_event *event)
{
    static const char *const categories[] = {"kernel", "gpu_memcpy", "gpu_memset",
                                             "Kernel", "Memcpy",     "Memset"};
    for (size_t i = 0; i < MF_COUNT_OF(categories); i++) {
        if (field_is(event, MF_TRACE_CAT, categories[i]))
            return true;
    }
    return false;
}

static void add_complete(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                         int64_t start_ns)
{
    int64_t duration_ns = 0;
    int64_t end_ns = 0;
    if (!read_time(event, MF_TRACE_DUR, &duration_ns) || duration_ns < 0 ||
        __builtin_add_overflow(start_ns, duration_ns, &end_ns))
        mf_damage_add(&batch->damage, DAMAGE_BAD_DURATION, event->offset_bytes);
    else if (start_ns == 0 && duration_ns == 0 && is_device_event(event))
        mf_damage_add(&batch->damage, DAMAGE_LOST_CLOCK, event->offset_bytes);
    else
        add_span_record(batch, decoder, event, RECORD_COMPLETE, start_ns, end_ns);
}

static void add_async(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                      record_kind kind, int64_t time_ns)
{
    bool is_global = false;
    const mf_json_value id = id_of(event, &is_global);
    event_record *record = add_record(batch, decoder, event, kind, time_ns);
    record->value = intern_value(decoder, &id);
    if (is_global)
        record->pid = MF_NULL_STR;
}

static void add_flow(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                     record_kind kind, int64_t time_ns)
{
    bool is_global = false;
    const mf_json_value id = id_of(event, &is_global);
    if (id.kind != MF_JSON_NULL)
        add_record(batch, decoder, event, kind, time_ns)->value = flow_key(decoder, &id);
}

static void add_metadata(event_batch *batch, event_decoder *decoder, const parsed_event *event)
{
    static const struct {
        const char *name;
        uint32_t key;
        record_kind kind;
    } known[] = {{"process_name", ARG_KEY_NAME, RECORD_PROCESS_NAME},
                 {"process_labels", ARG_KEY_LABELS, RECORD_PROCESS_LABELS},
                 {"process_sort_index", ARG_KEY_SORT_INDEX, RECORD_PROCESS_SORT_INDEX},
                 {"thread_name", ARG_KEY_NAME, RECORD_THREAD_NAME},
                 {"thread_sort_index", ARG_KEY_SORT_INDEX, RECORD_THREAD_SORT_INDEX}};
    for (size_t i = 0; i < MF_COUNT_OF(known); i++) {
        for (size_t arg = 0; arg < event->arg_count; arg++) {
            const uint32_t key = event->arg_keys[arg];
            if (key != known[i].key || !field_is(event, MF_TRACE_NAME, known[i].name))
                continue;
            int64_t value = MF_NULL_INT;
            if (key == ARG_KEY_SORT_INDEX)
                mf_json_int(&event->arg_values[key], &value);
            else
                value = intern_value(decoder, &event->arg_values[key]);
            add_record(batch, decoder, event, known[i].kind, 0)->value = value;
        }
    }
}

static void add_timed_event(event_batch *batch, event_decoder *decoder, const parsed_event *event,
                            char phase, int64_t time_ns)
{
    switch (phase) {
    case 'X':
        add_complete(batch, decoder, event, time_ns);
        break;
    case 'B':
    case 'E':
        add_span_record(batch, decoder, event, phase == 'B' ? RECORD_BEGIN : RECORD_END, time_ns,
                        MF_NULL_INT);
        break;
    case 'b':
    case 'e':
        add_async(batch, decoder, event, phase == 'b' ? RECORD_ASYNC_BEGIN : RECORD_ASYNC_END,
                  time_ns);
        break;
    case 's':
    case 't':
        add_flow(batch, decoder, event, phase == 's' ? RECORD_FLOW_START : RECORD_FLOW_STEP,
                 time_ns);
        break;
    case 'f':
        add_flow(batch, decoder, event,
                 field_is(event, MF_TRACE_BP, "e") ? RECORD_FLOW_END : RECORD_FLOW_END_AT_NEXT,
                 time_ns);
        break;
    default: /* counters, instants and the rest are only counted */
        break;
    }
}

/* 0 when the event has none. */
static char phase_of(event_decoder *decoder, const parsed_event *event)
{
    mf_json_value phase = event->fields[MF_TRACE_PH];
    if (!event_has(event, MF_TRACE_PH) || phase.kind != MF_JSON_STRING || phase.size_bytes == 0)
        return '\0';
    if (phase.needs_decoding) {
        phase.text = mf_text(decoder->ctx, intern_value(decoder, &phase));
        phase.size_bytes = strlen(phase.text);
    }
    if (phase.size_bytes != 1 || *phase.text <= ' ' || *phase.text > '~')
        return UNKNOWN_PHASE;
    return *phase.text;
}

void mf_batch_add_event(event_batch *batch, event_decoder *decoder, const parsed_event *event)
{
    const char phase = phase_of(decoder, event);
    int64_t time_ns = 0;
    batch->phase_counts[(unsigned char)phase]++;
    if (event->damage != 0)
        mf_damage_add_bits(&batch->damage, event->damage, event->offset_bytes);
    if (phase == '\0')
        mf_damage_add(&batch->damage, DAMAGE_MISSING_PHASE, event->offset_bytes);
    else if (phase == 'M')
        add_metadata(batch, decoder, event);
    else if (read_time(event, MF_TRACE_TS, &time_ns))
        add_timed_event(batch, decoder, event, phase, time_ns);
    else
        mf_damage_add(&batch->damage, DAMAGE_BAD_TIMESTAMP, event->offset_bytes);
}
