/* The ranks' paths in the cross stage. */
#ifndef WAIT_CHAIN_JOINER_H
#define WAIT_CHAIN_JOINER_H

#include "chain.h"

typedef struct step_columns {
    const int64_t *next, *start_ns, *end_ns, *core_ids, *roles, *seqs, *remote, *worked_ns;
    const mf_str *groups, *phases, *categories;
} step_columns;

typedef struct head_columns {
    const int64_t *sources, *ranks, *kinds, *steps, *start_ns, *end_ns, *seqs, *mean_ns, *cores;
    const mf_str *phases;
} head_columns;

/* A stretch of a joined path, on the launch's clock. */
typedef struct leg {
    int64_t start_ns, end_ns, rank, core_id, seq;
    mf_str group, phase, category;
    mf_role role;
    bool awaits_ranks;
} leg;

typedef struct joiner {
    mf_context *ctx;
    step_columns steps;
    head_columns heads;
    size_t *first_step; /* by source */
    int64_t *shift_ns;  /* by head: from its trace's clock to its launch's */
    int64_t *start_ns;  /* by head: its rank's start on the launch's clock */
    int64_t *launch_of_head;
    mf_groups release_keys; /* the launch, the waiting phase and the seq */
    mf_buckets releases;
    int64_t slack_ns;
    MF_VECTOR(leg) legs; /* latest first */
} joiner;

static inline int64_t head_time_ns(const joiner *self, uint32_t head)
{
    return mf_add_ns(self->heads.end_ns[head], self->shift_ns[head]);
}

/* The bucket of `releases` that a step waits for, or MF_NO_GROUP. */
static inline uint32_t releases_for(const joiner *self, int64_t launch, mf_str phase, int64_t seq,
                                    int64_t remote)
{
    return mf_groups_find(
        &self->release_keys,
        MF_KEY(launch, phase, remote == REMOTE_SAME_SEQ ? MF_MAX(seq, 0) : MF_NULL_INT));
}

/* Appends the launch of these heads to `launch_nodes` and `launch_waits`. */
void write_graph(const joiner *paths, const uint32_t *heads, size_t head_count);

#endif
