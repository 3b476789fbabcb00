#include "document.h"

#include "json_inline.h"
#include <moeflow/sdk/draft/encoding.h>

/* Up to this, text that had to be kept is scanned again with every piece. Beyond it, only once it
 * has doubled, which keeps one huge event linear. */
#define EAGER_RESCAN_BYTES ((size_t)64 * 1024)
/* A longer string beside the events is passed on in pieces. */
#define WHOLE_STRING_BYTES 4096

typedef enum document_state {
    AT_START,
    BEFORE_ROOT,
    BEFORE_ITEM, /* of a container beside the events */
    BEFORE_VALUE,
    IN_LONG_STRING,
    BETWEEN_EVENTS,
    AFTER_BAD_EVENT,
    AFTER_ROOT,
    IGNORING_REST
} document_state;

typedef struct container {
    bool is_object;
    size_t item_count;
    size_t key_size_bytes; /* of the path that leads to it */
} container;

struct trace_document {
    mf_context *ctx;
    const char *name;
    event_parser *parser;
    document_handler handler;
    damage_log *damage;

    mf_buffer pending;     /* fed, but not yet used */
    uint64_t offset_bytes; /* of `pending` in the file */
    size_t rescan_at_bytes;
    uint64_t line; /* of `pending`; counted until the events begin */
    mf_json_scanner scanner;
    bool is_last;

    document_state state;
    mf_status status;
    bool has_events;
    /* After a bad event, a `]` may close the events or an array inside that event. What follows is
     * read as top-level values on trial, and the search for the next event goes on after it. */
    bool is_on_trial, root_may_have_closed;
    mf_buffer key; /* the path of the current value */
    size_t depth;
    container containers[MF_JSON_MAX_DEPTH];
    uint32_t string_damage; /* of the long string so far */
    uint64_t string_offset_bytes;
};

trace_document *mf_document_create(mf_context *ctx, const char *path, event_parser *parser,
                                   document_handler handler, damage_log *damage)
{
    trace_document *document = MF_NEW(ctx, trace_document, 1);
    *document = (trace_document){.ctx = ctx,
                                 .name = mf_stream_name(path),
                                 .parser = parser,
                                 .handler = handler,
                                 .damage = damage,
                                 .pending = mf_buffer_create(ctx),
                                 .line = 1,
                                 .key = mf_buffer_create(ctx)};
    return document;
}

void mf_document_destroy(trace_document *document)
{
    mf_buffer_close(&document->pending);
    mf_buffer_close(&document->key);
    mf_free(document->ctx, document);
}

static uint64_t offset_of(const trace_document *document, const char *at)
{
    return document->offset_bytes + (uint64_t)(at - document->pending.data);
}

static uint64_t line_of(const trace_document *document, const char *place)
{
    uint64_t line = document->line;
    for (const char *at = document->pending.data; at < place; at++)
        line += *at == '\n';
    return line;
}

/* The functions that take one step return whether another can follow. */
static bool refuse(trace_document *document, const char *cause, const char *hint)
{
    const char *at = document->scanner.at;
    mf_hint(document->ctx, "%s", hint);
    document->status = document->has_events
                           ? mf_fail(document->ctx, "%s: byte %llu: %s", document->name,
                                     (unsigned long long)offset_of(document, at), cause)
                           : mf_fail(document->ctx, "%s:%llu: %s", document->name,
                                     (unsigned long long)line_of(document, at), cause);
    return false;
}

static bool refuse_as_no_trace(trace_document *document, const char *cause)
{
    return refuse(document, cause,
                  "give a Chrome trace: a JSON array of events, or an object with \"traceEvents\"; "
                  "it may be compressed with gzip or zstd");
}

static bool refuse_as_too_deep(trace_document *document)
{
    return refuse(document,
                  mf_format(document->ctx, "JSON is nested deeper than the limit of %d levels",
                            MF_JSON_MAX_DEPTH),
                  "check that the file is a trace, or export it with flatter args");
}

static bool refuse_as_too_large(trace_document *document)
{
    return refuse(document,
                  mf_format(document->ctx, "one event or token is larger than the limit of %zu MiB",
                            MF_TRACE_MAX_EVENT_BYTES >> 20),
                  "check that the file is a trace, or export it with smaller args");
}

static bool end_trial(trace_document *document)
{
    document->is_on_trial = false;
    document->depth = 1;
    document->state = AFTER_BAD_EVENT;
    return true;
}

/* For a fault beside the events. Once they are read, it is no reason to lose them. */
static bool handle_fault(trace_document *document, mf_json_result result, const char *step_start)
{
    if (result == MF_JSON_INCOMPLETE) {
        document->scanner.at = step_start;
        return false;
    }
    if (!document->has_events)
        return refuse_as_no_trace(document, "not valid JSON");
    if (document->is_on_trial)
        return end_trial(document);
    mf_damage_add(document->damage, DAMAGE_TRAILING_TEXT,
                  offset_of(document, document->scanner.at));
    document->state = IGNORING_REST;
    return true;
}

static bool skip_byte_order_mark(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    if (scanner->end - scanner->at < 3 && !document->is_last)
        return false;
    const mf_byte_order_mark mark = mf_find_mark(scanner->at, (size_t)(scanner->end - scanner->at));
    if (mark.encoding)
        return refuse(document, "the text is UTF-16, and a trace is UTF-8",
                      "convert it with `iconv -f UTF-16 -t UTF-8`");
    scanner->at += mark.size_bytes;
    document->state = BEFORE_ROOT;
    return true;
}

static bool enter_events(trace_document *document)
{
    document->scanner.at++;
    document->has_events = true;
    document->state = BETWEEN_EVENTS;
    return true;
}

static bool enter_container(trace_document *document)
{
    if (document->depth == MF_JSON_MAX_DEPTH)
        return refuse_as_too_deep(document);
    document->containers[document->depth++] = (container){
        .is_object = *document->scanner.at == '{', .key_size_bytes = document->key.size_bytes};
    document->state = BEFORE_ITEM;
    return true;
}

static bool end_value(trace_document *document)
{
    document->state = document->depth > 0 ? BEFORE_ITEM : AFTER_ROOT;
    return true;
}

/* Logs start with a bracket too, as in "[INFO]". */
static bool enter_root_array(trace_document *document)
{
    mf_json_scanner ahead = document->scanner;
    ahead.at++;
    const char first = mf_skip_event_separator(&ahead);
    if (first == '{' || first == ']')
        return enter_events(document);
    mf_json_value item;
    mf_json_result result = mf_json_next_value(&ahead, &item);
    if (result == MF_JSON_OK)
        result = mf_json_next_item(&ahead, false);
    if (result == MF_JSON_INVALID)
        return refuse_as_no_trace(document, "not valid JSON");
    return (result != MF_JSON_INCOMPLETE || document->is_last) && enter_events(document);
}

static bool read_root(trace_document *document)
{
    const char first = mf_json_peek(&document->scanner);
    if (document->scanner.at == document->scanner.end)
        return false;
    if (first == '[')
        return enter_root_array(document);
    return first == '{' ? enter_container(document)
                        : refuse_as_no_trace(document, "not a JSON array or object");
}

static bool read_item_start(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    container *parent = &document->containers[document->depth - 1];
    const bool is_first = parent->item_count == 0;
    mf_json_peek(scanner);
    const char *start = scanner->at;
    mf_json_value key = {0};
    const mf_json_result result = parent->is_object ? mf_json_next_key(scanner, is_first, &key)
                                                    : mf_json_next_item(scanner, is_first);
    if (result == MF_JSON_CLOSED && document->is_on_trial && document->depth == 1) {
        scanner->at--;
        document->root_may_have_closed = true;
        return end_trial(document);
    }
    if (result == MF_JSON_CLOSED) {
        if (--document->depth == 0 && !document->has_events)
            return refuse_as_no_trace(document, "the JSON object has no \"traceEvents\" array");
        return end_value(document);
    }
    if (result != MF_JSON_OK)
        return handle_fault(document, result, start);
    mf_damage_add_bits(document->damage, scanner->damage, offset_of(document, start));
    document->key.size_bytes = parent->key_size_bytes;
    if (document->depth > 1)
        mf_put_char(&document->key, '.');
    if (parent->is_object)
        mf_json_put_text(&document->key, &key);
    else
        mf_put_int(&document->key, (int64_t)parent->item_count);
    parent->item_count++;
    document->state = BEFORE_VALUE;
    return true;
}

static void pass_scalar(trace_document *document, const mf_json_value *value, bool is_whole)
{
    if (document->handler.scalar)
        document->handler.scalar(document->handler.user, mf_buffer_text(&document->key), value,
                                 is_whole);
}

static bool read_value(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    const char first = mf_json_peek(scanner);
    if (first == '[' && document->depth == 1 &&
        mf_equal(mf_buffer_text(&document->key), "traceEvents"))
        return enter_events(document);
    if (first == '[' || first == '{')
        return enter_container(document);

    const char *start = scanner->at;
    mf_json_value value;
    const mf_json_result result = mf_json_next_value(scanner, &value);
    if (first == '"' && value.size_bytes > WHOLE_STRING_BYTES) {
        scanner->at = start + 1;
        document->string_damage = 0;
        document->string_offset_bytes = offset_of(document, start);
        document->state = IN_LONG_STRING;
        return true;
    }
    if (result != MF_JSON_OK)
        return handle_fault(document, result, start);
    mf_damage_add_bits(document->damage, scanner->damage, offset_of(document, start));
    pass_scalar(document, &value, true);
    return end_value(document);
}

static bool read_long_string(trace_document *document)
{
    mf_json_value piece;
    const mf_json_result result = mf_json_string_piece(&document->scanner, &piece);
    document->string_damage |= document->scanner.damage;
    pass_scalar(document, &piece, false);
    if (result != MF_JSON_OK)
        return false;
    mf_damage_add_bits(document->damage, document->string_damage, document->string_offset_bytes);
    return end_value(document);
}

char mf_skip_event_separator(mf_json_scanner *scanner)
{
    const char *at = scanner->at;
    while (*(at = skip_space(scanner, at + (*at == ','))) == ',')
        ;
    scanner->at = at;
    return *at;
}

static bool pass_event(trace_document *document, parsed_event *event, const char *start)
{
    if ((size_t)(document->scanner.at - start) > MF_TRACE_MAX_EVENT_BYTES) {
        document->scanner.at = start;
        return refuse_as_too_large(document);
    }
    event->offset_bytes = offset_of(document, start);
    document->state = BETWEEN_EVENTS;
    document->root_may_have_closed = false;
    if (!event->is_empty)
        document->status = document->handler.event(document->handler.user, event);
    return document->status == MF_OK;
}

static bool read_event(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    const char first = mf_skip_event_separator(scanner);
    const char *start = scanner->at;
    if (first == ']') {
        scanner->at++;
        return end_value(document);
    }
    parsed_event *event = NULL;
    mf_json_value other;
    const mf_json_result result =
        first == '{' ? mf_parse_event(document->parser, scanner, document->is_last, &event)
                     : mf_json_next_value(scanner, &other);
    if (result == MF_JSON_OK && event)
        return pass_event(document, event, start);
    if (result != MF_JSON_OK)
        scanner->at = start;
    if (result == MF_JSON_TOO_DEEP)
        return refuse_as_too_deep(document);
    if (result == MF_JSON_INCOMPLETE)
        return false;
    mf_damage_add(document->damage, DAMAGE_SYNTAX_ERROR, offset_of(document, start));
    if (result == MF_JSON_INVALID)
        document->state = AFTER_BAD_EVENT;
    return true;
}

static bool find_next_event(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    if (!mf_find_event_boundary(scanner, document->depth > 0))
        return false;
    if (*scanner->at == ']') {
        scanner->at++;
        document->is_on_trial = true;
        return end_value(document);
    }
    const char *start = scanner->at;
    parsed_event *event = NULL;
    const mf_json_result result =
        mf_parse_event(document->parser, scanner, document->is_last, &event);
    if (result == MF_JSON_OK && event_has(event, MF_TRACE_PH))
        return pass_event(document, event, start);
    if (result == MF_JSON_TOO_DEEP)
        return refuse_as_too_deep(document);
    if (result == MF_JSON_INVALID)
        mf_damage_add(document->damage, DAMAGE_SYNTAX_ERROR, offset_of(document, start));
    if (result != MF_JSON_INCOMPLETE)
        return true;
    if (document->is_last) {
        document->state = BETWEEN_EVENTS;
        return false;
    }
    while (*scanner->at != '}')
        scanner->at--;
    return false;
}

/* Some producers reserve the file's space, and leave zeros after the text. */
static bool check_rest(trace_document *document)
{
    mf_json_scanner *scanner = &document->scanner;
    while (mf_json_peek(scanner) == '\0' && scanner->at < scanner->end)
        scanner->at++;
    return scanner->at < scanner->end && handle_fault(document, MF_JSON_INVALID, scanner->at);
}

static bool ignore_rest(trace_document *document)
{
    document->scanner.at = document->scanner.end;
    return false;
}

static void scan_pending(trace_document *document)
{
    static bool (*const steps[])(trace_document *) = {
        [AT_START] = skip_byte_order_mark,   [BEFORE_ROOT] = read_root,
        [BEFORE_ITEM] = read_item_start,     [BEFORE_VALUE] = read_value,
        [IN_LONG_STRING] = read_long_string, [BETWEEN_EVENTS] = read_event,
        [AFTER_BAD_EVENT] = find_next_event, [AFTER_ROOT] = check_rest,
        [IGNORING_REST] = ignore_rest};
    mf_buffer *pending = &document->pending;
    mf_json_scanner *scanner = &document->scanner;
    *scanner = mf_json_scan_buffer(pending);
    while (steps[document->state](document))
        scanner->damage = 0;

    const size_t left_bytes = (size_t)(scanner->end - scanner->at);
    if (left_bytes > MF_TRACE_MAX_EVENT_BYTES && document->status == MF_OK)
        refuse_as_too_large(document);
    if (!document->has_events)
        document->line = line_of(document, scanner->at);
    document->offset_bytes = offset_of(document, scanner->at);
    memmove(pending->data, scanner->at, left_bytes);
    pending->size_bytes = left_bytes;
    *scanner = mf_json_scan_buffer(pending);
    document->rescan_at_bytes =
        left_bytes > EAGER_RESCAN_BYTES ? MF_MIN(2 * left_bytes, MF_TRACE_MAX_EVENT_BYTES + 1) : 0;
}

mf_status mf_document_feed(trace_document *document, const char *text, size_t size_bytes)
{
    mf_put_bytes(&document->pending, text, size_bytes);
    if (document->status == MF_OK && document->pending.size_bytes >= document->rescan_at_bytes)
        scan_pending(document);
    return document->status;
}

bool mf_document_is_between_events(const trace_document *document)
{
    return document->state == BETWEEN_EVENTS && document->pending.size_bytes == 0;
}

void mf_document_skip(trace_document *document, size_t size_bytes)
{
    document->offset_bytes += size_bytes;
}

static void check_ending(trace_document *document, mf_stream_damage stream_damage)
{
    if (!document->has_events) {
        if (stream_damage != MF_STREAM_INTACT)
            refuse(document, "the compressed data is cut or corrupt before the first event",
                   "copy or export the trace again");
        else if (document->state == BEFORE_ROOT)
            refuse_as_no_trace(document, "the file is empty");
        else
            refuse_as_no_trace(document, "the JSON ends before any \"traceEvents\" array");
        return;
    }
    const document_state state = document->state;
    const bool has_cut_event = state == BETWEEN_EVENTS && document->pending.size_bytes > 0;
    /* The array form may lack its bracket. */
    const bool is_open =
        document->depth > 0 && !document->root_may_have_closed && state != IGNORING_REST;
    document->damage->has_cut_event = has_cut_event;
    if (stream_damage == MF_STREAM_CORRUPT)
        mf_damage_add(document->damage, DAMAGE_CORRUPT_STREAM, document->offset_bytes);
    else if (has_cut_event || is_open || stream_damage == MF_STREAM_CUT)
        mf_damage_add(document->damage, DAMAGE_TRUNCATED, document->offset_bytes);
}

mf_status mf_document_finish(trace_document *document, mf_stream *stream, mf_status status)
{
    const mf_stream_damage stream_damage = mf_stream_damage_of(stream);
    MF_TRY(mf_stream_close(stream));
    MF_TRY(status);
    document->is_last = true;
    scan_pending(document);
    if (document->status == MF_OK)
        check_ending(document, stream_damage);
    return document->status;
}
