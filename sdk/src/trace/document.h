/* Follows a trace file from its first byte to its last, in pieces of any size: the container, the
 * values beside the events, and the way back to the events after damage. */
#ifndef MOEFLOW_TRACE_DOCUMENT_H
#define MOEFLOW_TRACE_DOCUMENT_H

#include "damage.h"
#include "event_parser.h"

#include <moeflow/sdk/general/stream.h>

typedef struct document_handler {
    void *user;
    mf_status (*event)(void *user, const parsed_event *event);
    void (*scalar)(void *user, const char *key, const mf_json_value *value, bool is_whole);
} document_handler;

typedef struct trace_document trace_document;

trace_document *mf_document_create(mf_context *ctx, const char *path, event_parser *parser,
                                   document_handler handler, damage_log *damage);
void mf_document_destroy(trace_document *document);

/* Takes the next bytes. What it cannot use yet it keeps. */
mf_status mf_document_feed(trace_document *document, const char *text, size_t size_bytes);
/* Whether all that was fed is used, and an event may follow. Only then may the caller read whole
 * events itself, and skip them here. */
bool mf_document_is_between_events(const trace_document *document);
void mf_document_skip(trace_document *document, size_t size_bytes);
/* Ends the file, closing its stream whatever `status` the reading had. */
mf_status mf_document_finish(trace_document *document, mf_stream *stream, mf_status status);

/* Skips the commas and the white space between events, and returns the next byte. */
char mf_skip_event_separator(mf_json_scanner *scanner);

#endif
