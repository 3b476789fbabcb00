/* Gives each call of a cohort its exchange. */
#include "job.h"

static void number_by_label(const job *owner, const series *member, mf_groups *labels,
                            uint32_t *exchange_of)
{
    for (size_t i = 0; i < member->count; i++) {
        int64_t label[LABEL_WIDTH];
        series_label(owner, member, i, label);
        exchange_of[i] = mf_groups_add(labels, label);
    }
}

/* The reference's calls come first, so their places are their exchanges. */
static void number_by_place(const series *member, size_t reference_count, mf_groups *labels,
                            uint32_t *exchange_of)
{
    const alignment *fit = &member->alignment;
    for (size_t i = fit->first; i < fit->end; i++) {
        const int64_t place = (int64_t)i + fit->shift;
        exchange_of[i] = place >= 0 && place < (int64_t)reference_count
                             ? (uint32_t)place
                             : mf_groups_add(labels, MF_KEY(place, -1, -1));
    }
}

static void number_cohort(job *self, cohort *group)
{
    uint32_t *exchange_of = self->model.exchange_of_call;
    mf_groups labels = mf_groups_create(self->ctx, LABEL_WIDTH);
    const series *reference = &self->series.items[group->reference];
    if (reference->flags & MF_EXCHANGE_NAMED)
        number_by_label(self, reference, &labels, exchange_of + reference->first_call);
    for (size_t place = labels.count; place < reference->count; place++)
        mf_groups_add(&labels, MF_KEY((int64_t)place, -1, -1));
    for (size_t i = 0; i < group->members.count; i++) {
        const series *member = &self->series.items[group->members.items[i]];
        uint32_t *own = exchange_of + member->first_call;
        if (member->alignment.method == MATCH_NAMES)
            number_by_label(self, member, &labels, own);
        else
            number_by_place(member, reference->count, &labels, own);
        for (size_t place = 0; place < member->count; place++)
            own[place] += own[place] == MF_NO_GROUP ? 0 : (uint32_t)self->exchange_count;
    }
    group->first_exchange = (uint32_t)self->exchange_count;
    group->exchange_count = (uint32_t)labels.count;
    self->exchange_count += labels.count;
    mf_groups_release(&labels);
}

void number_exchanges(job *self)
{
    for (size_t i = 0; i < self->cohorts.count; i++) {
        if (self->cohorts.items[i].members.count > 1)
            number_cohort(self, &self->cohorts.items[i]);
    }
}

/* Returns the new number of each old one; the next number's is the same where one was dropped. */
static uint32_t *drop_lonely_exchanges(job *self)
{
    mf_job *model = &self->model;
    uint32_t *numbers = MF_NEW(self->ctx, uint32_t, self->exchange_count + 1);
    for (size_t call = 0; call < model->calls.count; call++) {
        if (model->exchange_of_call[call] != MF_NO_GROUP)
            numbers[model->exchange_of_call[call] + 1]++;
    }
    for (size_t i = 0; i < self->exchange_count; i++)
        numbers[i + 1] = numbers[i] + (numbers[i + 1] > 1);
    for (size_t call = 0; call < model->calls.count; call++) {
        uint32_t *own = &model->exchange_of_call[call];
        if (*own != MF_NO_GROUP)
            *own = numbers[*own + 1] > numbers[*own] ? numbers[*own] : MF_NO_GROUP;
    }
    self->exchange_count = numbers[self->exchange_count];
    return numbers;
}

static void add_team(job *self, const cohort *group, const uint32_t *numbers)
{
    mf_job *model = &self->model;
    const uint32_t first = numbers[group->first_exchange];
    for (size_t i = 0; i < group->members.count; i++) {
        const series *member = &self->series.items[group->members.items[i]];
        mf_series *public = &model->series.items[member->index];
        public->team = (uint32_t)model->teams.count;
        public->shift = member->alignment.shift;
        public->shares_steps = member->shares_steps;
    }
    *MF_PUSH(self->ctx, &model->teams) =
        (mf_team){self->series.items[group->reference].index, (uint32_t)group->members.count, first,
                  numbers[group->first_exchange + group->exchange_count] - first};
}

void close_exchanges(job *self)
{
    static const uint32_t SHARED = MF_EXCHANGE_P2P | MF_EXCHANGE_GROUPED | MF_EXCHANGE_ALL_TO_ALL |
                                   MF_EXCHANGE_FUSED | MF_EXCHANGE_INFERRED;
    mf_job *model = &self->model;
    uint32_t *numbers = drop_lonely_exchanges(self);
    for (size_t i = 0; i < self->cohorts.count; i++) {
        if (self->cohorts.items[i].members.count > 1)
            add_team(self, &self->cohorts.items[i], numbers);
    }
    mf_free(self->ctx, numbers);
    mf_job_index_exchanges(model, self->exchange_count);
    model->exchange_flags = MF_NEW(self->ctx, uint16_t, self->exchange_count);
    for (size_t i = 0; i < self->exchange_count; i++)
        model->exchange_flags[i] =
            (uint16_t)(mf_job_series_of(model, *mf_bucket(&model->exchanges, i))->flags & SHARED);
}
