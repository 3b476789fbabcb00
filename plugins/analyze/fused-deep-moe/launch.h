/* One launch as the general analyzers measured it. What is unknown is MF_NULL_INT. */
#ifndef FUSED_DEEP_MOE_LAUNCH_H
#define FUSED_DEEP_MOE_LAUNCH_H

#include "settings.h"

typedef struct expert {
    int64_t index, global_index, tiles, tokens, cube_ns, vector_ns, send_ns;
} expert;

typedef struct phase_work {
    mf_str group, phase;
    bool is_cube, is_send, is_steady;
    int64_t per_core_ns, per_tile_ns;
} phase_work;

typedef struct slow_core {
    mf_str group, phase;
    int64_t id, work_ns, expected_ns, unit;
} slow_core;

/* Instants are on the launch's clock. */
typedef struct rank {
    int64_t number, source, origin_ns, offset_ns, duration_ns;
    int64_t arrival_ns, cubes_done_ns, entry_wait_ns, exit_wait_ns;
    int64_t until_release_ns; /* from its own start to the end of the early wait */
    mf_str entry_phase, exit_phase;
    MF_VECTOR(expert) experts;
    MF_VECTOR(phase_work) work;
    MF_VECTOR(slow_core) slow_cores;
} rank;

typedef struct launch {
    int64_t number, wall_ns;
    rank *ranks; /* ascending */
    size_t rank_count;
} launch;

typedef struct launch_reader launch_reader;

launch_reader *launch_reader_create(mf_context *ctx);
launch read_launch(const launch_reader *reader, const settings *rules, size_t number);
void release_launch(mf_context *ctx, launch *self);

#endif
