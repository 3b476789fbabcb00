#ifndef CORE_SCALE_REDUCE_H
#define CORE_SCALE_REDUCE_H

#include "run/run.h"

/* A body that finishes a run from the partials of its shards. `plan` is their `shard_plan`. */
mf_status reduce_run(run *self, void *plan);

#endif
