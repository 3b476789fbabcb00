/* What the comparison comes to: a change of speed, of workload, or of nothing. */
#include "comparison.h"

#include <math.h>
#include <stdlib.h>

#define MEDIUM_SLOWDOWN 0.05
#define HIGH_SLOWDOWN 0.10
#define NOTABLE_SHIFT 0.03
#define NOTABLE_LOAD_CHANGE 0.10
/* Of the parts of each side's time that both have. */
#define MIN_SHARED_PRODUCT 0.04

#define VAGUE_CAUSES "transfer,unknown,framework,launch_latency,sync,copy"

enum { MAX_PARTS_LISTED = 3 };

const char *headline_name(const comparison *self)
{
    mf_context *ctx = self->ctx;
    switch (self->per) {
    case UNIT_STEP:
        return mf_tr(ctx, "Step time");
    case UNIT_LAUNCH:
        return mf_tr(ctx, "Wall time per launch");
    case UNIT_KERNEL:
        return mf_tr(ctx, "Kernel time per launch");
    case UNIT_OPERATOR:
        return mf_tr(ctx, "Time per communication operator");
    case UNIT_SECOND:
        return mf_tr(ctx, "The wait for a CPU per second");
    default:
        return mf_tr(ctx, "Wall time");
    }
}

static const char *signed_duration(mf_context *ctx, int64_t delta_ns)
{
    return mf_format(ctx, "%c%s", delta_ns < 0 ? '-' : '+', mf_duration_text(ctx, llabs(delta_ns)));
}

/* NULL when none of that kind changed. */
static const char *list_effects(const comparison *self, part kind)
{
    mf_context *ctx = self->ctx;
    const row_list lines = largest_effects(self, kind);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(lines.count, MAX_PARTS_LISTED); i++) {
        const measure *line = &self->measures.items[lines.items[i]];
        mf_putf(&list, "%s%s %s", i ? ", " : "", mf_text(ctx, line->name),
                signed_duration(ctx, line->effect_ns));
    }
    return lines.count ? mf_buffer_text(&list) : NULL;
}

/* The largest effect in the direction of the whole, unless it is too small to explain it. One slow
 * rank is enough to delay a launch, while a phase's effect is a mean over all of them. */
static const measure *largest_cause(const comparison *self, part kind)
{
    const int64_t delta_ns = self->measures.items[0].delta;
    const int64_t ranks = mf_ints(self->ctx, self->run_rows, "ranks")[self->runs.items[0].row];
    const int64_t least_ns = llabs(delta_ns) / 10 / (kind == PART_PHASE ? MF_MAX(ranks, 1) : 1);
    const row_list lines = largest_effects(self, kind);
    for (size_t i = 0; i < lines.count; i++) {
        const measure *line = &self->measures.items[lines.items[i]];
        if ((line->effect_ns > 0) == (delta_ns > 0))
            return llabs(line->effect_ns) >= least_ns ? line : NULL;
    }
    return NULL;
}

/* A kernel is named rather than a stage when it explains half as much, and a wait only when no
 * work changed. */
static const measure *main_cause(const comparison *self)
{
    static const part KINDS[] = {PART_KERNEL, PART_PHASE, PART_THREAD, PART_STAGE};
    const measure *best = NULL;
    for (size_t i = 0; i < MF_COUNT_OF(KINDS); i++) {
        const measure *line = largest_cause(self, KINDS[i]);
        if (line && (!best || llabs(line->effect_ns) / 2 > llabs(best->effect_ns)))
            best = line;
    }
    return best ? best : largest_cause(self, PART_WAIT);
}

/* In a mean rank, the compute of one slow rank shows as the waiting of all others. */
const measure *ledger_cause(const comparison *self)
{
    const measure *cause = largest_cause(self, PART_CAUSE);
    if (!cause || llabs(cause->effect_ns) < llabs(self->measures.items[0].delta) / 2)
        return NULL;
    const char *id = mf_text(self->ctx, cause->key);
    if (!mf_equal(id, COMPUTE_CAUSE))
        return mf_list_contains(VAGUE_CAUSES, id) ? NULL : cause;
    const measure *in_mean_rank = main_cause(self);
    return !in_mean_rank || in_mean_rank->may_wait ? cause : NULL;
}

/* The cause in words, with the function or call that makes up half of its change. */
static const char *cause_text(const comparison *self, const measure *cause)
{
    mf_context *ctx = self->ctx;
    const char *prefix = mf_format(ctx, "%s" DETAIL_SEPARATOR, mf_text(ctx, cause->key));
    const row_list details = largest_effects(self, PART_CAUSE_DETAIL);
    for (size_t i = 0; i < details.count; i++) {
        const measure *detail = &self->measures.items[details.items[i]];
        if (mf_starts_with(mf_text(ctx, detail->key), prefix) &&
            mf_ratio(llabs(detail->effect_ns), llabs(cause->effect_ns)) >= 0.5 &&
            (detail->effect_ns > 0) == (cause->effect_ns > 0))
            return mf_format(ctx, "%s (%s)", mf_text(ctx, cause->name), mf_text(ctx, detail->name));
    }
    return mf_text(ctx, cause->name);
}

static const char *ledger_title(const comparison *self, const measure *cause, double growth)
{
    mf_context *ctx = self->ctx;
    const char *name = headline_name(self), *what = cause_text(self, cause);
    const char *size = mf_duration_text(ctx, llabs(cause->effect_ns));
    if (growth > 0)
        return mf_tr(ctx, "%s grew by %.1f%%, with %s more for: %s", name, 100 * growth, size,
                     what);
    return mf_tr(ctx, "%s fell by %.1f%%, with %s less for: %s", name, -100 * growth, size, what);
}

static void tell_parts(const comparison *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const char *list = NULL;
    if ((list = list_effects(self, PART_CAUSE)))
        mf_finding_evidence(finding, diff_table.name,
                            mf_tr(ctx, "By cause, on the critical path: %s.", list));
    if ((list = list_effects(self, PART_STAGE)))
        mf_finding_evidence(finding, diff_table.name, mf_tr(ctx, "By stage: %s.", list));
    if ((list = list_effects(self, PART_KERNEL)))
        mf_finding_evidence(finding, diff_table.name, mf_tr(ctx, "By kernel: %s.", list));
    if ((list = list_effects(self, PART_PHASE)))
        mf_finding_evidence(finding, diff_table.name, mf_tr(ctx, "By phase, per core: %s.", list));
    if ((list = list_effects(self, PART_WAIT)))
        mf_finding_evidence(finding, diff_table.name, mf_tr(ctx, "Waits, per core: %s.", list));
    if ((list = list_effects(self, PART_THREAD)))
        mf_finding_evidence(finding, diff_table.name, mf_tr(ctx, "By thread: %s.", list));
}

/* A rank whose own work moved at least three times as far as any other's. */
static void tell_rank(const comparison *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const measure *first = NULL;
    int64_t second_ns = 0;
    for (const measure *at = self->measures.items; at < self->measures.items + self->measures.count;
         at++) {
        if (at->kind != PART_RANK || at->verdict == NEW || at->verdict == GONE ||
            !mf_list_contains("compute_us,work_us", mf_text(ctx, at->metric)))
            continue;
        const bool leads = !first || llabs(at->delta) > llabs(first->delta);
        if (first)
            second_ns = MF_MAX(second_ns, llabs(leads ? first->delta : at->delta));
        first = leads ? at : first;
    }
    if (first && (first->verdict == SLOWER || first->verdict == FASTER) &&
        llabs(first->delta) / 3 > second_ns)
        mf_finding_evidence(
            finding, diff_table.name,
            mf_tr(ctx, "The work of %s changed by %s, and no other rank's by more than %s.",
                  mf_text(ctx, first->key), signed_duration(ctx, first->delta),
                  mf_duration_text(ctx, second_ns)));
}

static void tell_noise(const comparison *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const measure *headline = &self->measures.items[0];
    const double noise_pct = 100 * mf_ratio(headline->noise, headline->sides[BEFORE]);
    const char *text = NULL;
    if (headline->noise == MF_NULL_INT) {
        const bool is_large =
            mf_ratio(llabs(headline->delta), headline->sides[BEFORE]) >= HIGH_SLOWDOWN;
        finding->confidence = is_large || headline->verdict == SAME ? MF_MEDIUM : MF_LOW;
        text = mf_tr(ctx, "Each side was measured once, so the noise is unknown.");
    } else if (self->is_noise_from_units) {
        finding->confidence = MF_MEDIUM;
        text = mf_tr(ctx,
                     "The scatter within the two runs puts the noise at %.1f%%; repeated runs may "
                     "differ by more.",
                     noise_pct);
    } else {
        text = mf_tr(ctx, "Over %zu runs before and %zu after, the noise is %.1f%%.",
                     self->run_counts[BEFORE], self->run_counts[AFTER], noise_pct);
    }
    mf_finding_evidence(finding, diff_runs_table.name, text);
}

static mf_finding start_change(const comparison *self, double growth)
{
    mf_context *ctx = self->ctx;
    const measure *headline = &self->measures.items[0];
    const measure *booked = ledger_cause(self);
    const measure *cause = booked ? booked : main_cause(self);
    const char *name = headline_name(self);
    mf_level severity = growth >= MEDIUM_SLOWDOWN ? MF_MEDIUM : MF_LOW;
    severity = growth >= HIGH_SLOWDOWN ? MF_HIGH : severity;
    mf_finding finding = growth > 0 ? mf_finding_create(ctx, "diff.slower", severity)
                                    : mf_finding_create(ctx, "diff.faster", MF_INFO);
    finding.symptom = CHANGE_SYMPTOM;
    finding.impact_ns = growth > 0 ? headline->delta : MF_NULL_INT;
    const double size_pct = 100 * fabs(growth);
    if (!cause) {
        finding.title = growth > 0 ? mf_tr(ctx, "%s grew by %.1f%%", name, size_pct)
                                   : mf_tr(ctx, "%s fell by %.1f%%", name, size_pct);
        return finding;
    }
    const char *where = mf_text(ctx, cause->name);
    mf_finding_subject_text(&finding, "table", mf_text(ctx, cause->table));
    mf_finding_subject_text(&finding, "key", mf_text(ctx, cause->key));
    finding.title = growth > 0 ? mf_tr(ctx, "%s grew by %.1f%%, most in %s", name, size_pct, where)
                               : mf_tr(ctx, "%s fell by %.1f%%, most in %s", name, size_pct, where);
    if (booked)
        finding.title = ledger_title(self, booked, growth);
    return finding;
}

/* Ranks that wait for each other have equal steps, however unequal their work. */
static const char *unchanged_title(const comparison *self, double growth)
{
    mf_context *ctx = self->ctx;
    const row_list stages = largest_effects(self, PART_STAGE);
    const measure *moved = stages.count ? &self->measures.items[stages.items[0]] : NULL;
    if (!moved ||
        mf_ratio(llabs(moved->effect_ns), self->measures.items[0].sides[BEFORE]) < NOTABLE_SHIFT)
        return mf_tr(ctx, "%s is unchanged (%+.1f%%)", headline_name(self), 100 * growth);
    return mf_tr(ctx, "%s is unchanged (%+.1f%%), but its stages shifted: %s", headline_name(self),
                 100 * growth, list_effects(self, PART_STAGE));
}

static void report_speed(const comparison *self)
{
    mf_context *ctx = self->ctx;
    const measure *headline = &self->measures.items[0];
    /* As it is printed, and never -0.0. */
    const double growth =
        round(1e3 * mf_ratio(headline->delta, MF_MAX(headline->sides[BEFORE], 1))) / 1e3 + 0.0;
    const bool has_changed = headline->verdict == SLOWER || headline->verdict == FASTER;
    mf_finding finding = has_changed ? start_change(self, growth)
                                     : mf_finding_create(ctx, "diff.no_change", MF_INFO);
    if (headline->verdict == SAME)
        finding.title = unchanged_title(self, growth);
    if (headline->verdict == NOISE) {
        finding.title = mf_tr(ctx, "%s differs by %+.1f%%, which is within the noise",
                              headline_name(self), 100 * growth);
        finding.advice =
            mf_tr(ctx, "To resolve a change this small, measure more runs of each side.");
    }
    if (headline->verdict == SLOWER)
        finding.advice =
            mf_tr(ctx, "Start with the largest change. To rule out noise, give each side "
                       "a folder of three or more runs.");
    if (headline->verdict == SLOWER && self->runs.count > SIDE_COUNT)
        finding.advice = mf_tr(ctx, "Start with the largest change.");
    const char *summary = mf_tr(ctx, "%s: %s before, %s after (%+.1f%%).", headline_name(self),
                                mf_duration_text(ctx, headline->sides[BEFORE]),
                                mf_duration_text(ctx, headline->sides[AFTER]), 100 * growth);
    mf_note(ctx, "%s", summary);
    /* A gain is no problem, and so its finding may stand too low to be printed. */
    const measure *cause = headline->verdict == FASTER ? ledger_cause(self) : NULL;
    if (cause)
        mf_note(ctx, "Most of the gain: %s, %s.", cause_text(self, cause),
                signed_duration(ctx, cause->effect_ns));
    mf_finding_evidence(&finding, diff_table.name, summary);
    tell_parts(self, &finding);
    tell_rank(self, &finding);
    tell_noise(self, &finding);
    mf_finding_add(ctx, &finding);
}

static void report_mix(const comparison *self)
{
    mf_context *ctx = self->ctx;
    if (self->mix_distance < NOTABLE_MIX_DISTANCE)
        return;
    const bool is_comparable = self->has_common_workload;
    mf_finding finding =
        mf_finding_create(ctx, "diff.workload_changed", is_comparable ? MF_LOW : MF_MEDIUM);
    finding.title =
        is_comparable
            ? mf_tr(ctx, "The workload changed; speed is compared at equal workload")
            : mf_tr(ctx, "The workload changed entirely, so the change in speed is unknown");
    const int64_t plain_delta_ns = self->plain_ns[AFTER] - self->plain_ns[BEFORE];
    mf_finding_evidence(&finding, diff_runs_table.name,
                        mf_tr(ctx, "Whatever the workload, the mean is %s before and %s after.",
                              mf_duration_text(ctx, self->plain_ns[BEFORE]),
                              mf_duration_text(ctx, self->plain_ns[AFTER])));
    if (is_comparable) {
        const int64_t speed_ns = self->measures.items[0].delta;
        mf_finding_evidence(&finding, diff_table.name,
                            mf_tr(ctx, "Of that change, %s is speed and %s is workload.",
                                  signed_duration(ctx, speed_ns),
                                  signed_duration(ctx, mf_add_ns(plain_delta_ns, -speed_ns))));
        mf_finding_evidence(&finding, diff_table.name,
                            mf_tr(ctx,
                                  "The workloads that every run has cover %.0f%% of the time "
                                  "before and %.0f%% after.",
                                  100 * self->covered[BEFORE], 100 * self->covered[AFTER]));
    }
    finding.advice =
        mf_tr(ctx, "For a full comparison, run the same batch sizes and lengths on both "
                   "sides.");
    mf_finding_add(ctx, &finding);
}

/* Launches cannot be matched by their load as serving steps are, so this can only warn. */
static void report_expert_load(const comparison *self)
{
    mf_context *ctx = self->ctx;
    const mf_str table = mf_intern(ctx, LOAD_TABLE);
    for (const measure *at = self->measures.items; at < self->measures.items + self->measures.count;
         at++) {
        if (at->table != table || (at->verdict != SLOWER && at->verdict != FASTER) ||
            mf_ratio(llabs(at->delta), at->sides[BEFORE]) < NOTABLE_LOAD_CHANGE)
            continue;
        mf_finding finding = mf_finding_create(ctx, "diff.workload_changed", MF_LOW);
        finding.title = mf_tr(
            ctx, "The load of the experts changed by %+.0f%%, so not all of the change is speed",
            100 * mf_ratio(at->delta, at->sides[BEFORE]));
        mf_finding_evidence(&finding, diff_table.name,
                            mf_tr(ctx, "A rank has %.0f %s per launch before, and %.0f after.",
                                  (double)at->sides[BEFORE] / 1000, mf_text(ctx, at->key),
                                  (double)at->sides[AFTER] / 1000));
        finding.advice =
            mf_tr(ctx, "To compare speed alone, give both sides the same tokens and routing.");
        mf_finding_add(ctx, &finding);
    }
}

static void report_strangers(const comparison *self)
{
    if (self->shared[BEFORE] * self->shared[AFTER] >= MIN_SHARED_PRODUCT)
        return;
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "diff.little_in_common", MF_MEDIUM);
    finding.title = mf_tr(ctx, "The sides have little in common");
    mf_finding_evidence(&finding, diff_table.name,
                        mf_tr(ctx,
                              "What both have takes %.1f%% of the time before and %.1f%% after.",
                              100 * self->shared[BEFORE], 100 * self->shared[AFTER]));
    finding.advice = mf_tr(ctx, "Check that they are runs of the same program.");
    mf_finding_add(ctx, &finding);
}

void judge_change(const comparison *self)
{
    if (self->has_common_workload)
        report_speed(self);
    report_mix(self);
    report_expert_load(self);
    report_strangers(self);
}
