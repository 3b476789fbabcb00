/* Looking at a trace without building a timeline. */
#include "document.h"

#include <moeflow/sdk/draft/encoding.h>
#include <string.h>

#define SCAN_BLOCK_BYTES ((size_t)128 * 1024)
/* Kineto's device list and process groups come before its events. */
#define PROBE_BYTES ((size_t)64 * 1024)

typedef struct trace_scan {
    const mf_trace_visitor *visitor;
    damage_log damage;
    uint64_t event_count;
} trace_scan;

static mf_status visit_event(void *user, const parsed_event *parsed)
{
    trace_scan *scan = user;
    scan->event_count++;
    mf_damage_add_bits(&scan->damage, parsed->damage, parsed->offset_bytes);
    mf_trace_event event = {.offset_bytes = parsed->offset_bytes,
                            .members = parsed->members.items,
                            .member_count = parsed->members.count};
    for (mf_trace_field field = 0; field < MF_TRACE_OTHER; field++) {
        if (event_has(parsed, field))
            event.fields[field] = parsed->fields[field];
    }
    return scan->visitor->event ? scan->visitor->event(scan->visitor->user, &event) : MF_OK;
}

static void visit_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    const mf_trace_visitor *visitor = ((trace_scan *)user)->visitor;
    if (visitor->scalar)
        visitor->scalar(visitor->user, key, value, is_whole);
}

mf_status mf_trace_scan(mf_context *ctx, const char *path, const mf_trace_visitor *visitor)
{
    mf_stream *stream = NULL;
    MF_TRY(mf_stream_open(ctx, path, &stream));
    trace_scan scan = {.visitor = visitor};
    event_parser *parser = mf_event_parser_create(ctx, NULL);
    trace_document *document = mf_document_create(
        ctx, path, parser, (document_handler){&scan, visit_event, visit_scalar}, &scan.damage);
    char *block = mf_alloc(ctx, SCAN_BLOCK_BYTES, 1);
    mf_status status = MF_OK;
    for (size_t size_bytes = SCAN_BLOCK_BYTES; size_bytes == SCAN_BLOCK_BYTES && status == MF_OK;) {
        size_bytes = mf_stream_read(stream, block, SCAN_BLOCK_BYTES);
        status = mf_document_feed(document, block, size_bytes);
    }
    status = mf_document_finish(document, stream, status);
    if (status == MF_OK && visitor->reports_damage)
        mf_damage_report(ctx, &scan.damage, path, scan.event_count);
    mf_free(ctx, block);
    mf_document_destroy(document);
    mf_event_parser_destroy(parser);
    return status;
}

/* Whether the object at the scanner has the key, as far as it is there.
 * `*is_cut` says that there may be more. */
static bool has_key(mf_json_scanner *scanner, const char *key, bool *is_cut)
{
    mf_json_value member;
    mf_json_result result = MF_JSON_OK;
    for (bool is_first = true; result == MF_JSON_OK; is_first = false) {
        result = mf_json_next_key(scanner, is_first, &member);
        if (result == MF_JSON_OK && mf_json_is(&member, key))
            return true;
        if (result == MF_JSON_OK)
            result = mf_json_next_value(scanner, &member);
    }
    *is_cut = result == MF_JSON_INCOMPLETE;
    return false;
}

static bool starts_as_trace(mf_json_scanner scanner)
{
    bool is_cut = false;
    scanner.at += mf_find_mark(scanner.at, (size_t)(scanner.end - scanner.at)).size_bytes;
    if (mf_json_peek(&scanner) == '[') {
        scanner.at++;
        while (mf_skip_event_separator(&scanner) == '{') {
            if (has_key(&scanner, "ph", &is_cut))
                return true;
            if (scanner.at[-1] != '}')
                break;
        }
        return false;
    }
    mf_json_scanner again = scanner;
    if (has_key(&scanner, "traceEvents", &is_cut))
        return true;
    /* On thousands of ranks, Kineto's process groups alone outgrow what a probe reads. */
    return is_cut && has_key(&again, "deviceProperties", &is_cut);
}

bool mf_is_chrome_trace(mf_context *ctx, const char *path)
{
    char *text = mf_alloc(ctx, PROBE_BYTES + MF_JSON_PADDING_BYTES, 1);
    const size_t size_bytes = mf_stream_peek(ctx, path, text, PROBE_BYTES);
    text[size_bytes] = '\0';
    const bool is_trace = starts_as_trace(mf_json_scanner_create(text, size_bytes));
    mf_free(ctx, text);
    return is_trace;
}
