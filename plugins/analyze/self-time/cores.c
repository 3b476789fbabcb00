/* Source stage: self time per core and phase. */
#include "self_time.h"

typedef struct core_total {
    const mf_core_run *run; /* the first; NULL for a core without one */
    int64_t rank;
    int64_t role_ns[MF_ROLE_COUNT], idle_ns, core_time_ns, max_gap_ns;
    mf_str max_gap_in;
} core_total;

/* One phase on one core. */
typedef struct cell {
    uint32_t core, phase;
    mf_str group;
    int64_t count, total_ns, self_ns, warmup_ns;
} cell;

typedef struct tally {
    mf_context *ctx;
    const mf_phased *phased;
    const mf_str *group_of_span;
    int64_t *self_ns; /* by span */
    core_total *cores;
    MF_VECTOR(uint32_t) core_order;
    bool
        is_indexed; /* by `cell_keys`; without launches and with one group a core, none is needed */
    mf_groups cell_keys;
    uint32_t *last_cell_of_phase;
    MF_VECTOR(cell) cells;
    mf_pieces pieces;
} tally;

static void note_gap(core_total *core, int64_t length_ns, mf_str container)
{
    if (length_ns > core->max_gap_ns) {
        core->max_gap_ns = length_ns;
        core->max_gap_in = container;
    }
}

static void add_pieces(tally *self, const mf_core_run *run, core_total *core)
{
    self->pieces.count = 0;
    mf_core_run_pieces(self->ctx, self->phased, run, &self->pieces);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const mf_piece *piece = &self->pieces.items[i];
        const mf_phase *phase =
            &self->phased->phases.items[self->phased->phase_of_span[piece->span]];
        const int64_t length_ns = mf_length_ns(piece->start_ns, piece->end_ns);
        const int64_t idle_ns = i > 0 ? mf_length_ns(piece[-1].end_ns, piece->start_ns) : 0;
        self->self_ns[piece->span] = mf_add_ns(self->self_ns[piece->span], length_ns);
        core->role_ns[phase->role] = mf_add_ns(core->role_ns[phase->role], length_ns);
        core->idle_ns = mf_add_ns(core->idle_ns, idle_ns);
        core->core_time_ns = mf_add_ns(core->core_time_ns, mf_add_ns(length_ns, idle_ns));
        note_gap(core, idle_ns, MF_NULL_STR);
        if (phase->role == MF_ROLE_CONTAINER)
            note_gap(core, length_ns, phase->name);
    }
}

static cell *find_cell(tally *self, uint32_t core, uint32_t row)
{
    const cell key = {core, self->phased->phase_of_span[row], self->group_of_span[row]};
    uint32_t *last = &self->last_cell_of_phase[key.phase];
    const cell known = *last < self->cells.count ? self->cells.items[*last] : (cell){UINT32_MAX};
    if (known.core != core || known.phase != key.phase || known.group != key.group)
        *last = self->is_indexed
                    ? mf_groups_add(&self->cell_keys, MF_KEY(core, key.phase, key.group))
                    : (uint32_t)self->cells.count;
    if (*last >= self->cells.count)
        *MF_PUSH(self->ctx, &self->cells) = key;
    return &self->cells.items[*last];
}

static void add_run(tally *self, const mf_core_run *run, const mf_rank_run *rank)
{
    const mf_phased *phased = self->phased;
    core_total *core = &self->cores[run->core];
    if (!core->run) {
        *core = (core_total){.run = run, .rank = rank->rank};
        *MF_PUSH(self->ctx, &self->core_order) = run->core;
    }
    for (size_t i = 0; i < run->row_count; i++)
        self->self_ns[run->rows[i]] = 0;
    add_pieces(self, run, core);
    for (size_t i = 0; i < run->row_count; i++) {
        const uint32_t row = run->rows[i];
        cell *sum = find_cell(self, run->core, row);
        sum->count++;
        sum->total_ns =
            mf_add_ns(sum->total_ns, mf_length_ns(phased->start_ns[row], phased->end_ns[row]));
        sum->self_ns = mf_add_ns(sum->self_ns, self->self_ns[row]);
        sum->warmup_ns = mf_add_ns(sum->warmup_ns, rank->is_warmup ? self->self_ns[row] : 0);
    }
}

static void write_core_time(const tally *self)
{
    mf_context *ctx = self->ctx;
    const int64_t *tracks = mf_ints(ctx, mf_table_get(ctx, "cores"), "track");
    const mf_str *tids = mf_strs(ctx, mf_table_get(ctx, "tracks"), "tid");
    mf_table *table = mf_table_create(ctx, &core_time_table);
    for (size_t i = 0; i < self->core_order.count; i++) {
        const core_total *core = &self->cores[self->core_order.items[i]];
        MF_APPEND(ctx, table, mf_cell_int(core->rank), mf_cell_str(core->run->group),
                  mf_cell_int(core->run->core_id), mf_cell_str(tids[tracks[core->run->core]]),
                  mf_cell_int(core->core_time_ns), mf_cell_int(core->role_ns[MF_ROLE_WORK]),
                  mf_cell_int(core->role_ns[MF_ROLE_MIXED]),
                  mf_cell_int(core->role_ns[MF_ROLE_WAIT]),
                  mf_cell_int(core->role_ns[MF_ROLE_CONTAINER]), mf_cell_int(core->idle_ns),
                  mf_cell_int(core->max_gap_ns), mf_cell_str(core->max_gap_in));
    }
}

/* `members` are the cells of one rank, group and phase. */
static void write_spread(const tally *self, const uint32_t *members, size_t count,
                         int64_t *values_ns, mf_table *table)
{
    mf_context *ctx = self->ctx;
    cell sum = self->cells.items[members[0]];
    const core_total *first = &self->cores[sum.core];
    const mf_phase *phase = &self->phased->phases.items[sum.phase];
    values_ns[0] = sum.self_ns;
    for (size_t i = 1; i < count; i++) {
        const cell *each = &self->cells.items[members[i]];
        sum.count += each->count;
        sum.total_ns = mf_add_ns(sum.total_ns, each->total_ns);
        sum.self_ns = mf_add_ns(sum.self_ns, each->self_ns);
        sum.warmup_ns = mf_add_ns(sum.warmup_ns, each->warmup_ns);
        values_ns[i] = each->self_ns;
    }
    const peer_spread peers = measure_spread(ctx, values_ns, count, first->core_time_ns);
    const core_total *largest = &self->cores[self->cells.items[members[peers.max_index]].core];
    MF_APPEND(ctx, table, mf_cell_int(first->rank), mf_cell_str(sum.group),
              mf_cell_str(phase->name), mf_cell_str(phase->category),
              mf_cell_text(mf_role_name(phase->role)), mf_cell_int(sum.count),
              mf_cell_int(sum.total_ns), mf_cell_int(sum.self_ns), mf_cell_count(count),
              mf_cell_int(peers.p50_ns), mf_cell_int(peers.p90_ns), mf_cell_int(peers.max_ns),
              mf_cell_int(largest->run->core_id), mf_cell_int(sum.warmup_ns));
    for (size_t i = 0; i < count && phase->role != MF_ROLE_WAIT; i++) {
        const int64_t core_id = self->cores[self->cells.items[members[i]].core].run->core_id;
        if (values_ns[i] > peers.outlier_above_ns && core_id != MF_NULL_INT)
            MF_APPEND(ctx, mf_table_create(ctx, &outliers_table), mf_cell_text("cores"),
                      mf_cell_int(first->rank), mf_cell_str(sum.group), mf_cell_int(core_id),
                      mf_cell_str(phase->name), mf_cell_int(values_ns[i]),
                      mf_cell_int(peers.p50_ns), mf_cell_int(values_ns[i] - peers.p50_ns));
    }
}

static void write_spreads(const tally *self)
{
    mf_context *ctx = self->ctx;
    mf_groups keys = mf_groups_create(ctx, 3);
    uint32_t *group_of_cell = MF_NEW(ctx, uint32_t, self->cells.count);
    for (size_t i = 0; i < self->cells.count; i++) {
        const cell *each = &self->cells.items[i];
        group_of_cell[i] =
            mf_groups_add(&keys, MF_KEY(self->cores[each->core].rank, each->group, each->phase));
    }
    const mf_buckets peers = mf_bucket_rows(ctx, group_of_cell, self->cells.count, keys.count);
    int64_t *values_ns = MF_NEW(ctx, int64_t, self->cells.count);
    mf_table *table = mf_table_create(ctx, &core_spread_table);
    for (size_t i = 0; i < peers.count; i++)
        write_spread(self, mf_bucket(&peers, i), mf_bucket_size(&peers, i), values_ns, table);
}

mf_status measure_cores(mf_context *ctx)
{
    mf_core_runs runs;
    MF_TRY(mf_core_runs_read(ctx, &runs));
    const mf_table *spans = runs.phased.spans;
    /* The streams of a device are no peers of each other; the device analysis covers them. */
    const bool has_cores = !mf_node_get(runs.phased.profile, "phases_from");
    tally self = {.ctx = ctx,
                  .phased = &runs.phased,
                  .group_of_span = mf_strs(ctx, spans, "core_group"),
                  .self_ns = has_cores ? mf_table_create(ctx, &span_self_times)->columns[0].ints
                                       : MF_NEW(ctx, int64_t, spans->row_count),
                  .cores = MF_NEW(ctx, core_total, mf_table_get(ctx, "cores")->row_count),
                  .is_indexed = !has_cores || runs.ranks.items[0].launch_id !=
                                                  runs.ranks.items[runs.ranks.count - 1].launch_id,
                  .last_cell_of_phase = MF_NEW(ctx, uint32_t, runs.phased.phases.count),
                  .cell_keys = mf_groups_create(ctx, 3)};
    for (size_t i = 0; i < runs.ranks.count; i++) {
        const mf_rank_run *rank = &runs.ranks.items[i];
        for (size_t core = 0; core < rank->core_count; core++)
            add_run(&self, &rank->cores[core], rank);
    }
    mf_groups_release(&self.cell_keys);
    if (has_cores)
        write_core_time(&self);
    write_spreads(&self);
    return MF_OK;
}
