/* Pairs sends with receives. Between two ranks they keep their order, so a whole series of sends
 * lines up with one of receives; the question is which. */
#include "job.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>
#include <stdlib.h>

/* A series is tried against those of so many ranks on either side in its group. */
#define MAX_NEIGHBOURS 8
#define SAMPLE_COUNT 64
#define PATIENCE 4 /* shortest calls */
#define MIN_JITTER_NS 20000
#define CLOCK_SLACK_NS 100000
/* In octaves: a pair that only its rhythm speaks for must fit this much better. */
#define TIMING_HANDICAP 2

typedef struct transfers {
    sequence sends, receives;
    int64_t shortest_ns; /* of either, which is about what a transfer takes */
    bool has_two_ranks;  /* in their group, so that the series can have no other partner */
    bool has_clock;
} transfers;

typedef struct pairing {
    uint32_t sender, receiver;
    alignment fit;
    double cost; /* log2 of how far apart the ends are */
} pairing;

typedef MF_VECTOR(pairing) pairings;

/* A small send ends before its receive has begun. But no receive ends before its send begins, or
 * goes on waiting for long after it. */
static double cost_by_clock(mf_context *ctx, const transfers *pair, const alignment *fit,
                            bool trusts_order)
{
    const sequence *sends = &pair->sends, *receives = &pair->receives;
    /* A busy host ends a receive late, which is no doubt until the next send is nearer. */
    const int64_t spacing_ns =
        mf_length_ns(sends->ends_ns[0], sends->ends_ns[sends->count - 1]) / (int64_t)sends->count;
    const int64_t patience_ns =
        MF_MAX(mf_add_ns(CLOCK_SLACK_NS, mf_scaled_ns(pair->shortest_ns, PATIENCE)),
               trusts_order && pair->has_two_ranks ? spacing_ns / 2 : 0);
    int64_t distances_ns[SAMPLE_COUNT];
    const size_t shared = fit->end - fit->first, count = MF_MIN(shared, SAMPLE_COUNT);
    size_t unfit_count = 0, impossible_count = 0;
    for (size_t sample = 0; sample < count; sample++) {
        const size_t i = fit->first + sample * shared / count;
        const size_t sent = (size_t)((int64_t)i + fit->shift);
        const int64_t later_ns = mf_length_ns(mf_add_ns(sends->ends_ns[sent], fit->clock_offset_ns),
                                              receives->ends_ns[i]);
        const bool overlap = later_ns <= mf_add_ns(receives->durations_ns[i], CLOCK_SLACK_NS);
        const bool may_be_buffered = trusts_order && (pair->has_clock || later_ns <= patience_ns);
        impossible_count += mf_add_ns(later_ns, sends->durations_ns[sent]) < -CLOCK_SLACK_NS;
        unfit_count += MF_MIN(later_ns, receives->durations_ns[i]) > patience_ns ||
                       !(overlap || may_be_buffered);
        /* A send that does not block is on record until its caller asks for it. It was done when
         * the receive was, soon after both had begun. */
        const int64_t together_ns =
            MF_MIN(mf_add_ns(later_ns, sends->durations_ns[sent]), receives->durations_ns[i]);
        distances_ns[sample] = later_ns < -CLOCK_SLACK_NS && together_ns >= 0
                                   ? MF_MIN(-later_ns, together_ns)
                                   : llabs(later_ns);
    }
    if (2 * shared <= MF_MAX(sends->count, receives->count) || 16 * impossible_count > count ||
        4 * unfit_count > count)
        return INFINITY;
    return log2(500 + (double)mf_median(ctx, distances_ns, count));
}

static void try_by_clock(mf_context *ctx, const transfers *pair, int64_t known_ns, pairing *best)
{
    const sequence *sends = &pair->sends, *receives = &pair->receives;
    const int64_t offset_ns = known_ns == MF_NULL_INT ? 0 : known_ns;
    const size_t middle = receives->count / 2;
    const int64_t nearest =
        (int64_t)mf_count_below(sends->ends_ns, sends->count,
                                mf_length_ns(offset_ns, receives->ends_ns[middle])) -
        (int64_t)middle;
    const int64_t shifts[] = {0, nearest - 1, nearest};
    for (size_t i = 0; i < MF_COUNT_OF(shifts); i++) {
        alignment fit = align_given(sends, receives, shifts[i]);
        fit.method = MATCH_CLOCK;
        fit.clock_offset_ns = offset_ns;
        const bool trusts_order = (known_ns != MF_NULL_INT || pair->has_two_ranks) &&
                                  shifts[i] == 0 && sends->count == receives->count;
        const double cost = cost_by_clock(ctx, pair, &fit, trusts_order);
        if (cost < best->cost) {
            best->fit = fit;
            best->cost = cost;
        }
    }
}

/* For clocks that nothing has tied: the ends keep a constant distance. Where the timing repeats too
 * exactly to tell the shift, the only two series of a pair's direction go by their order. */
static void try_by_timing(mf_context *ctx, const transfers *pair, pairing *best)
{
    const sequence *sends = &pair->sends, *receives = &pair->receives;
    const search_result search = align_search(sends, receives);
    const bool goes_by_order =
        !search.is_decisive && pair->has_two_ranks && sends->count == receives->count;
    alignment fit = goes_by_order ? align_at(sends, receives, 0) : search.best;
    if (!(search.is_decisive || goes_by_order) || fit.jitter + TIMING_HANDICAP >= best->cost ||
        (goes_by_order && !isinf(best->cost)) || !align_confirm(ctx, sends, receives, &fit))
        return;
    /* A send and a receive further down the pipeline keep step too, but less closely. */
    if (fit.jitter > log2((double)MF_MAX(pair->shortest_ns, MIN_JITTER_NS)))
        return;
    fit.method = goes_by_order ? MATCH_ORDER : MATCH_TIMING;
    best->fit = fit;
    best->cost = fit.jitter + TIMING_HANDICAP;
}

static void try_pair(const job *self, pairing made, bool has_two_ranks, pairings *all)
{
    mf_context *ctx = self->ctx;
    const series *sender = &self->series.items[made.sender];
    const series *receiver = &self->series.items[made.receiver];
    const int64_t known_ns = known_offset_ns(self, sender, receiver);
    const transfers pair = {
        sequence_of(self, sender), sequence_of(self, receiver),
        MF_MIN(series_shortest_ns(self, sender), series_shortest_ns(self, receiver)), has_two_ranks,
        known_ns != MF_NULL_INT};
    try_by_clock(ctx, &pair, known_ns, &made);
    if (known_ns == MF_NULL_INT)
        try_by_timing(ctx, &pair, &made);
    if (!isinf(made.cost))
        *MF_PUSH(ctx, all) = made;
    sequence_release(ctx, &pair.sends);
    sequence_release(ctx, &pair.receives);
}

/* `lanes` are the directed series of one group, by worker. */
static void list_pairings(const job *self, const uint32_t *lanes, size_t count, pairings *all)
{
    const series *items = self->series.items;
    size_t *places = MF_NEW(self->ctx, size_t, count);
    for (size_t i = 1; i < count; i++)
        places[i] = places[i - 1] + (items[lanes[i]].worker != items[lanes[i - 1]].worker);
    const size_t rank_count = count > 0 ? places[count - 1] + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; items[lanes[i]].flags & MF_EXCHANGE_SENDS && j < count; j++) {
            const size_t apart = MF_MAX(places[i], places[j]) - MF_MIN(places[i], places[j]);
            if (items[lanes[j]].flags & MF_EXCHANGE_RECEIVES && apart > 0 &&
                MF_MIN(apart, rank_count - apart) <= MAX_NEIGHBOURS)
                try_pair(self, (pairing){lanes[i], lanes[j], .cost = INFINITY}, rank_count == 2,
                         all);
        }
    }
    mf_free(self->ctx, places);
}

static int compare_costs(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const pairing *)user)[a].cost, ((const pairing *)user)[b].cost);
}

void pair_transfers(job *self)
{
    mf_context *ctx = self->ctx;
    indexes lanes = {0};
    for (uint32_t i = 0; i < self->series.count; i++) {
        if (self->series.items[i].flags & DIRECTED)
            *MF_PUSH(ctx, &lanes) = i;
    }
    sort_by_worker(self, &lanes);
    int64_t *channels = MF_NEW(ctx, int64_t, self->series.count);
    for (size_t i = 0; i < self->series.count; i++)
        channels[i] = self->series.items[i].channel_number;
    mf_sort_rows_by_key(ctx, lanes.items, lanes.count, channels);
    pairings all = {0};
    for (size_t first = 0, end = 0; first < lanes.count; first = end) {
        while (end < lanes.count && channels[lanes.items[end]] == channels[lanes.items[first]])
            end++;
        list_pairings(self, lanes.items + first, end - first, &all);
    }
    uint32_t *order = mf_row_numbers(ctx, all.count);
    mf_sort_rows(ctx, order, all.count, compare_costs, all.items);
    for (size_t i = 0; i < all.count; i++) {
        const pairing *next = &all.items[order[i]];
        series *sender = &self->series.items[next->sender];
        series *receiver = &self->series.items[next->receiver];
        if (sender->cohort != MF_NO_GROUP || receiver->cohort != MF_NO_GROUP)
            continue;
        sender->cohort = receiver->cohort = (uint32_t)self->cohorts.count;
        sender->longest = receiver->longest = next->sender;
        sender->alignment = (alignment){.method = MATCH_REFERENCE, .end = sender->count};
        receiver->alignment = next->fit;
        sender->shares_steps = receiver->shares_steps = true;
        MF_PUSH(ctx, &self->cohorts)->reference = next->sender;
    }
    mf_free(ctx, all.items);
}
