/* The balance of every load under both placements, as tables. */
#include "study.h"
#include "tables.h"

#include <math.h>

/* The largest of some loads, of which those that are NaN were not recorded. */
typedef struct peak {
    int64_t place;
    double times_mean, total;
    size_t count;
} peak;

static const peak no_peak = {MF_NULL_INT, NAN};

/* Of `count` sums of `width` consecutive values. */
static peak find_peak(const double *values, size_t count, size_t width)
{
    peak found = no_peak;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < width; j++)
            sum += values[i * width + j];
        if (isnan(sum))
            continue;
        found.total += sum;
        found.count++;
        found.place = sum > largest ? (int64_t)i : found.place;
        largest = MF_MAX(largest, sum);
    }
    found.times_mean = found.total > 0 ? largest * (double)found.count / found.total : NAN;
    return found;
}

static uint32_t *count_copies(mf_context *ctx, const placement *placed, size_t layer,
                              size_t expert_count)
{
    uint32_t *copies = MF_NEW(ctx, uint32_t, expert_count);
    for (size_t slot = 0; slot < placed->slot_count; slot++)
        copies[placed->slots[layer * placed->slot_count + slot]]++;
    return copies;
}

static peak busiest_rank(mf_context *ctx, const load *of, size_t layer, const placement *placed)
{
    const uint32_t *slots = placed->slots + layer * placed->slot_count;
    uint32_t *copies = count_copies(ctx, placed, layer, of->expert_count);
    double *tokens = MF_NEW(ctx, double, placed->slot_count);
    for (size_t slot = 0; slot < placed->slot_count; slot++)
        tokens[slot] = of->tokens[layer * of->expert_count + slots[slot]] / copies[slots[slot]];
    const peak found =
        find_peak(tokens, placed->rank_count, placed->slot_count / placed->rank_count);
    mf_free(ctx, copies);
    mf_free(ctx, tokens);
    return found;
}

/* Counts by slot say what the ranks had, even where copies did not share evenly. */
static peak busiest_present_rank(const study *self, const load *of, size_t layer)
{
    const bool has_plan = self->plan.slots != NULL;
    if (of->recorded_rank_count > 1 && (!has_plan || of->rank_count == self->present.rank_count))
        return find_peak(of->slot_tokens + layer * of->slot_count, of->rank_count,
                         of->slot_count / of->rank_count);
    return has_plan ? busiest_rank(self->ctx, of, layer, &self->present) : no_peak;
}

static int64_t moves_in(const study *self, size_t layer)
{
    const placement *present = &self->present;
    if (!self->plan.slots || present->rank_count != self->shape.rank_count)
        return MF_NULL_INT;
    return (int64_t)count_moves(
        self->ctx, &self->shape, self->plan.slots + layer * self->plan.slot_count,
        present->slots + layer * present->slot_count, present->slot_count / present->rank_count);
}

/* Sums over layers. */
typedef struct balance {
    size_t layer_count;
    double imbalance, new_imbalance, expert_imbalance;
} balance;

static balance write_load(const study *self, const load *of)
{
    static const char *const uses[] = {
        [LOAD_REPORTED] = "reported", [LOAD_PLANNED] = "planned", [LOAD_HELD_OUT] = "held out"};
    mf_context *ctx = self->ctx;
    const mf_cell use = mf_cell_text(uses[self->plan.slots ? of->use : LOAD_REPORTED]);
    balance sum = {0};
    size_t expert_count = 0;
    for (size_t layer = 0; layer < of->layer_count; layer++) {
        const peak hottest = find_peak(of->tokens + layer * of->expert_count, of->expert_count, 1);
        expert_count = hottest.count;
        if (hottest.total == 0)
            continue;
        const peak now = busiest_present_rank(self, of, layer);
        const peak then = self->plan.slots && !is_partial(of)
                              ? busiest_rank(ctx, of, layer, &self->plan)
                              : no_peak;
        MF_APPEND(ctx, mf_table_create(ctx, &balance_table), mf_cell_text(of->name), use,
                  mf_cell_count(layer), mf_cell_real(now.times_mean), mf_cell_real(then.times_mean),
                  mf_cell_real(hottest.times_mean), mf_cell_int(now.place),
                  mf_cell_int(hottest.place), mf_cell_real(hottest.total),
                  mf_cell_int(moves_in(self, layer)));
        sum = (balance){sum.layer_count + 1, sum.imbalance + now.times_mean,
                        sum.new_imbalance + then.times_mean,
                        sum.expert_imbalance + hottest.times_mean};
    }
    const double count = sum.layer_count > 0 ? (double)sum.layer_count : NAN;
    MF_APPEND(ctx, mf_table_create(ctx, &loads_table), mf_cell_text(of->name), use,
              mf_cell_count(sum.layer_count), mf_cell_count(expert_count),
              mf_cell_real(sum.imbalance / count), mf_cell_real(sum.new_imbalance / count),
              mf_cell_real(sum.expert_imbalance / count));
    return sum;
}

static void write_experts_of(const study *self, size_t layer)
{
    mf_context *ctx = self->ctx;
    const size_t expert_count = self->basis.expert_count;
    const double *tokens = self->basis.tokens + layer * expert_count;
    const peak hottest = find_peak(tokens, expert_count, 1);
    const bool has_plan = self->plan.slots != NULL;
    const uint32_t *copies =
        has_plan ? count_copies(ctx, &self->present, layer, expert_count) : NULL;
    const uint32_t *new_copies =
        has_plan ? count_copies(ctx, &self->plan, layer, expert_count) : NULL;
    mf_table *heat = mf_table_create(ctx, &heat_table);
    mf_table *hot = mf_table_create(ctx, &hot_experts_table);
    for (size_t expert = 0; hottest.total > 0 && expert < expert_count; expert++) {
        const double times_mean = tokens[expert] * (double)hottest.count / hottest.total;
        if (!isnan(times_mean))
            MF_APPEND(ctx, heat, mf_cell_count(layer), mf_cell_count(expert),
                      mf_cell_real(times_mean));
        if (times_mean >= HOT_TIMES_MEAN)
            MF_APPEND(ctx, hot, mf_cell_count(layer), mf_cell_count(expert),
                      mf_cell_real(times_mean), mf_cell_real(tokens[expert]),
                      mf_cell_int(copies ? (int64_t)copies[expert] : MF_NULL_INT),
                      mf_cell_int(new_copies ? (int64_t)new_copies[expert] : MF_NULL_INT));
    }
}

static void write_plan(const study *self, const balance *judged, size_t held_out_count)
{
    mf_context *ctx = self->ctx;
    const bool has_same_ranks = self->present.rank_count == self->shape.rank_count;
    balance planned = {0};
    size_t layer_count = 0;
    int64_t move_count = 0;
    for (size_t layer = 0; layer < self->plan.layer_count; layer++) {
        const peak then = busiest_rank(ctx, &self->basis, layer, &self->plan);
        planned.layer_count += then.total > 0;
        planned.new_imbalance += then.total > 0 ? then.times_mean : 0;
        layer_count += !self->is_dense[layer];
        move_count += has_same_ranks && !self->is_dense[layer] ? moves_in(self, layer) : 0;
    }
    const double now = judged->imbalance / (double)judged->layer_count;
    const double then = judged->new_imbalance / (double)judged->layer_count;
    MF_APPEND(ctx, mf_table_create(ctx, &plan_table), mf_cell_count(self->shape.rank_count),
              mf_cell_count(self->plan.slot_count), mf_cell_count(self->shape.expert_count),
              mf_cell_count(self->shape.node_count), mf_cell_count(layer_count),
              mf_cell_text(self->present.name), mf_cell_count(self->present.rank_count),
              mf_cell_int(has_same_ranks ? move_count : MF_NULL_INT), mf_cell_count(held_out_count),
              mf_cell_real(now), mf_cell_real(then),
              mf_cell_real(planned.new_imbalance / (double)planned.layer_count));
    if (has_same_ranks)
        MF_APPEND(ctx, mf_table_create(ctx, &rebalance_table),
                  mf_cell_real(then < now && now > 1 ? fmax((then - 1) / (now - 1), 0) : 1));
}

void write_results(const study *self)
{
    balance sums[LOAD_HELD_OUT + 1] = {0};
    size_t held_out_count = 0;
    for (const load *each = self->loads.items; each < self->loads.items + self->loads.count;
         each++) {
        const balance own = write_load(self, each);
        sums[each->use].layer_count += own.layer_count;
        sums[each->use].imbalance += own.imbalance;
        sums[each->use].new_imbalance += own.new_imbalance;
        held_out_count += each->use == LOAD_HELD_OUT;
    }
    for (size_t layer = 0; layer < self->basis.layer_count; layer++)
        write_experts_of(self, layer);
    mf_table_sort(self->ctx, mf_table_create(self->ctx, &hot_experts_table), "-times_mean");
    if (self->plan.slots)
        write_plan(self, &sums[held_out_count > 0 ? LOAD_HELD_OUT : LOAD_PLANNED], held_out_count);
}
