/* For an analyzer that reports its own cause: what the replay found that cause to be worth. */
#ifndef MOEFLOW_SDK_DRAFT_GAINS_H
#define MOEFLOW_SDK_DRAFT_GAINS_H

#include <moeflow/sdk/draft/ledger.h>

MF_BEGIN_DECLS

/* For the `needs` of a cross-stage component that calls `mf_find_gain`. */
/* clang-format off */
#define MF_GAINS_NEEDS {"cause_gains", NULL, MF_NEED_OPTIONAL}
/* clang-format on */

typedef struct mf_gain {
    bool is_replayed; /* the run has a replay; without one the rest is 0 */
    bool is_found;    /* else the cause is not on the critical path, and gains nothing */
    int64_t gain_ns, before_ns;
    int64_t step_count; /* 0 when there are no steps */
} mf_gain;

/* The largest among the rows of `cause_gains` with that cause and, unless it is NULL, that detail.
 */
mf_gain mf_find_gain(mf_context *ctx, const char *cause, const char *detail);

MF_END_DECLS

#endif
