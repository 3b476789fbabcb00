/* The picture of a comparison: the two sides, and the largest changes between them. */
#include "comparison.h"

#include <stdlib.h>

enum { CHARTED_CHANGES = 12 };

const mf_table_decl diff_chart_table = {
    "diff_chart", "The largest effects, for the chart.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("name", "The part."), MF_STR_COLUMN("direction", "Which way it went."),
               MF_US_COLUMN("effect_us", "The size of its effect."))};

const mf_table_decl diff_sides_table = {
    "diff_sides", "What a step or launch of each side consists of, for the chart.",
    MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("side", "before or after."), MF_STR_COLUMN("name", "The part."),
               MF_US_COLUMN("time_us", "Its time."))};

/* Ways to split the whole, the most telling first. */
static const unsigned SPLITS[] = {PART_BIT(PART_CAUSE), PART_BIT(PART_STAGE),
                                  PART_BIT(PART_PHASE) | PART_BIT(PART_WAIT), PART_BIT(PART_KERNEL),
                                  PART_BIT(PART_THREAD)};

static bool has_parts(const comparison *self, unsigned split)
{
    for (size_t i = 0; i < self->measures.count; i++) {
        if (split & PART_BIT(self->measures.items[i].kind))
            return true;
    }
    return false;
}

static unsigned choose_split(const comparison *self)
{
    for (size_t i = ledger_cause(self) ? 0 : 1; i < MF_COUNT_OF(SPLITS); i++) {
        if (has_parts(self, SPLITS[i]))
            return SPLITS[i];
    }
    return 0;
}

static void add_side(const comparison *self, int side, mf_str name, int64_t time_ns)
{
    mf_context *ctx = self->ctx;
    MF_APPEND(ctx, mf_table_create(ctx, &diff_sides_table),
              mf_cell_text(side == BEFORE ? mf_tr(ctx, "before") : mf_tr(ctx, "after")),
              mf_cell_str(name), mf_cell_int(time_ns));
}

/* The phases of different cores run side by side, so they do not stack up to a launch. */
static void chart_sides(const comparison *self, unsigned split)
{
    mf_context *ctx = self->ctx;
    const bool stacks = split != 0 && !(split & PART_BIT(PART_PHASE));
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!stacks)
            add_side(self, side, mf_intern(ctx, headline_name(self)),
                     self->measures.items[0].sides[side]);
        for (size_t i = 0; stacks && i < self->measures.count; i++) {
            const measure *line = &self->measures.items[i];
            const int64_t time_ns =
                split & PART_BIT(line->kind) ? side_value(self, line->effects_ns, side) : 0;
            if (time_ns > 0)
                add_side(self, side, line->name, time_ns);
        }
    }
    mf_report_chart(ctx, &(mf_chart){MF_ORDER_OVERVIEW + 1, "diff", "stacked", "Before And After",
                                     diff_sides_table.name, "side", "name", "time_us"});
}

static void add_change(mf_context *ctx, mf_str name, int64_t effect_ns)
{
    const char *direction =
        effect_ns > 0 ? mf_tr(ctx, "takes longer") : mf_tr(ctx, "takes less time");
    mf_report_color(ctx, direction, effect_ns > 0 ? "#d64f45" : "#25966f");
    MF_APPEND(ctx, mf_table_create(ctx, &diff_chart_table), mf_cell_str(name),
              mf_cell_text(direction), mf_cell_int(llabs(effect_ns)));
}

/* The change of the whole comes first, and gives the scale. */
static void chart_changes(const comparison *self, unsigned split)
{
    mf_context *ctx = self->ctx;
    const measure *headline = &self->measures.items[0];
    const row_list lines = largest_effects_among(self, split);
    if (lines.count == 0 && headline->verdict != SLOWER && headline->verdict != FASTER)
        return;
    add_change(ctx, mf_intern(ctx, mf_tr(ctx, "%s, in all", headline_name(self))), headline->delta);
    for (size_t i = 0; i < MF_MIN(lines.count, CHARTED_CHANGES); i++) {
        const measure *line = &self->measures.items[lines.items[i]];
        add_change(ctx, line->name, line->effect_ns);
    }
    mf_report_chart(ctx, &(mf_chart){MF_ORDER_OVERVIEW + 2, "diff", "bar", "Largest Changes",
                                     diff_chart_table.name, "name", "direction", "effect_us"});
}

void chart_comparison(const comparison *self)
{
    if (!self->has_common_workload)
        return;
    const unsigned split = choose_split(self);
    chart_sides(self, split);
    const measure *cause = ledger_cause(self);
    const bool is_by_stage = cause && mf_equal(mf_text(self->ctx, cause->key), COMPUTE_CAUSE);
    chart_changes(self, is_by_stage ? PART_BIT(PART_CAUSE_DETAIL) : split);
}
