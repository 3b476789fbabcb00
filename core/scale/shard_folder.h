/* The folder that shards fill and `reduce` reads: a plan, and a partial for each source. */
#ifndef CORE_SCALE_SHARD_FOLDER_H
#define CORE_SCALE_SHARD_FOLDER_H

#include "scale/parcel.h"
#include "scale/roster.h"

/* The command that the shards ran, and what it found. */
typedef struct shard_plan {
    const char *version, *working_dir;
    pipeline command;      /* as far as `pipeline_open` needs it */
    const char *text_then; /* of the pipeline, as the shards read it */
    bool is_of_earlier_version;
    uint64_t pipeline_digest;
    size_t shard_count;
    roster sources;
    mf_texts warnings; /* from finding the sources */
} shard_plan;

const char *shard_folder_path(mf_context *ctx, const char *output_dir);
const char *shard_partial_path(const run *self, const source *of_source);

/* Fails when the partials would go through a link, or into a folder of another's. */
mf_status shard_folder_check(mf_context *ctx, const char *output_dir);
mf_status shard_plan_save(const run *self, const shard_plan *plan);
mf_status shard_plan_load(mf_context *ctx, const char *output_dir, shard_plan *plan);

/* `run_digest` covers the pipeline and the list of sources. */
mf_status shard_partial_save(const run *self, const source *of_source, uint64_t run_digest,
                             const source_stamp *stamp, store *partial);
/* Fails, with a cause that starts with "it", on a partial that is missing, damaged or stale.
 * `stamp` is NULL for a source that is out of reach. `step_count` is that of its pipeline, or
 * SIZE_MAX when that is not known. */
mf_status shard_partial_load(const run *self, const source *of_source, uint64_t run_digest,
                             size_t step_count, const source_stamp *stamp, parcel_use use,
                             store *partial);

#endif
