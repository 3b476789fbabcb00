/* The fast and slow lists of the slow-card tool: k standard deviations from the mean of the peers,
 * in computing or in communication. A difference must also matter against the step time. */
#include "samples.h"

#include <math.h>

enum { COMPUTING, COMMUNICATION, METRIC_COUNT };
/* The signs are those of the surplus in own time. */
enum { FAST = -1, NORMAL = 0, SLOW = 1 };

const mf_table_decl speeds_table = {
    .name = "rank_speeds",
    .help = "Which ranks are fast or slow, and each rank's distance from the mean of its peers.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank."), MF_INT_COLUMN("stage", "", "Its pipeline stage."),
        MF_INT_COLUMN("device", "", "The device's id on its host."),
        MF_STR_COLUMN("speed", "slow, fast or normal."),
        MF_INT_COLUMN("steps", "", "The steps that the means are of."),
        MF_US_COLUMN("computing_us", "The mean of Computing, without fused communication."),
        MF_US_COLUMN("computing_std_us", "Its sample deviation over the steps."),
        MF_REAL_COLUMN("computing_pct", "%", "Its distance from the mean of the stage."),
        MF_REAL_COLUMN("computing_sigmas", "",
                       "That distance in standard deviations of the stage."),
        MF_STR_COLUMN("by_computing", "slow for more computing, fast for less."),
        MF_US_COLUMN("communication_us", "The mean of Communication, with fused communication."),
        MF_US_COLUMN("communication_std_us", "Its sample deviation over the steps."),
        MF_REAL_COLUMN("communication_pct", "%", "Its distance from the mean of the stage."),
        MF_REAL_COLUMN("communication_sigmas", "",
                       "That distance in standard deviations of the stage."),
        MF_STR_COLUMN("by_communication",
                      "slow for less communication, since it waits least; fast for more.")),
};

const mf_table_decl speed_summary_table = {
    .name = "rank_speed_summary",
    .help = "The fast and slow lists, and the figures that decide them.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("item", "What the row tells."),
                          MF_STR_COLUMN("value", "Ranks, or a figure."),
                          MF_STR_COLUMN("status", "normal or abnormal.")),
};

typedef struct moments {
    double count, mean, squares;
} moments;

static void moments_add(moments *self, int64_t value)
{
    const double step = (double)value - self->mean;
    self->mean += step / ++self->count;
    self->squares += step * ((double)value - self->mean);
}

static double sigma_of(const moments *self)
{
    return self->count > 1 ? sqrt(self->squares / (self->count - 1)) : NAN;
}

static int64_t rounded_ns(double time_ns)
{
    return isnan(time_ns) ? MF_NULL_INT : mf_scaled_ns(1, time_ns);
}

static double hundredths(double value)
{
    return isfinite(value) ? round(100 * value) / 100 + 0.0 : NAN;
}

/* Steps that are not comparable as they are give way to the means that own time was judged on. */
static moments over_steps(const rank *member, int metric)
{
    const verdict *of = &member->verdict;
    moments found = {0};
    if (metric == COMPUTING && of->cause == CAUSE_UNKNOWN)
        return found;
    if (of->basis != BASIS_STEPS) {
        moments_add(&found, of->value_ns[metric == COMPUTING ? MEASURE_COMPUTE : MEASURE_WAITING]);
        return found;
    }
    const mf_step_part part = metric == COMPUTING ? MF_PART_COMPUTE : MF_PART_COMMUNICATION;
    for (size_t i = 0; i < member->steps.count; i++)
        moments_add(&found, member->steps.items[i].parts_ns[part]);
    return found;
}

typedef struct lister {
    job *job;
    double sigma_count;
    indexes lists[METRIC_COUNT + 1][2]; /* by metric, then overall; slow, then fast */
    mf_texts figures;                   /* an item, then its value */
} lister;

static const char *speed_name(int speed)
{
    return speed == SLOW ? "slow" : speed == FAST ? "fast" : "normal";
}

static void add_figure(lister *self, const indexes *peers, const char *item, double time_ns)
{
    mf_context *ctx = self->job->ctx;
    if (self->job->peer_set_count > 1)
        item = mf_tr(ctx, "%s, ranks %s", item, rank_list_text(self->job, peers));
    *MF_PUSH(ctx, &self->figures) = item;
    *MF_PUSH(ctx, &self->figures) = mf_format(ctx, "%.3f", time_ns / 1000);
}

static int list_rank(lister *self, size_t list, uint32_t index, int speed)
{
    if (speed != NORMAL)
        *MF_PUSH(self->job->ctx, &self->lists[list][speed == FAST]) = index;
    return speed;
}

/* Fills the metric's five columns from `first_row` on, and its verdict for each peer. */
static void judge_metric(lister *self, const indexes *peers, int metric, size_t first_row,
                         int *speeds)
{
    mf_context *ctx = self->job->ctx;
    const mf_table *table = mf_table_create(ctx, &speeds_table);
    const mf_column *out =
        mf_column_find(table, metric == COMPUTING ? "computing_us" : "communication_us");
    int64_t *sorted_ns = MF_NEW(ctx, int64_t, peers->count);
    moments all = {0};
    for (size_t i = 0; i < peers->count; i++) {
        const moments own = over_steps(&self->job->ranks.items[peers->items[i]], metric);
        if (own.count == 0)
            return;
        sorted_ns[i] = out[0].ints[first_row + i] = rounded_ns(own.mean);
        out[1].ints[first_row + i] = rounded_ns(sigma_of(&own));
        moments_add(&all, sorted_ns[i]);
    }
    if (peers->count < 2)
        return;
    mf_sort_ints(ctx, sorted_ns, peers->count);
    for (size_t i = 0, row = first_row; i < peers->count; i++, row++) {
        const int64_t own_ns = out[0].ints[row];
        const double distance_ns = (double)own_ns - all.mean;
        const int sign = distance_ns > 0 ? 1 : -1;
        const int64_t gap_ns =
            sign * mf_length_ns(mf_median_of_others(sorted_ns, peers->count, own_ns), own_ns);
        if (fabs(distance_ns) > self->sigma_count * sigma_of(&all) &&
            gap_ns > self->job->ranks.items[peers->items[i]].verdict.threshold_ns)
            speeds[i] = list_rank(self, (size_t)metric, peers->items[i],
                                  metric == COMPUTING ? sign : -sign);
        out[2].reals[row] = hundredths(100 * distance_ns / all.mean);
        out[3].reals[row] = hundredths(distance_ns / sigma_of(&all));
        out[4].strs[row] = mf_intern(ctx, speed_name(speeds[i]));
    }
    const bool is_computing = metric == COMPUTING;
    add_figure(self, peers,
               is_computing ? mf_tr(ctx, "Mean of computing (us)")
                            : mf_tr(ctx, "Mean of communication (us)"),
               all.mean);
    add_figure(self, peers,
               is_computing ? mf_tr(ctx, "Standard deviation of computing (us)")
                            : mf_tr(ctx, "Standard deviation of communication (us)"),
               sigma_of(&all));
}

static void judge_peers(lister *self, const indexes *peers)
{
    const job *owner = self->job;
    mf_context *ctx = owner->ctx;
    mf_table *table = mf_table_create(ctx, &speeds_table);
    const size_t first_row = table->row_count;
    for (size_t i = 0; i < peers->count; i++) {
        const rank *member = &owner->ranks.items[peers->items[i]];
        MF_APPEND(ctx, table, mf_cell_int(member->worker.rank),
                  mf_cell_int(owner->stages.items[member->worker.peer_set].number),
                  mf_cell_int(member->worker.device), mf_cell_text(NULL),
                  mf_cell_count(member->steps.count));
    }
    int *speeds = MF_NEW(ctx, int, METRIC_COUNT * peers->count);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        judge_metric(self, peers, metric, first_row, speeds + (size_t)metric * peers->count);
    for (size_t i = 0; i < peers->count && peers->count > 1; i++) {
        const verdict *of = &owner->ranks.items[peers->items[i]].verdict;
        int speed = MF_COMPARE(speeds[i] + speeds[peers->count + i], 0);
        /* Own time settles a rank that one metric calls slow and the other fast. */
        if (speed == NORMAL && speeds[i] != NORMAL)
            speed = excess_ns(of, MEASURE_OWN) > 0 ? SLOW : FAST;
        mf_column_find(table, "speed")->strs[first_row + i] =
            mf_intern(ctx, speed_name(list_rank(self, METRIC_COUNT, peers->items[i], speed)));
        if (i + 1 == peers->count)
            add_figure(self, peers, mf_tr(ctx, "Least difference that matters (us)"),
                       (double)of->threshold_ns);
    }
}

static void add_item(mf_context *ctx, const char *item, const char *value, const char *status)
{
    MF_APPEND(ctx, mf_table_create(ctx, &speed_summary_table), mf_cell_text(item),
              mf_cell_text(value), mf_cell_text(status));
}

static const char *whole_list_text(const job *owner, const indexes *ranks)
{
    mf_buffer text = mf_buffer_create(owner->ctx);
    for (size_t i = 0; i < ranks->count; i++)
        mf_put_list_item(&text,
                         mf_format(owner->ctx, "%lld",
                                   (long long)owner->ranks.items[ranks->items[i]].worker.rank));
    return ranks->count > 0 ? mf_buffer_text(&text) : mf_tr(owner->ctx, "none");
}

static void write_summary(const lister *self)
{
    mf_context *ctx = self->job->ctx;
    const indexes *overall = self->lists[METRIC_COUNT];
    const mf_level level = self->job->culprit_level;
    const bool is_uneven = overall[0].count + overall[1].count > 0 || level >= MF_MEDIUM;
    add_item(ctx, mf_tr(ctx, "Imbalance"),
             is_uneven         ? mf_tr(ctx, "yes")
             : level == MF_LOW ? mf_tr(ctx, "slight")
                               : mf_tr(ctx, "no"),
             is_uneven ? "abnormal" : "normal");
    const char *items[METRIC_COUNT + 1][2] = {
        {mf_tr(ctx, "Slow by computing"), mf_tr(ctx, "Fast by computing")},
        {mf_tr(ctx, "Slow by communication"), mf_tr(ctx, "Fast by communication")},
        {mf_tr(ctx, "Slow ranks"), mf_tr(ctx, "Fast ranks")}};
    static const size_t ORDER[] = {METRIC_COUNT, COMPUTING, COMMUNICATION};
    for (size_t i = 0; i < 2 * MF_COUNT_OF(ORDER); i++) {
        const indexes *list = &self->lists[ORDER[i / 2]][i % 2];
        add_item(ctx, items[ORDER[i / 2]][i % 2], whole_list_text(self->job, list),
                 list->count > 0 ? "abnormal" : "normal");
    }
    add_item(ctx, mf_tr(ctx, "Speed threshold (standard deviations)"),
             mf_format(ctx, "%g", self->sigma_count), NULL);
    for (size_t i = 0; i < self->figures.count; i += 2)
        add_item(ctx, self->figures.items[i], self->figures.items[i + 1], NULL);
    /* A culprit may be slow only in some steps, or by no total. "None" would deny its finding. */
    if (self->job->is_required && (overall[0].count > 0 || level < MF_MEDIUM))
        mf_note(ctx, "Slow ranks: %s. Fast ranks: %s.",
                overall[0].count > 0 ? rank_list_text(self->job, &overall[0]) : mf_tr(ctx, "none"),
                overall[1].count > 0 ? rank_list_text(self->job, &overall[1]) : mf_tr(ctx, "none"));
}

void list_speeds(job *self, double sigma_count)
{
    mf_context *ctx = self->ctx;
    lister state = {.job = self, .sigma_count = sigma_count};
    indexes *sets = MF_NEW(ctx, indexes, self->peer_set_count + 1);
    for (uint32_t i = 0; i < self->ranks.count; i++)
        *MF_PUSH(ctx, &sets[self->ranks.items[i].peer_set]) = i;
    for (size_t set = 1; set <= self->peer_set_count; set++) {
        if (sets[set].count > 0)
            judge_peers(&state, &sets[set]);
    }
    mf_table_sort(ctx, mf_table_create(ctx, &speeds_table), "rank");
    if (self->compared_count > 0)
        write_summary(&state);
    else
        add_item(ctx, mf_tr(ctx, "Imbalance"),
                 mf_tr(ctx, "unknown: no rank has a peer to be compared with"), NULL);
}
