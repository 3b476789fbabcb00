#include "meetings.h"

meetings meetings_of(const job *owner, const mf_team *team)
{
    return (meetings){.job = owner,
                      .attendees = MF_NEW(owner->ctx, attendee, owner->ranks.count),
                      .reference_series = team ? team->reference : MF_NO_GROUP,
                      .next = team ? team->first_exchange : 0,
                      .end = team ? team->first_exchange + team->exchange_count
                                  : owner->model.exchanges.count};
}

bool meetings_next(meetings *self)
{
    const mf_job *model = &self->job->model;
    while (self->next < self->end && model->exchange_flags[self->next] & MF_EXCHANGE_START_UP)
        self->next++;
    if (self->next == self->end) {
        mf_free(model->ctx, self->attendees);
        return false;
    }
    const uint32_t *calls = mf_bucket(&model->exchanges, self->next);
    self->attendee_count =
        MF_MIN(mf_bucket_size(&model->exchanges, self->next), self->job->ranks.count);
    self->next++;
    self->reference = NULL;
    for (size_t i = 0; i < self->attendee_count; i++) {
        const mf_series *of = mf_job_series_of(model, calls[i]);
        const size_t index = (size_t)(of - model->series.items);
        self->attendees[i] =
            (attendee){&self->job->series[index], calls[i] - (size_t)of->first_call};
        self->reference = index == self->reference_series ? &self->attendees[i] : self->reference;
    }
    return true;
}

const attendee *meeting_witness(const meetings *self)
{
    if (self->reference)
        return self->reference;
    for (const attendee *at = self->attendees; at < self->attendees + self->attendee_count; at++) {
        if (at->series->of.shares_steps && attendee_value(at, CALL_STEP) != MF_NULL_INT &&
            !(self->job->ranks.items[at->series->of.worker].flags & MF_CAPTURE_INFERRED_STEPS))
            return at;
    }
    return NULL;
}

const attendee *meeting_last(const meetings *self)
{
    const attendee *last = self->attendees;
    for (const attendee *at = last + 1; at < self->attendees + self->attendee_count; at++)
        last = attendee_value(at, CALL_DURATION) < attendee_value(last, CALL_DURATION) ? at : last;
    return last;
}

int64_t attendee_value(const attendee *self, call_field field)
{
    const series *own = self->series;
    const mf_job *model = &own->job->model;
    const size_t call = (size_t)own->of.first_call + self->exchange;
    switch (field) {
    case CALL_END:
        return mf_call_time(&model->calls, call).end_ns;
    case CALL_DURATION:
        return mf_call_duration_ns(&model->calls, call);
    case CALL_STEP:
        return mf_job_step_number(model, &model->captures.items[own->of.capture],
                                  mf_call_step(&model->calls, call));
    default:
        if (own->has_work)
            return mf_packed_at(&own->job->work, own->first_work + self->exchange, field);
        return field == CALL_LAYER ? MF_NULL_INT : 0;
    }
}

int64_t attendee_stretch_ns(const attendee *self)
{
    if (self->exchange == 0)
        return 0;
    const attendee before = {self->series, self->exchange - 1};
    return MF_MAX(mf_length_ns(attendee_value(&before, CALL_END), attendee_value(self, CALL_END)),
                  0);
}
