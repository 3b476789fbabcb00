/* The ranks to merge, and what is learned of each before it is written. */
#ifndef MERGE_RANKS_H
#define MERGE_RANKS_H

#include "settings.h"

#include <moeflow/sdk/draft/merged.h>

typedef struct rank_input {
    const char *capture, *stamp;
    mf_texts files;
    int64_t rank;
    int64_t rank_in_path; /* or null */
    size_t source;

    /* From the survey; times are in the rank's own clock. */
    bool keeps_all_processes;
    mf_groups kept_pids;
    int64_t first_ns;     /* INT64_MAX without events */
    int64_t base_time_ns; /* what Kineto's times count from; 0 for others */
    mf_intervals steps;   /* when the wanted steps ran on the host */
    mf_groups step_pids;  /* the processes that mark them */

    int64_t shift_ns;   /* to add to its times */
    mf_interval window; /* of --window, or all time */
} rank_input;

typedef MF_VECTOR(rank_input) rank_inputs;

/* Numbers the captures of the table `timeline_files`, and lists the wanted ones by rank. */
mf_status ranks_choose(mf_context *ctx, const settings *options, rank_inputs *ranks);

/* Whether the file is an output of this emitter. */
bool is_merged(mf_context *ctx, const char *path);

/* "0-3, 7", cut short when it gets long. */
const char *numbers_text(mf_context *ctx, const mf_intervals *numbers);

#endif
