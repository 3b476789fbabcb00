/* The second matmul, and the epilogue that sends each tile to its tokens' home ranks. */
#include "kernel.h"

#include "program.h"

enum { TILE_ROWS = 128, TILE_COLUMNS = 256, SLOT_COUNT = 4, ROWS_PER_SEND = 48 };

typedef struct gmm2_unit {
    const scenario *plan;
    int index;
    core *cube, *vectors[2];
    tiling tiles;
    int seq; /* one counter runs over groups and tiles */
    int slot;
    int64_t slot_free_ns[SLOT_COUNT];
} gmm2_unit;

static void multiply_tile(gmm2_unit *unit, int seq, double nominal_us)
{
    core_work(unit->cube, nominal_us * unit->plan->width / 3072);
    core_begin(unit->cube, G_MMAD_WAIT, seq, unit->slot);
    core_poll(unit->cube, MF_MAX(unit->slot_free_ns[unit->slot], unit->cube->now_ns + 800));
    core_end(unit->cube);
    core_begin(unit->cube, G_COPY_OUT, seq, unit->slot);
    core_work(unit->cube, 1.0);
    core_end(unit->cube);
}

static void finish_tile(gmm2_unit *unit, core *vector, int seq, int rows, bool is_shared)
{
    core_begin(vector, is_shared ? G_SHARED_WAIT : G_TILE_WAIT, seq, unit->slot);
    core_poll(vector, unit->cube->now_ns);
    core_end(vector);
    core_begin(vector, is_shared ? G_SHARED_CALC : G_TILE_CALC, seq, unit->slot);
    core_work(vector, (is_shared ? 3.6 : 2.0) + 0.028 * rows);
    if (!is_shared && !kernel_is_shallow(unit->plan))
        for (int send = 0; send * ROWS_PER_SEND < rows; send++)
            core_step(vector, G_SEND_CALC, send, 0.3);
    core_end(vector);
    unit->slot_free_ns[unit->slot] = MF_MAX(unit->slot_free_ns[unit->slot], vector->now_ns);
}

/* Only the receiving vector core works on the shared expert. */
static void run_tiles(gmm2_unit *unit, int tokens, bool is_shared)
{
    const int unit_count = unit->plan->unit_count, side_count = is_shared ? 1 : 2;
    unit->tiles = tiling_after(unit->tiles, tokens, TILE_ROWS,
                               (unit->plan->hidden + TILE_COLUMNS - 1) / TILE_COLUMNS);
    for (int tile = tiling_first_tile(&unit->tiles, unit->index, unit_count);
         tile < unit->tiles.tile_count; tile += unit_count) {
        const int rows = tiling_rows(&unit->tiles, tile), seq = unit->seq++;
        multiply_tile(unit, seq, (is_shared ? 7.4 : 2.5) + 0.022 * rows);
        for (int side = 0; side < side_count; side++)
            finish_tile(unit, unit->vectors[side], seq, rows, is_shared);
        unit->slot = (unit->slot + 1) % SLOT_COUNT;
    }
    core_end(unit->cube);
    for (int side = 0; side < side_count; side++)
        core_end(unit->vectors[side]);
}

static void enter_stage(gmm2_unit *unit, const device *rank)
{
    /* The cubes' wait for quantization has no trace point. */
    if (!unit->plan->early_gmm2)
        core_poll(unit->cube, rank->quantized_ns[unit->plan->expert_count - 1] + 1400);
    core_begin(unit->cube, G_STAGE, 0, 0);
    core_begin(unit->cube, G_AIC, 0, 0);
    core_work(unit->cube, 1.0);
    for (int side = 0; side < 2; side++) {
        core *vector = unit->vectors[side];
        core_begin(vector, G_STAGE, 0, 0);
        core_step(vector, G_INIT, 0, 0.42);
        core_begin(vector, G_AIV, 0, 0);
        core_begin(vector, G_EPILOGUE, 0, 0);
        core_work(vector, 2.4);
    }
}

/* Returns when the unit's vector cores are done with the routed experts. */
static int64_t run_unit(const scenario *plan, device *rank, int index)
{
    gmm2_unit unit = {plan,
                      index,
                      &rank->cores[CUBE][index],
                      {&rank->cores[VECTOR_RECV][index], &rank->cores[VECTOR_SEND][index]}};
    enter_stage(&unit, rank);
    for (int expert = 0; expert < plan->expert_count; expert++) {
        const int seq = unit.seq++;
        core_begin(unit.cube, G_MOE_GMM2, seq, 0);
        if (plan->early_gmm2)
            core_wait(unit.cube, G_WAIT_QUANT, seq, rank->quantized_ns[expert]);
        for (int side = 0; side < 2; side++)
            core_begin(unit.vectors[side], G_GROUP, seq, 0);
        run_tiles(&unit, rank->tokens[expert], false);
    }
    const int64_t routed_done_ns = MF_MAX(unit.vectors[0]->now_ns, unit.vectors[1]->now_ns);

    if (!plan->no_shared) {
        unit.seq = 0;
        core_begin(unit.cube, G_SHARED_GMM2, 0, 0);
        core_begin(unit.vectors[0], G_SHARED_GROUP, 0, 0);
        run_tiles(&unit, plan->tokens, true);
    }
    core_step(unit.cube, G_SYNC_GMM2, 0, 2.55);
    core_work(unit.cube, 2.8);
    core_leave(unit.cube, PROCESSING);
    return routed_done_ns;
}

void kernel_gmm2(const launch *run, device *rank)
{
    for (int unit = 0; unit < run->plan->unit_count; unit++) {
        const int64_t done_ns = run_unit(run->plan, rank, unit);
        rank->routed_done_ns = MF_MAX(rank->routed_done_ns, done_ns);
    }
}
