#include "pipeline/needs.h"

#include "host/declarations.h"
#include <moeflow/sdk.h>
#include <string.h>

/* Whether `giver` hands `taker` the table and, unless it is NULL, the column. */
static bool gives(const mf_component *giver, const mf_component *taker, const char *table,
                  const char *column)
{
    const mf_table_decl *product = component_product(giver, table);
    if (!product || giver == taker)
        return false;
    const bool crosses = product->flags & (MF_TABLE_CROSSES | MF_TABLE_RESULT);
    if (taker->stage == MF_STAGE_SOURCE && giver->stage != MF_STAGE_SOURCE)
        return false;
    if (taker->stage == MF_STAGE_CROSS && giver->stage != MF_STAGE_CROSS && !crosses)
        return false;
    if (!column)
        return !(product->flags & MF_TABLE_EXTENDS);
    return declared_column(product, column) ||
           (taker->stage != MF_STAGE_SOURCE && mf_list_contains("source,label", column));
}

static bool is_given(const pipeline *self, const mf_component *taker, const char *table,
                     const char *column)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        if (gives(self->steps.items[i].component, taker, table, column))
            return true;
    }
    return false;
}

/* The installed component to add: one that is named after the column comes first. May be NULL. */
static const mf_component *find_giver(const pipeline *self, const mf_component *taker,
                                      const char *table, const char *column)
{
    const mf_component *found = NULL;
    for (size_t i = 0; i < self->plugins.components.count; i++) {
        const mf_component *giver = &self->plugins.components.items[i].component;
        if (!gives(giver, taker, table, column))
            continue;
        if (column && strstr(giver->name, column))
            return giver;
        found = found ? found : giver;
    }
    return found;
}

static mf_status check_given(mf_context *ctx, const pipeline *self, const step *taker,
                             const char *table, const char *column)
{
    if (is_given(self, taker->component, table, column))
        return MF_OK;
    const mf_component *giver = find_giver(self, taker->component, table, column);
    if (giver)
        mf_hint(ctx, "add the \"%s\" %s", giver->name, kind_name(giver->kind));
    mf_hint(ctx, "no installed plugin gives it to the %s stage; see `moeflow plugins show %s`",
            stage_name(taker->component->stage), taker->component->name);
    if (column)
        mf_fail(ctx, "table \"%s\" has no column \"%s\"", table, column);
    else
        mf_fail(ctx, "no step produces table \"%s\"", table);
    return step_fail(ctx, taker, MF_BAD_CONFIG, "cannot start");
}

mf_status needs_check(mf_context *ctx, const pipeline *self)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        const step *taker = &self->steps.items[i];
        for (const mf_need *need = taker->component->needs; need && need->table; need++) {
            if (need->flags & MF_NEED_OPTIONAL || mf_equal(need->table, EVERY_TABLE))
                continue;
            MF_TRY(check_given(ctx, self, taker, need->table, NULL));
            const mf_texts columns = mf_split(ctx, need->columns, ',');
            for (size_t j = 0; j < columns.count; j++)
                MF_TRY(check_given(ctx, self, taker, need->table, columns.items[j]));
        }
    }
    return MF_OK;
}

bool needs_in_revisit(const pipeline *self, const char *table)
{
    for (size_t i = 0; i < self->steps.count; i++) {
        const mf_component *component = self->steps.items[i].component;
        if (component->stage == MF_STAGE_REVISIT &&
            (component_need(component, table) || component_need(component, EVERY_TABLE)))
            return true;
    }
    return false;
}
