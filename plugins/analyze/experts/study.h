/* What the step `placement` knows: the loads, the present placement and the plan. */
#ifndef EXPERTS_STUDY_H
#define EXPERTS_STUDY_H

#include "layout.h"

#define PLACEMENT_FILE "placement.json"
#define DEPLOYMENT_FILE "expert_map.json"

typedef enum load_use {
    LOAD_REPORTED, /* only; it is of the other phase, or there is no plan */
    LOAD_PLANNED,
    LOAD_HELD_OUT
} load_use;

/* The cells of a rank whose file is missing are NaN. */
typedef struct load {
    const char *name;
    const char *phase, *placement_file; /* may be NULL */
    size_t layer_count, expert_count;
    double *tokens; /* by layer, then expert */
    /* Where they were counted by slot: those counts, and their ranks. Else NULL and 0. */
    double *slot_tokens;
    size_t slot_count, rank_count, recorded_rank_count, shared_rank_count, stated_slot_count;
    size_t max_dense_layers; /* this many of the first layers are dense if they have no tokens */
    load_use use;
} load;

typedef struct placement {
    const char *name;                           /* NULL for one that no file gave */
    size_t layer_count, slot_count, rank_count; /* the last is 0 where unknown */
    uint32_t *slots;                            /* by layer; NULL when there is no placement */
} placement;

typedef struct study {
    mf_context *ctx;
    MF_VECTOR(load) loads;
    load basis;     /* the planned loads added up, or else the first */
    bool *is_dense; /* by layer */
    job_shape shape;
    placement present, plan;
    const char *problem, *hint; /* why there is no plan */
} study;

/* Keeps the first problem, and returns false. */
bool refuse(study *self, const char *problem, const char *hint);

/* loads.c. Both leave loads that can be reported, whatever they return. */
bool gather_files(study *self);
bool fit_loads_together(study *self);
bool is_partial(const load *self);

/* plan.c. False for a problem; where the ranks are unknown there is neither that nor a plan. */
bool make_plan(study *self);

/* placement_files.c */
mf_status write_placement_files(const study *self);

/* results.c */
void write_results(const study *self);

#endif
