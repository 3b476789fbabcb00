/* The lines of diff.csv: each part's value in every run, and whether it changed. */
#include "comparison.h"
#include "noise.h"

#include <math.h>
#include <stdlib.h>

/* Smaller changes count as none, however steady the runs. Without repeats the bar is higher. */
#define MIN_CHANGE 0.01
#define MIN_UNREPEATED_CHANGE 0.02
#define MIN_STALL_SHARE 0.1
/* Any two PyTorch programs share a few small kernels. */
#define LEAST_SHARED_BY_BOTH 0.03
#define LEAST_SHARED_BY_ONE 0.2

enum { MIN_UNITS_FOR_NOISE = 3 };

static const char *const HEADLINE_KEYS[][2] = {
    [UNIT_STEP] = {"step", "step_us"},           [UNIT_LAUNCH] = {"launch", "wall_us"},
    [UNIT_TRACE] = {"trace", "wall_us"},         [UNIT_KERNEL] = {"launch", "kernel_us"},
    [UNIT_OPERATOR] = {"operator", "elapse_us"}, [UNIT_SECOND] = {"all threads", "wait_us"}};

static int64_t *nulls_by_run(const comparison *self)
{
    int64_t *values = MF_NEW(self->ctx, int64_t, self->runs.count);
    for (size_t i = 0; i < self->runs.count; i++)
        values[i] = MF_NULL_INT;
    return values;
}

/* Valid until the next one is found. */
static measure *find_measure(comparison *self, measure wanted)
{
    const uint32_t index =
        mf_groups_add(&self->measure_keys, MF_KEY(wanted.table, wanted.key, wanted.metric));
    if (index == self->measures.count) {
        wanted.values = nulls_by_run(self);
        wanted.effects_ns = nulls_by_run(self);
        wanted.name = wanted.name ? wanted.name : wanted.key;
        *MF_PUSH(self->ctx, &self->measures) = wanted;
    }
    return &self->measures.items[index];
}

static measure *find_total(comparison *self, part kind, mf_str key, const char *metric)
{
    const mf_str table = mf_strs(self->ctx, self->run_rows, "table")[self->runs.items[0].row];
    return find_measure(self, (measure){kind, table, key, mf_intern(self->ctx, metric)});
}

static void add_share(int64_t *sum, int64_t value, double share)
{
    const int64_t more = share == 1 ? value : llround(MF_MIN(share * (double)value, 1e18));
    *sum = *sum == MF_NULL_INT ? more : mf_add_ns(*sum, more);
}

static void measure_totals(comparison *self)
{
    const mf_str key = mf_intern(self->ctx, HEADLINE_KEYS[self->per][0]);
    const char *metric = HEADLINE_KEYS[self->per][1];
    measure *headline = find_total(self, PART_TOTAL, key, metric);
    for (const load *at = self->loads.items; at < self->loads.items + self->loads.count; at++)
        add_share(&headline->values[at->run], at->mean_ns, at->share);
    if (self->workloads.count == 1 && has_samples(self->per))
        return;
    for (const load *at = self->loads.items; at < self->loads.items + self->loads.count; at++) {
        const mf_str name = (mf_str)mf_groups_key(&self->workloads, at->workload)[0];
        measure *time =
            find_total(self, has_samples(self->per) ? PART_WORKLOAD : PART_KERNEL, name, metric);
        if (self->per == UNIT_KERNEL)
            time->name = short_kernel_name(self->ctx, name);
        time->values[at->run] = at->mean_ns;
        time->has_effect = self->has_common_workload;
        add_share(&time->effects_ns[at->run], at->mean_ns, at->share);
        find_total(self, PART_COUNT, name, "count")->values[at->run] =
            count_per_unit(at->weight, 1);
    }
}

/* Phases are summed over ranks, so they are scaled to as many ranks as the first run has. */
static double rank_scale(const comparison *self, size_t owner)
{
    const int64_t *ranks = mf_ints(self->ctx, self->run_rows, "ranks");
    return mf_ratio(ranks[self->runs.items[0].row], ranks[self->runs.items[owner].row]);
}

static void measure_parts(comparison *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *parts = mf_table_find(ctx, PARTS_TABLE);
    for (size_t row = 0; parts && row < parts->row_count; row++) {
        const uint32_t owner = run_of_row(self, parts, row);
        const part kind = (part)mf_ints(ctx, parts, "part")[row];
        const bool is_of_ledger = kind == PART_CAUSE || kind == PART_CAUSE_DETAIL;
        if (owner == MF_NO_GROUP || (is_of_ledger && !compares_ledgers(self)))
            continue;
        double share = self->runs.items[owner].scale;
        const mf_str name = mf_strs(ctx, parts, "workload")[row];
        if (name != MF_NULL_STR) {
            const uint32_t workload = mf_groups_find(&self->workloads, MF_KEY(name));
            const uint32_t index = mf_groups_find(&self->load_keys, MF_KEY(owner, workload));
            share = index == MF_NO_GROUP ? 0 : self->loads.items[index].share;
        }
        if (share == 0)
            continue;
        measure *found = find_measure(self, (measure){kind, mf_strs(ctx, parts, "table")[row],
                                                      mf_strs(ctx, parts, "key")[row],
                                                      mf_strs(ctx, parts, "metric")[row],
                                                      mf_strs(ctx, parts, "name")[row]});
        add_share(&found->values[owner], mf_ints(ctx, parts, "value")[row],
                  found->kind == PART_PHASE ? share * rank_scale(self, owner) : share);
        const int64_t effect_ns = mf_ints(ctx, parts, "effect_ns")[row];
        found->may_wait |= mf_ints(ctx, parts, "may_wait")[row] == 1;
        found->has_effect = effect_ns != MF_NULL_INT;
        if (found->has_effect)
            add_share(&found->effects_ns[owner], effect_ns, share);
    }
}

typedef MF_VECTOR(int64_t) times;

/* By run: its compared units, each scaled from its workload's mean to the run's. */
static times *collect_units(const comparison *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *units = mf_table_get(ctx, UNITS_TABLE);
    times *by_run = MF_NEW(ctx, times, self->runs.count);
    for (size_t row = 0; row < units->row_count; row++) {
        const uint32_t owner = run_of_row(self, units, row);
        const uint32_t workload =
            mf_groups_find(&self->workloads, MF_KEY(mf_strs(ctx, units, "workload")[row]));
        const uint32_t index = mf_groups_find(&self->load_keys, MF_KEY(owner, workload));
        if (index == MF_NO_GROUP || self->loads.items[index].share == 0)
            continue;
        add_share(
            MF_PUSH(ctx, &by_run[owner]), mf_ints(ctx, units, "time_ns")[row],
            mf_ratio(self->measures.items[0].values[owner], self->loads.items[index].mean_ns));
    }
    return by_run;
}

static void measure_quantiles(comparison *self, const times *by_run)
{
    for (size_t i = 0; i < self->runs.count; i++) {
        if (by_run[i].count < MIN_UNITS_FOR_NOISE)
            return;
    }
    const mf_str key = self->measures.items[0].key;
    for (size_t i = 0; i < self->runs.count; i++) {
        mf_sort_ints(self->ctx, by_run[i].items, by_run[i].count);
        find_total(self, PART_TOTAL, key, "p50_us")->values[i] =
            mf_quantile_sorted(by_run[i].items, by_run[i].count, 0.5);
        find_total(self, PART_TOTAL, key, "p99_us")->values[i] =
            mf_quantile_sorted(by_run[i].items, by_run[i].count, 0.99);
    }
}

static change judge(const measure *self, sample before, sample after)
{
    const double least = self->noise == MF_NULL_INT ? MIN_UNREPEATED_CHANGE : MIN_CHANGE;
    if (fabs((double)self->delta) <= least * (double)self->sides[BEFORE])
        return SAME;
    if (self->noise != MF_NULL_INT && llabs(self->delta) <= self->noise &&
        !are_separated(before, after))
        return NOISE;
    return self->delta > 0 ? SLOWER : FASTER;
}

static void conclude(const comparison *self, measure *target)
{
    bool is_present[SIDE_COUNT] = {false, false};
    for (size_t i = 0; i < self->runs.count; i++) {
        is_present[self->runs.items[i].side] |= target->values[i] != MF_NULL_INT;
        target->values[i] = MF_MAX(target->values[i], 0);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        target->sides[side] = side_value(self, target->values, side);
    target->delta = target->sides[AFTER] - target->sides[BEFORE];
    target->effect_ns = target->has_effect ? side_value(self, target->effects_ns, AFTER) -
                                                 side_value(self, target->effects_ns, BEFORE)
                                           : MF_NULL_INT;
    const sample before = {target->values, self->run_counts[BEFORE]};
    const sample after = {target->values + before.count, self->run_counts[AFTER]};
    target->noise = noise_margin(before, after);
    target->verdict = judge(target, before, after);
    if (is_present[BEFORE] != is_present[AFTER])
        target->verdict = is_present[AFTER] ? NEW : GONE;
}

/* A few steps that stop for garbage collection, say, scatter widely, and that is no chance. */
static bool is_change_of_stalls(const comparison *self)
{
    const measure *cause = ledger_cause(self);
    return cause && (cause->verdict == NEW || cause->verdict == GONE) &&
           mf_ratio(llabs(cause->delta), self->measures.items[0].sides[BEFORE]) >= MIN_STALL_SHARE;
}

/* With one run a side, the scatter of its steps is all there is to go by. */
static void judge_by_units(comparison *self, const times *by_run)
{
    const sample before = {by_run[BEFORE].items, by_run[BEFORE].count};
    const sample after = {by_run[AFTER].items, by_run[AFTER].count};
    if (before.count < MIN_UNITS_FOR_NOISE || after.count < MIN_UNITS_FOR_NOISE)
        return;
    if (is_change_of_stalls(self))
        return;
    measure *headline = &self->measures.items[0];
    headline->noise = noise_margin(before, after);
    headline->verdict = judge(headline, before, after);
    self->is_noise_from_units = true;
}

static mf_status check_common_ground(comparison *self)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        int64_t all_ns = 0, shared_ns = 0;
        for (const measure *at = self->measures.items;
             at < self->measures.items + self->measures.count; at++) {
            if (at->kind > PART_THREAD)
                continue;
            all_ns = mf_add_ns(all_ns, at->sides[side]);
            if (at->verdict != NEW && at->verdict != GONE)
                shared_ns = mf_add_ns(shared_ns, at->sides[side]);
        }
        self->shared[side] = all_ns > 0 ? mf_ratio(shared_ns, all_ns) : 1;
    }
    if (MF_MIN(self->shared[BEFORE], self->shared[AFTER]) >= LEAST_SHARED_BY_BOTH ||
        MF_MAX(self->shared[BEFORE], self->shared[AFTER]) >= LEAST_SHARED_BY_ONE)
        return MF_OK;
    mf_context *ctx = self->ctx;
    const mf_str *paths = mf_strs(ctx, self->run_rows, "path");
    mf_fail(ctx,
            "the kernels, phases or threads that both have take %.1f%% of the time before and "
            "%.1f%% after",
            100 * self->shared[BEFORE], 100 * self->shared[AFTER]);
    mf_hint(ctx, "compare two runs of the same program");
    return mf_fail(ctx, "%s and %s have nothing in common",
                   mf_text(ctx, paths[self->runs.items[0].row]),
                   mf_text(ctx, paths[self->runs.items[self->run_counts[BEFORE]].row]));
}

mf_status measure_sides(comparison *self)
{
    measure_totals(self);
    measure_parts(self);
    const bool has_units = has_samples(self->per) && self->per != UNIT_TRACE;
    const times *units = has_units ? collect_units(self) : NULL;
    if (units && self->workloads.count == 1)
        measure_quantiles(self, units);
    for (size_t i = 0; i < self->measures.count; i++)
        conclude(self, &self->measures.items[i]);
    if (units && self->runs.count == SIDE_COUNT)
        judge_by_units(self, units);
    return check_common_ground(self);
}
