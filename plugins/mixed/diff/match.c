/* Checks that the sides are of one kind, and weights their workloads alike. */
#include "comparison.h"

#include <math.h>

static const char *const LABELS[SIDE_COUNT] = {"before", "after"};

static const char *run_text(const comparison *self, const run *of, const char *column)
{
    return mf_text(self->ctx, mf_strs(self->ctx, self->run_rows, column)[of->row]);
}

uint32_t run_of_row(const comparison *self, const mf_table *table, size_t row)
{
    return mf_groups_find(&self->run_numbers, MF_KEY(mf_ints(self->ctx, table, "source")[row],
                                                     mf_ints(self->ctx, table, "run")[row]));
}

int64_t side_value(const comparison *self, const int64_t *by_run, int side)
{
    const size_t count = self->run_counts[side];
    int64_t *values = MF_NEW(self->ctx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t value = by_run[i + (side == AFTER ? self->run_counts[BEFORE] : 0)];
        values[i] = value == MF_NULL_INT ? 0 : value;
    }
    const int64_t median = mf_median(self->ctx, values, count);
    mf_free(self->ctx, values);
    return median;
}

static bool is_first_view(const comparison *self, size_t row)
{
    return mf_ints(self->ctx, self->run_rows, "run")[row] ==
           mf_ints(self->ctx, self->run_rows, "first_view")[row];
}

/* The first kind that every run has a view of, or null. Durations alone are compared only when some
 * run has nothing more: timelines of different kinds stay an error. */
static mf_str common_kind(const comparison *self)
{
    const mf_table *rows = self->run_rows;
    bool has_only_durations = false;
    for (size_t row = 0; rows && row < rows->row_count; row++)
        has_only_durations |=
            is_first_view(self, row) && mf_ints(self->ctx, rows, "unit")[row] == UNIT_KERNEL;
    if (!has_only_durations)
        return MF_NULL_STR;
    const size_t run_count = mf_group_by(self->ctx, rows, "source,first_view").count;
    const mf_buckets kinds = mf_group_by(self->ctx, rows, "kind");
    for (size_t kind = 0; kind < kinds.count; kind++) {
        if (mf_bucket_size(&kinds, kind) == run_count)
            return mf_strs(self->ctx, rows, "kind")[mf_bucket(&kinds, kind)[0]];
    }
    return MF_NULL_STR;
}

/* Takes the views of that kind, or with none the first ones. */
static mf_status find_runs(comparison *self, int side, mf_str kind)
{
    mf_context *ctx = self->ctx;
    const mf_table *rows = self->run_rows;
    for (size_t row = 0; rows && row < rows->row_count; row++) {
        const int64_t source = mf_ints(ctx, rows, "source")[row];
        if (!mf_equal(ctx->sources[source]->label, LABELS[side]) ||
            (kind ? mf_strs(ctx, rows, "kind")[row] != kind : !is_first_view(self, row)))
            continue;
        mf_groups_add(&self->run_numbers, MF_KEY(source, mf_ints(ctx, rows, "run")[row]));
        *MF_PUSH(ctx, &self->runs) =
            (run){side, row, (unit)mf_ints(ctx, rows, "unit")[row], .scale = 1};
        self->run_counts[side]++;
        self->has_ledgers &= mf_ints(ctx, rows, "has_ledger")[row] == 1;
        self->is_by_durations |= !is_first_view(self, row);
    }
    if (self->run_counts[side] > 0)
        return MF_OK;
    mf_hint(ctx, "each side needs a profile or a result folder that can be read");
    return mf_fail(ctx, "nothing of the side \"%s\" could be analyzed", LABELS[side]);
}

/* Results of version 1.0.0 do not say which hardware their timeline is of. */
static bool are_of_one_kind(const comparison *self, const run *a, const run *b)
{
    const char *kind = run_text(self, a, "kind");
    const char *titles[] = {run_text(self, a, "title"), run_text(self, b, "title")};
    return mf_equal(kind, run_text(self, b, "kind")) &&
           (mf_equal(titles[0], titles[1]) || mf_equal(titles[0], kind) ||
            mf_equal(titles[1], kind));
}

static mf_status check_kinds(const comparison *self)
{
    const run *first = &self->runs.items[0];
    for (const run *other = first; other < first + self->runs.count; other++) {
        if (are_of_one_kind(self, first, other))
            continue;
        mf_hint(self->ctx, "compare inputs that one profiler recorded in the same way, or result "
                           "folders that one command wrote");
        return mf_fail(self->ctx, "the inputs are of different kinds: %s is %s, and %s is %s",
                       run_text(self, first, "path"), run_text(self, first, "title"),
                       run_text(self, other, "path"), run_text(self, other, "title"));
    }
    return MF_OK;
}

/* The side whose runs alone have these rows, or SIDE_COUNT. */
static int only_side(const comparison *self, const mf_table *units, const uint32_t *rows,
                     size_t count)
{
    bool is_on[SIDE_COUNT] = {false, false};
    for (size_t i = 0; i < count; i++) {
        const uint32_t owner = run_of_row(self, units, rows[i]);
        if (owner != MF_NO_GROUP)
            is_on[self->runs.items[owner].side] = true;
    }
    return is_on[BEFORE] == is_on[AFTER] ? SIDE_COUNT : is_on[AFTER];
}

/* By row of `units`. Tuning changes a kernel's template arguments or parameters, so a function with
 * one form that is gone and one that is new is a single workload, under its short name. */
static const mf_str *name_workloads(const comparison *self, const mf_table *units)
{
    mf_context *ctx = self->ctx;
    const mf_str *keys = mf_strs(ctx, units, "workload");
    if (self->runs.items[0].per != UNIT_KERNEL)
        return keys;
    const mf_buckets forms = mf_group_by(ctx, units, "workload");
    mf_groups functions = mf_groups_create(ctx, 1);
    uint32_t *function_of = MF_NEW(ctx, uint32_t, forms.count);
    size_t *counts[SIDE_COUNT] = {MF_NEW(ctx, size_t, forms.count),
                                  MF_NEW(ctx, size_t, forms.count)};
    for (size_t i = 0; i < forms.count; i++) {
        const uint32_t *rows = mf_bucket(&forms, i);
        const int side = only_side(self, units, rows, mf_bucket_size(&forms, i));
        function_of[i] = MF_NO_GROUP;
        if (side == SIDE_COUNT)
            continue;
        function_of[i] = mf_groups_add(&functions, MF_KEY(short_kernel_name(ctx, keys[rows[0]])));
        counts[side][function_of[i]]++;
    }
    mf_str *names = MF_NEW(ctx, mf_str, units->row_count);
    for (size_t i = 0; i < forms.count; i++) {
        const uint32_t function = function_of[i];
        const bool is_paired = function != MF_NO_GROUP && counts[BEFORE][function] == 1 &&
                               counts[AFTER][function] == 1;
        const uint32_t *rows = mf_bucket(&forms, i);
        for (size_t j = 0; j < mf_bucket_size(&forms, i); j++)
            names[rows[j]] =
                is_paired ? (mf_str)mf_groups_key(&functions, function)[0] : keys[rows[j]];
    }
    return names;
}

static void read_loads(comparison *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *units = mf_table_get(ctx, UNITS_TABLE);
    const int64_t *times_ns = mf_ints(ctx, units, "time_ns"),
                  *weights = mf_ints(ctx, units, "weight");
    const mf_str *names = name_workloads(self, units);
    const mf_buckets groups = mf_group_by(ctx, units, "source,run,workload");
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t *rows = mf_bucket(&groups, group);
        load found = {.run = run_of_row(self, units, rows[0])};
        if (found.run == MF_NO_GROUP)
            continue;
        found.workload = mf_groups_add(&self->workloads, MF_KEY(names[rows[0]]));
        found.weight = group_sum(ctx, units, "weight", &groups, group);
        double mean_ns = 0;
        for (size_t i = 0; i < mf_bucket_size(&groups, group); i++)
            mean_ns += (double)times_ns[rows[i]] * mf_ratio(weights[rows[i]], found.weight);
        found.mean_ns = llround(MF_MIN(mean_ns, 1e18));
        run *owner = &self->runs.items[found.run];
        owner->weight = mf_add_ns(owner->weight, found.weight);
        owner->sample_count +=
            has_samples(owner->per) ? (int64_t)mf_bucket_size(&groups, group) : found.weight;
        mf_groups_add(&self->load_keys, MF_KEY(found.run, found.workload));
        *MF_PUSH(ctx, &self->loads) = found;
    }
}

static double own_share(const comparison *self, const load *of)
{
    return mf_ratio(of->weight, self->runs.items[of->run].weight);
}

/* A run without steps is either one step or a whole trace. Its number of tasks says which. */
static void reconcile_units(comparison *self)
{
    const int64_t *tasks = mf_ints(self->ctx, self->run_rows, "tasks");
    const run *whole = NULL, *divided = NULL;
    for (const run *at = self->runs.items; at < self->runs.items + self->runs.count; at++)
        *(at->per == UNIT_TRACE ? &whole : &divided) = at;
    self->per = divided ? divided->per : UNIT_TRACE;
    if (!whole || !divided ||
        mf_ratio(tasks[whole->row], tasks[divided->row]) <= sqrt((double)divided->sample_count))
        return;
    self->per = UNIT_TRACE;
    for (run *at = self->runs.items; at < self->runs.items + self->runs.count; at++)
        at->scale = (double)at->sample_count;
}

/* Where some runs say what their steps work on and others do not, each keeps its own mix. */
static bool are_workloads_named_alike(const comparison *self)
{
    const uint32_t unnamed = mf_groups_find(&self->workloads, MF_KEY(mf_intern(self->ctx, "all")));
    size_t unnamed_count = 0;
    for (const load *at = self->loads.items; at < self->loads.items + self->loads.count; at++)
        unnamed_count += at->workload == unnamed && own_share(self, at) >= 1;
    return unnamed_count == 0 || unnamed_count == self->runs.count;
}

/* Every run is measured at BEFORE's mix of the workloads that all runs have. */
static void weight_workloads(comparison *self)
{
    const size_t count = self->workloads.count;
    size_t *run_counts = MF_NEW(self->ctx, size_t, count);
    double *mixes[SIDE_COUNT] = {MF_NEW(self->ctx, double, count),
                                 MF_NEW(self->ctx, double, count)};
    for (const load *at = self->loads.items; at < self->loads.items + self->loads.count; at++) {
        const int side = self->runs.items[at->run].side;
        run_counts[at->workload]++;
        mixes[side][at->workload] += own_share(self, at) / (double)self->run_counts[side];
    }
    double common_share = 0;
    for (size_t workload = 0; workload < count; workload++) {
        common_share += run_counts[workload] == self->runs.count ? mixes[BEFORE][workload] : 0;
        self->mix_distance += fabs(mixes[AFTER][workload] - mixes[BEFORE][workload]) / 2;
    }
    self->has_common_workload = common_share > 0;
    for (load *at = self->loads.items; at < self->loads.items + self->loads.count; at++) {
        const run *owner = &self->runs.items[at->run];
        at->share = self->has_common_workload ? 0 : own_share(self, at);
        if (run_counts[at->workload] < self->runs.count)
            continue;
        at->share = mixes[BEFORE][at->workload] / common_share * owner->scale;
        self->covered[owner->side] += own_share(self, at) * owner->scale *
                                      mf_ratio(at->mean_ns, owner->plain_ns) /
                                      (double)self->run_counts[owner->side];
    }
}

static void measure_plainly(comparison *self)
{
    double *sums_ns = MF_NEW(self->ctx, double, self->runs.count);
    int64_t *plain_ns = MF_NEW(self->ctx, int64_t, self->runs.count);
    for (load *at = self->loads.items; at < self->loads.items + self->loads.count; at++) {
        at->share = own_share(self, at) * self->runs.items[at->run].scale;
        sums_ns[at->run] += at->share * (double)at->mean_ns;
    }
    for (size_t i = 0; i < self->runs.count; i++)
        plain_ns[i] = self->runs.items[i].plain_ns = llround(MF_MIN(sums_ns[i], 1e18));
    for (int side = 0; side < SIDE_COUNT; side++)
        self->plain_ns[side] = side_value(self, plain_ns, side);
}

bool compares_ledgers(const comparison *self)
{
    const bool is_one_mix = self->mix_distance < NOTABLE_MIX_DISTANCE;
    return self->has_ledgers && self->has_common_workload && is_one_mix;
}

mf_status match_sides(mf_context *ctx, comparison *self)
{
    *self = (comparison){.ctx = ctx,
                         .run_rows = mf_table_find(ctx, RUNS_TABLE),
                         .run_numbers = mf_groups_create(ctx, 2),
                         .workloads = mf_groups_create(ctx, 1),
                         .load_keys = mf_groups_create(ctx, 2),
                         .measure_keys = mf_groups_create(ctx, 3),
                         .has_ledgers = true};
    const mf_str kind = common_kind(self);
    MF_TRY(find_runs(self, BEFORE, kind));
    MF_TRY(find_runs(self, AFTER, kind));
    MF_TRY(check_kinds(self));
    read_loads(self);
    reconcile_units(self);
    measure_plainly(self);
    if (are_workloads_named_alike(self)) {
        weight_workloads(self);
    } else {
        self->has_common_workload = true;
        self->covered[BEFORE] = self->covered[AFTER] = 1;
    }
    return MF_OK;
}
