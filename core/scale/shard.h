#ifndef CORE_SCALE_SHARD_H
#define CORE_SCALE_SHARD_H

#include "run/run.h"

/* A body for `--shard I/N`: leaves a partial for every Nth source that has no good one yet. */
mf_status shard_run(run *self, void *unused);

#endif
