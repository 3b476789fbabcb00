/* Decides which signs of a launch are causes, and what each costs. */
#include "causes.h"

/* A rank that ends behind is explained by its largest sign, if that is this part of the lag. */
#define EXPLAINING_PARTS 7
/* A wait for an untraced rank is at least this many times `min_time`. */
#define UNTRACED_TIMES 10

/* The cubes' end tells too, as ranks may already wait before the final wait begins. */
static int64_t lag_ns(const standing *self, bool is_against_usual)
{
    const compared *arrival = &self->figures[ARRIVAL];
    const compared *cubes = &self->figures[CUBES_DONE];
    return MF_MAX(surplus(arrival->own, is_against_usual ? arrival->usual : arrival->median),
                  surplus(cubes->own, is_against_usual ? cubes->usual : cubes->median));
}

static cause base_cause(const launch *self, const rank *tested, const standing *place)
{
    return (cause){.kind = STRAGGLER,
                   .launch = self->number,
                   .wall_ns = self->wall_ns,
                   .rank = tested->number,
                   .rank_count = self->rank_count,
                   .lag_ns = MF_MAX(lag_ns(place, false), 0),
                   .standing = *place,
                   .entry_phase = tested->entry_phase,
                   .exit_phase = tested->exit_phase,
                   .expert.index = MF_NULL_INT,
                   .core.id = MF_NULL_INT};
}

/* A late start adds to the other causes, which run side by side. Whatever they cost, the launch
 * cannot be shorter than a usual rank's matmuls. */
static int64_t least_cost_ns(const launch *self, const settings *rules, const cause_list *signs,
                             const standing *any)
{
    int64_t delay_ns = 0;
    int64_t other_ns = 0;
    for (const cause *sign = signs->items; sign < signs->items + signs->count; sign++) {
        if (sign->kind == LATE_RANK)
            delay_ns = MF_MAX(delay_ns, sign->excess_ns);
        else
            other_ns = MF_MAX(other_ns, sign->kind == STRAGGLER ? sign->lag_ns : sign->excess_ns);
    }
    const int64_t matmuls_ns = MF_MAX(any->figures[CUBE_WORK].usual, 0);
    const int64_t base_ns =
        MF_MAX(mf_length_ns(mf_add_ns(delay_ns, other_ns), self->wall_ns), matmuls_ns);
    return MF_MAX(MF_MAX(rules->min_time_ns, 1), (int64_t)(rules->min_cost * (double)base_ns));
}

/* Every token of a hot expert is sent by some rank, so all ranks lose that time alike. */
static int64_t shared_send_ns(const cause *sign)
{
    return sign->kind == HOT_EXPERT
               ? MF_MAX(surplus(sign->expert.send_ns, sign->typical.send_ns), 0)
               : 0;
}

static bool is_load(const cause *sign)
{
    return sign->kind == HOT_EXPERT || sign->kind == BUSY_RANK;
}

/* `signs` are those of one rank; the last is its STRAGGLER. Sets the impact of those that count. */
static void weigh_rank(cause *signs, size_t count, int64_t least_ns)
{
    cause *straggler = &signs[count - 1];
    cause *largest = NULL;
    for (cause *sign = signs; sign < straggler; sign++) {
        /* Slow work can hold up more than its own time. A late start cannot. */
        const bool may_explain =
            sign->kind != LATE_RANK || sign->excess_ns >= straggler->lag_ns / 2;
        if (may_explain && (!largest || sign->excess_ns > largest->excess_ns))
            largest = sign;
        /* More load costs nothing while the rank keeps up. Slow hardware is worth knowing of. */
        const bool has_cost = !is_load(sign) || sign->rank_count == 1 ||
                              lag_ns(&sign->standing, true) >= least_ns + least_ns / 2;
        if (sign->excess_ns >= least_ns && has_cost && sign->kind != BUSY_RANK)
            sign->impact_ns = sign->excess_ns;
    }
    int64_t lag_left_ns = straggler->lag_ns;
    if (largest && largest->excess_ns >= least_ns / 2 && lag_left_ns < least_ns)
        lag_left_ns = mf_add_ns(lag_left_ns, MF_MIN(shared_send_ns(largest), lag_left_ns));
    if (lag_left_ns < least_ns)
        return;
    if (!largest || largest->excess_ns < lag_left_ns / EXPLAINING_PARTS)
        largest = straggler;
    for (const cause *sign = signs; sign < straggler; sign++)
        lag_left_ns -= sign == largest ? 0 : MF_MIN(sign->impact_ns, lag_left_ns);
    largest->impact_ns = is_load(largest) && lag_left_ns >= least_ns
                             ? lag_left_ns
                             : MF_MAX(largest->excess_ns, lag_left_ns);
}

static bool names_cause(const cause *sign)
{
    return sign->impact_ns > 0 && sign->kind <= HOT_EXPERT;
}

/* Beside a culprit on another rank, a hot expert may not show as lag; and a rank that is merely
 * busier, or behind for no known reason, is no news unless it is the last. */
static void weigh_together(cause_list *signs, int64_t least_ns)
{
    cause *const end = signs->items + signs->count;
    int64_t largest_ns = 0;
    int64_t longest_lag_ns = 0;
    for (const cause *sign = signs->items; sign < end; sign++) {
        largest_ns = names_cause(sign) ? MF_MAX(largest_ns, sign->impact_ns) : largest_ns;
        longest_lag_ns = MF_MAX(longest_lag_ns, sign->lag_ns);
    }
    for (cause *sign = signs->items; sign < end; sign++) {
        /* Of two ranks that both have a cause, neither lags, so the sign alone must do. */
        const int64_t masked_ns = sign->rank_count == 2 ? least_ns : least_ns + least_ns / 2;
        if (largest_ns > 0 && sign->kind == HOT_EXPERT && sign->excess_ns >= masked_ns &&
            sign->impact_ns == 0)
            sign->impact_ns = sign->excess_ns;
        if (sign->kind > HOT_EXPERT &&
            (sign->lag_ns < longest_lag_ns || largest_ns >= sign->lag_ns))
            sign->impact_ns = 0;
        sign->is_hidden = sign->kind != LATE_RANK && sign->kind != SLOW_SENDER &&
                          sign->impact_ns < largest_ns && sign->lag_ns + least_ns < longest_lag_ns;
        sign->impact_ns = MF_MIN(sign->impact_ns, sign->wall_ns);
    }
}

static bool is_blamed(const cause_list *causes, const launch *self, const rank *tested)
{
    for (size_t i = causes->count; i > 0 && causes->items[i - 1].launch == self->number; i--) {
        if (causes->items[i - 1].rank == tested->number)
            return true;
    }
    return false;
}

/* When every traced rank waits long, the one that they wait for was not traced. A rank whose wait
 * was lost, as at the end of a cut file, counts only if it has a cause. */
static void find_untraced(mf_context *ctx, const launch *self, const settings *rules, bool is_entry,
                          cause_list *causes)
{
    mf_str phase = MF_NULL_STR;
    int64_t shortest_ns = INT64_MAX;
    for (const rank *each = self->ranks; each < self->ranks + self->rank_count; each++) {
        const mf_str own = is_entry ? each->entry_phase : each->exit_phase;
        if (!own && is_blamed(causes, self, each))
            return;
        if (!own)
            continue;
        phase = own;
        shortest_ns = MF_MIN(shortest_ns, is_entry ? each->entry_wait_ns : each->exit_wait_ns);
    }
    if (!phase || shortest_ns / UNTRACED_TIMES < rules->min_time_ns ||
        mf_ratio(shortest_ns, self->wall_ns) < rules->min_untraced_wait)
        return;
    if (is_wait_phase(ctx, rules, phase))
        *MF_PUSH(ctx, causes) = (cause){.kind = UNTRACED_RANK,
                                        .launch = self->number,
                                        .wall_ns = self->wall_ns,
                                        .rank = MF_NULL_INT,
                                        .rank_count = self->rank_count,
                                        .impact_ns = shortest_ns,
                                        .phase = phase,
                                        .is_unsure = true,
                                        .expert.index = MF_NULL_INT,
                                        .core.id = MF_NULL_INT};
}

void judge_launch(mf_context *ctx, const launch *self, const settings *rules, cause_list *causes)
{
    standing *standings = compare_ranks(ctx, self, rules);
    cause_list found = {0};
    cause_list signs = {0};
    for (size_t i = 0; i < self->rank_count; i++) {
        cause base = base_cause(self, &self->ranks[i], &standings[i]);
        found.count = 0;
        read_signs(ctx, self, rules, &base, &self->ranks[i], &found);
        for (size_t j = 0; j < found.count; j++) {
            if (!rules->is_blocked[found.items[j].kind])
                *MF_PUSH(ctx, &signs) = found.items[j];
        }
        base.phase = base.exit_phase;
        *MF_PUSH(ctx, &signs) = base;
    }
    const int64_t least_ns = least_cost_ns(self, rules, &signs, &standings[0]);
    for (size_t first = 0, last = 0; last < signs.count; last++) {
        if (signs.items[last].kind == STRAGGLER) {
            weigh_rank(&signs.items[first], last + 1 - first, least_ns);
            first = last + 1;
        }
    }
    weigh_together(&signs, least_ns);
    for (size_t i = 0; i < signs.count; i++) {
        if (signs.items[i].impact_ns > 0 && !rules->is_blocked[signs.items[i].kind])
            *MF_PUSH(ctx, causes) = signs.items[i];
    }
    find_untraced(ctx, self, rules, true, causes);
    find_untraced(ctx, self, rules, false, causes);
    mf_free(ctx, found.items);
    mf_free(ctx, signs.items);
    mf_free(ctx, standings);
}
