/* Counting what is wrong with a trace, and telling the user once per kind. */
#ifndef MOEFLOW_TRACE_DAMAGE_H
#define MOEFLOW_TRACE_DAMAGE_H

#include <moeflow/sdk/general/call.h>

/* The first five are in the order of the damage bits of the scanner and the event parser. */
typedef enum damage_kind {
    DAMAGE_BAD_UNICODE,
    DAMAGE_CONTROL_BYTE,
    DAMAGE_BAD_ESCAPE,
    DAMAGE_NON_FINITE,
    DAMAGE_UNESCAPED_QUOTE,
    DAMAGE_TRUNCATED,
    DAMAGE_CORRUPT_STREAM,
    DAMAGE_TRAILING_TEXT,
    DAMAGE_SYNTAX_ERROR,
    DAMAGE_MISSING_PHASE,
    DAMAGE_BAD_TIMESTAMP,
    DAMAGE_BAD_DURATION,
    DAMAGE_LOST_CLOCK,
    DAMAGE_UNCLOSED_BEGIN,
    DAMAGE_UNMATCHED_END,
    DAMAGE_UNPAIRED_ASYNC,
    DAMAGE_KIND_COUNT
} damage_kind;

typedef struct damage_tally {
    uint64_t count;
    uint64_t first_offset_bytes;
} damage_tally;

/* Empty when zeroed. */
typedef struct damage_log {
    damage_tally kinds[DAMAGE_KIND_COUNT];
    bool has_cut_event;
} damage_log;

void mf_damage_add(damage_log *log, damage_kind kind, uint64_t offset_bytes);
void mf_damage_add_bits(damage_log *log, uint32_t bits, uint64_t offset_bytes);
void mf_damage_merge(damage_log *log, const damage_log *other);
const char *mf_damage_name(damage_kind kind);
uint64_t mf_damage_dropped_count(const damage_log *log);
/* A warning and a finding per kind. `event_count` is that of the events that parsed. */
void mf_damage_report(mf_context *ctx, const damage_log *log, const char *path,
                      uint64_t event_count);

#endif
