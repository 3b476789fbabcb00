/* Ties the captures' clocks together by the ends of their exchanges, the surest ties first. */
#include "job.h"

#include <moeflow/sdk/timeline/device.h>
#include <stdlib.h>

#define SAMPLE_COUNT 256
#define MIN_SURE_COUNT 3
/* On one clock, the ends of a collective were measured up to 80 us apart. */
#define SAME_HOST_SLACK_NS 100000
#define SAME_CLOCK_SIGMAS 3

typedef struct tie {
    uint32_t base, other; /* captures */
    int64_t offset_ns, error_ns;
    size_t count;
    int doubt; /* ties are taken in its order, then by their error */
    /* On one clock, the side that ends later would begin a collective after the other has ended. */
    bool needs_offset;
} tie;

typedef MF_VECTOR(tie) ties;

static bool share_host(const job *self, uint32_t a, uint32_t b)
{
    return self->records[a].host != MF_NULL_STR && self->records[a].host == self->records[b].host;
}

/* An offset that cannot be told from none is none, unless the hosts are known to differ. */
static bool is_same_clock(const job *self, const tie *of)
{
    const bool is_one_host = share_host(self, of->base, of->other);
    if (!is_one_host && self->records[of->base].host && self->records[of->other].host)
        return false;
    return (is_one_host && !of->needs_offset && llabs(of->offset_ns) <= SAME_HOST_SLACK_NS) ||
           llabs(of->offset_ns) / SAME_CLOCK_SIGMAS <= of->error_ns;
}

/* Of the ends. On the host a send is on record until its caller asks for it, so a receive that ends
 * within it only confirms the clock by which they were paired. */
static int64_t distance_of(const job *self, const series *base, size_t first, const series *member,
                           size_t second)
{
    const mf_interval own = call_time(self, first), other = call_time(self, second);
    const int64_t paired_ns = member->alignment.clock_offset_ns;
    const int64_t end_ns = mf_length_ns(paired_ns, other.end_ns);
    if (base->flags & MF_EXCHANGE_SENDS && member->alignment.method == MATCH_CLOCK &&
        end_ns >= own.start_ns && end_ns < own.end_ns &&
        mf_equal(mf_text(self->ctx, self->model.captures.items[base->capture].source_device),
                 MF_HOST_DEVICE))
        return paired_ns;
    return mf_length_ns(own.end_ns, other.end_ns);
}

static void add_cohort_ties(const job *self, const cohort *group, ties *all)
{
    mf_context *ctx = self->ctx;
    const uint32_t *exchange_of = self->model.exchange_of_call;
    const series *base = &self->series.items[group->reference];
    int64_t *distances_ns = NULL;
    for (size_t i = 0; i < group->members.count; i++) {
        const series *member = &self->series.items[group->members.items[i]];
        tie made = {base->capture, member->capture};
        distances_ns = mf_realloc(ctx, distances_ns, member->count, sizeof *distances_ns);
        for (size_t call = member->first_call; call < member->first_call + member->count; call++) {
            /* The reference's calls are the cohort's first exchanges, in their order. */
            const size_t place = exchange_of[call] - group->first_exchange;
            if (exchange_of[call] != MF_NO_GROUP && place < base->count)
                distances_ns[made.count++] =
                    distance_of(self, base, base->first_call + place, member, call);
        }
        if (member == base || made.count == 0)
            continue;
        const size_t count = MF_MIN(made.count, SAMPLE_COUNT);
        for (size_t sample = 0; sample < count; sample++)
            distances_ns[sample] = distances_ns[sample * made.count / count];
        made.offset_ns = mf_median(ctx, distances_ns, count);
        made.error_ns = mf_robust_sigma(ctx, distances_ns, count);
        /* A send may end before its receive by as long as the transfer takes. */
        if (base->flags & MF_EXCHANGE_P2P)
            made.error_ns = MF_MAX(made.error_ns, MF_MIN(series_shortest_ns(self, base),
                                                         series_shortest_ns(self, member)) /
                                                      SAME_CLOCK_SIGMAS);
        else
            made.needs_offset =
                made.count >= MIN_SURE_COUNT && !(base->flags & MF_EXCHANGE_FUSED) &&
                llabs(made.offset_ns) >
                    mf_add_ns(series_shortest_ns(self, made.offset_ns > 0 ? member : base),
                              mf_scaled_ns(made.error_ns, SAME_CLOCK_SIGMAS));
        made.doubt = 2 * (made.count < MIN_SURE_COUNT) + ((base->flags & MF_EXCHANGE_P2P) != 0);
        *MF_PUSH(ctx, all) = made;
    }
    mf_free(ctx, distances_ns);
}

/* Ranks of one host that record at the same time, and meet in no exchange. */
static void add_host_ties(const job *self, ties *all)
{
    mf_groups hosts = mf_groups_create(self->ctx, 2);
    indexes firsts = {0};
    for (uint32_t i = 0; i < self->model.captures.count; i++) {
        const mf_job_capture *at = &self->model.captures.items[i];
        if (at->worker == MF_NO_GROUP || !self->records[i].host || at->start_ns == MF_NULL_INT)
            continue;
        const uint32_t host = mf_groups_add(&hosts, MF_KEY(self->records[i].host, at->cycle));
        if (host >= firsts.count) {
            *MF_PUSH(self->ctx, &firsts) = i;
            continue;
        }
        const mf_job_capture *first = &self->model.captures.items[firsts.items[host]];
        if (at->start_ns < first->end_ns && first->start_ns < at->end_ns)
            *MF_PUSH(self->ctx, all) = (tie){firsts.items[host], i, .doubt = 4};
    }
}

static int compare_ties(const void *user, uint32_t a, uint32_t b)
{
    const tie *x = &((const tie *)user)[a], *y = &((const tie *)user)[b];
    return x->doubt != y->doubt ? x->doubt - y->doubt : MF_COMPARE(x->error_ns, y->error_ns);
}

/* The ties that join two clocks, as lists by capture: twice the tie's place, plus 1 at `other`. */
static mf_buckets choose_ties(const job *self, const ties *all)
{
    mf_context *ctx = self->ctx;
    uint32_t *order = mf_row_numbers(ctx, all->count);
    mf_sort_rows(ctx, order, all->count, compare_ties, all->items);
    uint32_t *parents = mf_row_numbers(ctx, self->model.captures.count);
    uint32_t *ends = MF_NEW(ctx, uint32_t, 2 * all->count);
    for (size_t i = 0; i < all->count; i++) {
        const tie *next = &all->items[order[i]];
        const uint32_t base = root_of(parents, next->base), other = root_of(parents, next->other);
        parents[other] = base;
        ends[2 * (size_t)order[i]] = base == other ? MF_NO_GROUP : next->base;
        ends[2 * (size_t)order[i] + 1] = base == other ? MF_NO_GROUP : next->other;
    }
    return mf_bucket_rows(ctx, ends, 2 * all->count, self->model.captures.count);
}

static void spread_clock(job *self, const ties *all, const mf_buckets *chosen, uint32_t root,
                         bool *is_reached)
{
    mf_job_capture *captures = self->model.captures.items;
    indexes reached = {0};
    *MF_PUSH(self->ctx, &reached) = root;
    is_reached[root] = true;
    for (size_t next = 0; next < reached.count; next++) {
        const uint32_t index = reached.items[next];
        const mf_job_capture *from = &captures[index];
        for (size_t i = 0; all->items && i < mf_bucket_size(chosen, index); i++) {
            const uint32_t end = mf_bucket(chosen, index)[i];
            const tie *by = &all->items[end / 2];
            const uint32_t to = end % 2 ? by->base : by->other;
            if (is_reached[to])
                continue;
            const bool is_same = is_same_clock(self, by);
            const int64_t offset_ns = is_same ? 0 : end % 2 ? -by->offset_ns : by->offset_ns;
            captures[to].clock = root;
            captures[to].clock_offset_ns = mf_add_ns(from->clock_offset_ns, offset_ns);
            captures[to].clock_error_ns =
                mf_add_ns(from->clock_error_ns, is_same ? 0 : by->error_ns);
            captures[to].is_same_clock = from->is_same_clock && is_same;
            self->clock_evidence[to] = by->count;
            is_reached[to] = true;
            *MF_PUSH(self->ctx, &reached) = to;
        }
    }
    mf_free(self->ctx, reached.items);
}

/* The capture that holds a worker's calls stands for its clock. */
static int compare_captures(const void *user, uint32_t a, uint32_t b)
{
    const mf_job_capture *x = &((const mf_job_capture *)user)[a],
                         *y = &((const mf_job_capture *)user)[b];
    return x->worker != y->worker
               ? MF_COMPARE(x->worker, y->worker)
               : MF_COMPARE(y->flags & MF_CAPTURE_GIVES_CALLS, x->flags & MF_CAPTURE_GIVES_CALLS);
}

void settle_clocks(job *self)
{
    mf_context *ctx = self->ctx;
    const size_t count = self->model.captures.count;
    ties all = {0};
    for (size_t i = 0; i < self->cohorts.count; i++) {
        if (self->cohorts.items[i].members.count > 1)
            add_cohort_ties(self, &self->cohorts.items[i], &all);
    }
    add_host_ties(self, &all);
    const mf_buckets chosen = choose_ties(self, &all);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_captures, self->model.captures.items);
    bool *is_reached = MF_NEW(ctx, bool, count);
    self->clock_evidence = MF_NEW(ctx, size_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!is_reached[order[i]])
            spread_clock(self, &all, &chosen, order[i], is_reached);
    }
}
