/* The findings about links. Slow links that meet in one rank are one fault. */
#include "links.h"

#define MIN_PEERS_TO_BE_SURE 3

static int64_t source_of(const job *self, const judged_link *link)
{
    return self->ranks.items[link->source].worker.rank;
}

static bool touches(const job *self, const judged_link *link, int64_t number)
{
    return link->is_slow && number != MF_NULL_INT &&
           (source_of(self, link) == number || link->target == number);
}

static bool is_reverse(const job *self, const judged_link *a, const judged_link *b)
{
    return b->is_slow && a->target == source_of(self, b) && b->target == source_of(self, a);
}

static const char *target_name(const job *self, const judged_link *link)
{
    mf_context *ctx = self->ctx;
    if (link->target == MF_NULL_INT)
        return mf_tr(ctx, "%lld within group %s", (long long)link->target_in_group,
                     mf_text(ctx, link->group));
    const uint32_t index = mf_job_find_worker(&self->model, link->target);
    return index == MF_NO_GROUP ? mf_format(ctx, "%lld", (long long)link->target)
                                : rank_name(self, index);
}

/* Marks the slow links that belong with links[first], and says what they have in common. */
static void fold_links(const job *self, const judged_links *links, size_t first, bool *is_folded,
                       mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const judged_link *worst = &links->items[first];
    const int64_t ends[2] = {source_of(self, worst), worst->target};
    size_t counts[2] = {0};
    bool has_reverse = false;
    for (size_t i = first + 1; i < links->count; i++) {
        if (!is_folded[i] && is_reverse(self, worst, &links->items[i]))
            has_reverse = is_folded[i] = true;
        for (size_t end = 0; end < 2; end++)
            counts[end] += !is_folded[i] && touches(self, &links->items[i], ends[end]);
    }
    if (has_reverse)
        mf_finding_evidence(finding, links_table.name,
                            mf_tr(ctx, "The other direction is slow too."));
    const size_t end = counts[1] > counts[0];
    if (counts[end] == 0)
        return;
    for (size_t i = first + 1; i < links->count; i++)
        is_folded[i] |= touches(self, &links->items[i], ends[end]);
    mf_finding_evidence(
        finding, links_table.name,
        mf_tr(ctx, "%zu more link(s) of rank %lld are slow, which points at its port or adapter.",
              counts[end], (long long)ends[end]));
}

void report_slow_links(job *self, const judged_links *links)
{
    mf_context *ctx = self->ctx;
    bool *is_folded = MF_NEW(ctx, bool, links->count);
    for (size_t i = 0; i < links->count && links->items[i].is_slow; i++) {
        const judged_link *link = &links->items[i];
        if (is_folded[i])
            continue;
        mf_finding finding = mf_finding_create(
            ctx, "ranks.slow_link", severity_of(self, lost_ns(link), captured_ns(self, link)));
        mf_finding_subject_int(&finding, "src_rank", source_of(self, link));
        mf_finding_subject_int(&finding, "dst_rank", link->target);
        finding.explains = EXPLAINS;
        self->has_slow_link = true;
        finding.impact_ns = lost_ns(link);
        finding.confidence = link->peer_count >= MIN_PEERS_TO_BE_SURE ? MF_HIGH : MF_LOW;
        finding.title =
            mf_tr(ctx, "The %s link from rank %s to rank %s is %.1f times slower than its peers",
                  mf_text(ctx, link->transport), rank_name(self, link->source),
                  target_name(self, link), mf_ratio(link->time_ns, link->usual_ns));
        mf_finding_evidence(
            &finding, links_table.name,
            mf_tr(ctx,
                  "It moves %.2f GB/s, and %zu link(s) of the same transport and like packet "
                  "size %.2f GB/s. That adds %s of transit time.",
                  mf_ratio(link->size_bytes, link->time_ns), link->peer_count,
                  mf_ratio(link->size_bytes, link->usual_ns),
                  mf_duration_text(ctx, lost_ns(link))));
        fold_links(self, links, i, is_folded, &finding);
        finding.advice =
            mf_equal(mf_text(ctx, link->transport), "RDMA")
                ? mf_tr(ctx, "Check both ports for errors, retransmissions and pause frames, then "
                             "the cable "
                             "and the switch between them.")
                : mf_tr(
                      ctx,
                      "Check the link's lane count, speed and error counters, and run a bandwidth "
                      "test on this pair of devices.");
        mf_finding_add(ctx, &finding);
    }
}
