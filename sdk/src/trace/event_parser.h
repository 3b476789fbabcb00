/* Takes one event apart. A parser belongs to one thread. */
#ifndef MOEFLOW_TRACE_EVENT_PARSER_H
#define MOEFLOW_TRACE_EVENT_PARSER_H

#include <moeflow/sdk/timeline/chrome_trace.h>

/* Beside the bits of mf_json_damage. */
#define EVENT_UNESCAPED_QUOTE 16U

/* Points into the window, and lasts until the next parse. */
typedef struct parsed_event {
    uint64_t offset_bytes; /* set by the caller */
    mf_bytes text;
    uint32_t damage;
    bool is_lax; /* as in mf_json_scanner */
    bool is_empty;
    uint32_t present_fields; /* a bit per field; the others hold stale values */
    mf_json_value fields[MF_TRACE_OTHER + 1];
    size_t arg_count;
    uint32_t *arg_keys;        /* which of the parser's keys the event's args have */
    mf_json_value *arg_values; /* by key */
    MF_VECTOR(mf_trace_member) members;
} parsed_event;

typedef struct event_parser event_parser;

/* It picks `arg_keys` out of args. With NULL it leaves args whole, and lists the members. */
event_parser *mf_event_parser_create(mf_context *ctx, const mf_texts *arg_keys);
void mf_event_parser_destroy(event_parser *parser);

/* The scanner stands at an opening brace, and moves only on success. Any result but
 * MF_JSON_INCOMPLETE is the same wherever the window ends. `is_last` says that no more follows. */
mf_json_result mf_parse_event(event_parser *parser, mf_json_scanner *scanner, bool is_last,
                              parsed_event **event);

/* Moves to the next `{` that follows `}` and `,`. With `or_array_end`, a `]` that follows `}` will
 * do too. Without one it returns false, and stops where the search has to go on with more text. */
bool mf_find_event_boundary(mf_json_scanner *scanner, bool or_array_end);

static inline bool event_has(const parsed_event *event, mf_trace_field field)
{
    return (event->present_fields >> field & 1) != 0;
}

#endif
