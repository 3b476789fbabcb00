#include "align.h"

#include "overrides.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>

/* A thread can only start an event while it is on a CPU. So many of them must bear that out. */
#define MIN_ON_CPU_SHARE 0.8
#define SURE_ON_CPU_SHARE 0.95
#define SURE_CHECK_COUNT 20
/* An exact anchor loses to a marker only when the marker fits clearly better. */
#define CLEARLY_BETTER 0.02
/* A marker's epoch time is cut to the millisecond. */
#define MARKER_ERROR_NS 1000000
#define MARKER_STEP_NS 10000
#define MARKER_STEPS (2 * MARKER_ERROR_NS / MARKER_STEP_NS + 1)
#define SAME_OFFSET_NS 20000
#define MAX_CLOCKS 5

/* From worst to best. */
typedef enum verdict { NO_ANCHOR, NO_OVERLAP, NO_THREADS, MISMATCH, ALIGNED } verdict;

typedef struct fit {
    int64_t checked, on_cpu;
} fit;

typedef struct clock_guess {
    const char *clock;
    int64_t offset_ns;
    bool is_rough;
    verdict outcome;
    fit agreement;
} clock_guess;

typedef struct clock_guesses {
    clock_guess items[MAX_CLOCKS];
    size_t count;
} clock_guesses;

size_t history_find(const history *self, int64_t time_ns)
{
    return MF_COUNT_ITEMS_UP_TO(self->items, self->count, end_ns, time_ns);
}

uint32_t thread_of(const profile *self, int64_t tid)
{
    const uint32_t group = mf_groups_find(&self->tids, &tid);
    return group == MF_NO_GROUP ? NONE : self->threads[group];
}

static int64_t shift_of(const profile *subject, int64_t offset_ns)
{
    return mf_length_ns(int_of(subject->described, "base_ns"), offset_ns);
}

/* Its end is before its start when the two do not overlap. */
static mf_interval window_of(const trace *events, const profile *subject, int64_t offset_ns)
{
    const int64_t shift_ns = shift_of(subject, offset_ns);
    const int64_t first_ns = mf_length_ns(shift_ns, int_of(subject->described, "first_ns"));
    const int64_t last_ns = mf_length_ns(shift_ns, int_of(subject->described, "last_ns"));
    return (mf_interval){MF_MAX(events->first_ns, first_ns), MF_MIN(events->last_ns, last_ns)};
}

static int64_t overlap_ns(const trace *events, const profile *subject, int64_t offset_ns)
{
    const mf_interval window = window_of(events, subject, offset_ns);
    return mf_length_ns(window.start_ns, window.end_ns);
}

static void add_guess(clock_guesses *all, const char *clock, int64_t offset_ns, bool is_rough)
{
    if (offset_ns != MF_NULL_INT)
        all->items[all->count++] = (clock_guess){clock, offset_ns, is_rough, NO_OVERLAP, {0}};
}

/* The text does not name its clock, so each anchor is tried. */
static clock_guesses list_guesses(const trace *events, const profile *subject)
{
    const overrides *given = events->ctx->state;
    clock_guesses all = {0};
    add_guess(&all, "given", given->offset_ns, false);
    if (all.count > 0)
        return all;
    const int64_t monotonic_ns = int_of(subject->described, "monotonic_offset_ns");
    const int64_t parent_ns = trace_fact(events, "monotonic_offset_ns");
    add_guess(&all, "mono_raw", int_of(subject->described, "raw_offset_ns"), false);
    add_guess(&all, "mono", monotonic_ns, false);
    if (overlap_ns(events, subject, 0) > 0 || trace_fact(events, "is_converted"))
        add_guess(&all, "epoch", 0, false);
    if (monotonic_ns != MF_NULL_INT && parent_ns != MF_NULL_INT)
        add_guess(&all, "parent_ts", mf_add_ns(monotonic_ns, parent_ns), true);
    add_guess(&all, "realtime_ts", trace_fact(events, "realtime_offset_ns"), true);
    return all;
}

static double share_of(fit agreement)
{
    return mf_ratio(agreement.on_cpu, agreement.checked);
}

static fit fit_of(const alignment *self, const profile *subject, suspect who, int64_t shift_ns)
{
    mf_context *ctx = self->events->ctx;
    const int64_t *times_ns =
        mf_ints(ctx, mf_table_get(ctx, profile_samples_table.name), "time_ns");
    const uint32_t *rows = mf_bucket(&subject->samples, who.group);
    const history *past = &self->histories[who.thread];
    fit found = {0};
    for (size_t i = 0; i < mf_bucket_size(&subject->samples, who.group); i++) {
        const int64_t time_ns = mf_length_ns(shift_ns, times_ns[subject->first_sample + rows[i]]);
        const size_t at = history_find(past, time_ns);
        if (at < past->count && past->items[at].start_ns <= time_ns) {
            found.checked++;
            found.on_cpu += is_on_cpu(past->items[at].what);
        }
    }
    return found;
}

/* Takes for each of the profile's threads the suspect that fits best at this offset. */
static fit match_threads(const alignment *self, profile *subject, int64_t offset_ns)
{
    const int64_t shift_ns = shift_of(subject, offset_ns);
    fit sum = {0};
    for (size_t group = 0, i = 0; group < subject->tids.count; group++) {
        fit best = {0};
        subject->threads[group] = NONE;
        for (; i < subject->suspects.count && subject->suspects.items[i].group == group; i++) {
            const fit found = fit_of(self, subject, subject->suspects.items[i], shift_ns);
            if (subject->threads[group] == NONE || found.on_cpu > best.on_cpu) {
                subject->threads[group] = subject->suspects.items[i].thread;
                best = found;
            }
        }
        sum.checked += best.checked;
        sum.on_cpu += best.on_cpu;
    }
    return sum;
}

/* Moves a marker's offset, within its error, to the middle of where the threads fit best. */
static void refine(const alignment *self, profile *subject, clock_guess *guess)
{
    const int64_t lowest_ns = mf_add_ns(guess->offset_ns, -MARKER_ERROR_NS);
    double best_share = 0;
    int64_t first = 0;
    int64_t last = 0;
    for (int64_t step = 0; step < MARKER_STEPS; step++) {
        const double share =
            share_of(match_threads(self, subject, mf_add_ns(lowest_ns, step * MARKER_STEP_NS)));
        if (share > best_share)
            first = last = step;
        else if (share == best_share && last == step - 1)
            last = step;
        best_share = MF_MAX(best_share, share);
    }
    if (best_share >= share_of(match_threads(self, subject, guess->offset_ns)) + CLEARLY_BETTER)
        guess->offset_ns = mf_add_ns(lowest_ns, (first + last) * MARKER_STEP_NS / 2);
}

static void try_guess(const alignment *self, profile *subject, clock_guess *guess)
{
    if (overlap_ns(self->events, subject, guess->offset_ns) <= 0)
        return;
    guess->outcome = NO_THREADS;
    if (subject->suspects.count == 0)
        return;
    if (guess->is_rough)
        refine(self, subject, guess);
    guess->agreement = match_threads(self, subject, guess->offset_ns);
    const bool is_refuted =
        guess->agreement.checked > 0 && share_of(guess->agreement) < MIN_ON_CPU_SHARE;
    guess->outcome = is_refuted && !mf_equal(guess->clock, "given") ? MISMATCH : ALIGNED;
}

static double merit_of(const alignment *self, const profile *subject, const clock_guess *guess)
{
    if (guess->outcome == NO_OVERLAP)
        return (double)overlap_ns(self->events, subject, guess->offset_ns);
    return share_of(guess->agreement) - (guess->is_rough ? CLEARLY_BETTER : 0);
}

static mf_level confidence_in(const clock_guess *best, const clock_guesses *all)
{
    const double share = share_of(best->agreement);
    if (share < MIN_ON_CPU_SHARE)
        return MF_LOW;
    for (const clock_guess *other = all->items; other < all->items + all->count; other++) {
        const int64_t distance_ns = mf_length_ns(other->offset_ns, best->offset_ns);
        if (other->outcome == ALIGNED && !other->is_rough && share_of(other->agreement) >= share &&
            (distance_ns > SAME_OFFSET_NS || distance_ns < -SAME_OFFSET_NS))
            return MF_MEDIUM;
    }
    const bool is_sure = share >= SURE_ON_CPU_SHARE && best->agreement.checked >= SURE_CHECK_COUNT;
    return is_sure && !best->is_rough ? MF_HIGH : MF_MEDIUM;
}

static void align_profile(const alignment *self, profile *subject)
{
    static const char *const verdicts[] = {"no_anchor", "no_overlap", "no_threads", "mismatch",
                                           "aligned"};
    mf_context *ctx = self->events->ctx;
    clock_guesses all = list_guesses(self->events, subject);
    clock_guess best = {.offset_ns = MF_NULL_INT, .outcome = NO_ANCHOR};
    for (clock_guess *guess = all.items; guess < all.items + all.count; guess++) {
        try_guess(self, subject, guess);
        if (guess->outcome > best.outcome ||
            (guess->outcome == best.outcome &&
             merit_of(self, subject, guess) > merit_of(self, subject, &best)))
            best = *guess;
    }
    subject->is_aligned = best.outcome == ALIGNED;
    if (subject->is_aligned) {
        match_threads(self, subject, best.offset_ns);
        subject->shift_ns = shift_of(subject, best.offset_ns);
        subject->window = window_of(self->events, subject, best.offset_ns);
    }
    MF_APPEND(
        ctx, mf_table_create(ctx, &attempts_table),
        mf_cell_int(int_of(subject->described, "source")),
        mf_cell_int(int_of(subject->described, "profile_rank")), mf_cell_count(ctx->source->index),
        mf_cell_text(verdicts[best.outcome]), mf_cell_text(best.clock), mf_cell_int(best.offset_ns),
        mf_cell_int(best.clock ? overlap_ns(self->events, subject, best.offset_ns) : MF_NULL_INT),
        mf_cell_int(best.agreement.checked),
        mf_cell_real(best.agreement.checked > 0 ? share_of(best.agreement) : NAN),
        mf_cell_text(subject->is_aligned ? mf_level_name(confidence_in(&best, &all)) : NULL));
}

static void group_samples(mf_context *ctx, profile *subject)
{
    const int64_t *tids = mf_ints(ctx, mf_table_get(ctx, profile_samples_table.name), "tid");
    const size_t count = subject->end_sample - subject->first_sample;
    uint32_t *groups = MF_NEW(ctx, uint32_t, count);
    subject->tids = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < count; i++)
        groups[i] = mf_groups_add(&subject->tids, &tids[subject->first_sample + i]);
    subject->samples = mf_bucket_rows(ctx, groups, count, subject->tids.count);
    subject->threads = MF_NEW(ctx, uint32_t, subject->tids.count);
    mf_free(ctx, groups);
}

static void add_suspect(const trace *events, profile *subject, uint32_t group, int64_t host_tid)
{
    const uint32_t thread = trace_find_thread(events, host_tid);
    if (thread != NONE && thread != events->idle)
        *MF_PUSH(events->ctx, &subject->suspects) = (suspect){group, thread};
}

static void list_suspects(const trace *events, profile *subject)
{
    const overrides *given = events->ctx->state;
    for (uint32_t group = 0; group < subject->tids.count; group++) {
        const int64_t tid = *mf_groups_key(&subject->tids, group);
        bool is_mapped = false;
        for (size_t i = 0; i < given->ids.count; i++) {
            if (given->ids.items[i].container_tid == tid) {
                add_suspect(events, subject, group, given->ids.items[i].host_tid);
                is_mapped = true;
            }
        }
        if (!is_mapped)
            add_suspect(events, subject, group, tid);
    }
}

/* The end of the rows of `source`, which start at `first`. */
static size_t end_of_rows(mf_context *ctx, const mf_table_decl *decl, size_t first, int64_t source)
{
    const mf_table *table = mf_table_get(ctx, decl->name);
    const int64_t *sources = mf_ints(ctx, table, "source");
    while (first < table->row_count && sources[first] == source)
        first++;
    return first;
}

static void remember(void *user, uint32_t thread, const stretch *seen)
{
    const alignment *self = user;
    history *past = &self->histories[thread];
    stretch kept = *seen;
    if (past->count > 0)
        kept.start_ns = MF_MAX(kept.start_ns, past->items[past->count - 1].end_ns);
    if (kept.end_ns > kept.start_ns)
        *MF_PUSH(self->events->ctx, past) = kept;
}

alignment align(const trace *events)
{
    mf_context *ctx = events->ctx;
    const mf_table *described = mf_table_get(ctx, profiles_table.name);
    alignment self = {.events = events,
                      .histories = MF_NEW(ctx, history, events->thread_count),
                      .profiles = MF_NEW(ctx, profile, described->row_count),
                      .profile_count = described->row_count};
    bool *is_watched = MF_NEW(ctx, bool, events->thread_count);
    for (size_t row = 0, gap = 0, sample = 0; row < described->row_count; row++) {
        profile *subject = &self.profiles[row];
        *subject = (profile){{ctx, described, row}, .first_gap = gap, .first_sample = sample};
        const int64_t source = int_of(subject->described, "source");
        subject->end_gap = gap = end_of_rows(ctx, &profile_gaps_table, gap, source);
        subject->end_sample = sample = end_of_rows(ctx, &profile_samples_table, sample, source);
        group_samples(ctx, subject);
        list_suspects(events, subject);
        for (size_t i = 0; i < subject->suspects.count; i++)
            is_watched[subject->suspects.items[i].thread] = true;
    }
    self.books = replay(
        events, &(replay_plan){.is_watched = is_watched, .observe = remember, .user = &self});
    for (size_t i = 0; i < self.profile_count; i++)
        align_profile(&self, &self.profiles[i]);
    return self;
}
