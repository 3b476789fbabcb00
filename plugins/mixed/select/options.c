#include "options.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/range_options.h>
#include <moeflow/sdk/timeline/core_runs.h>
#include <moeflow/sdk/timeline/selection.h>

static void add_row(mf_context *ctx, const char *option, int64_t from, int64_t until)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_selection_table), mf_cell_text(option),
              mf_cell_int(from), mf_cell_int(until), mf_cell_text(mf_option_text(ctx, option)));
}

static mf_status publish_ranges(mf_context *ctx, const char *option,
                                mf_status (*read)(mf_context *, const char *, mf_intervals *))
{
    mf_intervals ranges = {0};
    MF_TRY(read(ctx, option, &ranges));
    for (size_t i = 0; i < ranges.count; i++)
        add_row(ctx, option, ranges.items[i].start_ns, ranges.items[i].end_ns);
    return MF_OK;
}

mf_status publish_selection(mf_context *ctx)
{
    MF_TRY(publish_ranges(ctx, "steps", mf_option_numbers));
    MF_TRY(publish_ranges(ctx, "rank", mf_option_numbers));
    MF_TRY(publish_ranges(ctx, "window", mf_option_window));
    if (mf_option_text(ctx, "only"))
        add_row(ctx, "only", MF_NULL_INT, MF_NULL_INT);
    return mf_option_text(ctx, "steps") ? mf_core_runs_prepare(ctx) : MF_OK;
}
