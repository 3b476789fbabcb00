/* What differs between the sides besides their speed. It is said first. */
#include "comparison.h"

/* Of each side's time. The shapes of experts vary from run to run, and those of other kernels stay.
 */
#define MOST_SHARED_SHAPES 0.1

static size_t first_row(const comparison *self, int side)
{
    return self->runs.items[side == BEFORE ? 0 : self->run_counts[BEFORE]].row;
}

/* False unless both sides have a text, and the two differ. */
static bool texts_differ(const comparison *self, const char *column, const char **texts)
{
    const mf_str *cells = mf_strs(self->ctx, self->run_rows, column);
    for (int side = 0; side < SIDE_COUNT; side++)
        texts[side] = mf_text(self->ctx, cells[first_row(self, side)]);
    return texts[BEFORE][0] && texts[AFTER][0] && !mf_equal(texts[BEFORE], texts[AFTER]);
}

static bool counts_differ(const comparison *self, const char *column, long long *counts)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        counts[side] = mf_ints(self->ctx, self->run_rows, column)[first_row(self, side)];
    return counts[BEFORE] > 0 && counts[AFTER] > 0 && counts[BEFORE] != counts[AFTER];
}

static void add_caveat(const comparison *self, const char *rule, const char *title,
                       const char *evidence)
{
    mf_finding finding = mf_finding_create(self->ctx, rule, MF_LOW);
    finding.title = title;
    mf_finding_evidence(&finding, diff_runs_table.name, evidence);
    mf_finding_add(self->ctx, &finding);
}

/* Such a difference stands above the changes that it would explain. */
static void add_difference(const comparison *self, const char *rule, const char *title,
                           const char *evidence)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, rule, MF_MEDIUM);
    finding.title = title;
    finding.explains = CHANGE_SYMPTOM;
    finding.advice =
        mf_tr(ctx, "To judge a change of the code, record both sides on the same setup.");
    mf_finding_evidence(&finding, diff_runs_table.name, evidence);
    mf_finding_add(ctx, &finding);
    mf_note(ctx, "%s.", title);
}

static void report_machines(const comparison *self)
{
    mf_context *ctx = self->ctx;
    const char *devices[SIDE_COUNT];
    if (texts_differ(self, "device", devices))
        add_difference(self, "diff.device_changed",
                       mf_tr(ctx, "The sides ran on different devices: %s before, %s after",
                             devices[BEFORE], devices[AFTER]),
                       mf_tr(ctx, "Every change includes that of the device."));
    long long ranks[SIDE_COUNT];
    const char *caveat = mf_tr(ctx, "Figures are those of a mean rank, whose work may differ.");
    if (counts_differ(self, "world_size", ranks))
        add_difference(self, "diff.ranks_changed",
                       mf_tr(ctx, "The jobs differ in world size: %lld ranks before, %lld after",
                             ranks[BEFORE], ranks[AFTER]),
                       caveat);
    else if (counts_differ(self, "ranks", ranks)) {
        const char *title =
            mf_tr(ctx, "The sides have different numbers of ranks: %lld before, %lld after",
                  ranks[BEFORE], ranks[AFTER]);
        add_caveat(self, "diff.ranks_changed", title, caveat);
        mf_note(ctx, "%s.", title);
    }
}

/* The workload whose share of the steps grew most towards that side. */
static const char *typical_workload(const comparison *self, int side)
{
    double *leads = MF_NEW(self->ctx, double, self->workloads.count);
    for (const load *at = self->loads.items; at < self->loads.items + self->loads.count; at++) {
        const run *owner = &self->runs.items[at->run];
        const double share =
            mf_ratio(at->weight, owner->weight) / (double)self->run_counts[owner->side];
        leads[at->workload] += owner->side == side ? share : -share;
    }
    uint32_t best = 0;
    for (uint32_t i = 0; i < self->workloads.count; i++)
        best = leads[i] > leads[best] ? i : best;
    return mf_text(self->ctx, (mf_str)mf_groups_key(&self->workloads, best)[0]);
}

/* The shape of that side that takes longest, among those of `op` unless that is null. */
static const measure *heaviest_shape(const comparison *self, int side, mf_str op)
{
    const measure *best = NULL;
    for (const measure *at = self->measures.items; at < self->measures.items + self->measures.count;
         at++) {
        if (at->kind == PART_SHAPE && at->verdict == (side == BEFORE ? GONE : NEW) &&
            (!op || at->name == op) && (!best || at->sides[side] > best->sides[side]))
            best = at;
    }
    return best;
}

static bool shares_shapes(const comparison *self, int side)
{
    int64_t all_ns = 0, shared_ns = 0;
    for (const measure *at = self->measures.items; at < self->measures.items + self->measures.count;
         at++) {
        const int64_t time_ns = at->kind == PART_SHAPE ? at->sides[side] : 0;
        all_ns = mf_add_ns(all_ns, time_ns);
        shared_ns = mf_add_ns(shared_ns, at->verdict == NEW || at->verdict == GONE ? 0 : time_ns);
    }
    return mf_ratio(shared_ns, all_ns) > MOST_SHARED_SHAPES;
}

/* Serving steps state their batch. Elsewhere it shows in the shapes of the operators. */
static void report_batch(const comparison *self)
{
    mf_context *ctx = self->ctx;
    if (has_samples(self->per) && self->mix_distance >= NOTABLE_MIX_DISTANCE) {
        mf_note(ctx, "The sides differ in batch: more steps of %s before, more of %s after.",
                typical_workload(self, BEFORE), typical_workload(self, AFTER));
        return;
    }
    const measure *gone = heaviest_shape(self, BEFORE, MF_NULL_STR);
    const measure *added = gone ? heaviest_shape(self, AFTER, gone->name) : NULL;
    if (added && !shares_shapes(self, BEFORE) && !shares_shapes(self, AFTER))
        add_difference(
            self, "diff.workload_changed",
            mf_tr(ctx, "The sides differ in batch or model size: %s before, %s after",
                  mf_text(ctx, gone->key), mf_text(ctx, added->key)),
            mf_tr(
                ctx,
                "The input shapes that both sides have take under a tenth of the kernels' time."));
}

void report_setup(const comparison *self)
{
    mf_context *ctx = self->ctx;
    report_machines(self);
    report_batch(self);
    const char *bases[SIDE_COUNT];
    if (texts_differ(self, "basis", bases))
        add_caveat(self, "diff.basis_changed",
                   mf_tr(ctx, "Steps are delimited differently: by %s before, by %s after",
                         bases[BEFORE], bases[AFTER]),
                   mf_tr(ctx, "Idle time around the steps may count on one side only."));
    if (self->is_by_durations)
        add_caveat(
            self, "diff.durations_only",
            mf_tr(ctx,
                  "Only the durations of kernels are compared, since one side has no timeline"),
            mf_tr(ctx, "Step time, idle time and findings were not compared."));
}
