/* How the ranks' exchanges were lined up, which could not be, and which were inferred. */
#include "job.h"

static const char *channel_name(const job *owner, const series *self)
{
    const char *name = mf_text(owner->ctx, self->channel);
    const char *side = self->flags & MF_EXCHANGE_SENDS      ? "sends"
                       : self->flags & MF_EXCHANGE_RECEIVES ? "receives"
                       : self->flags & MF_EXCHANGE_P2P      ? "p2p"
                       : self->flags & MF_EXCHANGE_INFERRED ? "inferred"
                                                            : NULL;
    return side ? mf_format(owner->ctx, "%s (%s)", name, side) : name;
}

static void list_match(const job *self, const series *member)
{
    static const char *const METHODS[] = {"refused", "reference", "names", "timing",
                                          "steps",   "clock",     "order", "ends"};
    const bool is_lined_up = member->cohort != MF_NO_GROUP;
    const uint32_t base =
        is_lined_up ? self->cohorts.items[member->cohort].reference : member->longest;
    mf_table *table = mf_table_create(self->ctx, &mf_rank_matches_table);
    MF_APPEND(self->ctx, table, mf_cell_int(rank_of(self, member->worker)),
              mf_cell_text(channel_name(self, member)),
              mf_cell_int(member->alignment.method == MATCH_ENDS
                              ? MF_NULL_INT
                              : rank_of(self, self->series.items[base].worker)),
              mf_cell_text(METHODS[member->alignment.method]), mf_cell_count(member->count),
              mf_cell_int(is_lined_up ? member->alignment.shift : MF_NULL_INT),
              mf_cell_int(is_lined_up ? member->alignment.clock_offset_ns : MF_NULL_INT),
              mf_cell_count(capture_of(self, member)->cycle));
    label_row(self, table);
}

static void report_refusals(mf_context *ctx, mf_ranks *refused)
{
    const char *list = mf_ranks_text(ctx, refused);
    mf_warn(ctx, "the exchanges of rank(s) %s have no unambiguous match and are left out of waits",
            list);
    mf_finding finding = mf_finding_create(ctx, "data.ambiguous_match", MF_LOW);
    finding.title =
        mf_tr(ctx, "The exchanges of rank(s) %s could not be matched with their peers'", list);
    mf_finding_evidence(&finding, mf_rank_matches_table.name,
                        mf_tr(ctx,
                              "Either several shifts fit alike, which is ambiguous, or none "
                              "fits. These exchanges are left out of the waits and the layers; "
                              "own time is still compared."));
    finding.advice = mf_tr(ctx, "Capture the same steps on every rank, and mark them with "
                                "the profiler's step().");
    mf_finding_add(ctx, &finding);
}

static void report_inferred(mf_context *ctx, const char *kernel)
{
    mf_finding finding = mf_finding_create(ctx, "data.inferred_exchange", MF_INFO);
    mf_finding_subject_text(&finding, "kernel", kernel);
    finding.confidence = MF_MEDIUM;
    finding.title = mf_tr(ctx, "%s is taken for communication, by its behaviour", kernel);
    mf_finding_evidence(&finding, mf_exchanges_table.name,
                        mf_tr(ctx, "No pattern knows its name, but it ends at once on all ranks, "
                                   "whenever they enter it. Tables of single devices still count "
                                   "it as compute."));
    finding.advice =
        mf_tr(ctx, "Name it as communication in a profile, and give that to --profile.");
    mf_finding_add(ctx, &finding);
}

static int compare_channels(const void *user, uint32_t a, uint32_t b)
{
    const series *x = &((const series *)user)[a], *y = &((const series *)user)[b];
    return x->worker != y->worker ? MF_COMPARE(x->worker, y->worker)
                                  : MF_COMPARE(x->channel_number, y->channel_number);
}

void report_matches(const job *self)
{
    mf_context *ctx = self->ctx;
    if (self->model.workers.count > 1)
        mf_table_create(ctx, &mf_rank_matches_table);
    uint32_t *order = mf_row_numbers(ctx, self->series.count);
    mf_sort_rows(ctx, order, self->series.count, compare_channels, self->series.items);
    mf_ranks refused = {0};
    mf_groups inferred = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < self->series.count; i++) {
        const series *member = &self->series.items[order[i]];
        const bool is_matched = member->alignment.method != MATCH_REFUSED;
        if (member->longest == MF_NO_GROUP ||
            (!is_matched && member->flags & (MF_EXCHANGE_P2P | MF_EXCHANGE_INFERRED)))
            continue;
        list_match(self, member);
        if (!is_matched)
            *MF_PUSH(ctx, &refused) = rank_of(self, member->worker);
        if (member->flags & MF_EXCHANGE_INFERRED)
            mf_groups_add(&inferred, MF_KEY(member->channel));
    }
    if (self->reports && refused.count > 0)
        report_refusals(ctx, &refused);
    for (size_t i = 0; self->reports && i < inferred.count; i++)
        report_inferred(ctx, mf_text(ctx, (mf_str)*mf_groups_key(&inferred, i)));
}
