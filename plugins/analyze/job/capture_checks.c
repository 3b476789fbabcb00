/* What shows the profiler and not the job: ranks that began to record at different times, and a
 * rank whose records stop early. */
#include "job.h"

#define MIN_START_WAIT_NS 1000000
#define START_WAIT_FACTOR 5 /* times what the ranks wait in other exchanges */
#define USUAL_QUANTILE 0.9
#define CUT_SHORT_PART 2 /* it has less than half of what its peers have */

typedef struct meeting {
    uint32_t last, first; /* the shortest call and the longest */
    int64_t wait_ns;
} meeting;

static meeting meeting_of(const job *self, size_t exchange)
{
    const uint32_t *calls = mf_bucket(&self->model.exchanges, exchange);
    meeting found = {calls[0], calls[0]};
    for (size_t i = 1; i < mf_bucket_size(&self->model.exchanges, exchange); i++) {
        const int64_t duration_ns = call_duration_ns(self, calls[i]);
        found.last = duration_ns < call_duration_ns(self, found.last) ? calls[i] : found.last;
        found.first = duration_ns > call_duration_ns(self, found.first) ? calls[i] : found.first;
    }
    found.wait_ns =
        mf_length_ns(call_duration_ns(self, found.last), call_duration_ns(self, found.first));
    return found;
}

/* What is waited in the later exchanges of a series; null when it has none. */
static int64_t usual_wait_ns(const job *self, const mf_series *of)
{
    enum { SAMPLE_COUNT = 256 };
    int64_t waits_ns[SAMPLE_COUNT];
    size_t count = 0;
    for (uint32_t i = 1; i < of->call_count && count < SAMPLE_COUNT; i++) {
        const uint32_t exchange = self->model.exchange_of_call[of->first_call + i];
        if (exchange != MF_NO_GROUP)
            waits_ns[count++] = meeting_of(self, exchange).wait_ns;
    }
    mf_sort_ints(self->ctx, waits_ns, count);
    return mf_quantile_sorted(waits_ns, count, USUAL_QUANTILE);
}

/* The rank that arrived last was not yet recording for most of the others' wait. Where only kernels
 * are recorded that is true of any late rank, so the wait must also be unlike the later ones. */
static bool is_start_up(const job *self, const mf_series *late, meeting at)
{
    const int64_t from_ns = self->records[late->capture].recorded_from_ns;
    const int64_t recorded_ns =
        from_ns == MF_NULL_INT ? 0 : mf_length_ns(from_ns, call_time(self, at.last).start_ns);
    if (at.last != late->first_call ||
        at.wait_ns < MF_MAX(MIN_START_WAIT_NS, call_duration_ns(self, at.last)) ||
        recorded_ns > at.wait_ns / 2)
        return false;
    const int64_t usual_ns = usual_wait_ns(self, late);
    return usual_ns != MF_NULL_INT && at.wait_ns / START_WAIT_FACTOR > usual_ns;
}

static void report_start_up(const job *self, meeting worst)
{
    mf_context *ctx = self->ctx;
    const long long late = rank_of(self, mf_job_series_of(&self->model, worst.last)->worker);
    const long long early = rank_of(self, mf_job_series_of(&self->model, worst.first)->worker);
    mf_finding finding = mf_finding_create(ctx, "data.start_skew", MF_LOW);
    mf_finding_subject_int(&finding, "late_rank", late);
    finding.title = mf_tr(ctx,
                          "The profilers started at different times: rank %lld waits %s for rank "
                          "%lld in its first exchange",
                          early, mf_duration_text(ctx, worst.wait_ns), late);
    mf_finding_evidence(&finding, mf_exchanges_table.name,
                        mf_tr(ctx, "The late rank was not yet recording, and later exchanges show "
                                   "no such wait. It says nothing about the job."));
    finding.advice = mf_tr(ctx, "Put a barrier after the start of the profiler, or leave the first "
                                "step out with --steps.");
    mf_finding_add(ctx, &finding);
}

/* Also moves each capture's entry of `starts_ns` past such an exchange. */
static void find_start_ups(job *self, int64_t *starts_ns)
{
    mf_job *model = &self->model;
    bool *is_seen = MF_NEW(self->ctx, bool, self->exchange_count);
    meeting worst = {0};
    for (const series *at = self->series.items; at < self->series.items + self->series.count;
         at++) {
        const uint32_t exchange = model->exchange_of_call[at->first_call];
        if (exchange == MF_NO_GROUP || is_seen[exchange])
            continue;
        is_seen[exchange] = true;
        const meeting first = meeting_of(self, exchange);
        if (!is_start_up(self, mf_job_series_of(model, first.last), first))
            continue;
        model->exchange_flags[exchange] |= MF_EXCHANGE_START_UP;
        worst = first.wait_ns > worst.wait_ns ? first : worst;
        for (size_t i = 0; i < mf_bucket_size(&model->exchanges, exchange); i++) {
            const uint32_t call = mf_bucket(&model->exchanges, exchange)[i];
            starts_ns[mf_job_series_of(model, call)->capture] = call_time(self, call).end_ns;
        }
    }
    mf_free(self->ctx, is_seen);
    if (worst.wait_ns > 0 && self->reports)
        report_start_up(self, worst);
}

typedef struct shortfall {
    mf_ranks ranks;
    int64_t rank, own_ns, peers_ns; /* of the first */
} shortfall;

static void report_cut_short(const job *self, shortfall *found)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "data.cut_short", MF_MEDIUM);
    const char *list = mf_ranks_text(ctx, &found->ranks);
    mf_finding_subject_text(&finding, "cut_ranks", list);
    finding.title = mf_tr(ctx, "The kernels of rank(s) %s cover only a part of the capture", list);
    mf_finding_evidence(&finding, mf_workers_table.name,
                        mf_tr(ctx,
                              "Those of rank %lld span %s, and its peers' %s. What it did in the "
                              "rest is not known, and is not held against any rank.",
                              (long long)found->rank, mf_duration_text(ctx, found->own_ns),
                              mf_duration_text(ctx, found->peers_ns)));
    finding.advice = mf_tr(ctx, "Check that its files were exported and copied whole, and that the "
                                "profiler's buffer did not fill up.");
    mf_finding_add(ctx, &finding);
}

static void find_cut_captures(job *self, const int64_t *starts_ns)
{
    mf_context *ctx = self->ctx;
    mf_job *model = &self->model;
    mf_groups keys = mf_groups_create(ctx, 2);
    uint32_t *key_of = MF_NEW(ctx, uint32_t, model->captures.count);
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, model->captures.count);
    for (size_t i = 0; i < model->captures.count; i++) {
        const mf_job_capture *at = &model->captures.items[i];
        const bool counts =
            at->flags & MF_CAPTURE_HAS_KERNELS && at->flags & MF_CAPTURE_GIVES_CALLS;
        key_of[i] =
            counts
                ? mf_groups_add(&keys, MF_KEY(model->workers.items[at->worker].peer_set, at->cycle))
                : MF_NO_GROUP;
        lengths_ns[i] = counts ? mf_length_ns(starts_ns[i], at->end_ns) : 0;
    }
    const mf_buckets sets = mf_bucket_rows(ctx, key_of, model->captures.count, keys.count);
    shortfall found = {0};
    for (size_t set = 0; set < sets.count; set++) {
        uint32_t *peers = sets.rows + sets.starts[set];
        const size_t count = mf_bucket_size(&sets, set);
        mf_sort_rows_by_key(ctx, peers, count, lengths_ns);
        const int64_t usual_ns = lengths_ns[peers[count / 2]];
        for (size_t i = 0; lengths_ns[peers[i]] < usual_ns / CUT_SHORT_PART; i++) {
            mf_job_capture *cut = &model->captures.items[peers[i]];
            cut->flags |= MF_CAPTURE_IS_CUT_SHORT;
            if (found.ranks.count == 0)
                found =
                    (shortfall){{0}, rank_of(self, cut->worker), lengths_ns[peers[i]], usual_ns};
            *MF_PUSH(ctx, &found.ranks) = rank_of(self, cut->worker);
        }
    }
    if (found.ranks.count > 0 && self->reports)
        report_cut_short(self, &found);
}

void check_captures(job *self)
{
    int64_t *starts_ns = MF_NEW(self->ctx, int64_t, self->model.captures.count);
    for (size_t i = 0; i < self->model.captures.count; i++)
        starts_ns[i] = self->records[i].recorded_from_ns;
    find_start_ups(self, starts_ns);
    if (mf_job_is_one(&self->model))
        find_cut_captures(self, starts_ns);
}
