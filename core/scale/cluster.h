/* A run under MPI. Every process reads its share of the sources. The leader does all the rest, and
 * the followers speak only when it asks, so it can end the job cleanly at any point. */
#ifndef CORE_SCALE_CLUSTER_H
#define CORE_SCALE_CLUSTER_H

#include "scale/relay.h"
#include "scale/roster.h"

/* The note "request" of a message from the leader. */
typedef enum request_kind {
    REQUEST_END = 0,     /* no reply */
    REQUEST_LIST = 1,    /* reply: the roster of what it sees, and the note "pipeline" */
    REQUEST_READ = 2,    /* with the whole roster; no reply */
    REQUEST_REVISIT = 3, /* with the cross tables and a note "source" for each; no reply */
    REQUEST_PARTIAL = 4, /* with the note "source"; reply: its partial */
    REQUEST_COMMIT = 5   /* reply: the warnings and notes of that */
} request_kind;

/* A body for --mpi. */
mf_status cluster_run(run *self, void *unused);

mf_status cluster_lead(run *self, relay *link);
mf_status cluster_follow(run *self, relay *link);

/* The sources that this process can see, with their stamps. */
mf_status cluster_find_own_sources(run *self, const relay *link, roster *seen);
/* Makes the agreed roster the run's. */
mf_status cluster_adopt(run *self, const relay *link, const roster *agreed);
/* Runs the workers on those of `wanted` that are this process's. */
mf_status cluster_read_share(run *self, run_phase phase, const source_numbers *wanted);

#endif
