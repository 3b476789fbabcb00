/* Each rank of a launch beside the others. What is unknown is MF_NULL_INT. */
#ifndef FUSED_DEEP_MOE_PEERS_H
#define FUSED_DEEP_MOE_PEERS_H

#include "launch.h"

/* A figure of one rank, and the same of the others. */
typedef struct compared {
    int64_t own;
    int64_t usual;         /* the lower median, which up to half of them cannot move */
    int64_t median, upper; /* the median, and the upper median */
} compared;

typedef enum figure {
    OFFSET,
    ARRIVAL,
    CUBES_DONE,
    ENTRY_WAIT,
    ENTRY_END,
    UNTIL_RELEASE,
    EXIT_WAIT,
    SEND_WORK,
    CUBE_WORK,
    VECTOR_WORK,
    EXPERT_CUBE_WORK,
    EXPERT_VECTOR_WORK,
    TILES,
    TOKENS,
    ACTIVE_EXPERTS, /* those with tokens */
    FIGURE_COUNT
} figure;

typedef struct standing {
    compared figures[FIGURE_COUNT];
    /* Time over the peers' in the work that routing does not change; 0 when unknown. */
    double steady_cube_factor, steady_vector_factor;
} standing;

/* One for each rank. */
standing *compare_ranks(mf_context *ctx, const launch *self, const settings *rules);
/* `own` less `peers`; 0 when either is unknown. */
int64_t surplus(int64_t own, int64_t peers);

static inline int64_t expert_work_ns(const expert *self)
{
    return mf_add_ns(self->cube_ns, self->vector_ns);
}

/* The medians over the launch's experts that have tokens, but for `left_out`. */
expert typical_expert(mf_context *ctx, const launch *self, const settings *rules,
                      const expert *left_out);
/* At least how much longer the rank's cubes take than other ranks' for experts of the same load;
 * 0 when unknown. */
double loaded_cube_factor(mf_context *ctx, const launch *self, const settings *rules,
                          const rank *tested);

#endif
