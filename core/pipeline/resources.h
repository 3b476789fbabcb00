/* The flags that say how much a run may use, and how it is divided. */
#ifndef CORE_PIPELINE_RESOURCES_H
#define CORE_PIPELINE_RESOURCES_H

#include "pipeline/params.h"

typedef struct resources {
    size_t job_count;
    size_t memory_bytes;             /* 0: no cap */
    size_t shard_index, shard_count; /* a count of 0: not a shard */
    bool uses_mpi;
} resources;

mf_status resources_read(mf_context *ctx, const param_set *flags, resources *read);

#endif
