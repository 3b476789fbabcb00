/* Events turned into numbers and string ids, which no longer need the text. Any thread makes
 * batches; they enter the timeline one at a time, in file order. */
#ifndef MOEFLOW_TRACE_EVENT_BATCH_H
#define MOEFLOW_TRACE_EVENT_BATCH_H

#include "damage.h"
#include "event_parser.h"
#include "span_args.h"

/* Phases are counted by their letter. Anything but one printable ASCII letter counts as this. */
#define UNKNOWN_PHASE '?'
#define PHASE_COUNT 128

typedef enum record_kind {
    RECORD_COMPLETE, /* `value` is the end */
    RECORD_BEGIN,
    RECORD_END,
    RECORD_ASYNC_BEGIN, /* `value` is the id's string; `pid` is null for a global id */
    RECORD_ASYNC_END,
    RECORD_FLOW_START, /* `value` is the id; the four are in the order of flow_role */
    RECORD_FLOW_STEP,
    RECORD_FLOW_END,
    RECORD_FLOW_END_AT_NEXT,
    RECORD_BOUND_FLOW_IN, /* of the span just before; `value` is its bind_id */
    RECORD_BOUND_FLOW_OUT,
    RECORD_PROCESS_NAME, /* `value` is the string or the number */
    RECORD_PROCESS_LABELS,
    RECORD_PROCESS_SORT_INDEX,
    RECORD_THREAD_NAME,
    RECORD_THREAD_SORT_INDEX
} record_kind;

typedef struct event_record {
    int64_t time_ns;
    int64_t value;
    uint64_t offset_bytes;
    mf_str pid, tid, name, cat;
    uint32_t args; /* in the batch's records */
    record_kind kind;
} event_record;

typedef struct event_batch {
    MF_VECTOR(event_record) records;
    mf_buffer arg_records;
    damage_log damage;
    uint64_t phase_counts[PHASE_COUNT]; /* 0 counts the events without a phase */
} event_batch;

event_batch mf_batch_create(mf_context *ctx);
void mf_batch_clear(event_batch *batch);
void mf_batch_release(event_batch *batch);

/* One thread's means to fill batches. */
typedef struct event_decoder event_decoder;

event_decoder *mf_event_decoder_create(mf_context *ctx, const arg_plan *plan);
void mf_event_decoder_destroy(event_decoder *decoder);
void mf_batch_add_event(event_batch *batch, event_decoder *decoder, const parsed_event *event);

#endif
