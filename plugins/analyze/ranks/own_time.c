/* All ranks finish a step together, so a slow one shows only in its own time: the part of the step
 * in which it neither waits nor transfers. */
#include "samples.h"

/* A slow device slows all kernels alike. Hot experts leave the others at least this much alone. */
#define MAX_STEADY_GROWTH 0.35
#define MIN_EXPERT_SHARE 0.5
#define MIN_EXPERT_SHARE_ALONE 0.75 /* when no other kernel is known */

#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank.")
#define STAGE_COLUMN MF_INT_COLUMN("stage", "", "Its pipeline stage; 0 when stages are unknown.")
#define VERDICT_COLUMNS                                                                            \
    MF_US_COLUMN("own_us", "Computing plus Free in a step, without fused communication."),         \
        MF_US_COLUMN("excess_us", "own_us less the median of the other ranks of the stage."),      \
        MF_US_COLUMN("threshold_us", "The excess that matters: a share of the step time."),        \
        MF_INT_COLUMN("slow", "", "1 when the excess is above the threshold."),                    \
        MF_STR_COLUMN("cause", "compute, host, or unknown when only communication was recorded.")

const mf_table_decl slow_ranks_table = {
    .name = "slow_ranks",
    .help = "Each rank's own time against its peers', as means over the steps that they share.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN, STAGE_COLUMN, VERDICT_COLUMNS,
        MF_INT_COLUMN("steps", "", "The steps that were compared."),
        MF_INT_COLUMN("slow_steps", "", "Those in which it was slow."),
        MF_US_COLUMN("computing_excess_us", "Its Computing less the median of the others."),
        MF_US_COLUMN("free_excess_us", "The same for Free."),
        MF_US_COLUMN("experts_excess_us", "The same for expert matmuls, which are in Computing."),
        MF_STR_COLUMN("host", "The machine."),
        MF_INT_COLUMN("device", "", "The device's id on that machine."),
        MF_STR_COLUMN("basis", "What was compared: steps, matched exchanges, or shares of captures "
                               "that differ in length.")),
};

const mf_table_decl rank_steps_table = {
    .name = "slow_rank_steps",
    .help = "Each rank's own time against its peers', step by step.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(RANK_COLUMN, MF_INT_COLUMN("step", "", "The step."), VERDICT_COLUMNS),
};

const char *cause_name(cause value)
{
    static const char *const NAMES[] = {"unknown", "compute", "host"};
    return NAMES[value];
}

int64_t verdict_total_ns(const verdict *self, int64_t per_step_ns)
{
    return mf_scaled_ns(per_step_ns, (double)self->step_count);
}

static bool is_in_experts(const verdict *self)
{
    const int64_t experts_ns = excess_ns(self, MEASURE_EXPERTS);
    const double share = mf_ratio(experts_ns, excess_ns(self, MEASURE_COMPUTE));
    if (self->peers_ns[MEASURE_STEADY] == 0)
        return share >= MIN_EXPERT_SHARE_ALONE;
    const double steady_growth =
        mf_ratio(excess_ns(self, MEASURE_STEADY), self->peers_ns[MEASURE_STEADY]);
    return share >= MIN_EXPERT_SHARE &&
           steady_growth <=
               MAX_STEADY_GROWTH * mf_ratio(experts_ns, MF_MAX(self->peers_ns[MEASURE_EXPERTS], 1));
}

static void conclude(verdict *self, bool knows_compute)
{
    self->is_slow = self->has_peers && excess_ns(self, MEASURE_OWN) > self->threshold_ns;
    const bool is_compute = excess_ns(self, MEASURE_COMPUTE) >= excess_ns(self, MEASURE_FREE);
    self->cause = !knows_compute ? CAUSE_UNKNOWN : is_compute ? CAUSE_COMPUTE : CAUSE_HOST;
    self->is_in_experts = is_in_experts(self);
    /* On devices that hardly work and never communicate, more Free is a longer capture. */
    if (self->cause != CAUSE_COMPUTE && self->value_ns[MEASURE_WAITING] == 0 &&
        self->peers_ns[MEASURE_WAITING] == 0 &&
        self->peers_ns[MEASURE_COMPUTE] < self->threshold_ns)
        self->is_slow = false;
}

static void put_verdict(mf_cell *cells, const verdict *self)
{
    cells[0] = mf_cell_int(self->value_ns[MEASURE_OWN]);
    cells[1] = mf_cell_int(self->has_peers ? excess_ns(self, MEASURE_OWN) : MF_NULL_INT);
    cells[2] = mf_cell_int(self->threshold_ns);
    cells[3] = mf_cell_int(self->is_slow);
    cells[4] = mf_cell_text(self->is_slow ? cause_name(self->cause) : NULL);
}

/* Steps that no peer has count only for a rank that shares none. */
static void add_step(verdict *total, const verdict *step)
{
    if (step->has_peers && !total->has_peers)
        *total = (verdict){.has_peers = true};
    if (step->has_peers != total->has_peers)
        return;
    total->step_count++;
    total->slow_step_count += step->is_slow;
    total->threshold_ns = mf_add_ns(total->threshold_ns, step->threshold_ns);
    for (size_t what = 0; what < MEASURE_COUNT; what++) {
        total->value_ns[what] = mf_add_ns(total->value_ns[what], step->value_ns[what]);
        total->peers_ns[what] = mf_add_ns(total->peers_ns[what], step->peers_ns[what]);
    }
}

static void judge_step(job *self, const peer_set *set, const uint32_t *rows, size_t count)
{
    mf_context *ctx = self->ctx;
    int64_t *sorted_ns = MF_NEW(ctx, int64_t, count * MEASURE_COUNT);
    for (size_t what = 0; what < MEASURE_COUNT; what++) {
        for (size_t i = 0; i < count; i++)
            sorted_ns[what * count + i] = set->samples.items[rows[i]].value_ns[what];
        mf_sort_ints(ctx, sorted_ns + what * count, count);
    }
    const int64_t length_ns = mf_quantile_sorted(sorted_ns + MEASURE_LENGTH * count, count, 0.5);
    for (size_t i = 0; i < count; i++) {
        const sample *next = &set->samples.items[rows[i]];
        verdict step = {.has_peers = count > 1,
                        .threshold_ns = mf_scaled_ns(length_ns, self->min_difference)};
        for (size_t what = 0; what < MEASURE_COUNT; what++) {
            step.value_ns[what] = step.peers_ns[what] = next->value_ns[what];
            if (count > 1)
                step.peers_ns[what] =
                    mf_median_of_others(sorted_ns + what * count, count, next->value_ns[what]);
        }
        conclude(&step, set->knows_compute);
        rank *member = &self->ranks.items[next->rank];
        add_step(&member->verdict, &step);
        mf_cell cells[7] = {mf_cell_int(member->worker.rank), mf_cell_int(next->step)};
        put_verdict(cells + 2, &step);
        mf_table_append(ctx, mf_table_create(ctx, &rank_steps_table), cells, MF_COUNT_OF(cells));
    }
    mf_free(ctx, sorted_ns);
}

static void finish_rank(job *self, rank *member, const peer_set *set)
{
    static const char *const BASES[] = {"steps", "exchanges", "shares"};
    verdict *total = &member->verdict;
    const double per_step = 1.0 / (double)total->step_count;
    total->threshold_ns = mf_scaled_ns(total->threshold_ns, per_step);
    for (size_t what = 0; what < MEASURE_COUNT; what++) {
        total->value_ns[what] = mf_scaled_ns(total->value_ns[what], per_step);
        total->peers_ns[what] = mf_scaled_ns(total->peers_ns[what], per_step);
    }
    total->basis = set->basis;
    self->compared_count += total->has_peers;
    conclude(total, set->knows_compute);
    mf_cell cells[15] = {mf_cell_int(member->worker.rank),
                         mf_cell_int(self->stages.items[member->worker.peer_set].number)};
    put_verdict(cells + 2, total);
    cells[7] = mf_cell_count(total->step_count);
    cells[8] = mf_cell_count(total->slow_step_count);
    for (int what = MEASURE_COMPUTE; what <= MEASURE_EXPERTS; what++) {
        const bool is_known = total->has_peers && set->knows_compute &&
                              (what != MEASURE_EXPERTS || total->peers_ns[what] > 0);
        cells[9 + what] = mf_cell_int(is_known ? excess_ns(total, (measure)what) : MF_NULL_INT);
    }
    cells[12] = mf_cell_str(member->worker.host);
    cells[13] = mf_cell_int(member->worker.device);
    cells[14] = mf_cell_text(BASES[set->basis]);
    mf_table_append(self->ctx, mf_table_create(self->ctx, &slow_ranks_table), cells,
                    MF_COUNT_OF(cells));
}

static void judge_set(job *self, peer_set *set, uint32_t number)
{
    mf_context *ctx = self->ctx;
    mf_groups steps = mf_groups_create(ctx, 1);
    uint32_t *step_of = MF_NEW(ctx, uint32_t, set->samples.count);
    for (size_t i = 0; i < set->samples.count; i++) {
        sample *next = &set->samples.items[i];
        int64_t *values_ns = next->value_ns;
        values_ns[MEASURE_OWN] = mf_add_ns(values_ns[MEASURE_COMPUTE], values_ns[MEASURE_FREE]);
        values_ns[MEASURE_WAITING] = MF_MAX(values_ns[MEASURE_LENGTH] - values_ns[MEASURE_OWN], 0);
        /* A team may reach into a stage that has been judged. */
        const bool is_judged = self->ranks.items[next->rank].peer_set != 0;
        step_of[i] = is_judged ? MF_NO_GROUP : mf_groups_add(&steps, MF_KEY(next->step));
    }
    mf_buckets buckets = mf_bucket_rows(ctx, step_of, set->samples.count, steps.count);
    for (size_t i = 0; i < buckets.count; i++)
        judge_step(self, set, mf_bucket(&buckets, i), mf_bucket_size(&buckets, i));
    for (size_t i = 0; i < set->samples.count; i++) {
        rank *member = &self->ranks.items[set->samples.items[i].rank];
        if (member->peer_set == 0) {
            member->peer_set = number;
            finish_rank(self, member, set);
        }
    }
    mf_buckets_release(ctx, &buckets);
    mf_free(ctx, step_of);
    mf_free(ctx, set->samples.items);
}

void judge_own_time(job *self)
{
    for (size_t i = 0; i < self->stages.count; i++) {
        const peer_sets sets = sample_stage(self, &self->stages.items[i]);
        for (size_t j = 0; j < sets.count; j++)
            judge_set(self, &sets.items[j], ++self->peer_set_count);
    }
    mf_table_sort(self->ctx, mf_table_create(self->ctx, &slow_ranks_table), "rank");
    mf_table_sort(self->ctx, mf_table_create(self->ctx, &rank_steps_table), "step,rank");
}
