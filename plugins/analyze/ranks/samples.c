#include "samples.h"

#include "meetings.h"
#include <math.h>

/* A rank stands for a step if it has this share of it; the rest is extrapolated. */
#define MIN_STEP_COVERAGE 0.25
#define STRETCH_MEASURES (MEASURE_STEADY + 1)

static int64_t length_of(const mf_job_step *record)
{
    return record->parts_ns[MF_PART_LENGTH];
}

static sample sample_of(uint32_t rank_index, const mf_job_step *record, bool knows_compute)
{
    const int64_t *parts_ns = record->parts_ns;
    sample made = {rank_index, record->step, {[MEASURE_LENGTH] = length_of(record)}};
    if (!knows_compute) {
        made.value_ns[MEASURE_FREE] =
            MF_MAX(mf_length_ns(parts_ns[MF_PART_COMMUNICATION], length_of(record)), 0);
        return made;
    }
    made.value_ns[MEASURE_COMPUTE] = parts_ns[MF_PART_COMPUTE];
    made.value_ns[MEASURE_FREE] = parts_ns[MF_PART_FREE];
    made.value_ns[MEASURE_EXPERTS] = parts_ns[MF_PART_EXPERTS];
    made.value_ns[MEASURE_STEADY] = parts_ns[MF_PART_STEADY];
    return made;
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
    bool is_lined_up;    /* every rank's main series is in a team */
    bool is_one_team;    /* and in the same one */
    bool windows_differ; /* by the exchanges or by the step numbers */
    bool marks_disagree;
} stage_facts;

static step_facts *facts_of_step(mf_context *ctx, stage_facts *facts, int64_t step)
{
    const uint32_t index = mf_groups_add(&facts->steps, MF_KEY(step));
    return index < facts->of_step.count ? &facts->of_step.items[index]
                                        : MF_PUSH(ctx, &facts->of_step);
}

/* A timeline that is cut short says less than the step table beside it. */
static bool outlasts_timeline(const rank *member, const mf_job_capture *capture)
{
    int64_t length_ns = 0;
    for (size_t i = 0; i < member->steps.count; i++)
        length_ns = mf_add_ns(length_ns, length_of(&member->steps.items[i]));
    return capture->flags & MF_CAPTURE_IS_CUT_SHORT && member->main_series.count == 1 &&
           length_ns / 2 > mf_length_ns(capture->start_ns, capture->end_ns);
}

/* `first_teams` has a cell for every cycle, and counts teams from 1. */
static void survey_series(const job *owner, const rank *member, uint32_t *first_teams,
                          stage_facts *facts)
{
    const mf_job *model = &owner->model;
    facts->is_lined_up &= member->main_series.count > 0;
    for (size_t i = 0; i < member->main_series.count; i++) {
        const mf_series *main = &model->series.items[member->main_series.items[i]];
        const mf_job_capture *capture = &model->captures.items[main->capture];
        if (main->team == MF_NO_GROUP || outlasts_timeline(member, capture)) {
            facts->is_lined_up = false;
            continue;
        }
        const mf_series *base = &model->series.items[model->teams.items[main->team].reference];
        facts->windows_differ |= main->shift != 0 || main->call_count != base->call_count;
        facts->marks_disagree |= !main->shares_steps;
        facts->is_lined_up &=
            model->workers.items[base->worker].peer_set == member->worker.peer_set;
        if (first_teams[capture->cycle] == 0)
            first_teams[capture->cycle] = main->team + 1;
        facts->is_one_team &= first_teams[capture->cycle] == main->team + 1;
    }
}

static stage_facts survey(const job *owner, const stage *of)
{
    mf_context *ctx = owner->ctx;
    stage_facts facts = {.steps = mf_groups_create(ctx, 1),
                         .knows_compute = true,
                         .has_marks = true,
                         .is_lined_up = true,
                         .is_one_team = true};
    uint32_t *first_teams = MF_NEW(ctx, uint32_t, owner->model.cycle_count);
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        if (member->steps.count == 0)
            continue;
        facts.rank_count++;
        facts.has_marks &= !(member->flags & MF_CAPTURE_INFERRED_STEPS);
        survey_series(owner, member, first_teams, &facts);
        for (size_t j = 0; j < member->steps.count; j++) {
            const mf_job_step *record = &member->steps.items[j];
            step_facts *step = facts_of_step(ctx, &facts, record->step);
            step->rank_count++;
            step->most_exchanges = MF_MAX(step->most_exchanges, record->call_count);
            step->longest_ns = MF_MAX(step->longest_ns, length_of(record));
            facts.knows_compute &= record->parts_ns[MF_PART_COMPUTE] != MF_NULL_INT;
            facts.has_marks &= record->step != MF_NULL_INT;
        }
    }
    for (size_t i = 0; i < facts.of_step.count; i++)
        facts.windows_differ |= facts.of_step.items[i].rank_count < facts.rank_count;
    return facts;
}

/* A capture may begin or end inside a step, which is then shorter than on other ranks and than the
 * step beside it, or has fewer exchanges. */
static bool is_cut(const job *owner, const mf_job_steps *steps, size_t place,
                   const step_facts *step, bool windows_differ)
{
    const mf_job_step *record = &steps->items[place];
    if (steps->count < 2 || (place > 0 && place + 1 < steps->count))
        return false;
    if (windows_differ && record->call_count != MF_NULL_INT &&
        record->call_count < step->most_exchanges)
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
        const mf_job_steps *steps = &owner->ranks.items[of->ranks.items[i]].steps;
        bool is_compared = steps->count == 0 || facts->rank_count == 1;
        for (size_t j = 0; j < steps->count; j++) {
            const mf_job_step *record = &steps->items[j];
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
        const int64_t apart_ns = own_ns - mf_median_of_others(lengths_ns, count, own_ns);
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
        const mf_job_steps *steps = &owner->ranks.items[of->ranks.items[i]].steps;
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
            values_ns[what] = mf_scaled_ns(values_ns[what], factor);
    }
}

/* A stretch runs from the end of one exchange to the end of the next, and is equally long on all
 * ranks. A step's `typical` sums the medians of its stretches; a rank's `offsets` its distances. */
typedef struct stretch_sums {
    mf_groups steps, cells; /* by step; by rank and the step's place */
    MF_VECTOR(sample) typical;
    MF_VECTOR(sample) offsets;
    int64_t *values_ns;
} stretch_sums;

static void add_stretch(mf_context *ctx, stretch_sums *sums, const meetings *meeting, int64_t step)
{
    size_t count = 0;
    for (size_t i = 0; i < meeting->attendee_count; i++) {
        if (meeting->attendees[i].exchange > 0)
            sums->values_ns[count++] = attendee_stretch_ns(&meeting->attendees[i]);
    }
    if (count < 2)
        return;
    int64_t medians_ns[MEASURE_COUNT] = {[MEASURE_LENGTH] = mf_median(ctx, sums->values_ns, count)};
    for (int what = 0; what < STRETCH_MEASURES; what++) {
        count = 0;
        for (size_t i = 0; i < meeting->attendee_count; i++) {
            if (meeting->attendees[i].exchange > 0)
                sums->values_ns[count++] = attendee_value(&meeting->attendees[i], (call_field)what);
        }
        medians_ns[what] = mf_median(ctx, sums->values_ns, count);
    }
    const uint32_t place = mf_groups_add(&sums->steps, MF_KEY(step));
    if (place >= sums->typical.count)
        MF_PUSH(ctx, &sums->typical)->step = step;
    int64_t *typical_ns = sums->typical.items[place].value_ns;
    for (size_t what = 0; what <= MEASURE_LENGTH; what++)
        typical_ns[what] = mf_add_ns(typical_ns[what], medians_ns[what]);
    for (size_t i = 0; i < meeting->attendee_count; i++) {
        const attendee *next = &meeting->attendees[i];
        if (next->exchange == 0)
            continue;
        const uint32_t cell = mf_groups_add(&sums->cells, MF_KEY(next->series->of.worker, place));
        if (cell >= sums->offsets.count)
            *MF_PUSH(ctx, &sums->offsets) =
                (sample){.rank = next->series->of.worker, .step = place};
        int64_t *offsets_ns = sums->offsets.items[cell].value_ns;
        for (int what = 0; what < STRETCH_MEASURES; what++)
            offsets_ns[what] =
                mf_add_ns(offsets_ns[what],
                          mf_length_ns(medians_ns[what], attendee_value(next, (call_field)what)));
        offsets_ns[MEASURE_LENGTH] =
            mf_add_ns(offsets_ns[MEASURE_LENGTH], medians_ns[MEASURE_LENGTH]);
    }
}

static void sample_stretches(const job *owner, const mf_team *group, peer_set *set)
{
    mf_context *ctx = owner->ctx;
    stretch_sums sums = {.steps = mf_groups_create(ctx, 1),
                         .cells = mf_groups_create(ctx, 2),
                         .values_ns = MF_NEW(ctx, int64_t, group->member_count)};
    for (meetings it = meetings_of(owner, group); meetings_next(&it);) {
        const attendee *witness = meeting_witness(&it);
        size_t count = 0;
        for (size_t i = 0; witness && i < it.attendee_count; i++)
            count += (it.attendees[i].series->of.flags & MF_EXCHANGE_MAIN) != 0;
        if (witness && count == it.attendee_count)
            add_stretch(ctx, &sums, &it, attendee_value(witness, CALL_STEP));
    }
    for (size_t i = 0; i < sums.offsets.count; i++) {
        const sample *offsets = &sums.offsets.items[i];
        sample made = sums.typical.items[offsets->step];
        const double coverage =
            mf_ratio(offsets->value_ns[MEASURE_LENGTH], made.value_ns[MEASURE_LENGTH]);
        if (coverage < MIN_STEP_COVERAGE)
            continue;
        made.rank = offsets->rank;
        for (size_t what = 0; what < STRETCH_MEASURES; what++)
            made.value_ns[what] = MF_MAX(
                mf_add_ns(made.value_ns[what], mf_scaled_ns(offsets->value_ns[what], 1 / coverage)),
                0);
        *MF_PUSH(ctx, &set->samples) = made;
    }
    mf_groups_release(&sums.cells);
    mf_free(ctx, sums.offsets.items);
}

/* The teams of a rank's later cycles add to the set of its first. */
static peer_sets sample_teams(const job *owner, const stage *of, bool knows_compute)
{
    mf_context *ctx = owner->ctx;
    uint32_t *set_of_team = MF_NEW(ctx, uint32_t, owner->model.teams.count); /* from 1 */
    peer_sets sets = {0};
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        uint32_t number = 0;
        for (size_t j = 0; member->steps.count > 0 && j < member->main_series.count; j++) {
            const uint32_t team = owner->series[member->main_series.items[j]].of.team;
            number = number ? number : set_of_team[team];
            if (set_of_team[team])
                continue;
            if (!number)
                *MF_PUSH(ctx, &sets) =
                    (peer_set){.basis = BASIS_EXCHANGES, .knows_compute = knows_compute};
            number = set_of_team[team] = number ? number : (uint32_t)sets.count;
            sample_stretches(owner, &owner->model.teams.items[team], &sets.items[number - 1]);
            if (sets.items[number - 1].samples.count == 0)
                return (peer_sets){0};
        }
    }
    return sets;
}

/* Stretches tell compute from free time only where a timeline shows the kernels. */
static bool stretches_tell_all(const job *owner, const stage *of, const stage_facts *facts)
{
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &owner->ranks.items[of->ranks.items[i]];
        if (member->lacks_stretches ||
            (member->steps.count > 0 &&
             ((member->flags & MF_CAPTURE_HAS_KERNELS) != 0) != facts->knows_compute))
            return false;
    }
    return true;
}

peer_sets sample_stage(const job *owner, const stage *of)
{
    stage_facts facts = survey(owner, of);
    const bool trusts_marks = facts.has_marks && !facts.marks_disagree;
    peer_sets sets = {0};
    if (facts.is_lined_up && facts.windows_differ && (facts.is_one_team || !trusts_marks) &&
        stretches_tell_all(owner, of, &facts))
        sets = sample_teams(owner, of, facts.knows_compute);
    if (sets.count > 0)
        return sets;
    peer_set *set = MF_PUSH(owner->ctx, &sets);
    set->knows_compute = facts.knows_compute;
    const bool has_one_window = facts.is_lined_up && !facts.windows_differ;
    if (!(trusts_marks || has_one_window) || !sample_steps(owner, of, &facts, set))
        sample_shares(owner, of, set);
    return sets;
}
