/* Hot experts differ by layer, so the totals of ranks can even out while every layer waits. Each
 * MoE layer of each step is therefore judged on its own. */
#include "meetings.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>

/* A rank is hot in a layer when its experts take this much longer than the others'. Below
 * CERTAIN_SURPLUS it must also stand out from their scatter, as the largest of many always leads.
 */
#define MIN_SURPLUS 0.2
#define CERTAIN_SURPLUS 0.6
#define SIGMAS_BEYOND_CHANCE 1.2
/* A culprit is fixed when it is hot in this share of the imbalanced passes. */
#define FIXED_SHARE 0.8

#define GROUP_COLUMN MF_STR_COLUMN("group", "The ranks that share the experts.")
#define LAYER_COLUMN MF_INT_COLUMN("layer", "", "The layer within the step, from 0.")

const mf_table_decl layer_steps_table = {
    .name = "moe_layer_steps",
    .help = "The time of the expert matmuls across ranks, in each MoE layer of each step.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("step", "", "The step."), LAYER_COLUMN,
        MF_US_COLUMN("lost_us", "max_us less mean_us: what an even load would save."),
        MF_INT_COLUMN("last_rank", "",
                      "The rank that arrived last at the exchange after the experts."),
        MF_INT_COLUMN("busiest_rank", "", "The rank whose experts took longest."),
        MF_US_COLUMN("mean_us", "The experts' time, as the mean over the ranks."),
        MF_US_COLUMN("max_us", "The experts' time on the busiest rank."),
        MF_US_COLUMN("waited_us", "What a rank waited in that exchange, as the mean."),
        MF_INT_COLUMN("imbalanced", "", "1 when a rank's experts stand out from the others'."),
        GROUP_COLUMN),
};

const mf_table_decl layers_table = {
    .name = "moe_layers",
    .help = "The time that each MoE layer loses to uneven expert load, over all steps.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        LAYER_COLUMN,
        MF_US_COLUMN("lost_us", "The busiest rank's expert time less the mean, summed."),
        MF_INT_COLUMN("last_rank", "", "The rank that most often arrived last after the experts."),
        MF_INT_COLUMN("times_last", "", "How often it did."),
        MF_INT_COLUMN("passes", "", "The passes through the layer that were compared."),
        MF_INT_COLUMN("imbalanced_passes", "", "Those in which a rank's experts stood out."),
        MF_STR_COLUMN("culprit",
                      "fixed or rotating; once or none with fewer than two imbalanced passes."),
        MF_US_COLUMN("mean_us", "The experts' time in one pass, as the mean over the ranks."),
        GROUP_COLUMN),
};

typedef struct layer_sums {
    int64_t layer, lost_ns, mean_ns;
    size_t pass_count, imbalanced_count;
    size_t most_last_count, most_hot_count;
    uint32_t most_last;
} layer_sums;

typedef struct rank_counts {
    size_t last_count, hot_count;
} rank_counts;

typedef struct layer_judge {
    job *job;
    mf_str name;
    mf_groups layer_keys, count_keys; /* by layer; by its place and a rank */
    MF_VECTOR(layer_sums) layers;
    MF_VECTOR(rank_counts) counts;
    /* Of the pass in hand. */
    const attendee **present;
    int64_t *loads_ns, *sorted_ns;
    size_t count;
} layer_judge;

static rank_counts *counts_of(layer_judge *self, const layer_sums *layer, uint32_t rank_index)
{
    const uint32_t place =
        mf_groups_add(&self->count_keys, MF_KEY(layer - self->layers.items, rank_index));
    return place < self->counts.count ? &self->counts.items[place]
                                      : MF_PUSH(self->job->ctx, &self->counts);
}

/* A slow device is slow in its experts too, which is no fault of the routing. */
static int64_t load_ns(const job *owner, const attendee *who)
{
    const verdict *of = &owner->ranks.items[who->series->of.worker].verdict;
    const int64_t time_ns = attendee_value(who, CALL_EXPERTS);
    if (!of->is_slow || of->cause != CAUSE_COMPUTE || of->is_in_experts ||
        excess_ns(of, MEASURE_EXPERTS) <= 0)
        return time_ns;
    return mf_scaled_ns(time_ns,
                        mf_ratio(of->peers_ns[MEASURE_EXPERTS], of->value_ns[MEASURE_EXPERTS]));
}

/* False unless experts ran before the exchange on at least half of its ranks. A capture's first
 * exchange may have lost some of them. */
static bool gather_pass(layer_judge *self, const meetings *meeting)
{
    size_t working_count = 0;
    self->count = 0;
    for (const attendee *at = meeting->attendees; at < meeting->attendees + meeting->attendee_count;
         at++) {
        if (!(at->series->of.flags & MF_EXCHANGE_MAIN) || at->exchange == 0)
            continue;
        const int64_t kernel_count = attendee_value(at, CALL_EXPERT_KERNELS);
        /* Where work overlaps, other kernels than the peers' may lie before the exchange. */
        if (self->count > 0 &&
            (at->series->of.flags | self->present[0]->series->of.flags) & MF_EXCHANGE_OVERLAPS &&
            kernel_count != attendee_value(self->present[0], CALL_EXPERT_KERNELS))
            return false;
        if (!(self->job->ranks.items[at->series->of.worker].flags & MF_CAPTURE_HAS_KERNELS))
            continue;
        working_count += kernel_count > 0;
        self->present[self->count] = at;
        self->sorted_ns[self->count] = self->loads_ns[self->count] = load_ns(self->job, at);
        self->count++;
    }
    return self->count > 1 && 2 * working_count >= self->count;
}

/* Returns whether any rank is hot. */
static bool find_hot_ranks(layer_judge *self, layer_sums *layer)
{
    mf_context *ctx = self->job->ctx;
    mf_sort_ints(ctx, self->sorted_ns, self->count);
    const double sigma_ns =
        self->count > 4 ? (double)mf_robust_sigma(ctx, self->sorted_ns, self->count) : 0;
    const double scatter_ns =
        sigma_ns * (sqrt(2 * log((double)self->count)) + SIGMAS_BEYOND_CHANCE);
    bool has_hot_rank = false;
    for (size_t i = 0; i < self->count; i++) {
        const int64_t usual_ns =
            mf_median_of_others(self->sorted_ns, self->count, self->loads_ns[i]);
        const int64_t surplus_ns = mf_length_ns(usual_ns, self->loads_ns[i]);
        const double surplus = mf_ratio(surplus_ns, MF_MAX(usual_ns, 1));
        if (surplus < MIN_SURPLUS || (surplus < CERTAIN_SURPLUS && (double)surplus_ns < scatter_ns))
            continue;
        const uint32_t index = self->present[i]->series->of.worker;
        const size_t hot_count = ++counts_of(self, layer, index)->hot_count;
        layer->most_hot_count = MF_MAX(layer->most_hot_count, hot_count);
        has_hot_rank = true;
    }
    return has_hot_rank;
}

static void judge_pass(layer_judge *self, const meetings *meeting, const attendee *witness)
{
    job *owner = self->job;
    mf_context *ctx = owner->ctx;
    int64_t number = attendee_value(witness, CALL_LAYER);
    for (size_t i = 0; i < self->count && number == MF_NULL_INT; i++)
        number = attendee_value(self->present[i], CALL_LAYER);
    const uint32_t place = mf_groups_add(&self->layer_keys, &number);
    if (place >= self->layers.count)
        MF_PUSH(ctx, &self->layers)->layer = number;
    layer_sums *layer = &self->layers.items[place];

    const attendee *last = meeting_last(meeting);
    const attendee *busiest = self->present[0];
    int64_t experts_ns = 0;
    int64_t durations_ns = 0;
    for (size_t i = 0; i < self->count; i++) {
        const int64_t own_ns = attendee_value(self->present[i], CALL_EXPERTS);
        experts_ns = mf_add_ns(experts_ns, own_ns);
        durations_ns = mf_add_ns(durations_ns, attendee_value(self->present[i], CALL_DURATION));
        busiest = own_ns > attendee_value(busiest, CALL_EXPERTS) ? self->present[i] : busiest;
    }
    const int64_t mean_ns = experts_ns / (int64_t)MF_MAX(self->count, 1);
    const int64_t max_ns = attendee_value(busiest, CALL_EXPERTS);
    const bool is_imbalanced = find_hot_ranks(self, layer);
    const size_t last_count = ++counts_of(self, layer, last->series->of.worker)->last_count;
    if (last_count > layer->most_last_count) {
        layer->most_last_count = last_count;
        layer->most_last = last->series->of.worker;
    }
    layer->pass_count++;
    layer->imbalanced_count += is_imbalanced;
    layer->lost_ns = mf_add_ns(layer->lost_ns, max_ns - mean_ns);
    layer->mean_ns = mf_add_ns(layer->mean_ns, mean_ns);
    const int64_t step = attendee_value(witness, CALL_STEP);
    MF_APPEND(
        ctx, mf_table_create(ctx, &layer_steps_table), mf_cell_int(step), mf_cell_int(number),
        mf_cell_int(max_ns - mean_ns),
        mf_cell_int(owner->ranks.items[last->series->of.worker].worker.rank),
        mf_cell_int(owner->ranks.items[busiest->series->of.worker].worker.rank),
        mf_cell_int(mean_ns), mf_cell_int(max_ns),
        mf_cell_int(durations_ns / (int64_t)self->count - attendee_value(last, CALL_DURATION)),
        mf_cell_int(is_imbalanced), mf_cell_str(self->name));
}

static void write_layers(const layer_judge *self)
{
    mf_context *ctx = self->job->ctx;
    for (const layer_sums *at = self->layers.items; at < self->layers.items + self->layers.count;
         at++) {
        const bool is_fixed =
            (double)at->most_hot_count >= FIXED_SHARE * (double)at->imbalanced_count;
        const char *pattern = at->imbalanced_count == 0   ? "none"
                              : at->imbalanced_count == 1 ? "once"
                              : is_fixed                  ? "fixed"
                                                          : "rotating";
        MF_APPEND(ctx, mf_table_create(ctx, &layers_table), mf_cell_int(at->layer),
                  mf_cell_int(at->lost_ns),
                  mf_cell_int(self->job->ranks.items[at->most_last].worker.rank),
                  mf_cell_count(at->most_last_count), mf_cell_count(at->pass_count),
                  mf_cell_count(at->imbalanced_count), mf_cell_text(pattern),
                  mf_cell_int(at->mean_ns / (int64_t)at->pass_count), mf_cell_str(self->name));
    }
}

/* `teams` have the same ranks, and are those of one expert group in its profiling cycles. */
static void judge_teams(job *owner, const indexes *ranks, const indexes *teams)
{
    mf_context *ctx = owner->ctx;
    layer_judge self = {.job = owner,

                        .name = mf_intern(ctx, rank_list_text(owner, ranks)),
                        .layer_keys = mf_groups_create(ctx, 1),
                        .count_keys = mf_groups_create(ctx, 2),
                        .present = MF_NEW(ctx, const attendee *, ranks->count),
                        .loads_ns = MF_NEW(ctx, int64_t, ranks->count),
                        .sorted_ns = MF_NEW(ctx, int64_t, ranks->count)};
    for (size_t i = 0; i < teams->count; i++) {
        const mf_team *team = &owner->model.teams.items[teams->items[i]];
        for (meetings it = meetings_of(owner, team); meetings_next(&it);) {
            const attendee *witness = meeting_witness(&it);
            if (witness && gather_pass(&self, &it))
                judge_pass(&self, &it, witness);
        }
    }
    write_layers(&self);
    mf_groups_release(&self.count_keys);
    mf_free(ctx, self.counts.items);
    owner->has_layers |= self.layers.count > 0;
}

void judge_layers(job *self)
{
    mf_context *ctx = self->ctx;
    const size_t team_count = self->model.teams.count;
    indexes *ranks = MF_NEW(ctx, indexes, team_count);
    for (uint32_t i = 0; i < self->ranks.count; i++) {
        const indexes *own = &self->ranks.items[i].main_series;
        for (size_t j = 0; j < own->count; j++) {
            const uint32_t team = self->series[own->items[j]].of.team;
            if (team != MF_NO_GROUP)
                *MF_PUSH(ctx, &ranks[team]) = i;
        }
    }
    mf_groups keys = mf_groups_create(ctx, 2);
    indexes *teams = MF_NEW(ctx, indexes, team_count);
    for (uint32_t i = 0; i < team_count; i++) {
        if (ranks[i].count < 2)
            continue;
        const uint64_t hash = mf_hash_bytes(ranks[i].items, ranks[i].count * sizeof(uint32_t), 0);
        indexes *alike =
            &teams[mf_groups_add(&keys, MF_KEY((int64_t)hash, (int64_t)ranks[i].count))];
        *MF_PUSH(ctx, alike) = i;
    }
    for (size_t i = 0; i < keys.count; i++)
        judge_teams(self, &ranks[teams[i].items[0]], &teams[i]);
    if (self->has_layers) {
        mf_table_sort(ctx, mf_table_create(ctx, &layer_steps_table), "step,layer");
        mf_table_sort(ctx, mf_table_create(ctx, &layers_table), "layer");
    }
}
