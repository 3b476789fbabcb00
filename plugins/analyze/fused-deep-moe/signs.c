/* The sign that each cause leaves on its own rank. */
#include "causes.h"

#include <math.h>

/* The others must have waited for at least this part of a rank's seeming delay. */
#define CONFIRMED_DELAY 0.4
/* Below this much more expert time, a rank is not worth comparing expert by expert. */
#define NOTABLE_FACTOR 1.05
/* A device's sends may slow down this much more than its matmuls. */
#define SAME_FACTOR 1.25
/* The part of a rank's surplus that its hot expert must explain. */
#define CONCENTRATION 0.4

typedef struct reader {
    mf_context *ctx;
    const launch *launch;
    const settings *rules;
    const rank *rank;
    const cause *base;
    const compared *figures;
    cause_list *signs;
} reader;

static cause *add_sign(const reader *self, cause_kind kind, int64_t excess_ns, double factor)
{
    cause *sign = MF_PUSH(self->ctx, self->signs);
    *sign = *self->base;
    sign->kind = kind;
    sign->excess_ns = excess_ns;
    sign->factor = factor;
    return sign;
}

static int64_t part_of(int64_t time_ns, double share)
{
    return time_ns > 0 ? (int64_t)((double)time_ns * fmin(share, 0.999)) : 0;
}

/* The rank's longest phase among its sends, or else on its cubes apart from steady work. */
static mf_str longest_phase(const rank *self, bool is_send)
{
    const phase_work *longest = NULL;
    for (size_t i = 0; i < self->work.count; i++) {
        const phase_work *work = &self->work.items[i];
        if ((is_send ? work->is_send : work->is_cube && !work->is_steady) &&
            (!longest || work->per_core_ns > longest->per_core_ns))
            longest = work;
    }
    return longest ? longest->phase : MF_NULL_STR;
}

static void read_delay(const reader *self)
{
    const int64_t delay_ns = surplus(self->figures[OFFSET].own, self->figures[OFFSET].usual);
    const compared *wait = &self->figures[ENTRY_WAIT];
    /* A trace may show the waiting as a gap before the span, and not inside it. */
    const compared *until = &self->figures[UNTIL_RELEASE];
    const int64_t waited_ns =
        MF_MAX(surplus(wait->upper, wait->own), surplus(until->upper, until->own));
    if (delay_ns > 0 && waited_ns >= part_of(delay_ns, CONFIRMED_DELAY))
        add_sign(self, LATE_RANK, delay_ns, 1)->phase = self->rank->entry_phase;
}

/* What the same core takes extra on most other ranks comes from the tiling, and is no fault. */
static int64_t common_excess_ns(const reader *self, const slow_core *core)
{
    const launch *all = self->launch;
    int64_t *excess_ns = MF_NEW(self->ctx, int64_t, all->rank_count);
    size_t count = 0;
    for (const rank *peer = all->ranks; peer < all->ranks + all->rank_count; peer++) {
        for (size_t i = 0; peer != self->rank && i < peer->slow_cores.count; i++) {
            const slow_core *twin = &peer->slow_cores.items[i];
            if (twin->group == core->group && twin->id == core->id)
                excess_ns[count] = twin->work_ns - twin->expected_ns;
        }
        count += peer != self->rank;
    }
    mf_sort_ints(self->ctx, excess_ns, count);
    const int64_t common_ns = count > 0 ? excess_ns[(count - 1) / 2] : 0;
    mf_free(self->ctx, excess_ns);
    return common_ns;
}

/* The cores of a unit hand each other tiles, so one that is slow makes the others look slow
 * wherever their waiting has no label. */
static bool has_slower_partner(const rank *self, const slow_core *core)
{
    for (size_t i = 0; core->unit != MF_NULL_INT && i < self->slow_cores.count; i++) {
        const slow_core *other = &self->slow_cores.items[i];
        if (other->unit == core->unit &&
            other->work_ns - other->expected_ns > core->work_ns - core->expected_ns)
            return true;
    }
    return false;
}

static void read_cores(const reader *self)
{
    for (size_t i = 0; i < self->rank->slow_cores.count; i++) {
        slow_core core = self->rank->slow_cores.items[i];
        if (core.work_ns - core.expected_ns < self->rules->min_time_ns || core.id == MF_NULL_INT ||
            has_slower_partner(self->rank, &core))
            continue;
        core.expected_ns = mf_add_ns(core.expected_ns, common_excess_ns(self, &core));
        const double factor = mf_ratio(core.work_ns, core.expected_ns);
        if (factor < 1 + self->rules->min_slowdown)
            continue;
        cause *sign = add_sign(self, SLOW_CORE, core.work_ns - core.expected_ns, factor);
        sign->core = core;
        sign->phase = core.phase;
    }
}

/* Expert times are means over the cores, which one very slow core can raise alone. */
static bool is_only_a_core_slow(const reader *self)
{
    const compared *cubes = &self->figures[CUBE_WORK];
    bool has_slow_core = false;
    for (size_t i = 0; i < self->signs->count; i++)
        has_slow_core |= self->signs->items[i].kind == SLOW_CORE;
    return has_slow_core && mf_ratio(cubes->own, cubes->usual) < 1 + self->rules->min_slowdown;
}

/* Returns the factor by which the whole device is slow, or 1. */
static double read_speed(const reader *self)
{
    const standing *place = &self->base->standing;
    const compared *matmuls = &self->figures[EXPERT_CUBE_WORK];
    const double least = 1 + self->rules->min_slowdown;
    double cube_factor = place->steady_cube_factor;
    if (mf_ratio(matmuls->own, matmuls->usual) > NOTABLE_FACTOR && !is_only_a_core_slow(self))
        cube_factor =
            fmax(cube_factor, loaded_cube_factor(self->ctx, self->launch, self->rules, self->rank));
    cube_factor = cube_factor >= least ? cube_factor : 1;
    const double vector_factor =
        place->steady_vector_factor >= least ? place->steady_vector_factor : 1;
    const double factor = fmax(cube_factor, vector_factor);
    if (factor == 1)
        return 1;
    const int64_t excess_ns =
        MF_MAX(part_of(self->figures[CUBE_WORK].own, 1 - 1 / cube_factor),
               part_of(self->figures[VECTOR_WORK].own, 1 - 1 / vector_factor));
    add_sign(self, SLOW_DEVICE, excess_ns, factor)->phase = longest_phase(self->rank, false);
    return factor;
}

static void read_sends(const reader *self, double device_factor)
{
    const compared *sends = &self->figures[SEND_WORK];
    const double factor = mf_ratio(sends->own, sends->usual);
    if (factor < 1 + self->rules->min_send_slowdown)
        return;
    const int64_t excess_ns = surplus(sends->own, sends->usual);
    if (device_factor > 1 && factor < device_factor * SAME_FACTOR) {
        cause *device = &self->signs->items[self->signs->count - 1];
        device->excess_ns = mf_add_ns(device->excess_ns, excess_ns);
    } else {
        add_sign(self, SLOW_SENDER, excess_ns, factor)->phase = longest_phase(self->rank, true);
    }
}

/* Where sending has no label of its own, a rank that leaves the early wait last is still busy. */
static void read_mixed_sends(const reader *self)
{
    const compared *ends = &self->figures[ENTRY_END];
    const double factor = mf_ratio(ends->own, ends->usual);
    if (self->figures[SEND_WORK].own != MF_NULL_INT || factor < 1 + self->rules->min_send_slowdown)
        return;
    cause *sign = add_sign(self, SLOW_SENDER, surplus(ends->own, ends->usual), factor);
    sign->phase = self->rank->entry_phase;
    sign->is_unsure = true;
}

/* The work that the rank does beyond its peers' because more of its experts have any tokens: each
 * of them loads its weights, however few they are. */
static int64_t breadth_ns(const reader *self, const expert *typical)
{
    const compared *active = &self->figures[ACTIVE_EXPERTS];
    return MF_MAX(surplus(active->own, active->usual), 0) * expert_work_ns(typical);
}

/* Where tokens are counted, time alone makes no expert hot: it may be unlabelled waiting. */
static bool may_be_hot(const reader *self, const expert *hottest, const expert *typical)
{
    return hottest->tokens == MF_NULL_INT || typical->tokens <= 0 ||
           mf_ratio(hottest->tokens, typical->tokens) >= self->rules->hot_factor;
}

/* Returns whether the rank has a hot expert. */
static bool read_load(const reader *self, double device_factor)
{
    const expert *hottest = NULL;
    for (size_t i = 0; i < self->rank->experts.count; i++) {
        const expert *each = &self->rank->experts.items[i];
        hottest = !hottest || expert_work_ns(each) > expert_work_ns(hottest) ? each : hottest;
    }
    const bool is_alone = self->launch->rank_count == 1;
    const compared *cubes = &self->figures[EXPERT_CUBE_WORK];
    const compared *vectors = &self->figures[EXPERT_VECTOR_WORK];
    if (!hottest || (!is_alone && (cubes->usual == MF_NULL_INT || is_only_a_core_slow(self))))
        return false;
    const double slow_share = 1 - 1 / device_factor;
    const int64_t own_ns = mf_add_ns(cubes->own, vectors->own);
    int64_t excess_ns =
        is_alone ? 0
                 : own_ns - part_of(own_ns, slow_share) - mf_add_ns(cubes->usual, vectors->usual);
    if (!is_alone && excess_ns < self->rules->min_time_ns)
        return false;
    const expert typical = typical_expert(self->ctx, self->launch, self->rules, hottest);
    const int64_t hot_ns = expert_work_ns(hottest) - part_of(expert_work_ns(hottest), slow_share);
    const int64_t beyond_ns = hot_ns - expert_work_ns(&typical);
    const double factor = mf_ratio(hot_ns, expert_work_ns(&typical));
    const int64_t depth_ns = excess_ns - breadth_ns(self, &typical);
    const bool stands_out = is_alone ? factor >= self->rules->lone_hot_factor
                                     : (factor >= self->rules->hot_factor || factor == 0) &&
                                           beyond_ns >= part_of(depth_ns, CONCENTRATION);
    const bool is_hot = stands_out && may_be_hot(self, hottest, &typical);
    if (is_alone && !is_hot)
        return false;
    cause *sign =
        add_sign(self, is_hot ? HOT_EXPERT : BUSY_RANK, is_alone ? beyond_ns : excess_ns, factor);
    sign->expert = *hottest;
    sign->typical = typical;
    sign->phase = longest_phase(self->rank, false);
    sign->is_unsure = is_alone || factor == 0;
    return is_hot;
}

void read_signs(mf_context *ctx, const launch *self, const settings *rules, const cause *base,
                const rank *tested, cause_list *signs)
{
    const reader context = {ctx, self, rules, tested, base, base->standing.figures, signs};
    read_delay(&context);
    read_cores(&context);
    const double device_factor = read_speed(&context);
    read_sends(&context, device_factor);
    if (!read_load(&context, device_factor) && device_factor == 1)
        read_mixed_sends(&context);
}
