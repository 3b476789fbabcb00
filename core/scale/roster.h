/* What the processes of a divided run must agree on: the pipeline and the list of sources. */
#ifndef CORE_SCALE_ROSTER_H
#define CORE_SCALE_ROSTER_H

#include "run/run.h"
#include "scale/stamp.h"

typedef struct roster_entry {
    const char *path, *label;
    size_t input_step, path_index;
    source_stamp stamp;
    size_t owner;   /* the process that reads it */
    bool is_packed; /* `path` is that of an archive, or leads into one */
} roster_entry;

typedef MF_VECTOR(roster_entry) roster;

/* A hash of all that shapes the results, but for the sources: the steps with their options, the
 * versions of those that other processes run, and every YAML file read so far. Take it right after
 * the steps are prepared. */
uint64_t roster_pipeline_digest(const run *self);
/* Continues the hash with the sources' order and names. */
uint64_t roster_sources_digest(const roster *entries, uint64_t seed);

/* The run's sources, without stamps. */
roster roster_of_run(const run *self);
/* Makes them the run's sources. */
mf_status roster_adopt(run *self, const roster *entries);

/* To and from a table of `tables`. */
void roster_store(mf_context *ctx, const roster *entries, store *tables);
roster roster_take(mf_context *ctx, store *tables);

#endif
