/* Gains that a user can expect: unfused chains, and kernels far slower than their like. */
#ifndef KERNELS_SAVINGS_H
#define KERNELS_SAVINGS_H

#include "kinds.h"

/* The causes in the ledger. */
#define CAUSE_UNFUSED_CHAIN "unfused_chain"
#define CAUSE_SLOW_KERNEL "slow_kernel"
#define DETAIL_EXPERT_UP "expert gate and up projection"
#define DETAIL_EXPERT_DOWN "expert down projection"

/* These cross. */
extern const mf_table_decl savings_table, stage_times_table, totals_table;

/* What stands for all runs of a saving: the run that saves the most. What is unknown is NaN. */
typedef struct saving_example {
    mf_str kernels, module;
    int64_t launch_count;
    int64_t run_ns, saved_ns;
    double bytes, bytes_after;
    const char *fused; /* known fused forms of a chain */
    mf_str like;
    double like_share; /* the work of a slow kernel over that of its like */
    int64_t like_ns;
    double like_bytes;
} saving_example;

typedef struct saving {
    const char *cause;
    mf_str detail;
    int64_t run_count, time_ns, saved_ns;
    saving_example example;
} saving;

typedef struct task_saving {
    uint32_t task, saving;
    int64_t saved_ns;
} task_saving;

typedef struct review {
    mf_context *ctx;
    const kind_index *index;
    const gathered *all;
    const int64_t *durations_ns;
    const mf_str *task_stages;
    mf_groups keys;
    MF_VECTOR(saving) savings;
    MF_VECTOR(task_saving) tasks;
} review;

static inline uint32_t task_of_launch(const review *self, size_t row)
{
    return self->all->task_of_launch ? self->all->task_of_launch[row] : NO_TASK;
}

/* A list without a timeline is read as one stream. */
static inline uint32_t lane_of_launch(const review *self, size_t row)
{
    const uint32_t task = task_of_launch(self, row);
    return task == NO_TASK ? 0 : self->all->lane_of_task[task];
}

static inline mf_str stage_of_launch(const review *self, size_t row)
{
    const uint32_t task = task_of_launch(self, row);
    return task == NO_TASK ? kind_of_launch(self->index, row)->stage : self->task_stages[task];
}

/* Its place in `savings`, where it is added when new. */
uint32_t saving_named(review *self, const char *cause_id, mf_str detail);
/* Books a run of these launches, and spreads what it saves over them by their times. */
void book_run(review *self, uint32_t index, const uint32_t *rows, size_t count, int64_t saved_ns);

void find_chains(review *self);
void find_slow_kernels(review *self);

/* Fills the tables above and `task_savings`. Returns whether they tell anything. */
bool review_launches(const kind_index *index, const gathered *all, int64_t unrated_ns);

#endif
