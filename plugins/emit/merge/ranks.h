/* The ranks to merge, and what is learned of each before it is written. */
#ifndef MERGE_RANKS_H
#define MERGE_RANKS_H

#include "settings.h"

/* Fresh pids count up from here. Perfetto reads tid 0 as the pid, so they must stay clear of
 * thread and stream ids. It also tells a merged file from a rank's own. */
#define FIRST_PID 10000000

typedef struct collective {
    int64_t key; /* equal on all the ranks that took part */
    int64_t end_ns;
    bool is_named; /* known by a name of its own, which is surer than by its position */
} collective;

typedef MF_VECTOR(collective) collectives;

typedef struct rank_input {
    const char *capture, *stamp;
    mf_texts files;
    int64_t rank;

    /* From the survey; times are in the rank's own clock. */
    bool keeps_all_processes;
    mf_groups kept_pids;
    int64_t first_ns;     /* INT64_MAX without events */
    int64_t base_time_ns; /* what Kineto's times count from; 0 for others */
    mf_intervals steps;   /* when the wanted steps ran on the host */
    mf_groups step_pids;  /* the processes that mark them */
    collectives collectives;
    bool has_step_marks;

    int64_t shift_ns;   /* to add to its times */
    mf_interval window; /* of --window, or all time */
} rank_input;

typedef MF_VECTOR(rank_input) rank_inputs;

/* Numbers the captures of the table `timeline_files`, and lists the wanted ones by rank. */
mf_status ranks_choose(mf_context *ctx, const settings *options, rank_inputs *ranks);

/* "0-3, 7", cut short when it gets long. */
const char *numbers_text(mf_context *ctx, const mf_intervals *numbers);

#endif
