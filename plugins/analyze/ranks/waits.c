/* Who waited for whom. The rank with the shortest exchange arrived last, which needs no clock. */
#include "meetings.h"

const mf_table_decl waits_table = {
    .name = "rank_waits",
    .help =
        "What each rank waited in the exchanges that it shares with others, and made them wait.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank."),
        MF_STR_COLUMN("type", "collective, which includes fused kernels, or p2p."),
        MF_INT_COLUMN("matched_ops", "", "Its exchanges that were found on another rank too."),
        MF_INT_COLUMN("times_last", "", "Those at which it arrived last."),
        MF_US_COLUMN("waited_us", "Its durations less the shortest of each exchange."),
        MF_US_COLUMN("caused_us", "What all others waited when it was last."),
        MF_INT_COLUMN("fused_ops", "", "The fused kernels among matched_ops."),
        MF_US_COLUMN("fused_waited_us", "The part of waited_us inside fused kernels.")),
};

static wait_totals *totals_of(job *self, const attendee *who)
{
    return &self->ranks.items[who->series->of.worker]
                .waits[(who->series->of.flags & MF_EXCHANGE_P2P) != 0];
}

static void count_meeting(job *self, const meetings *meeting)
{
    const attendee *last = meeting_last(meeting);
    const int64_t shortest_ns = attendee_value(last, CALL_DURATION);
    wait_totals *culprit = totals_of(self, last);
    culprit->last_count++;
    for (size_t i = 0; i < meeting->attendee_count; i++) {
        const attendee *next = &meeting->attendees[i];
        const int64_t wait_ns = mf_length_ns(shortest_ns, attendee_value(next, CALL_DURATION));
        wait_totals *totals = totals_of(self, next);
        self->stages_meet |= self->ranks.items[next->series->of.worker].worker.peer_set !=
                             self->ranks.items[last->series->of.worker].worker.peer_set;
        totals->matched_count++;
        totals->waited_ns = mf_add_ns(totals->waited_ns, wait_ns);
        culprit->caused_ns = mf_add_ns(culprit->caused_ns, wait_ns);
        if (next->series->of.flags & MF_EXCHANGE_FUSED) {
            totals->fused_count++;
            totals->fused_waited_ns = mf_add_ns(totals->fused_waited_ns, wait_ns);
        }
    }
}

void count_waits(job *self)
{
    for (meetings it = meetings_of(self, NULL); meetings_next(&it);)
        count_meeting(self, &it);
    mf_table *table = mf_table_create(self->ctx, &waits_table);
    for (size_t type = 0; type < 2; type++) {
        for (size_t i = 0; i < self->ranks.count; i++) {
            const wait_totals *totals = &self->ranks.items[i].waits[type];
            if (totals->matched_count == 0)
                continue;
            MF_APPEND(self->ctx, table, mf_cell_int(self->ranks.items[i].worker.rank),
                      mf_cell_text(type == 0 ? "collective" : "p2p"),
                      mf_cell_int(totals->matched_count), mf_cell_int(totals->last_count),
                      mf_cell_int(totals->waited_ns), mf_cell_int(totals->caused_ns),
                      mf_cell_int(totals->fused_count), mf_cell_int(totals->fused_waited_ns));
        }
    }
}
