/* From the ledger to findings. Each part asks of the large entries what differs from the same work
 * elsewhere, and replays the job without that. */
#ifndef WAIT_GRAPH_JUDGE_H
#define WAIT_GRAPH_JUDGE_H

#include "comparison.h"
#include "ledger.h"

/* What a finding explains, and the device's verdicts observe. */
#define EXPLAINS_HOST "idle,slow_step,sync"
#define EXPLAINS_RANK "idle,slow_step,waiting"

/* Of the path; with more, no finding is sure and no job is called even. */
#define MAX_UNKNOWN_SHARE 0.2

#define RULE_LONG_STAGE "ranks.stage_imbalance"

typedef MF_VECTOR(uint32_t) index_list;

typedef struct judge {
    graph *graph;
    mf_context *ctx;
    double min_share;  /* of the time, from which a gain is worth acting on */
    bool is_for_ranks; /* only what sets ranks apart is asked for */
    comparison steps, rounds;
    change reported; /* the causes on the host that have findings, all removed */
    size_t place_count;
} judge;

/* The coarser of the two comparisons that the job has. */
static inline const comparison *coarse_of(const judge *self)
{
    return self->steps.cells.count > 0 ? &self->steps : &self->rounds;
}

static inline const comparison *fine_of(const judge *self)
{
    return self->rounds.cells.count > 0 ? &self->rounds : &self->steps;
}

/* Of the critical path. */
int64_t unexplained_ns(const graph *job);

/* The parts, in their order. */
void weigh_absent_peers(graph *self); /* before the ledger */
void judge_capture(judge *self);
void judge_host(judge *self);
void judge_ranks(judge *self);
void judge_stages(judge *self);
void judge_absent_peers(judge *self);
void list_savings(judge *self);

/* A finding's cause, as a row of `cause_gains`. */
typedef struct remedy {
    const change *change;
    const char *cause, *meaning;
    mf_str detail;
    uint32_t worker;   /* or NONE */
    const char *flags; /* of the what-if command that repeats it, or NULL */
} remedy;

int64_t gain_of(const judge *self, const change *made);

/* From half of `min_share`, which makes a low finding. */
bool is_worth_telling(const judge *self, int64_t gain_ns, int64_t whole_ns);
/* Returns the command, or NULL. */
const char *list_remedy(const judge *self, const remedy *made, int64_t gain_ns);
/* With the severity, the impact and its evidence, and the remedy listed. `whole_ns` is the time in
 * which the cause could be seen. */
mf_finding start_finding(const judge *self, const char *rule, const remedy *made, int64_t gain_ns,
                         int64_t whole_ns);
/* `alone_ns` is its gain once the other causes are gone, which may hide it. */
void weigh_hidden_part(const judge *self, mf_finding *finding, int64_t alone_ns, int64_t whole_ns);
/* Lowers the confidence by what the graph lacks, and adds the finding. */
void add_finding(judge *self, mf_finding *finding);

/* It has no accelerator. */
bool is_on_host(const judge *self, uint32_t worker);
void subject_worker(const judge *self, mf_finding *finding, uint32_t worker);
void subject_workers(const judge *self, mf_finding *finding, const index_list *workers);
const char *ranks_text(const judge *self, const index_list *workers);
/* Shows that time of the capture, above the same moment on a peer. */
void show_place(judge *self, mf_finding *finding, uint32_t capture, mf_interval time,
                const char *text);

#endif
