/* Lining up the exchanges of two ranks without a common clock.
 *
 * An exchange ends at about the same moment on all its members. So at the right shift the ends of
 * two sequences keep a constant distance, and at a wrong one that distance jitters with the work
 * between them. */
#ifndef MOEFLOW_JOB_ALIGN_H
#define MOEFLOW_JOB_ALIGN_H

#include <moeflow/sdk.h>

typedef struct sequence {
    size_t count;
    int64_t *ends_ns, *durations_ns;
    mf_str *kinds; /* NULL where they do not matter */
    bool is_fused; /* a fused kernel may send, and end, without waiting for anyone */
} sequence;

typedef enum match_method {
    MATCH_REFUSED,
    MATCH_REFERENCE,
    MATCH_NAMES,
    MATCH_TIMING,
    MATCH_STEPS,
    MATCH_CLOCK,
    MATCH_ORDER,
    MATCH_ENDS /* call by call, and so without a shift */
} match_method;

/* Exchange i of a sequence, from `first` up to `end`, is exchange i + shift of the reference. */
typedef struct alignment {
    match_method method;
    int64_t shift;
    size_t first, end;
    /* The mean of log2 of the changes in distance, and its standard error. The logarithm keeps a
     * rare long pause from outweighing all else. Infinite where the sequences do not fit. */
    double jitter, jitter_error;
    int64_t clock_offset_ns; /* the sequence's clock less the reference's */
} alignment;

typedef struct search_result {
    alignment best;
    size_t candidate_count; /* shifts at which the kinds agree */
    bool is_decisive;       /* no other shift comes close */
    bool is_tight;          /* by more than ranks of different groups ever show */
} search_result;

/* Linear in the two lengths. */
search_result align_search(const sequence *reference, const sequence *other);
alignment align_at(const sequence *reference, const sequence *other, int64_t shift);
/* For a shift that is known otherwise, however little the sequences share. */
alignment align_given(const sequence *reference, const sequence *other, int64_t shift);
/* Whether `better` fits clearly better than `worse`, by more than chance. */
bool align_beats(const alignment *better, const alignment *worse);
/* Finds the clock offset, and cuts the alignment where events were lost. False when too many pairs
 * cannot be one exchange, since one ends before the other starts. */
bool align_confirm(mf_context *ctx, const sequence *reference, const sequence *other,
                   alignment *found);
/* Whether most pairs at that shift overlap in time, given the offset between the clocks. */
bool align_fits_clock(const sequence *reference, const sequence *other, int64_t shift,
                      int64_t clock_offset_ns);
/* The alignment that a known clock offset gives, which is empty when one capture ends before the
 * other begins. False when it gives none. */
bool align_by_clock(const sequence *reference, const sequence *other, int64_t clock_offset_ns,
                    alignment *found);

#endif
