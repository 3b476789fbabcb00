#include "peers.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>

/* Loads this close count as the same. */
#define SAME_LOAD 0.97
#define AGREEING_RANKS 2

int64_t surplus(int64_t own, int64_t peers)
{
    return own == MF_NULL_INT || peers == MF_NULL_INT ? 0 : mf_length_ns(peers, own);
}

static void compare_values(mf_context *ctx, const int64_t *values, size_t count, compared *results)
{
    int64_t *sorted = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[i];
    mf_sort_ints(ctx, sorted, count);
    const size_t null_count = mf_count_below(sorted, count, MF_NULL_INT + 1);
    for (size_t i = 0; i < count; i++) {
        compared *result = &results[i];
        *result = (compared){values[i], MF_NULL_INT, MF_NULL_INT, MF_NULL_INT};
        /* The known values, and this one even when it is null. */
        const size_t first = null_count - (values[i] == MF_NULL_INT);
        if (count - first < 2)
            continue;
        int64_t middles[2];
        mf_middles_of_others(sorted + first, count - first, values[i], middles);
        result->usual = middles[0];
        result->upper = middles[1];
        result->median = result->usual + mf_length_ns(result->usual, result->upper) / 2;
    }
    mf_free(ctx, sorted);
}

static void add_known(int64_t *sum, int64_t value)
{
    if (value != MF_NULL_INT)
        *sum = mf_add_ns(MF_MAX(*sum, 0), value);
}

static bool has_tokens(const expert *self, const settings *rules)
{
    if (self->tokens != MF_NULL_INT || self->tiles != MF_NULL_INT)
        return self->tokens > 0 || self->tiles > 0;
    return expert_work_ns(self) > rules->min_time_ns;
}

static void measure_figures(const rank *self, const settings *rules, int64_t *figures)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        figures[i] = MF_NULL_INT;
    figures[OFFSET] = self->offset_ns;
    figures[ARRIVAL] = self->arrival_ns;
    figures[CUBES_DONE] = self->cubes_done_ns;
    figures[ENTRY_WAIT] = self->entry_wait_ns;
    figures[UNTIL_RELEASE] = self->until_release_ns;
    figures[EXIT_WAIT] = self->exit_wait_ns;
    if (self->entry_phase)
        figures[ENTRY_END] = mf_add_ns(self->offset_ns, self->entry_wait_ns);
    mf_str vector_group = MF_NULL_STR;
    for (size_t i = 0; i < self->work.count; i++) {
        const phase_work *work = &self->work.items[i];
        if (work->is_send)
            add_known(&figures[SEND_WORK], work->per_core_ns);
        if (!work->is_cube && !vector_group)
            vector_group = work->group;
        if (work->is_cube || work->group == vector_group)
            add_known(&figures[work->is_cube ? CUBE_WORK : VECTOR_WORK], work->per_core_ns);
    }
    for (size_t i = 0; i < self->experts.count; i++) {
        const expert *each = &self->experts.items[i];
        add_known(&figures[EXPERT_CUBE_WORK], each->cube_ns);
        add_known(&figures[EXPERT_VECTOR_WORK], each->vector_ns);
        add_known(&figures[TILES], each->tiles);
        add_known(&figures[TOKENS], each->tokens);
        add_known(&figures[ACTIVE_EXPERTS], has_tokens(each, rules));
    }
}

/* The steady work of one rank and core group, and what the peers need for as many tiles. */
typedef struct steady_sum {
    bool is_cube;
    int64_t own_ns, usual_ns;
} steady_sum;

static void set_steady_factors(const mf_groups *keys, const steady_sum *sums, standing *standings)
{
    for (size_t i = 0; i < keys->count; i++) {
        standing *result = &standings[mf_groups_key(keys, i)[0]];
        double *factor =
            sums[i].is_cube ? &result->steady_cube_factor : &result->steady_vector_factor;
        const double found = mf_ratio(sums[i].own_ns, sums[i].usual_ns);
        if (found > 0 && (*factor == 0 || found < *factor))
            *factor = found;
    }
}

static void compare_steady_work(mf_context *ctx, const launch *self, standing *standings)
{
    MF_VECTOR(const phase_work *) items = {0};
    MF_VECTOR(uint32_t) rank_of_item = {0}, phase_of_item = {0};
    mf_groups phases = mf_groups_create(ctx, 2);
    for (uint32_t i = 0; i < self->rank_count; i++) {
        for (size_t j = 0; j < self->ranks[i].work.count; j++) {
            const phase_work *work = &self->ranks[i].work.items[j];
            if (!work->is_steady || work->per_tile_ns <= 0)
                continue;
            *MF_PUSH(ctx, &items) = work;
            *MF_PUSH(ctx, &rank_of_item) = i;
            *MF_PUSH(ctx, &phase_of_item) =
                mf_groups_add(&phases, MF_KEY(work->group, work->phase));
        }
    }
    const mf_buckets peers = mf_bucket_rows(ctx, phase_of_item.items, items.count, phases.count);
    int64_t *rates_ns = MF_NEW(ctx, int64_t, items.count);
    compared *rates = MF_NEW(ctx, compared, items.count);
    steady_sum *sums = MF_NEW(ctx, steady_sum, items.count);
    mf_groups keys = mf_groups_create(ctx, 2);
    for (size_t phase = 0; phase < peers.count; phase++) {
        const uint32_t *members = mf_bucket(&peers, phase);
        const size_t count = mf_bucket_size(&peers, phase);
        for (size_t i = 0; i < count; i++)
            rates_ns[i] = items.items[members[i]]->per_tile_ns;
        compare_values(ctx, rates_ns, count, rates);
        for (size_t i = 0; i < count && count > 1; i++) {
            const phase_work *work = items.items[members[i]];
            steady_sum *sum =
                &sums[mf_groups_add(&keys, MF_KEY(rank_of_item.items[members[i]], work->group))];
            *sum = (steady_sum){work->is_cube, mf_add_ns(sum->own_ns, rates[i].own),
                                mf_add_ns(sum->usual_ns, rates[i].usual)};
        }
    }
    set_steady_factors(&keys, sums, standings);
    mf_free(ctx, sums);
    mf_free(ctx, rates);
}

standing *compare_ranks(mf_context *ctx, const launch *self, const settings *rules)
{
    const size_t count = self->rank_count;
    standing *standings = MF_NEW(ctx, standing, count);
    int64_t *values = MF_NEW(ctx, int64_t, count * FIGURE_COUNT);
    compared *results = MF_NEW(ctx, compared, count);
    for (size_t i = 0; i < count; i++) {
        int64_t figures[FIGURE_COUNT];
        measure_figures(&self->ranks[i], rules, figures);
        for (size_t kind = 0; kind < FIGURE_COUNT; kind++)
            values[kind * count + i] = figures[kind];
    }
    for (size_t kind = 0; kind < FIGURE_COUNT; kind++) {
        compare_values(ctx, &values[kind * count], count, results);
        for (size_t i = 0; i < count; i++)
            standings[i].figures[kind] = results[i];
    }
    mf_free(ctx, results);
    mf_free(ctx, values);
    compare_steady_work(ctx, self, standings);
    return standings;
}

expert typical_expert(mf_context *ctx, const launch *self, const settings *rules,
                      const expert *left_out)
{
    enum { FIELD_COUNT = 5 };
    MF_VECTOR(int64_t) fields[FIELD_COUNT] = {0};
    for (const rank *each = self->ranks; each < self->ranks + self->rank_count; each++) {
        for (size_t i = 0; i < each->experts.count; i++) {
            const expert *it = &each->experts.items[i];
            const int64_t values[FIELD_COUNT] = {it->tiles, it->tokens, it->cube_ns, it->vector_ns,
                                                 it->send_ns};
            for (size_t field = 0; field < FIELD_COUNT; field++) {
                if (it != left_out && values[field] != MF_NULL_INT && has_tokens(it, rules))
                    *MF_PUSH(ctx, &fields[field]) = values[field];
            }
        }
    }
    int64_t medians[FIELD_COUNT];
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const size_t count = fields[field].count;
        mf_sort_ints(ctx, fields[field].items, count);
        medians[field] = count > 0 ? fields[field].items[(count - 1) / 2] : MF_NULL_INT;
        mf_free(ctx, fields[field].items);
    }
    return (expert){MF_NULL_INT,           MF_NULL_INT,           medians[0], medians[1],
                    MF_MAX(medians[2], 0), MF_MAX(medians[3], 0), medians[4]};
}

/* How many times the load of `other` that of `self` is, by the measure that gives most. The vector
 * cores' time grows with the tokens where those are unknown. */
static double load_ratio(const expert *self, const expert *other)
{
    const double by_tokens = self->tokens != MF_NULL_INT
                                 ? mf_ratio(self->tokens, other->tokens)
                                 : mf_ratio(self->vector_ns, other->vector_ns);
    return fmax(by_tokens, mf_ratio(MF_MAX(self->tiles, 0), other->tiles));
}

/* Time grows no faster than load, so each other expert gives an upper bound. Where there are
 * enough ranks, two must agree: one that seems fast does not make all the others slow. */
static double expected_cube_ns(const launch *self, const settings *rules, const rank *tested,
                               const expert *own)
{
    double least_ns = INFINITY;
    double second_ns = INFINITY;
    for (const rank *peer = self->ranks; peer < self->ranks + self->rank_count; peer++) {
        double bound_ns = INFINITY;
        for (size_t i = 0; peer != tested && i < peer->experts.count; i++) {
            const expert *other = &peer->experts.items[i];
            const double ratio = load_ratio(own, other);
            if (ratio > 0 && has_tokens(other, rules))
                bound_ns = fmin(bound_ns, (double)other->cube_ns * fmax(1, ratio * SAME_LOAD));
        }
        second_ns = fmin(second_ns, fmax(least_ns, bound_ns));
        least_ns = fmin(least_ns, bound_ns);
    }
    return self->rank_count > AGREEING_RANKS + 1 && isfinite(second_ns) ? second_ns : least_ns;
}

double loaded_cube_factor(mf_context *ctx, const launch *self, const settings *rules,
                          const rank *tested)
{
    enum { PER_MILLE = 1000 };
    int64_t *factors = MF_NEW(ctx, int64_t, tested->experts.count);
    size_t count = 0;
    for (size_t i = 0; i < tested->experts.count; i++) {
        const expert *own = &tested->experts.items[i];
        const double expected_ns = expected_cube_ns(self, rules, tested, own);
        if (has_tokens(own, rules) && isfinite(expected_ns) && expected_ns >= PER_MILLE)
            factors[count++] = (int64_t)(PER_MILLE * (double)own->cube_ns / expected_ns);
    }
    mf_sort_ints(ctx, factors, count);
    const int64_t median = count > 0 ? factors[(count - 1) / 2] : 0;
    mf_free(ctx, factors);
    return (double)median / PER_MILLE;
}
