/* The first matmul, SwiGLU on each of its tiles, the barrier, and quantization. */
#include "kernel.h"

#include "program.h"

enum { TILE_ROWS = 256, TILE_COLUMNS = 128, BARRIER_NS = 1400 };

typedef struct gmm1_unit {
    const scenario *plan;
    int index;
    core *cube, *vectors[2];
    tiling tiles;
    int tiles_done;
} gmm1_unit;

/* The cube multiplies each of the unit's tiles, and its two vector cores share the SwiGLU. */
static void run_tiles(gmm1_unit *unit, label flag_wait, int tokens, int width)
{
    const int unit_count = unit->plan->unit_count;
    unit->tiles =
        tiling_after(unit->tiles, tokens, TILE_ROWS, (width + TILE_COLUMNS - 1) / TILE_COLUMNS);
    for (int tile = tiling_first_tile(&unit->tiles, unit->index, unit_count);
         tile < unit->tiles.tile_count; tile += unit_count) {
        const int rows = tiling_rows(&unit->tiles, tile);
        /* Loading the weights costs the same for any number of rows. */
        core_work(unit->cube, (9.8 + 0.048 * rows) * kernel_token_size(unit->plan));
        for (int side = 0; side < 2; side++) {
            core_wait(unit->vectors[side], flag_wait, unit->tiles_done, unit->cube->now_ns);
            core_work(unit->vectors[side], 1.8 + 0.025 * rows);
        }
        unit->tiles_done++;
    }
    core_end(unit->cube);
    for (int side = 0; side < 2; side++)
        core_end(unit->vectors[side]);
}

static void run_shared_expert(gmm1_unit *unit, const device *rank)
{
    core_begin(unit->cube, D_SHARED_PROCESS, 0, 0);
    core_wait(unit->cube, D_WAIT_SHARED_TOKEN, 0, rank->shared_tokens_ready_ns + BARRIER_NS);
    for (int side = 0; side < 2; side++)
        core_begin(unit->vectors[side], D_SHARED_SWIGLU, 0, 0);
    run_tiles(unit, D_SHARED_SWIGLU_WAIT, unit->plan->tokens, 2 * unit->plan->width);
}

static void run_routed_expert(gmm1_unit *unit, const device *rank, int expert)
{
    core_begin(unit->cube, D_MOE_PROCESS, expert, 0);
    if (!kernel_is_shallow(unit->plan))
        core_wait(unit->cube, D_WAIT_MOE_TOKEN, expert, rank->tokens_ready_ns[expert]);
    for (int side = 0; side < 2; side++) {
        core_begin(unit->vectors[side], D_MOE_SWIGLU, expert, 0);
        core_poll(unit->vectors[side], rank->tokens_ready_ns[expert]);
    }
    run_tiles(unit, D_MOE_SWIGLU_WAIT, rank->tokens[expert], unit->plan->width);
}

static void run_unit(const scenario *plan, device *rank, int index)
{
    gmm1_unit unit = {plan,
                      index,
                      &rank->cores[CUBE][index],
                      {&rank->cores[VECTOR_RECV][index], &rank->cores[VECTOR_SEND][index]}};
    core_begin(unit.cube, D_AIC, 0, 0);
    core_work(unit.cube, 2.4);
    for (int side = 0; side < 2; side++)
        core_begin(unit.vectors[side], D_COMP_CORE, 0, 0);
    if (!plan->no_shared)
        run_shared_expert(&unit, rank);
    for (int expert = 0; expert < plan->expert_count; expert++)
        run_routed_expert(&unit, rank, expert);
    core_step(unit.cube, D_SYNC_MMAD, 0, 1.55);
    for (int side = 0; side < 2; side++)
        core_end(unit.vectors[side]);
}

/* Early GMM2 publishes each expert as it is quantized; otherwise there is one interval for all. */
static void quantize(const scenario *plan, device *rank, core *vector)
{
    core_step(vector, D_CLEAN_INFO, 0, 0.3);
    if (!plan->no_shared)
        core_step(vector, D_SHARED_QUANT, 0, 1.35);
    for (int expert = 0; expert < plan->expert_count; expert++) {
        if (plan->early_gmm2 || expert == 0)
            core_begin(vector, D_MOE_QUANT, expert, 0);
        core_work(vector, 0.1 + 0.008 * rank->tokens[expert]);
        if (plan->early_gmm2 || expert == plan->expert_count - 1)
            core_end(vector);
        rank->quantized_ns[expert] = MF_MAX(rank->quantized_ns[expert], vector->now_ns);
    }
}

void kernel_gmm1(const launch *run, device *rank)
{
    const scenario *plan = run->plan;
    for (int unit = 0; unit < plan->unit_count; unit++)
        run_unit(plan, rank, unit);

    const int64_t all_done_ns = launch_latest_ns(run, rank, CUBE, VECTOR_SEND) + BARRIER_NS;
    for (int unit = 0; unit < plan->unit_count; unit++) {
        if (!plan->early_gmm2)
            core_wait(&rank->cores[CUBE][unit], D_SYNC, 0, all_done_ns);
        for (int group = VECTOR_RECV; group <= VECTOR_SEND; group++) {
            core_wait(&rank->cores[group][unit], D_SYNC_AIV, 0, all_done_ns);
            quantize(plan, rank, &rank->cores[group][unit]);
        }
        for (int group = 0; group < GROUP_COUNT; group++)
            core_leave(&rank->cores[group][unit], D_STAGE);
    }
}
