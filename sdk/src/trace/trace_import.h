/* One file's way into a timeline: its batches and top-level values, in file order. */
#ifndef MOEFLOW_TRACE_TRACE_IMPORT_H
#define MOEFLOW_TRACE_TRACE_IMPORT_H

#include "event_batch.h"
#include "narrowing.h"
#include "pairing.h"
#include "timeline_state.h"
#include "trace_limits.h"

/* The group that a pair of strings had last time. */
typedef struct recent_pair {
    mf_str first, second;
    uint32_t group_plus_one;
} recent_pair;

#define RECENT_TRACKS 64

typedef struct trace_import {
    mf_timeline *timeline;
    const char *path;
    narrowing *narrowing; /* NULL keeps every event */
    bool has_kept_last_span;
    trace_usage usage;
    bool has_ftrace_text;
    mf_str pair_phase, bound_flow_cat;
    damage_log damage;
    uint64_t phase_counts[PHASE_COUNT];
    pair_marks marks, async_marks;
    mf_groups async_lanes;
    recent_pair recent_tracks[RECENT_TRACKS], recent_family;
    mf_buffer top_key; /* under which the latest metadata rows stand */
    size_t rows_of_top_key, metadata_row_count;
} trace_import;

trace_import mf_import_create(mf_timeline *timeline, const char *path);
/* Takes the batch's events, and clears it. Fails past a limit. */
mf_status mf_import_batch(trace_import *import, event_batch *batch);
void mf_import_scalar(trace_import *import, const char *key, const mf_json_value *value,
                      bool is_whole);
/* Pairs begins and ends, and reports the counts and the damage. */
void mf_import_finish(trace_import *import);

#endif
