/* The algebra of sets of time. */
#ifndef MOEFLOW_SDK_INTERVALS_H
#define MOEFLOW_SDK_INTERVALS_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

typedef struct mf_interval {
    int64_t start_ns, end_ns;
} mf_interval;

/* Empty when zeroed. It is normal when its intervals ascend and neither touch nor overlap; the
 * functions that take a const set need that, and those that return one give it. */
typedef struct mf_intervals {
    mf_interval *items;
    size_t count, capacity;
    bool needs_sort; /* false while the set is normal */
} mf_intervals;

/* An interval without length adds nothing. Adding in order of start keeps the set normal. */
void mf_intervals_add(mf_context *ctx, mf_intervals *set, int64_t start_ns, int64_t end_ns);
void mf_intervals_add_all(mf_context *ctx, mf_intervals *set, const mf_intervals *other);
void mf_intervals_normalize(mf_context *ctx, mf_intervals *set);
void mf_intervals_clear(mf_intervals *set); /* keeps its memory for reuse */
void mf_intervals_release(mf_context *ctx, mf_intervals *set);

int64_t mf_intervals_length_ns(const mf_intervals *set);
int64_t mf_intervals_overlap_ns(const mf_intervals *a, const mf_intervals *b);
/* How much of one interval the set covers. */
int64_t mf_intervals_covered_ns(const mf_intervals *set, int64_t start_ns, int64_t end_ns);
mf_intervals mf_intervals_intersect(mf_context *ctx, const mf_intervals *a, const mf_intervals *b);
mf_intervals mf_intervals_subtract(mf_context *ctx, const mf_intervals *a, const mf_intervals *b);

MF_END_DECLS

#endif
