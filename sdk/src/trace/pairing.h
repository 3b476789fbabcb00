/* Pairing begin and end events. */
#ifndef MOEFLOW_TRACE_PAIRING_H
#define MOEFLOW_TRACE_PAIRING_H

#include <moeflow/sdk/general/call.h>

typedef struct pair_mark {
    int64_t time_ns;
    uint64_t offset_bytes : 63;
    uint64_t is_end : 1;
    mf_str name; /* an end without one closes the latest begin of any name */
    mf_str cat;
    uint32_t lane;    /* marks pair within one lane, such as a track */
    uint32_t payload; /* the caller's */
} pair_mark;

typedef MF_VECTOR(pair_mark) pair_marks;

/* Calls `paired` for each pair, and with NULL in place of the partner for each mark that has none.
 * Frees the marks, which are in file order. */
void mf_pair_marks(mf_context *ctx, pair_marks *marks, size_t lane_count,
                   void (*paired)(void *user, const pair_mark *begin, const pair_mark *end),
                   void *user);

#endif
