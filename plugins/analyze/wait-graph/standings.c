#include "standings.h"
#include "core_loads.h"

#include <math.h>

#define MIN_OUTLIER_EXCESS 0.2
/* Standard errors by which a steady excess must clear zero. */
#define MIN_STANDARD_ERRORS 3.0
/* One worker is the culprit when it has this share of all excess that stands out. */
#define FIXED_SHARE 0.75
#define MIN_HOT_ROUND_SHARE 0.35
#define MAX_STEADY_GROWTH 0.35
#define MIN_EXPERT_SHARE 0.5
#define MIN_EXPERT_SHARE_ALONE 0.75 /* when no other kernel is known */

bool is_in_experts(const int64_t *own_ns, const int64_t *peers_ns)
{
    const int64_t experts_ns = mf_length_ns(peers_ns[WORK_EXPERTS], own_ns[WORK_EXPERTS]);
    const double share = mf_ratio(experts_ns, excess_of(own_ns, peers_ns));
    if (peers_ns[WORK_STEADY] == 0)
        return share >= MIN_EXPERT_SHARE_ALONE;
    const double steady_growth =
        mf_ratio(mf_length_ns(peers_ns[WORK_STEADY], own_ns[WORK_STEADY]), peers_ns[WORK_STEADY]);
    return share >= MIN_EXPERT_SHARE &&
           steady_growth <=
               MAX_STEADY_GROWTH * mf_ratio(experts_ns, MF_MAX(peers_ns[WORK_EXPERTS], 1));
}

double size_in_step(const comparison *by, const cell *own)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < mf_bucket_size(&by->slices, own->slice) && least > 0; i++)
        least = MF_MIN(least, by->cells.items[mf_bucket(&by->slices, own->slice)[i]].elements);
    return least > 0 ? mf_ratio(own->elements, least) : NAN;
}

bool stands_out(const comparison *by, const cell *own, bool in_experts)
{
    const int64_t own_ns = in_experts ? own->own_ns[WORK_EXPERTS] : compute_ns(own->own_ns);
    const int64_t peers_ns = in_experts ? own->peers_ns[WORK_EXPERTS] : compute_ns(own->peers_ns);
    return is_compared(by, own) &&
           mf_ratio(mf_length_ns(peers_ns, own_ns), MF_MAX(peers_ns, 1)) >= MIN_OUTLIER_EXCESS;
}

/* Outside the experts, whose load comes from all ranks. */
static int64_t dense_excess_of(const int64_t *own_ns, const int64_t *peers_ns)
{
    return mf_length_ns(mf_length_ns(peers_ns[WORK_EXPERTS], own_ns[WORK_EXPERTS]),
                        excess_of(own_ns, peers_ns));
}

static void add_cell(const comparison *by, uint32_t index, standing *sum)
{
    const cell *own = &by->cells.items[index];
    const int64_t excess_ns = excess_of(own->own_ns, own->peers_ns);
    if (sum->cell_count++ == 0 || excess_ns > excess_of(by->cells.items[sum->worst_cell].own_ns,
                                                        by->cells.items[sum->worst_cell].peers_ns))
        sum->worst_cell = index;
    for (size_t work = 0; work < WORK_CLASS_COUNT; work++) {
        sum->own_ns[work] = mf_add_ns(sum->own_ns[work], own->own_ns[work]);
        sum->peers_ns[work] = mf_add_ns(sum->peers_ns[work], own->peers_ns[work]);
    }
    sum->time_ns = mf_add_ns(sum->time_ns, mf_length_ns(own->time.start_ns, own->time.end_ns));
    sum->excess_squares += (double)excess_ns * (double)excess_ns;
    const double dense_ns = (double)dense_excess_of(own->own_ns, own->peers_ns);
    sum->dense_squares += dense_ns * dense_ns;
    if (stands_out(by, own, false)) {
        sum->outlier_count++;
        sum->outlier_ns = mf_add_ns(sum->outlier_ns, excess_ns);
    }
}

typedef struct size_sum {
    double weighted, weight;
} size_sum;

static double mean_of(size_sum sum)
{
    return sum.weight > 0 ? sum.weighted / sum.weight : NAN;
}

typedef struct size_ratios {
    double experts, others;
} size_ratios;

/* Each operator's size, by that column, against the mean of the peers, weighted by its time. It
 * counts for each step, since captures may differ in length. Inferred steps leave out another part
 * of each capture, so there it counts for each run. */
static size_ratios compare_sizes(const judge *self, uint32_t worker, const char *column)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const mf_table *table = mf_table_find(ctx, work_table.name);
    const size_t count = table ? table->row_count : 0;
    const mf_str *stages = mf_find_strs(table, "stage"), *ops = mf_find_strs(table, "op");
    const int64_t *elements = mf_find_ints(table, column),
                  *times_ns = mf_find_ints(table, "time_ns"), *runs = mf_find_ints(table, "count");
    const mf_str optimizer = mf_intern(ctx, "optimizer"); /* the tokens do not reach it */
    mf_groups keys = mf_groups_create(ctx, 2);
    size_sum(*sizes)[2] = mf_alloc(ctx, count, sizeof *sizes); /* the peers', then its own */
    int64_t *own_times_ns = MF_NEW(ctx, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        const uint32_t capture = capture_of_row(job, table, row);
        const uint32_t other = capture == NONE ? NONE : job->job.captures.items[capture].worker;
        if (other == NONE ||
            job->job.workers.items[other].peer_set != job->job.workers.items[worker].peer_set ||
            elements[row] == MF_NULL_INT || stages[row] == optimizer)
            continue;
        const uint32_t key = mf_groups_add(&keys, MF_KEY(stages[row], ops[row]));
        size_sum *sum = &sizes[key][other == worker];
        sum->weighted += (double)elements[row];
        const bool has_marks =
            job->step_counts[capture] > 0 &&
            !(job->job.captures.items[capture].flags & MF_CAPTURE_INFERRED_STEPS);
        sum->weight += (double)(has_marks ? job->step_counts[capture] : runs[row]);
        own_times_ns[key] = mf_add_ns(own_times_ns[key], other == worker ? times_ns[row] : 0);
    }
    size_sum ratios[2] = {0};
    for (size_t key = 0; key < keys.count; key++) {
        const double ratio = mean_of(sizes[key][1]) / mean_of(sizes[key][0]);
        size_sum *sum =
            &ratios[work_of_stage(job, (mf_str)*mf_groups_key(&keys, key)) == WORK_EXPERTS];
        if (isfinite(ratio) && work_of_stage(job, (mf_str)*mf_groups_key(&keys, key)) != WORK_OTHER)
            *sum = (size_sum){sum->weighted + ratio * (double)own_times_ns[key],
                              sum->weight + (double)own_times_ns[key]};
    }
    mf_groups_release(&keys);
    mf_free(ctx, sizes);
    mf_free(ctx, own_times_ns);
    return (size_ratios){mean_of(ratios[1]), mean_of(ratios[0])};
}

/* A graph's kernels have no shapes, but they have grids. Equal grids prove nothing, since many
 * kernels fill the device whatever their input. */
static void find_sizes(const judge *self, uint32_t worker, standing *of)
{
    const size_ratios shapes = compare_sizes(self, worker, "elements");
    const double grids = compare_sizes(self, worker, "blocks").others;
    of->is_sized_by_grids = !(shapes.others >= MIN_LARGER_SIZE) && grids >= MIN_LARGER_SIZE;
    of->other_size = of->is_sized_by_grids ? grids : shapes.others;
    of->expert_size = shapes.experts;
}

static bool is_steady(const standing *of, int64_t excess_ns, double squares)
{
    const double count = (double)of->cell_count;
    const double mean = (double)excess_ns / count;
    const double variance = MF_MAX(squares / count - mean * mean, 0);
    return mean * mean * MF_MAX(count - 1, 1) >=
           MIN_STANDARD_ERRORS * MIN_STANDARD_ERRORS * variance;
}

static reason reason_of(const standing *of)
{
    if (of->other_size >= MIN_LARGER_SIZE)
        return REASON_MORE_WORK;
    if (isnan(of->expert_size) ? is_in_experts(of->own_ns, of->peers_ns)
                               : of->expert_size >= MIN_LARGER_SIZE)
        return REASON_HOT_EXPERTS;
    return REASON_SLOW_WORKER;
}

static mf_buckets cells_by_worker(const judge *self, const comparison *by)
{
    uint32_t *workers = MF_NEW(self->ctx, uint32_t, by->cells.count);
    for (size_t i = 0; i < by->cells.count; i++)
        workers[i] = by->cells.items[i].worker;
    const mf_buckets found =
        mf_bucket_rows(self->ctx, workers, by->cells.count, self->graph->job.workers.count);
    mf_free(self->ctx, workers);
    return found;
}

/* A rank whose experts were hot in a few rounds has only had more turns than its peers. */
static bool is_hot_throughout(const comparison *rounds, const mf_buckets *by_worker,
                              uint32_t worker, const standing *of)
{
    const uint32_t *first = mf_bucket(by_worker, worker);
    const uint32_t *end = first + mf_bucket_size(by_worker, worker);
    int64_t count = 0, hot_count = 0;
    for (const uint32_t *index = first; index < end; index++)
        count += rounds->cells.items[*index].peers_ns[WORK_EXPERTS] > 0;
    const int64_t mean_ns =
        mf_length_ns(of->peers_ns[WORK_EXPERTS], of->own_ns[WORK_EXPERTS]) / MF_MAX(count, 1);
    for (const uint32_t *index = first; index < end; index++) {
        const cell *at = &rounds->cells.items[*index];
        hot_count +=
            mf_length_ns(at->peers_ns[WORK_EXPERTS], at->own_ns[WORK_EXPERTS]) >= mean_ns / 2;
    }
    return (double)hot_count >= MIN_HOT_ROUND_SHARE * (double)count;
}

standing *find_standings(const judge *self)
{
    enum { MAX_EXAMINED = 64 };
    const comparison *by = coarse_of(self);
    const size_t count = self->graph->job.workers.count;
    standing *all = MF_NEW(self->ctx, standing, count);
    mf_buckets rounds = cells_by_worker(self, &self->rounds);
    core_load *loads = find_core_loads(self);
    int64_t outlier_ns = 0;
    for (uint32_t i = 0; i < by->cells.count; i++) {
        if (is_compared(by, &by->cells.items[i]))
            add_cell(by, i, &all[by->cells.items[i].worker]);
    }
    for (size_t worker = 0; worker < count; worker++)
        outlier_ns = mf_add_ns(outlier_ns, all[worker].outlier_ns);
    for (uint32_t worker = 0, examined_count = 0; worker < count; worker++) {
        standing *own = &all[worker];
        own->expert_size = own->other_size = NAN;
        const int64_t excess_ns = excess_of(own->own_ns, own->peers_ns),
                      dense_ns = dense_excess_of(own->own_ns, own->peers_ns);
        const bool is_fixed =
            own->outlier_count > 1 && mf_ratio(own->outlier_ns, outlier_ns) >= FIXED_SHARE;
        const bool computes_longer = is_worth_telling(self, excess_ns, own->time_ns) &&
                                     (is_fixed || is_steady(own, excess_ns, own->excess_squares));
        const bool is_dense_longer = is_worth_telling(self, dense_ns, own->time_ns) &&
                                     is_steady(own, dense_ns, own->dense_squares);
        own->slowdown = mf_ratio(compute_ns(own->own_ns), compute_ns(own->peers_ns));
        const double core_slowdown =
            own->cell_count > 0 ? pace_of(self, loads, worker).slowdown : 1;
        if (!computes_longer && !is_dense_longer && core_slowdown < MAX_CHANCE_SLOWDOWN)
            continue;
        if (examined_count++ < MAX_EXAMINED)
            find_sizes(self, worker, own);
        /* Where the compute as a whole does not show it, the shapes must agree. */
        if (computes_longer)
            own->reason = reason_of(own);
        else if (own->other_size >= MIN_LARGER_SIZE)
            own->reason = is_dense_longer ? REASON_MORE_WORK : REASON_NONE;
        else if (core_slowdown >= MAX_CHANCE_SLOWDOWN && !(own->expert_size >= MIN_LARGER_SIZE))
            own->reason = REASON_SLOW_WORKER;
        own->slowdown = MF_MAX(own->slowdown, core_slowdown);
        if (own->reason == REASON_HOT_EXPERTS && !is_fixed &&
            !is_hot_throughout(&self->rounds, &rounds, worker, own))
            own->reason = REASON_NONE;
    }
    mf_free(self->ctx, loads);
    mf_buckets_release(self->ctx, &rounds);
    return all;
}
