/* Reading Chrome trace JSON: plain or compressed, whole or damaged. Link moeflow_sdk_trace.
 * docs/traces.md has the rules. */
#ifndef MOEFLOW_SDK_CHROME_TRACE_H
#define MOEFLOW_SDK_CHROME_TRACE_H

#include <moeflow/sdk/general/json.h>
#include <moeflow/sdk/timeline/timeline_builder.h>

MF_BEGIN_DECLS

/* A file with a larger event, or with deeper nesting than MF_JSON_MAX_DEPTH, is refused. */
#define MF_TRACE_MAX_EVENT_BYTES ((size_t)64 * 1024 * 1024)
/* So is, when it is read into a timeline, one with more of these. */
#define MF_TRACE_MAX_NAMES 500000 /* distinct, of intervals */
#define MF_TRACE_MAX_NAME_BYTES ((size_t)1024 * 1024)
#define MF_TRACE_MAX_ALL_NAMES_BYTES ((size_t)128 * 1024 * 1024)
#define MF_TRACE_MAX_TRACKS 500000
#define MF_TRACE_MAX_OPEN_EVENTS 4000000 /* begins less ends, or the reverse, in file order */
/* What `metadata` keeps of the values beside the events, which may be of any size. */
#define MF_TRACE_MAX_METADATA_BYTES 1024  /* of one key or value */
#define MF_TRACE_MAX_METADATA_PER_KEY 512 /* rows below one top-level key */
#define MF_TRACE_MAX_METADATA_ROWS 8192

/* For probes: whether a regular file starts as a trace does. */
bool mf_is_chrome_trace(mf_context *ctx, const char *path);

/* Adds a file's events on `ctx->thread_count` threads, and reports its damage in warnings and
 * findings. Files read into one timeline share their tracks and flows. After a failure the timeline
 * is of no further use. */
mf_status mf_timeline_read_chrome(mf_timeline *timeline, const char *path);

typedef enum mf_trace_field {
    MF_TRACE_PH,
    MF_TRACE_NAME,
    MF_TRACE_CAT,
    MF_TRACE_PID,
    MF_TRACE_TID,
    MF_TRACE_TS,
    MF_TRACE_DUR,
    MF_TRACE_ID,
    MF_TRACE_ID2,
    MF_TRACE_BP,
    MF_TRACE_BIND_ID,
    MF_TRACE_FLOW_IN,
    MF_TRACE_FLOW_OUT,
    MF_TRACE_ARGS,
    MF_TRACE_OTHER /* any other key */
} mf_trace_field;

typedef struct mf_trace_member {
    mf_trace_field field;
    mf_json_value key, value;
} mf_trace_member;

/* An event as it is written, valid during one call of the visitor. */
typedef struct mf_trace_event {
    uint64_t offset_bytes;                /* in the decompressed file */
    mf_json_value fields[MF_TRACE_OTHER]; /* of kind MF_JSON_ABSENT where the event has none */
    const mf_trace_member *members;       /* all of them, in file order */
    size_t member_count;
} mf_trace_event;

/* Each function may be NULL. */
typedef struct mf_trace_visitor {
    void *user;
    /* Every event that parses, but for `{}`. Any other status than MF_OK ends the scan. */
    mf_status (*event)(void *user, const mf_trace_event *event);
    /* Every scalar beside the events, under its path joined by dots. A long string, such as
     * "systemTraceEvents", comes in several pieces that may each be decoded alone. */
    void (*scalar)(void *user, const char *key, const mf_json_value *value, bool is_whole);
    /* Whether to report the file's damage as `mf_timeline_read_chrome` does. A rescan does not. */
    bool reports_damage;
} mf_trace_visitor;

/* Visits a file in order on the calling thread, in constant memory. */
mf_status mf_trace_scan(mf_context *ctx, const char *path, const mf_trace_visitor *visitor);

/* An event during one call of `decode`. */
typedef struct mf_streamed_event {
    mf_bytes text; /* strict JSON: as it is written, or written anew where it is damaged */
    uint32_t present_fields;     /* a bit per field; MF_TRACE_ARGS is never among them */
    const mf_json_value *fields; /* read them with `mf_streamed_field` */
    const mf_json_value *args;   /* by `arg_keys`; of kind MF_JSON_ABSENT where it has none */
} mf_streamed_event;

/* The value, which points into the event's text, or NULL. */
static inline const mf_json_value *mf_streamed_field(const mf_streamed_event *event,
                                                     mf_trace_field field)
{
    return event->present_fields >> field & 1 ? &event->fields[field] : NULL;
}

typedef struct mf_trace_streamer {
    mf_texts arg_keys;
    /* Appends whatever it wants to know of an event to `records`. It runs on many threads, in no
     * order, and some of its results are thrown away, so it changes nothing else. */
    void (*decode)(const void *settings, const mf_streamed_event *event, mf_buffer *records);
    const void *settings;
    /* Gets the records of the next events, in file order and one call at a time. */
    mf_status (*take)(void *user, mf_bytes records);
    /* These are as in mf_trace_visitor. */
    void (*scalar)(void *user, const char *key, const mf_json_value *value, bool is_whole);
    void *user;
    bool reports_damage;
} mf_trace_streamer;

/* Like `mf_trace_scan`, but several times faster and on `ctx->thread_count` threads. */
mf_status mf_trace_stream(mf_context *ctx, const char *path, const mf_trace_streamer *streamer);

MF_END_DECLS

#endif
