#include "pipeline/order.h"

#include "host/declarations.h"
#include <moeflow/sdk.h>

static bool names_a_column(const mf_need *need, const mf_table_decl *product)
{
    for (const mf_column_decl *column = product->columns; column && column->name; column++) {
        if (mf_list_contains(need->columns, column->name))
            return true;
    }
    return false;
}

static bool need_is_met_by(const step *taker, const mf_need *need, const step *giver)
{
    const mf_component *gives = giver->component;
    const mf_component *takes = taker->component;
    if (mf_equal(need->table, EVERY_TABLE))
        return gives->kind != MF_EMITTER &&
               (takes->kind == MF_EMITTER || !component_need(gives, EVERY_TABLE) || giver < taker);
    const mf_table_decl *product = component_product(gives, need->table);
    if (!product)
        return false;
    if (product->flags & MF_TABLE_EXTENDS)
        return names_a_column(need, product);
    /* An analyzer that sees every table comes after the analyzers that do not. */
    if (component_need(gives, EVERY_TABLE) && takes->kind != MF_EMITTER &&
        !component_need(takes, EVERY_TABLE))
        return false;
    /* Steps that both read a table and add to it take turns, in the order of the file. */
    const bool take_turns =
        component_need(gives, need->table) && component_product(takes, need->table);
    return !take_turns || giver < taker;
}

static bool depends_on(const step *taker, const step *giver)
{
    const mf_kind giver_kind = giver->component->kind;
    if (taker == giver)
        return false;
    if (giver_kind <= MF_MAPPER && giver_kind < taker->component->kind)
        return true;
    for (const mf_need *need = taker->component->needs; need && need->table; need++) {
        if (need_is_met_by(taker, need, giver))
            return true;
    }
    return false;
}

static bool feeds_a_revisit(const pipeline *self, const step *giver)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        if (self->steps.items[i].phase == PHASE_REVISIT && depends_on(&self->steps.items[i], giver))
            return true;
    }
    return false;
}

static bool waits_for_revisits(const pipeline *self, const step *taker)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        if (self->steps.items[i].phase > PHASE_CROSS && depends_on(taker, &self->steps.items[i]))
            return !feeds_a_revisit(self, taker);
    }
    return false;
}

static void assign_phases(pipeline *self)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        step *current = &self->steps.items[i];
        if (current->component->stage == MF_STAGE_SOURCE)
            current->phase = PHASE_SOURCE;
        else if (current->component->stage == MF_STAGE_REVISIT)
            current->phase = PHASE_REVISIT;
        else
            current->phase = current->component->kind == MF_EMITTER ? PHASE_FINAL : PHASE_CROSS;
    }
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < self->steps.count; i++) {
            step *current = &self->steps.items[i];
            if (current->phase == PHASE_CROSS && waits_for_revisits(self, current)) {
                current->phase = PHASE_FINAL;
                has_moved = true;
            }
        }
    }
}

typedef enum visit_state { UNVISITED, ON_PATH, PLACED } visit_state;

static mf_status assign_level(mf_context *ctx, pipeline *self, size_t index, visit_state *states)
{
    step *taker = &self->steps.items[index];
    states[index] = ON_PATH;
    for (size_t i = 0; i < self->steps.count; i++) {
        const step *giver = &self->steps.items[i];
        if (giver->phase != taker->phase || !depends_on(taker, giver))
            continue;
        if (states[i] == ON_PATH) {
            mf_hint(ctx, "remove one of the two");
            mf_fail(ctx, "it needs a table of %s, which in turn waits for it",
                    step_title(ctx, giver));
            return step_fail(ctx, taker, MF_BAD_CONFIG, "cannot start");
        }
        if (states[i] == UNVISITED)
            MF_TRY(assign_level(ctx, self, i, states));
        taker->level = MF_MAX(taker->level, giver->level + 1);
    }
    states[index] = PLACED;
    return MF_OK;
}

mf_status steps_order(mf_context *ctx, pipeline *self)
{
    assign_phases(self);
    visit_state *states = MF_NEW(ctx, visit_state, self->steps.count);
    for (size_t i = 0; i < self->steps.count; i++) {
        if (states[i] == UNVISITED)
            MF_TRY(assign_level(ctx, self, i, states));
    }
    return MF_OK;
}
