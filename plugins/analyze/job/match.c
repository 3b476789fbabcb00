/* Decides which series took part in the same exchanges, and how they line up. */
#include "job.h"

#include <math.h>
#include <string.h>

/* Kernels that name no group may belong to several. A cohort is then founded on the series that
 * fit each other tightly, and so many octaves better than they fit the first. */
#define OWN_COHORT_LEAD 1.2
#define MIN_COUNT_FOR_COHORT 12
/* Its members lie at most so many ranks apart, which keeps the search linear in the ranks. */
#define MAX_GROUP_STRIDE 32
#define MAX_FRUITLESS_FOUNDERS 8
#define MIN_COUNT_TO_OVERRULE_NAMES 8

typedef struct matcher {
    job *job;
    bool awaits_names; /* which may yet tie the clocks, and say more than the order does */
} matcher;

typedef struct reference {
    uint32_t index;
    const series *series;
    sequence sequence;
    mf_groups labels; /* numbered as its exchanges */
} reference;

static reference open_reference(const job *owner, uint32_t index)
{
    const series *from = &owner->series.items[index];
    reference made = {index, from, sequence_of(owner, from),
                      mf_groups_create(owner->ctx, LABEL_WIDTH)};
    for (size_t i = 0; from->flags & MF_EXCHANGE_NAMED && i < made.sequence.count; i++) {
        int64_t label[LABEL_WIDTH];
        series_label(owner, from, i, label);
        mf_groups_add(&made.labels, label);
    }
    return made;
}

static void close_reference(mf_context *ctx, reference *self)
{
    sequence_release(ctx, &self->sequence);
    mf_groups_release(&self->labels);
}

static bool shift_by_names(const job *owner, const reference *base, const series *member,
                           const sequence *own, int64_t *shift)
{
    for (size_t i = 0; member->flags & MF_EXCHANGE_NAMED && i < own->count; i++) {
        int64_t label[LABEL_WIDTH];
        series_label(owner, member, i, label);
        const uint32_t place = mf_groups_find(&base->labels, label);
        *shift = (int64_t)place - (int64_t)i;
        if (place != MF_NO_GROUP)
            return true;
    }
    return false;
}

static size_t end_of_step(const job *owner, const series *self, size_t first)
{
    size_t end = first;
    while (end < self->count &&
           series_marked_step(owner, self, end) == series_marked_step(owner, self, first))
        end++;
    return end;
}

/* From the first step that both have with as many exchanges, or else that both leave. */
static bool shift_by_steps(const job *owner, const series *base, const series *member,
                           int64_t *shift)
{
    bool is_found = false;
    size_t at = 0;
    size_t i = 0;
    while (at < base->count && i < member->count) {
        const int64_t base_step = series_marked_step(owner, base, at);
        const int64_t step = series_marked_step(owner, member, i);
        const size_t base_end = base_step <= step ? end_of_step(owner, base, at) : at;
        const size_t end = step <= base_step ? end_of_step(owner, member, i) : i;
        if (step == base_step && step != MF_NULL_INT) {
            const bool is_whole = base_end - at == end - i;
            if (is_whole || (base_end < base->count && end < member->count)) {
                *shift = (int64_t)base_end - (int64_t)end;
                is_found = true;
            }
            if (is_whole)
                return true;
        }
        at = base_end;
        i = end;
    }
    return is_found;
}

static bool adopt(const matcher *self, const reference *base, series *member, const sequence *own,
                  alignment found, match_method method)
{
    if (!align_confirm(self->job->ctx, &base->sequence, own, &found))
        return false;
    member->alignment = found;
    member->alignment.method = method;
    return true;
}

static bool match_by_clock(const matcher *self, const reference *base, series *member,
                           const sequence *own)
{
    const int64_t offset_ns = known_offset_ns(self->job, base->series, member);
    alignment found;
    if (offset_ns == MF_NULL_INT || !align_by_clock(&base->sequence, own, offset_ns, &found))
        return false;
    member->alignment = found;
    return true;
}

static bool match_by_steps(const matcher *self, const reference *base, series *member,
                           const sequence *own)
{
    const int64_t base_count = series_calls_per_step(self->job, base->series);
    const int64_t count = series_calls_per_step(self->job, member);
    if (count != base_count && count > 0 && base_count > 0)
        return false;
    int64_t shift = 0;
    return shift_by_steps(self->job, base->series, member, &shift) &&
           adopt(self, base, member, own, align_given(&base->sequence, own, shift), MATCH_STEPS);
}

/* Names win unless the timing plainly contradicts them: some profilers count operators from the
 * start of the capture, so that one name means different exchanges. */
static bool match_by_names(const matcher *self, const reference *base, series *member,
                           const sequence *own, const search_result *search)
{
    int64_t shift = 0;
    if (!shift_by_names(self->job, base, member, own, &shift))
        return false;
    alignment named = align_at(&base->sequence, own, shift);
    const bool is_long = named.end - named.first >= MIN_COUNT_TO_OVERRULE_NAMES;
    if (search->is_decisive && search->best.shift != shift &&
        search->best.end - search->best.first >= MIN_COUNT_TO_OVERRULE_NAMES &&
        !isinf(named.jitter) && align_beats(&search->best, &named))
        return false;
    const int64_t offset_ns = known_offset_ns(self->job, base->series, member);
    if (offset_ns != MF_NULL_INT && !align_fits_clock(&base->sequence, own, shift, offset_ns) &&
        match_by_clock(self, base, member, own) && member->alignment.end > 0)
        return true;
    if (!align_confirm(self->job->ctx, &base->sequence, own, &named)) {
        if (is_long && match_by_steps(self, base, member, own) && member->alignment.shift != shift)
            return true;
        named.clock_offset_ns = offset_ns;
    }
    member->alignment = (alignment){.method = MATCH_NAMES,
                                    .shift = shift,
                                    .end = own->count,
                                    .clock_offset_ns = named.clock_offset_ns};
    return true;
}

/* For a series whose timing repeats too exactly, or is too short, to decide. */
static bool match_by_hints(const matcher *self, const reference *base, series *member,
                           const sequence *own, const search_result *search)
{
    const job *owner = self->job;
    const sequence *theirs = &base->sequence;
    if (match_by_clock(self, base, member, own) || match_by_steps(self, base, member, own))
        return true;
    const bool has_marks =
        series_marked_step(owner, member, own->count / 2) != MF_NULL_INT &&
        series_marked_step(owner, base->series, theirs->count / 2) != MF_NULL_INT;
    if (self->awaits_names || has_marks || member->flags & MF_EXCHANGE_NAMED ||
        known_offset_ns(self->job, base->series, member) != MF_NULL_INT)
        return false;
    if (search->candidate_count == 1)
        return adopt(self, base, member, own, search->best, MATCH_ORDER);
    const alignment whole = align_at(theirs, own, 0);
    return own->count == theirs->count && whole.end - whole.first == own->count &&
           !align_beats(&search->best, &whole) &&
           adopt(self, base, member, own, whole, MATCH_ORDER);
}

/* In the order in which they are made. */
typedef enum attempt { AS_FIRST_COHORT, AS_NEW_COHORT, AS_ITS_MEMBER, BY_ANY_MEANS } attempt;

static bool is_timed(const search_result *search, const series *member, attempt how)
{
    if (!search->is_decisive || how == BY_ANY_MEANS)
        return search->is_decisive;
    const double lead = member->first_jitter - search->best.jitter;
    if (search->best.end - search->best.first < MIN_COUNT_FOR_COHORT)
        return false;
    if (how == AS_ITS_MEMBER)
        return lead >= OWN_COHORT_LEAD / 2;
    return search->is_tight && (how == AS_FIRST_COHORT || lead >= OWN_COHORT_LEAD);
}

static bool try_match(const matcher *self, const reference *base, series *member, attempt how)
{
    const sequence own = sequence_of(self->job, member);
    const search_result search = align_search(&base->sequence, &own);
    if (how == AS_FIRST_COHORT)
        member->first_jitter = search.best.jitter;
    const bool is_matched =
        (how == AS_FIRST_COHORT && match_by_names(self, base, member, &own, &search)) ||
        (is_timed(&search, member, how) &&
         adopt(self, base, member, &own, search.best, MATCH_TIMING)) ||
        (how == BY_ANY_MEANS && match_by_hints(self, base, member, &own, &search));
    sequence_release(self->job->ctx, &own);
    return is_matched;
}

static void tie_clocks(const matcher *self, uint32_t base_capture, const series *member)
{
    rough_clock *base_clock = &self->job->rough_clocks[base_capture];
    if (member->alignment.clock_offset_ns == MF_NULL_INT || member->flags & MF_EXCHANGE_INFERRED)
        return;
    if (base_clock->root == MF_NO_GROUP)
        *base_clock = (rough_clock){base_capture, 0};
    if (self->job->rough_clocks[member->capture].root == MF_NO_GROUP)
        self->job->rough_clocks[member->capture] = (rough_clock){
            base_clock->root, mf_add_ns(base_clock->offset_ns, member->alignment.clock_offset_ns)};
}

static void join(const matcher *self, const reference *base, series *member)
{
    job *owner = self->job;
    const alignment *fit = &member->alignment;
    member->cohort = base->series->cohort;
    const int64_t first = MF_MAX((int64_t)fit->first, -fit->shift);
    member->shares_steps =
        fit->method == MATCH_NAMES ||
        (first < (int64_t)fit->end && first + fit->shift < (int64_t)base->sequence.count &&
         series_marked_step(owner, member, (size_t)first) ==
             series_marked_step(owner, base->series, (size_t)(first + fit->shift)));
    if (fit->end - fit->first >= MIN_COUNT_TO_OVERRULE_NAMES)
        tie_clocks(self, base->series->capture, member);
}

/* Moves the series that fit the reference from `left` to its cohort, and returns how many. It
 * starts at `left[first]`. */
static size_t recruit(const matcher *self, uint32_t reference_index, indexes *left, size_t first,
                      attempt how)
{
    job *owner = self->job;
    reference base = open_reference(owner, reference_index);
    const size_t miss_limit =
        how == AS_NEW_COHORT || how == AS_ITS_MEMBER ? MAX_GROUP_STRIDE : SIZE_MAX;
    size_t kept_count = first;
    for (size_t i = first, miss_count = 0; i < left->count; i++) {
        series *member = &owner->series.items[left->items[i]];
        if (miss_count++ < miss_limit && try_match(self, &base, member, how)) {
            join(self, &base, member);
            miss_count = 0;
        } else {
            left->items[kept_count++] = left->items[i];
        }
    }
    close_reference(owner->ctx, &base);
    const size_t moved_count = left->count - kept_count;
    left->count = kept_count;
    return moved_count;
}

static void found_cohort(job *owner, indexes *left, size_t place)
{
    series *founder = &owner->series.items[left->items[place]];
    founder->cohort = (uint32_t)owner->cohorts.count;
    founder->alignment = (alignment){.method = MATCH_REFERENCE, .end = founder->count};
    founder->shares_steps = true;
    MF_PUSH(owner->ctx, &owner->cohorts)->reference = left->items[place];
    memmove(left->items + place, left->items + place + 1,
            (--left->count - place) * sizeof *left->items);
}

static void found_further_cohorts(const matcher *self, indexes *left)
{
    job *owner = self->job;
    sort_by_worker(owner, left);
    for (size_t place = 0, fruitless = 0;
         place + 1 < left->count && fruitless < MAX_FRUITLESS_FOUNDERS;) {
        const uint32_t founder = left->items[place];
        owner->series.items[founder].cohort = (uint32_t)owner->cohorts.count;
        if (recruit(self, founder, left, place + 1, AS_NEW_COHORT) == 0) {
            owner->series.items[founder].cohort = MF_NO_GROUP;
            place++;
            fruitless++;
            continue;
        }
        found_cohort(owner, left, place);
        /* Those that just failed as founders may be members. */
        const size_t from = place - fruitless;
        recruit(self, founder, left, from, AS_ITS_MEMBER);
        for (place = from; place < left->count && owner->series.items[left->items[place]].worker <
                                                      owner->series.items[founder].worker;)
            place++;
        fruitless = 0;
    }
}

/* Takes the series that fit the first reference about as well as its members do. */
static void recruit_alike(const matcher *self, const indexes *all, indexes *left)
{
    job *owner = self->job;
    const series *items = owner->series.items;
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (items[all->items[i]].alignment.method == MATCH_TIMING) {
            sum += items[all->items[i]].alignment.jitter;
            count++;
        }
    }
    indexes alike = {0};
    size_t kept_count = 0;
    for (size_t i = 0; i < left->count; i++) {
        if (count > 0 &&
            items[left->items[i]].first_jitter < sum / (double)count + OWN_COHORT_LEAD / 2)
            *MF_PUSH(owner->ctx, &alike) = left->items[i];
        else
            left->items[kept_count++] = left->items[i];
    }
    recruit(self, all->items[0], &alike, 0, BY_ANY_MEANS);
    for (size_t i = 0; i < alike.count; i++)
        left->items[kept_count++] = alike.items[i];
    left->count = kept_count;
}

typedef struct channel {
    indexes all;  /* the longest series first */
    indexes left; /* those that are in no cohort */
    bool has_one_cohort;
} channel;

static void match_channel(const matcher *self, channel *of)
{
    job *owner = self->job;
    const indexes *all = &of->all;
    if (all->count < 2)
        return;
    const uint32_t first = all->items[0];
    const uint32_t flags = owner->series.items[first].flags;
    /* Without names or directions, only the two ends of a pair can tell which calls met. */
    if (flags & MF_EXCHANGE_P2P && !(flags & MF_EXCHANGE_NAMED) && all->count > 2)
        return;
    for (size_t i = 0; i < all->count; i++) {
        *MF_PUSH(owner->ctx, &of->left) = all->items[i];
        owner->series.items[all->items[i]].longest = first;
    }
    found_cohort(owner, &of->left, 0);
    recruit(self, first, &of->left, 0, AS_FIRST_COHORT);
    if (!(flags & MF_EXCHANGE_GROUPED)) {
        recruit_alike(self, all, &of->left);
        found_further_cohorts(self, &of->left);
    }
    /* Weaker signs give the shift, but not which of several groups a rank is in. */
    of->has_one_cohort = owner->cohorts.count == owner->series.items[first].cohort + 1U;
    if (of->has_one_cohort)
        recruit(self, first, &of->left, 0, BY_ANY_MEANS);
}

/* A few named operators are weak evidence of the clocks, and count once all else has been tried. */
static void tie_clocks_by_names(const matcher *self)
{
    const job *owner = self->job;
    for (const series *at = owner->series.items; at < owner->series.items + owner->series.count;
         at++) {
        if (at->alignment.method == MATCH_NAMES && !(at->flags & MF_EXCHANGE_P2P))
            tie_clocks(self,
                       owner->series.items[owner->cohorts.items[at->cohort].reference].capture, at);
    }
}

/* Those that met the first cohort's steps or clock, but not its exchanges, are in another group of
 * like size. Their timing alone may repeat too exactly to show that. */
static bool is_another_group(const matcher *self, const channel *of)
{
    const job *owner = self->job;
    const series *items = owner->series.items;
    const series *first = &items[of->all.items[0]];
    const size_t size = of->all.count - of->left.count;
    if (first->flags & (MF_EXCHANGE_GROUPED | MF_EXCHANGE_P2P) || size < 2 || of->left.count < 2 ||
        MF_MAX(size, of->left.count) % MF_MIN(size, of->left.count) != 0)
        return false;
    for (size_t i = 0; i < of->left.count; i++) {
        const series *member = &items[of->left.items[i]];
        const uint32_t root = self->job->rough_clocks[member->capture].root;
        int64_t shift = 0;
        if ((root == MF_NO_GROUP || root != self->job->rough_clocks[first->capture].root) &&
            !shift_by_steps(owner, first, member, &shift))
            return false;
    }
    return true;
}

static void match_the_rest(const matcher *self, channel *of)
{
    job *owner = self->job;
    if (!of->has_one_cohort || of->left.count == 0)
        return;
    recruit(self, of->all.items[0], &of->left, 0, BY_ANY_MEANS);
    for (size_t round = 0; round < MAX_GROUP_STRIDE && is_another_group(self, of); round++) {
        const uint32_t founder = of->left.items[0];
        owner->series.items[founder].cohort = (uint32_t)owner->cohorts.count;
        if (recruit(self, founder, &of->left, 1, BY_ANY_MEANS) == 0) {
            owner->series.items[founder].cohort = MF_NO_GROUP;
            return;
        }
        found_cohort(owner, &of->left, 0);
    }
}

/* An old timeline keeps only the last three digits of a group's hash, written "...538". They stand
 * for the one whole hash that ends in them, if another rank has it. */
static void complete_hashes(job *self)
{
    mf_context *ctx = self->ctx;
    mf_groups endings = mf_groups_create(ctx, 1);
    MF_VECTOR(mf_str) wholes = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < self->series.count; i++) {
            series *next = &self->series.items[i];
            const char *name = mf_text(ctx, next->channel);
            if (!(next->flags & MF_EXCHANGE_NAMED) || strlen(name) < 3 || (*name == '.') != pass)
                continue;
            const uint32_t ending =
                mf_groups_add(&endings, MF_KEY(mf_intern(ctx, name + strlen(name) - 3)));
            if (ending >= wholes.count)
                *MF_PUSH(ctx, &wholes) = pass == 0 ? next->channel : MF_NULL_STR;
            if (pass == 0 && wholes.items[ending] != next->channel)
                wholes.items[ending] = MF_NULL_STR;
            if (pass == 1 && wholes.items[ending] != MF_NULL_STR)
                next->channel = wholes.items[ending];
        }
    }
}

static int compare_lengths(const void *user, uint32_t a, uint32_t b)
{
    const series *items = user;
    const int by_length = MF_COMPARE(items[b].count, items[a].count);
    return by_length != 0 ? by_length : MF_COMPARE(items[a].worker, items[b].worker);
}

typedef MF_VECTOR(channel) channels;

/* Long channels go first: the clocks that they give line up the short ones. */
static channels list_channels(job *self)
{
    mf_context *ctx = self->ctx;
    uint32_t *order = mf_row_numbers(ctx, self->series.count);
    mf_sort_rows(ctx, order, self->series.count, compare_lengths, self->series.items);
    mf_groups keys = mf_groups_create(ctx, 4);
    channels all = {0};
    for (size_t i = 0; i < self->series.count; i++) {
        series *next = &self->series.items[order[i]];
        const bool spans_stages = next->flags & (MF_EXCHANGE_GROUPED | MF_EXCHANGE_P2P);
        /* Where no group is named, a send and its receive differ in their kind. */
        const bool is_anywhere = next->flags & DIRECTED && !(next->flags & MF_EXCHANGE_GROUPED);
        next->channel_number = mf_groups_add(
            &keys, MF_KEY(is_anywhere ? MF_NULL_STR : next->channel,
                          next->flags & (MF_EXCHANGE_P2P | MF_EXCHANGE_INFERRED),
                          spans_stages ? 0 : self->model.workers.items[next->worker].stage,
                          capture_of(self, next)->cycle));
        if (next->channel_number >= all.count)
            (void)MF_PUSH(ctx, &all);
        if (!(next->flags & DIRECTED))
            *MF_PUSH(ctx, &all.items[next->channel_number].all) = order[i];
    }
    return all;
}

static bool is_suspect(const job *self, const channel *of)
{
    return of->all.count > 0 && self->series.items[of->all.items[0]].flags & MF_EXCHANGE_INFERRED;
}

/* Also dissolves the cohorts of kernels that merely run in step. */
static void list_members(job *self)
{
    indexes order = {mf_row_numbers(self->ctx, self->series.count), self->series.count};
    sort_by_worker(self, &order);
    for (size_t i = 0; i < order.count; i++) {
        const uint32_t number = self->series.items[order.items[i]].cohort;
        if (number != MF_NO_GROUP)
            *MF_PUSH(self->ctx, &self->cohorts.items[number].members) = order.items[i];
    }
    for (cohort *at = self->cohorts.items; at < self->cohorts.items + self->cohorts.count; at++) {
        if (!(self->series.items[at->reference].flags & MF_EXCHANGE_INFERRED) ||
            behaves_as_exchange(self, &at->members, at->reference))
            continue;
        while (at->members.count > 0) {
            series *member = &self->series.items[at->members.items[--at->members.count]];
            member->cohort = MF_NO_GROUP;
            member->alignment.method = MATCH_REFUSED;
        }
    }
}

void match_series(job *self)
{
    mf_context *ctx = self->ctx;
    matcher state = {self};
    self->rough_clocks = MF_NEW(ctx, rough_clock, self->model.captures.count);
    for (size_t i = 0; i < self->model.captures.count; i++)
        self->rough_clocks[i].root = MF_NO_GROUP;
    for (size_t i = 0; i < self->series.count; i++)
        state.awaits_names |=
            (self->series.items[i].flags & (MF_EXCHANGE_NAMED | DIRECTED)) == MF_EXCHANGE_NAMED;
    complete_hashes(self);
    const channels all = list_channels(self);
    for (channel *at = all.items; at < all.items + all.count; at++) {
        if (!is_suspect(self, at))
            match_channel(&state, at);
    }
    tie_clocks_by_names(&state);
    state.awaits_names = false;
    for (channel *at = all.items; at < all.items + all.count; at++) {
        if (is_suspect(self, at))
            match_channel(&state, at);
        match_the_rest(&state, at);
        mf_free(ctx, at->left.items);
    }
    pair_transfers(self);
    list_members(self);
}
