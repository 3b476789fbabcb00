#include "meetings.h"

mf_str *series_kinds(mf_context *ctx, const series *self)
{
    const mf_texts lines = mf_split(ctx, mf_text(ctx, self->kinds), '\n');
    mf_str *known = MF_NEW(ctx, mf_str, lines.count);
    for (size_t i = 0; i < lines.count; i++)
        known[i] = mf_intern(ctx, lines.items[i]);
    mf_str *kinds = MF_NEW(ctx, mf_str, self->exchanges.count);
    for (size_t i = 0; i < self->exchanges.count; i++) {
        const uint64_t line = (uint64_t)packed_at(&self->exchanges, i, EXCHANGE_KIND);
        kinds[i] = line < lines.count ? known[line] : MF_NULL_STR;
    }
    mf_free(ctx, known);
    mf_free(ctx, (void *)lines.items);
    return kinds;
}

int64_t series_marked_step(const job *owner, const series *self, size_t exchange)
{
    if (owner->ranks.items[self->rank].unit.flags & UNIT_INFERRED_STEPS)
        return NONE;
    return packed_at(&self->exchanges, exchange, EXCHANGE_STEP);
}

int64_t series_exchanges_per_step(const job *owner, const series *self)
{
    int64_t step_count = 0, run = 0, first = 0, usual = 0;
    for (size_t i = 0; i < self->exchanges.count; i++) {
        const bool is_new =
            i > 0 && series_marked_step(owner, self, i) != series_marked_step(owner, self, i - 1);
        if (is_new && step_count > 1 && run != usual)
            return 0;
        if (is_new) {
            *(step_count++ == 0 ? &first : &usual) = run;
            run = 0;
        }
        run++;
    }
    return step_count == 1 && run == first ? run : usual;
}

void series_label(const job *owner, const series *self, const mf_str *kinds, size_t exchange,
                  int64_t label[LABEL_WIDTH])
{
    label[0] = series_marked_step(owner, self, exchange);
    label[1] = kinds[exchange];
    label[2] = packed_at(&self->exchanges, exchange, EXCHANGE_SERIAL);
    label[3] = packed_at(&self->exchanges, exchange, EXCHANGE_RUN);
}

static void number_by_label(const job *owner, const series *member, mf_groups *labels,
                            uint32_t *meeting_of)
{
    mf_str *kinds = series_kinds(owner->ctx, member);
    for (size_t i = 0; i < member->exchanges.count; i++) {
        int64_t label[LABEL_WIDTH];
        series_label(owner, member, kinds, i, label);
        meeting_of[i] = mf_groups_add(labels, label);
    }
    mf_free(owner->ctx, kinds);
}

/* The reference's exchanges come first, so their places are their meetings. */
static void number_by_place(const series *member, size_t reference_count, mf_groups *labels,
                            uint32_t *meeting_of)
{
    const alignment *fit = &member->alignment;
    for (size_t i = 0; i < member->exchanges.count; i++) {
        const int64_t place = (int64_t)i + fit->shift;
        if (i < fit->first || i >= fit->end)
            meeting_of[i] = MF_NO_GROUP;
        else if (place >= 0 && place < (int64_t)reference_count)
            meeting_of[i] = (uint32_t)place;
        else
            meeting_of[i] = mf_groups_add(labels, MF_KEY(NONE, NONE, place, 0));
    }
}

meetings meetings_of(const job *owner, const cohort *group)
{
    mf_context *ctx = owner->ctx;
    const size_t member_count = group->members.count;
    meetings self = {.job = owner,
                     .cohort = group,
                     .attendees = MF_NEW(ctx, attendee, member_count),
                     .member_starts = MF_NEW(ctx, size_t, member_count + 1)};
    for (size_t i = 0; i < member_count; i++)
        self.member_starts[i + 1] =
            self.member_starts[i] + owner->series.items[group->members.items[i]].exchanges.count;
    uint32_t *meeting_of = MF_NEW(ctx, uint32_t, self.member_starts[member_count]);
    mf_groups labels = mf_groups_create(ctx, LABEL_WIDTH);
    const series *reference = &owner->series.items[group->reference];
    number_by_label(owner, reference, &labels, meeting_of);
    for (size_t place = labels.count; place < reference->exchanges.count; place++)
        mf_groups_add(&labels, MF_KEY(NONE, NONE, (int64_t)place, 0));
    for (size_t i = 0; i < member_count; i++) {
        const series *member = &owner->series.items[group->members.items[i]];
        if (member->alignment.method == MATCH_NAMES)
            number_by_label(owner, member, &labels, meeting_of + self.member_starts[i]);
        else
            number_by_place(member, reference->exchanges.count, &labels,
                            meeting_of + self.member_starts[i]);
    }
    self.buckets = mf_bucket_rows(ctx, meeting_of, self.member_starts[member_count], labels.count);
    mf_groups_release(&labels);
    mf_free(ctx, meeting_of);
    return self;
}

static void gather(meetings *self, size_t meeting)
{
    const uint32_t *rows = mf_bucket(&self->buckets, meeting);
    self->attendee_count = 0;
    self->reference = NULL;
    for (size_t i = 0, member = 0; i < mf_bucket_size(&self->buckets, meeting); i++) {
        if (rows[i] < self->member_starts[member])
            continue;
        while (rows[i] >= self->member_starts[member + 1])
            member++;
        const uint32_t index = self->cohort->members.items[member];
        attendee *next = &self->attendees[self->attendee_count++];
        *next = (attendee){&self->job->series.items[index], rows[i] - self->member_starts[member]};
        if (index == self->cohort->reference)
            self->reference = next;
        member++;
    }
}

bool meetings_next(meetings *self)
{
    while (self->next < self->buckets.count) {
        gather(self, self->next++);
        if (self->attendee_count > 1)
            return true;
    }
    mf_context *ctx = self->job->ctx;
    mf_buckets_release(ctx, &self->buckets);
    mf_free(ctx, self->member_starts);
    mf_free(ctx, self->attendees);
    return false;
}

const attendee *meeting_witness(const meetings *self)
{
    if (self->reference)
        return self->reference;
    for (size_t i = 0; i < self->attendee_count; i++) {
        const attendee *next = &self->attendees[i];
        if (next->series->shares_steps &&
            series_marked_step(self->job, next->series, next->exchange) != NONE)
            return next;
    }
    return NULL;
}

const attendee *meeting_last(const meetings *self)
{
    const attendee *last = self->attendees;
    int64_t shortest_ns = INT64_MAX;
    for (size_t i = 0; i < self->attendee_count; i++) {
        const int64_t duration_ns = attendee_value(&self->attendees[i], EXCHANGE_DURATION);
        if (duration_ns < shortest_ns) {
            shortest_ns = duration_ns;
            last = &self->attendees[i];
        }
    }
    return last;
}

int64_t attendee_cycle_ns(const attendee *self)
{
    if (self->exchange == 0)
        return 0;
    const int64_t before_ns = packed_at(&self->series->exchanges, self->exchange - 1, EXCHANGE_END);
    return MF_MAX(mf_length_ns(before_ns, attendee_value(self, EXCHANGE_END)), 0);
}
