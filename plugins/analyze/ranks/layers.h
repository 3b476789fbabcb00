/* What the layers say about the ranks that share one set of experts. */
#ifndef MOEFLOW_RANKS_LAYERS_H
#define MOEFLOW_RANKS_LAYERS_H

#include "job.h"

/* A culprit is fixed when it is hot in this share of the imbalanced passes. */
#define FIXED_SHARE 0.8

/* One pass through a layer, and its hottest rank. */
typedef struct hot_pass {
    uint32_t rank;
    int64_t layer;
    int64_t surplus_ns; /* over the median of the other ranks */
} hot_pass;

typedef struct expert_group {
    indexes ranks;
    int64_t time_ns; /* that its shared exchanges span */
    int64_t lost_ns;
    size_t pass_count, rotating_layer_count;
    bool has_repeats; /* some layer is imbalanced in two passes, so a pattern can show */
    MF_VECTOR(hot_pass) hot_passes;
} expert_group;

typedef MF_VECTOR(expert_group) expert_groups;

extern const mf_table_decl layer_steps_table, layers_table;
expert_groups judge_layers(job *self);
void report_hot_experts(job *self, const expert_groups *groups);

#endif
