#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/selection.h>

const mf_table_decl mf_selection_table = {
    .name = "selection",
    .help = "What the run is narrowed to.",
    .flags = MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("option", "steps, rank, window or only."),
                          MF_INT_COLUMN("from", "", "The first number or nanosecond kept."),
                          MF_INT_COLUMN("until", "", "The first one after that which is not."),
                          MF_STR_COLUMN("text", "The option's value.")),
};

const mf_table_decl mf_selection_choices_table = {
    .name = "selection_choices",
    .help = "What a selection could have named.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("rank", "", "A rank, or null."),
                          MF_INT_COLUMN("step", "", "A step, or null."),
                          MF_STR_COLUMN("mode", "That step's mode, or null.")),
};

void mf_selection_offer(mf_context *ctx, const mf_selection *self, int64_t rank, int64_t step)
{
    if (mf_selection_narrows(self))
        MF_APPEND(ctx, mf_table_create(ctx, &mf_selection_choices_table), mf_cell_int(rank),
                  mf_cell_int(step));
}

mf_selection mf_selection_get(mf_context *ctx)
{
    mf_selection selection = {0};
    const mf_table *table = mf_table_find(ctx, mf_selection_table.name);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const char *option = mf_text(ctx, mf_strs(ctx, table, "option")[row]);
        if (mf_equal(option, "only")) {
            selection.mode = mf_text(ctx, mf_strs(ctx, table, "text")[row]);
            continue;
        }
        mf_intervals *set = &selection.window;
        if (!mf_equal(option, "window"))
            set = mf_equal(option, "steps") ? &selection.steps : &selection.ranks;
        mf_intervals_add(ctx, set, mf_ints(ctx, table, "from")[row],
                         mf_ints(ctx, table, "until")[row]);
    }
    mf_intervals_normalize(ctx, &selection.steps);
    mf_intervals_normalize(ctx, &selection.ranks);
    return selection;
}

bool mf_selection_narrows(const mf_selection *selection)
{
    return selection->steps.count || selection->ranks.count || selection->window.count ||
           selection->mode;
}

static bool keeps(const mf_intervals *numbers, int64_t number)
{
    if (numbers->count == 0)
        return true;
    return number != MF_NULL_INT &&
           mf_intervals_covered_ns(numbers, number, mf_add_ns(number, 1)) > 0;
}

bool mf_selects_rank(const mf_selection *selection, int64_t rank)
{
    return keeps(&selection->ranks, rank);
}

bool mf_selects_step(const mf_selection *selection, int64_t step)
{
    return keeps(&selection->steps, step);
}

bool mf_selects_mode(const mf_selection *selection, const char *mode)
{
    return !selection->mode || mf_equal(selection->mode, mode);
}

mf_interval mf_selected_window(mf_context *ctx, const mf_selection *selection)
{
    const mf_table *sources = mf_table_find(ctx, "sources");
    const int64_t *first_starts = mf_find_ints(sources, "first_start_ns");
    if (!selection->window.count || !first_starts || first_starts[0] == MF_NULL_INT)
        return (mf_interval){-INT64_MAX, INT64_MAX};
    return (mf_interval){mf_add_ns(first_starts[0], selection->window.items[0].start_ns),
                         mf_add_ns(first_starts[0], selection->window.items[0].end_ns)};
}
