/* The steps of FusedDeepMoe on one rank, in order. Each leaves its enclosing intervals open for the
 * next. Their nominal times, in microseconds, follow the published means of a 16-rank capture with
 * hidden size 5120. */
#ifndef MOEFLOW_MODEL_KERNEL_H
#define MOEFLOW_MODEL_KERNEL_H

#include "launch.h"

void kernel_send_tokens(const launch *run, device *rank);
/* After every rank's `kernel_send_tokens`. */
void kernel_receive_tokens(const launch *run, device *rank);
void kernel_gmm1(const launch *run, device *rank);
void kernel_gmm2(const launch *run, device *rank);
void kernel_send_status(const launch *run, device *rank);
/* After every rank's `kernel_send_status`. */
void kernel_combine(const launch *run, device *rank);

/* With one expert per rank the kernel hides no communication behind its matmuls. */
static inline bool kernel_is_shallow(const scenario *plan)
{
    return plan->expert_count == 1 && plan->format != FORMAT_SGLANG;
}

/* The time of a step that handles whole tokens, relative to the capture's. */
static inline double kernel_token_size(const scenario *plan)
{
    return plan->hidden / 5120.0;
}

/* One matmul cut into tiles, which are dealt round-robin over the units. The deal goes on from
 * the tile count of the rank's earlier matmuls. */
typedef struct tiling {
    int tokens, tile_rows, column_count, tile_count, dealt_before;
} tiling;

static inline tiling tiling_after(tiling previous, int tokens, int tile_rows, int column_count)
{
    return (tiling){tokens, tile_rows, column_count,
                    (tokens + tile_rows - 1) / tile_rows * column_count,
                    previous.dealt_before + previous.tile_count};
}

/* The unit's further tiles follow at steps of `unit_count`. */
static inline int tiling_first_tile(const tiling *tiles, int unit, int unit_count)
{
    return (unit + unit_count - tiles->dealt_before % unit_count) % unit_count;
}

static inline int tiling_rows(const tiling *tiles, int tile)
{
    const int rows_left = tiles->tokens - tile / tiles->column_count * tiles->tile_rows;
    return rows_left < tiles->tile_rows ? rows_left : tiles->tile_rows;
}

#endif
