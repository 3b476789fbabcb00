/* One series may serve several peers, or several groups when the profiler names none. Its order
 * then says nothing, but on a common clock the calls of an exchange overlap and end together. */
#include "job.h"

#include <stdlib.h>

#define MIN_END_GAP_NS 20000
#define MAX_END_GAP_NS 1000000
#define END_GAP_PART 8 /* of the shorter call */
#define MAX_LOOKAHEAD 64
#define MAX_IMPOSSIBLE_PART 10 /* with more than 1/10 of such exchanges, a cohort mixes groups */
#define MIN_FOUND_PART 3       /* with fewer than 1/3 of the calls met, it is chance */

typedef struct timed_call {
    int64_t start_ns, end_ns; /* on the common clock */
    uint32_t call, series;
    uint32_t exchange; /* from 1 */
} timed_call;

typedef struct sorter {
    job *job;
    timed_call *calls; /* by end */
    size_t count;
    uint32_t exchange_count;
    uint32_t *last_exchange; /* by worker */
} sorter;

static timed_call timed(const job *self, uint32_t index, size_t place)
{
    const series *of = &self->series.items[index];
    const int64_t offset_ns = capture_of(self, of)->clock_offset_ns;
    const size_t call = of->first_call + place;
    return (timed_call){mf_length_ns(offset_ns, call_time(self, call).start_ns),
                        mf_length_ns(offset_ns, call_time(self, call).end_ns), (uint32_t)call,
                        index};
}

static int64_t length_ns(const timed_call *self)
{
    return mf_length_ns(self->start_ns, self->end_ns);
}

static const series *series_at(const sorter *self, const timed_call *call)
{
    return &self->job->series.items[call->series];
}

static bool end_together(const timed_call *earlier, const timed_call *later)
{
    const int64_t shorter_ns = MF_MIN(length_ns(earlier), length_ns(later));
    return mf_length_ns(earlier->end_ns, later->end_ns) <=
           MF_MIN(MIN_END_GAP_NS + shorter_ns / END_GAP_PART, MAX_END_GAP_NS);
}

static void pair_ends(sorter *self)
{
    for (timed_call *at = self->calls; at < self->calls + self->count; at++) {
        const timed_call *end = at + MF_MIN(MAX_LOOKAHEAD, self->calls + self->count - at);
        for (timed_call *other = at + 1; other < end && !at->exchange; other++) {
            const series *own = series_at(self, at), *theirs = series_at(self, other);
            if (!other->exchange && own->worker != theirs->worker &&
                !(own->flags & theirs->flags & DIRECTED) && other->start_ns < at->end_ns &&
                mf_length_ns(at->end_ns, other->end_ns) <=
                    MF_MIN(MIN_END_GAP_NS + length_ns(other), MAX_END_GAP_NS))
                at->exchange = other->exchange = ++self->exchange_count;
        }
    }
}

/* A call that ends late and with no other still belongs to the exchange that it was in. */
static bool is_straggler(const sorter *self, const timed_call *first, const timed_call *at)
{
    return mf_length_ns(first->end_ns, at->end_ns) <= length_ns(first) &&
           (at + 1 == self->calls + self->count || !end_together(at, at + 1));
}

static void gather_ends(sorter *self)
{
    for (timed_call *first = self->calls; first < self->calls + self->count; first++) {
        if (first->exchange)
            continue;
        const uint32_t number = self->exchange_count + 1;
        self->last_exchange[series_at(self, first)->worker] = ++self->exchange_count;
        const timed_call *last = first;
        for (timed_call *at = first + 1;
             at < self->calls + self->count && at - last <= MAX_LOOKAHEAD; at++) {
            uint32_t *seen = &self->last_exchange[series_at(self, at)->worker];
            if (at->exchange || *seen == number || at->start_ns >= first->end_ns ||
                !(end_together(last, at) || (last > first && is_straggler(self, first, at))))
                continue;
            first->exchange = at->exchange = *seen = number;
            last = at;
        }
    }
}

/* Whether many calls of a cohort end before the reference's begin, or the reverse. */
static bool mixes_groups(const job *self, uint32_t index)
{
    const series *member = &self->series.items[index];
    if (member->cohort == MF_NO_GROUP || self->cohorts.items[member->cohort].members.count < 2)
        return true;
    const uint32_t reference = self->cohorts.items[member->cohort].reference;
    const int64_t count = (int64_t)self->series.items[reference].count;
    size_t impossible_count = 0;
    for (size_t i = member->alignment.first; i < member->alignment.end; i++) {
        const int64_t place = (int64_t)i + member->alignment.shift;
        if (place < 0 || place >= count)
            continue;
        const timed_call own = timed(self, index, i),
                         theirs = timed(self, reference, (size_t)place);
        impossible_count +=
            mf_length_ns(MF_MIN(own.end_ns, theirs.end_ns), MF_MAX(own.start_ns, theirs.start_ns)) >
            mf_add_ns(MAX_END_GAP_NS, capture_of(self, member)->clock_error_ns);
    }
    return impossible_count * MAX_IMPOSSIBLE_PART > member->count;
}

static int compare_ends(const void *a, const void *b)
{
    const timed_call *x = a, *y = b;
    return x->end_ns != y->end_ns ? MF_COMPARE(x->end_ns, y->end_ns) : MF_COMPARE(x->call, y->call);
}

static void adopt_exchanges(const sorter *self)
{
    job *owner = self->job;
    for (const timed_call *at = self->calls; at < self->calls + self->count; at++) {
        series *member = &owner->series.items[at->series];
        owner->model.exchange_of_call[at->call] =
            at->exchange ? (uint32_t)owner->exchange_count + at->exchange - 1 : MF_NO_GROUP;
        if (member->cohort != MF_NO_GROUP)
            owner->cohorts.items[member->cohort].members.count = 0;
        member->cohort = MF_NO_GROUP;
        member->longest = member->longest == MF_NO_GROUP ? at->series : member->longest;
        if (at->exchange || member->alignment.method != MATCH_ENDS)
            member->alignment = (alignment){.method = at->exchange ? MATCH_ENDS : MATCH_REFUSED};
    }
    owner->exchange_count += self->exchange_count;
}

/* `members` are of one channel and on one clock. */
static void match_members(job *owner, const uint32_t *members, size_t count)
{
    mf_context *ctx = owner->ctx;
    const bool is_p2p = owner->series.items[members[0]].flags & MF_EXCHANGE_P2P;
    bool is_mixed = is_p2p;
    size_t call_count = 0;
    for (size_t i = 0; i < count; i++) {
        is_mixed = is_mixed || mixes_groups(owner, members[i]);
        call_count += owner->series.items[members[i]].count;
    }
    if (!is_mixed)
        return;
    sorter self = {.job = owner,
                   .calls = MF_NEW(ctx, timed_call, call_count),
                   .last_exchange = MF_NEW(ctx, uint32_t, owner->model.workers.count)};
    for (size_t i = 0; i < count; i++) {
        for (size_t place = 0; place < owner->series.items[members[i]].count; place++)
            self.calls[self.count++] = timed(owner, members[i], place);
    }
    qsort(self.calls, self.count, sizeof *self.calls, compare_ends);
    (is_p2p ? pair_ends : gather_ends)(&self);
    size_t found_count = 0;
    for (size_t i = 0; i < self.count; i++)
        found_count += self.calls[i].exchange != 0;
    if (found_count * MIN_FOUND_PART >= self.count)
        adopt_exchanges(&self);
    mf_free(ctx, self.calls);
    mf_free(ctx, self.last_exchange);
}

static bool is_open(const job *self, const series *of)
{
    if (of->flags & MF_EXCHANGE_P2P)
        return of->cohort == MF_NO_GROUP || self->cohorts.items[of->cohort].members.count < 2;
    return !(of->flags & (MF_EXCHANGE_GROUPED | MF_EXCHANGE_FUSED | MF_EXCHANGE_NAMED));
}

void match_by_coincidence(job *self)
{
    mf_context *ctx = self->ctx;
    mf_groups keys = mf_groups_create(ctx, 4);
    uint32_t *key_of = MF_NEW(ctx, uint32_t, self->series.count);
    for (size_t i = 0; i < self->series.count; i++) {
        const series *at = &self->series.items[i];
        const mf_job_capture *capture = capture_of(self, at);
        /* The ranks of a pipeline may have no other exchange to tie their clocks. */
        const bool is_p2p = at->flags & MF_EXCHANGE_P2P;
        key_of[i] = is_open(self, at)
                        ? mf_groups_add(&keys, MF_KEY(at->channel, is_p2p, capture->cycle,
                                                      is_p2p ? 0 : capture->clock))
                        : MF_NO_GROUP;
    }
    const mf_buckets buckets = mf_bucket_rows(ctx, key_of, self->series.count, keys.count);
    for (size_t i = 0; i < buckets.count; i++) {
        if (mf_bucket_size(&buckets, i) > 1)
            match_members(self, mf_bucket(&buckets, i), mf_bucket_size(&buckets, i));
    }
}
