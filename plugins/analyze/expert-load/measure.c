/* Source stage: gives spans their expert, and adds up each expert's tiles, tokens and time. */
#include "experts.h"

/* A larger number in a name is a counter, and no expert. */
#define MAX_EXPERTS 4096

typedef struct expert_sum {
    int64_t tiles, tokens, cube_ns, vector_ns, send_ns, end_ns;
    bool is_seen;
} expert_sum;

typedef struct numbering {
    int64_t count, last_seq;
    bool is_by_order;
} numbering;

typedef struct meter {
    mf_context *ctx;
    const mf_phased *phased;
    const bool *is_numbered, *is_counted, *is_tile, *is_send;
    const int64_t *seqs, *tokens, *self_ns, *waited_ns;
    mf_str cube_kind;
    bool has_tiles;
    uint32_t *parents;
    int64_t *experts;      /* by span */
    numbering *numberings; /* by phase, for one core */
    MF_VECTOR(expert_sum) sums;
} meter;

/* Numbers that do not ascend, as in the collector's legacy mode, give way to the order. */
static void choose_numberings(meter *self, const mf_core_run *core)
{
    for (size_t i = 0; i < core->row_count; i++) {
        const uint32_t phase = self->phased->phase_of_span[core->rows[i]];
        self->numberings[phase] = (numbering){0, -1, self->is_counted[phase]};
    }
    for (size_t i = 0; i < core->row_count; i++) {
        numbering *own = &self->numberings[self->phased->phase_of_span[core->rows[i]]];
        const int64_t seq = self->seqs ? self->seqs[core->rows[i]] : MF_NULL_INT;
        own->is_by_order |= seq <= own->last_seq || seq >= MAX_EXPERTS;
        own->last_seq = seq;
    }
}

static void assign_experts(meter *self, const mf_core_run *core)
{
    choose_numberings(self, core);
    mf_core_run_parents(self->phased, core, self->parents);
    for (const uint32_t *span = core->rows; span < core->rows + core->row_count; span++) {
        const uint32_t phase = self->phased->phase_of_span[*span];
        numbering *own = &self->numberings[phase];
        if (self->is_numbered[phase] || self->is_counted[phase] || self->is_send[phase]) {
            const int64_t expert = own->is_by_order ? own->count++ : self->seqs[*span];
            self->experts[*span] = expert < MAX_EXPERTS ? expert : MF_NULL_INT;
        } else if (self->parents[*span] != MF_NO_SPAN) {
            self->experts[*span] = self->experts[self->parents[*span]];
        }
    }
}

/* Mixed time counts only where its waiting is known. */
static int64_t work_ns(const meter *self, uint32_t span)
{
    const mf_role role = self->phased->phases.items[self->phased->phase_of_span[span]].role;
    const int64_t waited_ns = self->waited_ns[span];
    if (role == MF_ROLE_WORK || (role == MF_ROLE_MIXED && waited_ns != MF_NULL_INT))
        return self->self_ns[span] - MF_MAX(waited_ns, 0);
    return 0;
}

typedef struct core_counts {
    int64_t cubes, vectors, senders;
    mf_str tile_group; /* several groups may share each tile, so one of them counts */
} core_counts;

static void add_core(meter *self, const mf_core_run *core, core_counts *counts)
{
    const bool is_cube = core->kind == self->cube_kind;
    bool is_sender = false;
    for (const uint32_t *span = core->rows; span < core->rows + core->row_count; span++) {
        const uint32_t phase = self->phased->phase_of_span[*span];
        if (self->experts[*span] == MF_NULL_INT)
            continue;
        while (self->sums.count <= (size_t)self->experts[*span])
            MF_PUSH(self->ctx, &self->sums)->end_ns = MF_NULL_INT;
        expert_sum *sum = &self->sums.items[self->experts[*span]];
        int64_t *time_ns = is_cube ? &sum->cube_ns : &sum->vector_ns;
        time_ns = self->is_send[phase] ? &sum->send_ns : time_ns;
        *time_ns = mf_add_ns(*time_ns, work_ns(self, *span));
        is_sender |= self->is_send[phase];
        sum->is_seen |= !self->is_send[phase];
        if (is_cube)
            sum->end_ns = MF_MAX(sum->end_ns, self->phased->end_ns[*span]);
        if (self->is_tile[phase] && !counts->tile_group)
            counts->tile_group = core->group;
        sum->tiles += self->is_tile[phase] && core->group == counts->tile_group;
        if (self->tokens)
            sum->tokens = mf_add_ns(sum->tokens, MF_MAX(self->tokens[*span], 0));
    }
    *(is_cube ? &counts->cubes : &counts->vectors) += 1;
    counts->senders += is_sender;
}

static mf_cell per_core(int64_t time_ns, int64_t core_count)
{
    return mf_cell_int(core_count > 0 ? time_ns / core_count : MF_NULL_INT);
}

static void measure_rank(meter *self, const mf_rank_run *rank, mf_table *table)
{
    core_counts counts = {0};
    self->sums.count = 0;
    for (const mf_core_run *core = rank->cores; core < rank->cores + rank->core_count; core++) {
        assign_experts(self, core);
        add_core(self, core, &counts);
    }
    for (size_t expert = 0; expert < self->sums.count; expert++) {
        const expert_sum *sum = &self->sums.items[expert];
        if (sum->is_seen)
            MF_APPEND(
                self->ctx, table, mf_cell_int(rank->launch_id), mf_cell_int(rank->rank),
                mf_cell_count(expert), mf_cell_int(self->has_tiles ? sum->tiles : MF_NULL_INT),
                mf_cell_int(self->tokens ? sum->tokens : MF_NULL_INT),
                per_core(sum->cube_ns, counts.cubes), per_core(sum->vector_ns, counts.vectors),
                per_core(sum->send_ns, counts.senders), mf_cell_int(sum->end_ns));
    }
}

mf_status measure_experts(mf_context *ctx)
{
    const mf_node *settings = mf_node_get(mf_profile(ctx), "experts");
    if (!settings)
        return mf_skip(ctx, "the profile names no experts");
    mf_core_runs runs;
    MF_TRY(mf_core_runs_read(ctx, &runs));
    const mf_phased *phased = &runs.phased;
    meter self = {.ctx = ctx,
                  .phased = phased,
                  .is_numbered = mf_phased_match(ctx, phased, mf_node_get(settings, "by_seq")),
                  .is_counted = mf_phased_match(ctx, phased, mf_node_get(settings, "by_order")),
                  .is_tile = mf_phased_match(ctx, phased, mf_node_get(settings, "tiles")),
                  .is_send = mf_phased_match(ctx, phased, mf_node_get(settings, "sends")),
                  .seqs = mf_find_ints(phased->spans, "seq"),
                  .tokens = mf_find_ints(phased->spans, tokens_column(ctx, phased->profile)),
                  .self_ns = mf_ints(ctx, phased->spans, "self_ns"),
                  .waited_ns = mf_ints(ctx, phased->spans, "waited_ns"),
                  .cube_kind = mf_intern(ctx, "cube"),
                  .parents = MF_NEW(ctx, uint32_t, phased->spans->row_count),
                  .experts = mf_table_create(ctx, &span_experts)->columns[0].ints,
                  .numberings = MF_NEW(ctx, numbering, phased->phases.count)};
    for (size_t phase = 0; phase < phased->phases.count; phase++)
        self.has_tiles |= self.is_tile[phase];
    mf_table *table = mf_table_create(ctx, &source_experts_table);
    for (size_t i = 0; i < runs.ranks.count; i++)
        measure_rank(&self, &runs.ranks.items[i], table);
    return MF_OK;
}
