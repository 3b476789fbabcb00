/* What is wrong in one launch. */
#ifndef FUSED_DEEP_MOE_CAUSES_H
#define FUSED_DEEP_MOE_CAUSES_H

#include "peers.h"

typedef struct cause {
    cause_kind kind;
    int64_t launch, wall_ns, rank;
    size_t rank_count;
    int64_t excess_ns; /* the time that its own sign shows */
    int64_t lag_ns;    /* how far the rank ends behind the median of the others */
    int64_t impact_ns;
    double factor;    /* time over the peers' */
    mf_str phase;     /* where to look */
    bool is_unsure;   /* the sign has other readings */
    bool is_hidden;   /* a larger cause runs beside it */
    bool is_replayed; /* the impact is a replay's gain, and no estimate from the sign */
    standing standing;
    mf_str entry_phase, exit_phase;
    expert expert, typical; /* of HOT_EXPERT and BUSY_RANK */
    slow_core core;         /* of SLOW_CORE */
} cause;

typedef MF_VECTOR(cause) cause_list;

/* Appends what the rank's figures show, whatever its size. */
void read_signs(mf_context *ctx, const launch *self, const settings *rules, const cause *base,
                const rank *tested, cause_list *signs);
/* Appends the causes that matter, with their impact. */
void judge_launch(mf_context *ctx, const launch *self, const settings *rules, cause_list *causes);

typedef struct replayer replayer;

replayer *replayer_create(mf_context *ctx);
/* Makes the impacts of a launch's causes the gains of replays without them, where it can. */
void replay_causes(const replayer *self, const launch *judged, const settings *rules, cause *causes,
                   size_t count);

#endif
