#include "samples.h"

#include "meetings.h"
#include <math.h>

/* A rank stands for a step if it has this share of it; the rest is extrapolated. */
#define MIN_STEP_COVERAGE 0.25
#define CYCLE_MEASURES (MEASURE_STEADY + 1)

int64_t median_of_others(const int64_t *sorted, size_t count, int64_t value)
{
    const size_t low = (count - 2) / 2;
    const size_t high = (count - 1) / 2;
    const int64_t middle[] = {sorted[low + (value <= sorted[low])],
                              sorted[high + (value <= sorted[high])]};
    return mf_quantile_sorted(middle, 2, 0.5);
}

static int64_t known_ns(const step_record *record, step_time time)
{
    return MF_MAX(record->times_ns[time], 0);
}

static sample sample_of(uint32_t rank_index, const step_record *record, bool knows_compute)
{
    sample made = {.rank = rank_index, .step = record->step};
    const int64_t stage_ns = mf_add_ns(known_ns(record, TIME_STAGE), known_ns(record, TIME_BUBBLE));
    const int64_t own_ns = mf_add_ns(known_ns(record, TIME_COMPUTING), known_ns(record, TIME_FREE));
    const int64_t fused_ns = known_ns(record, TIME_FUSED);
    const bool has_parts = record->times_ns[TIME_COMPUTING] != MF_NULL_INT;
    const int64_t length_ns =
        has_parts ? mf_add_ns(own_ns, known_ns(record, TIME_NOT_OVERLAPPED)) : stage_ns;
    made.value_ns[MEASURE_LENGTH] = length_ns;
    if (!knows_compute) {
        const int64_t waiting_ns = mf_add_ns(known_ns(record, TIME_COMMUNICATION), fused_ns);
        made.value_ns[MEASURE_FREE] = MF_MAX(length_ns - waiting_ns, 0);
        return made;
    }
    made.value_ns[MEASURE_COMPUTE] = known_ns(record, TIME_COMPUTING) - fused_ns;
    made.value_ns[MEASURE_FREE] = known_ns(record, TIME_FREE);
    made.value_ns[MEASURE_EXPERTS] = known_ns(record, TIME_EXPERTS);
    made.value_ns[MEASURE_STEADY] = known_ns(record, TIME_STEADY);
    return made;
}

static int64_t length_of(const step_record *record)
{
    return sample_of(0, record, false).value_ns[MEASURE_LENGTH];
}

typedef struct step_facts {
    size_t rank_count;
    int64_t most_exchanges, longest_ns;
} step_facts;

typedef struct stage_facts {
    mf_groups steps;
    MF_VECTOR(step_facts) of_step;
    size_t rank_count; /* with steps */
    bool knows_compute, has_marks;
    bool is_lined_up;    /* every rank's main series is in a cohort */
    bool is_one_cohort;  /* and in the same one */
    bool windows_differ; /* by the exchanges or by the step numbers */
    bool marks_disagree;
} stage_facts;

static step_facts *facts_of_step(mf_context *ctx, stage_facts *facts, int64_t step)
{
    const uint32_t index = mf_groups_add(&facts->steps, MF_KEY(step));
    return index < facts->of_step.count ? &facts->of_step.items[index]
                                        : MF_PUSH(ctx, &facts->of_step);
}

static void survey_series(const job *owner, const rank *member, uint32_t *first_cohort,
                          stage_facts *facts)
{
    const series *main =
        member->main_series == NO_INDEX ? NULL : &owner->series.items[member->main_series];
    if (!main || main->cohort == NO_INDEX || owner->cohorts.items[main->cohort].members.count < 2) {
        facts->is_lined_up = false;
        return;
    }
    const series *base = &owner->series.items[owner->cohorts.items[main->cohort].reference];
    facts->windows_differ |=
        main->alignment.shift != 0 || main->exchanges.count != base->exchanges.count;
    facts->marks_disagree |= !main->shares_steps;
    facts->is_lined_up &= owner->ranks.items[base->rank].stage == member->stage;
    *first_cohort = *first_cohort == NO_INDEX ? main->cohort : *first_cohort;
    facts->is_one_cohort &= main->cohort == *first_cohort;
}

static stage_facts survey(const job *owner, const stage *of)
{
    mf_context *ctx = owner->ctx;
    stage_facts facts = {.steps = mf_groups_create(ctx, 1),
                         .knows_compute = true,
                         .has_marks = true,
                         .is_lined_up = true,
                         .is_one_cohort = true};
    uint32_t first_cohort = NO_INDEX;
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        if (member->unit.steps.count == 0)
            continue;
        facts.rank_count++;
        facts.has_marks &= !(member->unit.flags & UNIT_INFERRED_STEPS);
        survey_series(owner, member, &first_cohort, &facts);
        for (size_t j = 0; j < member->unit.steps.count; j++) {
            const step_record *record = &member->unit.steps.items[j];
            step_facts *step = facts_of_step(ctx, &facts, record->step);
            step->rank_count++;
            step->most_exchanges = MF_MAX(step->most_exchanges, record->exchange_count);
            step->longest_ns = MF_MAX(step->longest_ns, length_of(record));
            facts.knows_compute &= record->times_ns[TIME_COMPUTING] != MF_NULL_INT;
            facts.has_marks &= record->step != MF_NULL_INT;
        }
    }
    for (size_t i = 0; i < facts.of_step.count; i++)
        facts.windows_differ |= facts.of_step.items[i].rank_count < facts.rank_count;
    return facts;
}

/* A capture may begin or end inside a step, which is then shorter than on other ranks and than the
 * step beside it, or has fewer exchanges. */
static bool is_cut(const job *owner, const step_records *steps, size_t place,
                   const step_facts *step, bool windows_differ)
{
    const step_record *record = &steps->items[place];
    if (steps->count < 2 || (place > 0 && place + 1 < steps->count))
        return false;
    if (windows_differ && record->exchange_count != MF_NULL_INT &&
        record->exchange_count < step->most_exchanges)
        return true;
    const int64_t beside_ns = length_of(&steps->items[place == 0 ? 1 : place - 1]);
    return steps->count > 2 && mf_ratio(length_of(record), MF_MIN(step->longest_ns, beside_ns)) <
                                   1 - owner->min_difference;
}

/* False when a rank has no whole step in common with any peer. */
static bool sample_steps(const job *owner, const stage *of, stage_facts *facts, peer_set *set)
{
    bool has_all = true;
    for (size_t i = 0; i < of->ranks.count; i++) {
        const step_records *steps = &owner->ranks.items[of->ranks.items[i]].unit.steps;
        bool is_compared = steps->count == 0 || facts->rank_count == 1;
        for (size_t j = 0; j < steps->count; j++) {
            const step_record *record = &steps->items[j];
            const step_facts *step = facts_of_step(owner->ctx, facts, record->step);
            if (is_cut(owner, steps, j, step, facts->windows_differ))
                continue;
            is_compared |= step->rank_count > 1;
            sample *next = MF_PUSH(owner->ctx, &set->samples);
            *next = sample_of(of->ranks.items[i], record, facts->knows_compute);
            /* Exchanges end together, so a span of them is short by how late its first began. */
            if (!facts->knows_compute) {
                next->value_ns[MEASURE_FREE] += step->longest_ns - next->value_ns[MEASURE_LENGTH];
                next->value_ns[MEASURE_LENGTH] = step->longest_ns;
            }
        }
        has_all &= is_compared;
    }
    return has_all;
}

static int64_t waiting_ns(const sample *self)
{
    const int64_t *values_ns = self->value_ns;
    return mf_length_ns(mf_add_ns(values_ns[MEASURE_COMPUTE], values_ns[MEASURE_FREE]),
                        values_ns[MEASURE_LENGTH]);
}

/* The median length when the captures cover different windows, else null. A capture of more steps
 * holds more waiting too, which a slow rank's does not. */
static int64_t length_to_scale_to(const job *owner, const peer_set *set)
{
    mf_context *ctx = owner->ctx;
    const size_t count = set->samples.count;
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, count);
    int64_t *waits_ns = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        lengths_ns[i] = set->samples.items[i].value_ns[MEASURE_LENGTH];
        waits_ns[i] = waiting_ns(&set->samples.items[i]);
    }
    const int64_t length_ns = mf_median(ctx, lengths_ns, count);
    const int64_t wait_ns = mf_median(ctx, waits_ns, count);
    mf_sort_ints(ctx, lengths_ns, count);
    for (size_t i = 0; i < count && count > 1; i++) {
        const int64_t own_ns = set->samples.items[i].value_ns[MEASURE_LENGTH];
        const int64_t apart_ns = own_ns - median_of_others(lengths_ns, count, own_ns);
        if (fabs(mf_ratio(apart_ns, length_ns)) > owner->min_difference &&
            MF_COMPARE(apart_ns, 0) == MF_COMPARE(waits_ns[i], wait_ns))
            return length_ns;
    }
    return MF_NULL_INT;
}

/* All ranks keep one pace, so the share of own time is comparable in any window. */
static void sample_shares(const job *owner, const stage *of, peer_set *set)
{
    set->samples.count = 0;
    for (size_t i = 0; i < of->ranks.count; i++) {
        const step_records *steps = &owner->ranks.items[of->ranks.items[i]].unit.steps;
        sample whole = {.rank = of->ranks.items[i], .step = MF_NULL_INT};
        for (size_t j = 0; j < steps->count; j++) {
            const sample part = sample_of(0, &steps->items[j], set->knows_compute);
            for (size_t what = 0; what < MEASURE_COUNT; what++)
                whole.value_ns[what] = mf_add_ns(whole.value_ns[what], part.value_ns[what]);
        }
        if (steps->count > 0)
            *MF_PUSH(owner->ctx, &set->samples) = whole;
    }
    const int64_t length_ns = length_to_scale_to(owner, set);
    if (length_ns == MF_NULL_INT)
        return;
    set->basis = BASIS_SHARES;
    for (size_t i = 0; i < set->samples.count; i++) {
        int64_t *values_ns = set->samples.items[i].value_ns;
        const double factor = mf_ratio(length_ns, values_ns[MEASURE_LENGTH]);
        for (size_t what = 0; what < MEASURE_COUNT; what++)
            values_ns[what] = scaled_ns(values_ns[what], factor);
    }
}

/* A cycle runs from the end of one exchange to the end of the next, and is equally long on all
 * ranks. A step's `typical` sums the medians of its cycles; a rank's `offsets` its distances. */
typedef struct cycle_sums {
    mf_groups steps, cells; /* by step; by rank and the step's place */
    MF_VECTOR(sample) typical;
    MF_VECTOR(sample) offsets;
    int64_t *values_ns;
} cycle_sums;

static void add_cycle(mf_context *ctx, cycle_sums *sums, const meetings *meeting, int64_t step)
{
    size_t count = 0;
    for (size_t i = 0; i < meeting->attendee_count; i++) {
        if (meeting->attendees[i].exchange > 0)
            sums->values_ns[count++] = attendee_cycle_ns(&meeting->attendees[i]);
    }
    if (count < 2)
        return;
    int64_t medians_ns[MEASURE_COUNT] = {[MEASURE_LENGTH] = mf_median(ctx, sums->values_ns, count)};
    for (int what = 0; what < CYCLE_MEASURES; what++) {
        count = 0;
        for (size_t i = 0; i < meeting->attendee_count; i++) {
            if (meeting->attendees[i].exchange > 0)
                sums->values_ns[count++] =
                    attendee_value(&meeting->attendees[i], EXCHANGE_COMPUTE + what);
        }
        medians_ns[what] = mf_median(ctx, sums->values_ns, count);
    }
    const uint32_t place = mf_groups_add(&sums->steps, MF_KEY(step));
    if (place >= sums->typical.count)
        MF_PUSH(ctx, &sums->typical)->step = step == NONE ? MF_NULL_INT : step;
    int64_t *typical_ns = sums->typical.items[place].value_ns;
    for (size_t what = 0; what <= MEASURE_LENGTH; what++)
        typical_ns[what] = mf_add_ns(typical_ns[what], medians_ns[what]);
    for (size_t i = 0; i < meeting->attendee_count; i++) {
        const attendee *next = &meeting->attendees[i];
        if (next->exchange == 0)
            continue;
        const uint32_t cell = mf_groups_add(&sums->cells, MF_KEY(next->series->rank, place));
        if (cell >= sums->offsets.count)
            *MF_PUSH(ctx, &sums->offsets) = (sample){.rank = next->series->rank, .step = place};
        int64_t *offsets_ns = sums->offsets.items[cell].value_ns;
        for (int what = 0; what < CYCLE_MEASURES; what++)
            offsets_ns[what] = mf_add_ns(
                offsets_ns[what],
                mf_length_ns(medians_ns[what], attendee_value(next, EXCHANGE_COMPUTE + what)));
        offsets_ns[MEASURE_LENGTH] =
            mf_add_ns(offsets_ns[MEASURE_LENGTH], medians_ns[MEASURE_LENGTH]);
    }
}

static void sample_cycles(const job *owner, const cohort *group, peer_set *set)
{
    mf_context *ctx = owner->ctx;
    cycle_sums sums = {.steps = mf_groups_create(ctx, 1),
                       .cells = mf_groups_create(ctx, 2),
                       .values_ns = MF_NEW(ctx, int64_t, group->members.count)};
    for (meetings it = meetings_of(owner, group); meetings_next(&it);) {
        const attendee *witness = meeting_witness(&it);
        size_t count = 0;
        for (size_t i = 0; witness && i < it.attendee_count; i++)
            count += (it.attendees[i].series->flags & SERIES_MAIN) != 0;
        if (witness && count == it.attendee_count)
            add_cycle(ctx, &sums, &it, attendee_value(witness, EXCHANGE_STEP));
    }
    for (size_t i = 0; i < sums.offsets.count; i++) {
        const sample *offsets = &sums.offsets.items[i];
        sample made = sums.typical.items[offsets->step];
        const double coverage =
            mf_ratio(offsets->value_ns[MEASURE_LENGTH], made.value_ns[MEASURE_LENGTH]);
        if (coverage < MIN_STEP_COVERAGE)
            continue;
        made.rank = offsets->rank;
        for (size_t what = 0; what < CYCLE_MEASURES; what++)
            made.value_ns[what] = MF_MAX(
                mf_add_ns(made.value_ns[what], scaled_ns(offsets->value_ns[what], 1 / coverage)),
                0);
        *MF_PUSH(ctx, &set->samples) = made;
    }
    mf_groups_release(&sums.cells);
    mf_free(ctx, sums.offsets.items);
}

static peer_sets sample_cohorts(const job *owner, const stage *of, bool knows_compute)
{
    mf_context *ctx = owner->ctx;
    mf_groups seen = mf_groups_create(ctx, 1);
    peer_sets sets = {0};
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        if (member->unit.steps.count == 0)
            continue;
        const uint32_t number = owner->series.items[member->main_series].cohort;
        if (mf_groups_add(&seen, MF_KEY(number)) < sets.count)
            continue;
        peer_set *set = MF_PUSH(ctx, &sets);
        *set = (peer_set){.basis = BASIS_EXCHANGES, .knows_compute = knows_compute};
        sample_cycles(owner, &owner->cohorts.items[number], set);
        if (set->samples.count == 0)
            return (peer_sets){0};
    }
    return sets;
}

/* Cycles tell compute from free time only where a timeline shows the kernels. */
static bool cycles_tell_all(const job *owner, const stage *of, const stage_facts *facts)
{
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        if (member->unit.steps.count > 0 &&
            ((member->unit.flags & UNIT_HAS_KERNELS) != 0) != facts->knows_compute)
            return false;
    }
    return true;
}

peer_sets sample_stage(const job *owner, const stage *of)
{
    stage_facts facts = survey(owner, of);
    const bool trusts_marks = facts.has_marks && !facts.marks_disagree;
    peer_sets sets = {0};
    if (facts.is_lined_up && facts.windows_differ && (facts.is_one_cohort || !trusts_marks) &&
        cycles_tell_all(owner, of, &facts))
        sets = sample_cohorts(owner, of, facts.knows_compute);
    if (sets.count > 0)
        return sets;
    peer_set *set = MF_PUSH(owner->ctx, &sets);
    set->knows_compute = facts.knows_compute;
    const bool has_one_window = facts.is_lined_up && !facts.windows_differ;
    if (!(trusts_marks || has_one_window) || !sample_steps(owner, of, &facts, set))
        sample_shares(owner, of, set);
    return sets;
}
