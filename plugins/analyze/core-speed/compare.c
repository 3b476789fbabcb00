/* Source stage: each core's work against what its peers need for the same tiles. */
#include "speed.h"

#define MIN_PEERS 3
#define LISTED_SLOWNESS 1.1
/* The last row of tiles is a partial one, so the usual rate is taken from the upper half. */
#define USUAL_QUANTILE 0.75

typedef enum tiling { TILE_PER_SPAN, TILES_COUNTED, TILES_UNKNOWN } tiling;

/* The work of one core in one phase, on one expert. */
typedef struct cell {
    uint32_t core, phase;
    int64_t expert, span_count, tiles, work_ns, expected_ns;
} cell;

typedef struct comparer {
    mf_context *ctx;
    const mf_phased *phased;
    const int64_t *self_ns, *waited_ns, *experts;
    tiling *tilings;         /* by phase */
    uint32_t *counter_phase; /* by phase: whose spans on the same unit are its tiles */
    bool *is_counter;

    const mf_rank_run *rank;
    MF_VECTOR(cell) cells; /* by core */
    int64_t *values;       /* scratch, one for each core */
} comparer;

static void read_tilings(comparer *self)
{
    mf_context *ctx = self->ctx;
    const mf_phased *phased = self->phased;
    const mf_node *tiles = mf_node_get(mf_node_get(phased->profile, "work"), "tiles");
    self->tilings = MF_NEW(ctx, tiling, phased->phases.count);
    self->counter_phase = MF_NEW(ctx, uint32_t, phased->phases.count);
    self->is_counter = MF_NEW(ctx, bool, phased->phases.count);
    for (size_t i = 0; i < mf_node_count(tiles); i++) {
        const mf_node *entry = &tiles->items[i];
        const uint32_t phase = mf_phased_find(ctx, phased, entry->key);
        const uint32_t counter = mf_phased_find(ctx, phased, entry->text);
        if (phase == MF_NO_GROUP || entry->kind == MF_NODE_NULL)
            continue;
        self->tilings[phase] = counter == MF_NO_GROUP ? TILES_UNKNOWN : TILES_COUNTED;
        self->counter_phase[phase] = counter;
        if (counter != MF_NO_GROUP)
            self->is_counter[counter] = true;
    }
}

/* A mixed phase is compared only where the profile lists it under `work.tiles`. */
static bool is_compared(const comparer *self, uint32_t phase)
{
    const mf_role role = self->phased->phases.items[phase].role;
    return role == MF_ROLE_WORK || (role == MF_ROLE_MIXED && self->tilings[phase] != TILE_PER_SPAN);
}

static void collect_cells(comparer *self)
{
    const mf_phased *phased = self->phased;
    mf_groups keys = mf_groups_create(self->ctx, 3);
    self->cells.count = 0;
    for (uint32_t core = 0; core < self->rank->core_count; core++) {
        const mf_core_run *run = &self->rank->cores[core];
        for (const uint32_t *span = run->rows; span < run->rows + run->row_count; span++) {
            const uint32_t phase = phased->phase_of_span[*span];
            const bool is_work =
                is_compared(self, phase) && (phased->phases.items[phase].role == MF_ROLE_WORK ||
                                             self->waited_ns[*span] != MF_NULL_INT);
            if (!is_work && !self->is_counter[phase])
                continue;
            const bool has_expert = self->experts && self->tilings[phase] != TILES_UNKNOWN;
            const int64_t expert = has_expert ? self->experts[*span] : MF_NULL_INT;
            const uint32_t index = mf_groups_add(&keys, MF_KEY(core, phase, expert));
            if (index >= self->cells.count)
                *MF_PUSH(self->ctx, &self->cells) = (cell){core, phase, expert};
            cell *sum = &self->cells.items[index];
            sum->span_count++;
            if (is_work)
                sum->work_ns = mf_add_ns(sum->work_ns,
                                         self->self_ns[*span] - MF_MAX(self->waited_ns[*span], 0));
        }
    }
    mf_groups_release(&keys);
}

static void count_tiles(comparer *self)
{
    cell *const end = self->cells.items + self->cells.count;
    mf_groups keys = mf_groups_create(self->ctx, 3);
    int64_t *counts = MF_NEW(self->ctx, int64_t, self->cells.count);
    for (const cell *each = self->cells.items; each < end; each++) {
        if (!self->is_counter[each->phase])
            continue;
        const uint32_t key = mf_groups_add(
            &keys, MF_KEY(self->rank->cores[each->core].unit, each->phase, each->expert));
        counts[key] = MF_MAX(counts[key], each->span_count);
    }
    for (cell *each = self->cells.items; each < end; each++) {
        each->tiles = self->tilings[each->phase] == TILE_PER_SPAN ? each->span_count : 1;
        if (self->tilings[each->phase] != TILES_COUNTED)
            continue;
        const uint32_t key =
            mf_groups_find(&keys, MF_KEY(self->rank->cores[each->core].unit,
                                         self->counter_phase[each->phase], each->expert));
        each->tiles = key == MF_NO_GROUP ? 0 : counts[key];
    }
    mf_free(self->ctx, counts);
    mf_groups_release(&keys);
}

/* The work cells of each core group and phase, and expert if asked. */
static mf_buckets group_peers(const comparer *self, bool is_by_expert)
{
    mf_groups keys = mf_groups_create(self->ctx, 3);
    uint32_t *group_of_cell = MF_NEW(self->ctx, uint32_t, self->cells.count);
    for (size_t i = 0; i < self->cells.count; i++) {
        const cell *each = &self->cells.items[i];
        const int64_t *key = MF_KEY(self->rank->cores[each->core].group, each->phase,
                                    is_by_expert ? each->expert : 0);
        group_of_cell[i] = is_compared(self, each->phase) ? mf_groups_add(&keys, key) : MF_NO_GROUP;
    }
    const mf_buckets peers =
        mf_bucket_rows(self->ctx, group_of_cell, self->cells.count, keys.count);
    mf_free(self->ctx, group_of_cell);
    mf_groups_release(&keys);
    return peers;
}

/* Without tile counts, a core may have as many as the busiest of the others. */
static void set_expectations(comparer *self, const uint32_t *members, size_t count)
{
    size_t rate_count = 0;
    for (size_t i = 0; i < count; i++) {
        const cell *each = &self->cells.items[members[i]];
        if (each->tiles > 0)
            self->values[rate_count++] = each->work_ns / each->tiles;
    }
    mf_sort_ints(self->ctx, self->values, rate_count);
    const bool is_unknown = self->tilings[self->cells.items[members[0]].phase] == TILES_UNKNOWN;
    const int64_t usual_ns =
        rate_count < MIN_PEERS
            ? 0
            : self->values[is_unknown ? rate_count - 2
                                      : (size_t)(USUAL_QUANTILE * (double)(rate_count - 1))];
    for (size_t i = 0; i < count; i++) {
        cell *each = &self->cells.items[members[i]];
        each->expected_ns = each->work_ns;
        if (rate_count >= MIN_PEERS && each->tiles > 0 && usual_ns < each->work_ns / each->tiles)
            each->expected_ns = usual_ns * each->tiles;
    }
}

/* Among the cells of one core. */
static mf_str phase_of_most_excess(const comparer *self, const cell *first, const cell *end)
{
    int64_t *excess_ns = MF_NEW(self->ctx, int64_t, self->phased->phases.count);
    uint32_t worst = first->phase;
    for (const cell *each = first; each < end; each++) {
        excess_ns[each->phase] =
            mf_add_ns(excess_ns[each->phase], each->work_ns - each->expected_ns);
        worst = excess_ns[each->phase] > excess_ns[worst] ? each->phase : worst;
    }
    mf_free(self->ctx, excess_ns);
    return self->phased->phases.items[worst].name;
}

static void write_slow_cores(const comparer *self, mf_table *table)
{
    const cell *const end = self->cells.items + self->cells.count;
    for (const cell *each = self->cells.items; each < end;) {
        const cell *first = each;
        int64_t work_ns = 0;
        int64_t expected_ns = 0;
        for (; each < end && each->core == first->core; each++) {
            work_ns = mf_add_ns(work_ns, each->work_ns);
            expected_ns = mf_add_ns(expected_ns, each->expected_ns);
        }
        const mf_core_run *core = &self->rank->cores[first->core];
        if (mf_ratio(work_ns, expected_ns) >= LISTED_SLOWNESS)
            MF_APPEND(
                self->ctx, table, mf_cell_int(self->rank->launch_id), mf_cell_int(self->rank->rank),
                mf_cell_str(core->group), mf_cell_int(core->core_id), mf_cell_int(work_ns),
                mf_cell_int(expected_ns), mf_cell_int(work_ns - expected_ns),
                mf_cell_real(mf_ratio(work_ns, expected_ns)),
                mf_cell_str(phase_of_most_excess(self, first, each)), mf_cell_int(core->unit));
    }
}

/* `members` are the cells of one group and phase, by core. */
static void write_phase(comparer *self, const uint32_t *members, size_t count, mf_table *table)
{
    const cell *first = &self->cells.items[members[0]];
    const mf_core_run *core = &self->rank->cores[first->core];
    size_t core_count = 0;
    cell total = {0};
    int64_t core_expected_ns = 0;
    int64_t busiest_ns = 0;
    int64_t tiled_ns = 0; /* a core whose tiles went unrecorded says nothing of the rate */
    for (size_t i = 0; i < count; i++) {
        const cell *each = &self->cells.items[members[i]];
        if (i == 0 || each->core != self->cells.items[members[i - 1]].core)
            self->values[core_count++] = core_expected_ns = 0;
        self->values[core_count - 1] = mf_add_ns(self->values[core_count - 1], each->work_ns);
        core_expected_ns = mf_add_ns(core_expected_ns, each->expected_ns);
        busiest_ns = MF_MAX(busiest_ns, core_expected_ns);
        total.expected_ns = mf_add_ns(total.expected_ns, each->expected_ns);
        total.tiles += each->tiles;
        tiled_ns = mf_add_ns(tiled_ns, each->tiles > 0 ? each->expected_ns : 0);
    }
    MF_APPEND(self->ctx, table, mf_cell_int(self->rank->launch_id), mf_cell_int(self->rank->rank),
              mf_cell_str(core->group), mf_cell_str(core->kind),
              mf_cell_str(self->phased->phases.items[first->phase].name),
              mf_cell_int(mf_median(self->ctx, self->values, core_count)),
              mf_cell_int(total.tiles > 0 ? tiled_ns / total.tiles : MF_NULL_INT),
              mf_cell_int(busiest_ns - total.expected_ns / (int64_t)MF_MAX(core_count, 1)));
}

static void compare_rank(comparer *self, mf_table *cores, mf_table *work)
{
    self->values = MF_NEW(self->ctx, int64_t, self->rank->core_count);
    collect_cells(self);
    count_tiles(self);
    mf_buckets peers = group_peers(self, true);
    for (size_t i = 0; i < peers.count; i++)
        set_expectations(self, mf_bucket(&peers, i), mf_bucket_size(&peers, i));
    mf_buckets_release(self->ctx, &peers);
    write_slow_cores(self, cores);
    peers = group_peers(self, false);
    for (size_t i = 0; i < peers.count; i++)
        write_phase(self, mf_bucket(&peers, i), mf_bucket_size(&peers, i), work);
    mf_buckets_release(self->ctx, &peers);
    mf_free(self->ctx, self->values);
}

mf_status compare_cores(mf_context *ctx)
{
    mf_core_runs runs;
    MF_TRY(mf_core_runs_read(ctx, &runs));
    const mf_table *spans = runs.phased.spans;
    comparer self = {.ctx = ctx,
                     .phased = &runs.phased,
                     .self_ns = mf_ints(ctx, spans, "self_ns"),
                     .waited_ns = mf_ints(ctx, spans, "waited_ns"),
                     .experts = mf_find_ints(spans, "expert")};
    read_tilings(&self);
    mf_table *cores = mf_table_create(ctx, &source_cores_table);
    mf_table *work = mf_table_create(ctx, &source_work_table);
    for (size_t i = 0; i < runs.ranks.count; i++) {
        self.rank = &runs.ranks.items[i];
        compare_rank(&self, cores, work);
    }
    return MF_OK;
}
