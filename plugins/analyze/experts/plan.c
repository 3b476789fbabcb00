/* Which loads a plan is made from, for what shape of job, and the plan of each layer. */
#include "study.h"

#include <math.h>
#include <string.h>

/* By default, one load in so many is held out. */
#define LOADS_PER_HELD_OUT 4

static size_t count_option(mf_context *ctx, const char *name, size_t fallback)
{
    const int64_t value = mf_option_int(ctx, name);
    return value == MF_NULL_INT ? fallback : (size_t)value;
}

/* Prefill and decode route differently, so a plan is for one. Decode is the one to balance where
 * one deployment runs both. */
static const char *choose_phase(const study *self)
{
    const char *phase = mf_option_text(self->ctx, "phase");
    for (size_t i = 0; !phase && i < self->loads.count; i++)
        phase = mf_equal(self->loads.items[i].phase, "decode") ? "decode" : NULL;
    return phase;
}

static void add_up_planned_loads(study *self, const load *first)
{
    const size_t count = first->layer_count * first->expert_count;
    self->basis = *first;
    self->basis.tokens = MF_NEW(self->ctx, double, count);
    for (const load *each = first; each < self->loads.items + self->loads.count; each++) {
        for (size_t i = 0; each->use == LOAD_PLANNED && i < count; i++)
            self->basis.tokens[i] += each->tokens[i];
    }
}

static bool has_tokens(const double *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tokens[i] > 0)
            return true;
    }
    return false;
}

static bool assign_uses(study *self)
{
    mf_context *ctx = self->ctx;
    const char *phase = choose_phase(self);
    MF_VECTOR(load *) chosen = {0};
    for (load *each = self->loads.items; each < self->loads.items + self->loads.count; each++) {
        if (phase && each->phase && !mf_equal(each->phase, phase))
            continue;
        if (is_partial(each))
            return refuse(self,
                          mf_tr(ctx, "the load %s covers only %zu of %zu or more slots in a layer",
                                each->name,
                                each->slot_count / each->rank_count * each->recorded_rank_count,
                                MF_MAX(each->slot_count, each->stated_slot_count)),
                          mf_tr(ctx, "give the files of all ranks"));
        if (has_tokens(each->tokens, each->layer_count * each->expert_count))
            *MF_PUSH(ctx, &chosen) = each;
        else
            mf_warn(ctx, "%s has no tokens and is left out", each->name);
    }
    const size_t held_count = count_option(
        ctx, "held_out", chosen.count < 2 ? 0 : MF_MAX(chosen.count / LOADS_PER_HELD_OUT, 1));
    if (held_count >= chosen.count)
        return refuse(
            self,
            mf_tr(ctx,
                  "no load is left to plan on: %zu of this phase have tokens, and %zu are held out",
                  chosen.count, held_count),
            mf_tr(ctx, "check --only and --held-out, and that requests ran during the recording"));
    for (size_t i = 0; i < chosen.count; i++)
        chosen.items[i]->use = i + held_count < chosen.count ? LOAD_PLANNED : LOAD_HELD_OUT;
    add_up_planned_loads(self, chosen.items[0]);
    return true;
}

static bool check_nodes(study *self)
{
    mf_context *ctx = self->ctx;
    const job_shape *shape = &self->shape;
    if (shape->rank_count % shape->node_count != 0)
        return refuse(
            self,
            mf_tr(ctx, "%zu nodes do not divide %zu ranks", shape->node_count, shape->rank_count),
            mf_tr(ctx, "give every node as many ranks"));
    if (shape->expert_count % shape->group_count != 0)
        return refuse(self,
                      mf_tr(ctx, "%zu groups do not divide the %zu experts of %s",
                            shape->group_count, shape->expert_count, self->basis.name),
                      mf_tr(ctx, "set --groups to n_group of the model's config.json"));
    if (shape->group_count % shape->node_count != 0)
        return refuse(self,
                      mf_tr(ctx, "%zu nodes do not divide %zu groups of experts", shape->node_count,
                            shape->group_count),
                      mf_tr(ctx, "set --groups to n_group of the model's config.json, or leave out "
                                 "--nodes to place experts on any node"));
    return shape->slots_per_rank <= shape->expert_count / shape->node_count ||
           refuse(self,
                  mf_tr(ctx, "a rank has %zu slots, but only %zu experts of %s can go there",
                        shape->slots_per_rank, shape->expert_count / shape->node_count,
                        self->basis.name),
                  mf_tr(ctx, "lower --slots: no rank holds an expert twice"));
}

static bool choose_shape(study *self, size_t rank_count)
{
    mf_context *ctx = self->ctx;
    const size_t expert_count = self->basis.expert_count;
    const size_t least_count = MF_MAX(expert_count, self->present.slot_count);
    const size_t slot_count =
        count_option(ctx, "slots", (least_count + rank_count - 1) / rank_count * rank_count);
    const size_t node_count = count_option(ctx, "nodes", 1);
    const size_t fitting_count =
        (MF_MAX(slot_count, expert_count) + rank_count - 1) / rank_count * rank_count;
    if (slot_count < expert_count)
        return refuse(
            self,
            mf_tr(ctx, "%zu slots cannot hold the %zu experts of %s", slot_count, expert_count,
                  self->basis.name),
            mf_tr(ctx, "--slots counts those of all ranks; try --slots %zu", fitting_count));
    if (slot_count % rank_count != 0)
        return refuse(
            self, mf_tr(ctx, "%zu ranks do not divide %zu slots", rank_count, slot_count),
            mf_tr(ctx, "--slots counts those of all ranks; try --slots %zu", fitting_count));
    self->shape = (job_shape){expert_count, rank_count, slot_count / rank_count, node_count,
                              node_count > 1 ? count_option(ctx, "groups", 1) : 1};
    return check_nodes(self);
}

/* As the engines start: the experts in order, and copies of the first where the ranks need more. */
static placement in_order(const study *self, size_t slot_count)
{
    const placement out = {NULL, self->basis.layer_count, slot_count, self->shape.rank_count,
                           MF_NEW(self->ctx, uint32_t, self->basis.layer_count * slot_count)};
    for (size_t i = 0; i < out.layer_count * slot_count; i++)
        out.slots[i] = (uint32_t)(i % slot_count % self->shape.expert_count);
    return out;
}

static bool settle_present(study *self)
{
    mf_context *ctx = self->ctx;
    const job_shape *shape = &self->shape;
    placement *present = &self->present;
    if (!present->slots) {
        *present =
            in_order(self, shape->expert_count % shape->rank_count == 0 ? shape->expert_count
                                                                        : slot_count_of(shape));
        return true;
    }
    if (present->rank_count == 0)
        present->rank_count =
            self->basis.rank_count > 0 ? self->basis.rank_count : shape->rank_count;
    if (present->slot_count % present->rank_count != 0)
        return refuse(self,
                      mf_tr(ctx, "%zu ranks do not divide the %zu slots of the placement %s",
                            present->rank_count, present->slot_count, present->name),
                      mf_tr(ctx, "leave the placement out to plan for another number of ranks"));
    if (present->rank_count != shape->rank_count)
        mf_warn(ctx,
                "the placement %s has %zu ranks and the plan has %zu, so moves are not counted",
                present->name, present->rank_count, shape->rank_count);
    return true;
}

typedef struct planning {
    const study *of;
    double tolerance;
} planning;

static void plan_layer(void *user, size_t layer)
{
    const planning *run = user;
    const study *self = run->of;
    const placement *present = &self->present;
    const double *tokens = self->basis.tokens + layer * self->shape.expert_count;
    const bool is_idle = !has_tokens(tokens, self->shape.expert_count);
    uint32_t *slots = self->plan.slots + layer * self->plan.slot_count;
    if (self->is_dense[layer])
        return;
    layout even = balance_freely(self->ctx, &self->shape, tokens);
    const double least_tokens = even.rank_tokens[layout_weigh(&even)];
    if ((present->name || is_idle) && present->rank_count == self->shape.rank_count)
        balance_with_few_moves(&even, least_tokens * (1 + run->tolerance),
                               present->slots + layer * present->slot_count,
                               present->slot_count / present->rank_count, slots);
    else
        memcpy(slots, even.slots, self->plan.slot_count * sizeof *slots);
    layout_release(&even);
}

bool make_plan(study *self)
{
    mf_context *ctx = self->ctx;
    const load *first = self->loads.items;
    const size_t known_count = self->present.rank_count > 0 ? self->present.rank_count
                               : is_partial(first)          ? MF_MAX(first->rank_count, 2)
                                                            : first->rank_count;
    const size_t rank_count = count_option(ctx, "ranks", known_count > 1 ? known_count : 0);
    if (rank_count == 0)
        return mf_option_int(ctx, "slots") == MF_NULL_INT ||
               refuse(self,
                      mf_tr(ctx, "%s does not say on how many ranks the slots lie", first->name),
                      mf_tr(ctx, "add --ranks"));
    if (!assign_uses(self) || !choose_shape(self, rank_count) || !settle_present(self))
        return false;
    if (self->basis.shared_rank_count > 0)
        mf_warn(ctx,
                "the first %zu rank(s) of %s hold only shared experts; the results and the written "
                "placement leave them out",
                self->basis.shared_rank_count, self->basis.name);
    self->plan = in_order(self, slot_count_of(&self->shape));
    mf_parallel_for(ctx, self->plan.layer_count, plan_layer,
                    &(planning){self, mf_option_real(ctx, "tolerance")});
    return true;
}
