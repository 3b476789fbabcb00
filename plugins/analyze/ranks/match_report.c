/* How the ranks' exchanges were lined up, and which could not be. */
#include "job.h"

const mf_table_decl matches_table = {
    .name = "rank_matches",
    .help = "How each rank's exchanges were lined up with those of a reference rank.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank."),
        MF_STR_COLUMN("channel", "The communication group, or the kernels that name none."),
        MF_INT_COLUMN("reference_rank", "", "The rank that it was lined up with."),
        MF_STR_COLUMN("method", "reference, names, timing, steps, clock, order or refused."),
        MF_INT_COLUMN("exchanges", "", "Its operators or fused kernels on the channel."),
        MF_INT_COLUMN("shift", "", "How many exchanges later its capture starts."),
        MF_US_COLUMN("clock_offset_us", "Its clock less the reference's.")),
};

static const char *channel_name(const job *owner, const series *self)
{
    const char *name = mf_text(owner->ctx, self->channel);
    return self->flags & SERIES_P2P ? mf_format(owner->ctx, "%s (p2p)", name) : name;
}

void list_matches(const job *self, const indexes *channel, bool *is_refused)
{
    static const char *const METHODS[] = {"refused", "reference", "names", "timing",
                                          "steps",   "clock",     "order"};
    mf_context *ctx = self->ctx;
    const uint32_t first = channel->items[0];
    if (self->series.items[first].cohort == NO_INDEX)
        return;
    for (size_t i = 0; i < channel->count; i++) {
        const series *member = &self->series.items[channel->items[i]];
        const bool is_matched = member->cohort != NO_INDEX;
        if (!is_matched && member->flags & SERIES_P2P)
            continue;
        is_refused[member->rank] |= !is_matched;
        const uint32_t base = is_matched ? self->cohorts.items[member->cohort].reference : first;
        MF_APPEND(ctx, mf_table_create(ctx, &matches_table),
                  mf_cell_int(self->ranks.items[member->rank].unit.rank),
                  mf_cell_text(channel_name(self, member)),
                  mf_cell_int(self->ranks.items[self->series.items[base].rank].unit.rank),
                  mf_cell_text(METHODS[member->alignment.method]),
                  mf_cell_count(member->exchanges.count),
                  mf_cell_int(is_matched ? member->alignment.shift : MF_NULL_INT),
                  mf_cell_int(is_matched ? member->alignment.clock_offset_ns : MF_NULL_INT));
    }
}

void report_refusals(const job *self, const bool *is_refused)
{
    mf_context *ctx = self->ctx;
    indexes refused = {0};
    for (uint32_t i = 0; i < self->ranks.count; i++) {
        if (is_refused[i])
            *MF_PUSH(ctx, &refused) = i;
    }
    if (refused.count == 0)
        return;
    const char *list = rank_list_text(self, &refused);
    mf_warn(ctx, "the exchanges of rank(s) %s have no unambiguous match and are left out of waits",
            list);
    mf_finding finding = mf_finding_create(ctx, "data.ambiguous_match", MF_LOW);
    finding.title =
        mf_tr(ctx, "The exchanges of rank(s) %s could not be matched with their peers'", list);
    mf_finding_evidence(&finding, matches_table.name,
                        mf_tr(ctx,
                              "Either several shifts fit alike, which is ambiguous, or none "
                              "fits. These exchanges are left out of the waits and the layers; "
                              "own time is still compared."));
    finding.advice = mf_tr(ctx, "Capture the same steps on every rank, and mark them with "
                                "the profiler's step().");
    mf_finding_add(ctx, &finding);
}
