/* The profiler's own step times, for an Ascend folder from which they cannot be recomputed. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <moeflow/sdk/vendor/step_times.h>

static bool has_full_timeline(mf_context *ctx)
{
    const mf_table *metadata = mf_table_get(ctx, "metadata");
    for (size_t row = 0; row < metadata->row_count; row++) {
        if (mf_equal(mf_text(ctx, mf_strs(ctx, metadata, "key")[row]), "ascend.form"))
            return mf_list_contains("timeline,database",
                                    mf_text(ctx, mf_strs(ctx, metadata, "value")[row]));
    }
    return false;
}

static void add_row(mf_context *ctx, const mf_step_row *row, int64_t device, int64_t rank)
{
    mf_cell cells[MF_STEP_TIME_COUNT + 3] = {
        mf_cell_text(device == MF_NULL_INT ? NULL : mf_format(ctx, "%lld", (long long)device)),
        mf_cell_int(row->step)};
    for (size_t i = 0; i < MF_STEP_TIME_COUNT; i++)
        cells[2 + i] = mf_cell_int(row->times_ns[i]);
    cells[2 + MF_STEP_TIME_COUNT] = mf_cell_int(rank);
    mf_table_append(ctx, mf_table_create(ctx, &mf_stored_step_times_table), cells,
                    MF_COUNT_OF(cells));
}

/* A file with several devices names no ranks, so their ids stand in. */
static void add_rows(mf_context *ctx, const mf_step_rows *rows, const mf_ascend_profile *profile,
                     const mf_selection *selection)
{
    const int64_t own_rank = mf_ints(ctx, mf_table_get(ctx, "sources"), "rank")[0];
    bool has_one_device = true;
    for (size_t i = 1; i < rows->count; i++)
        has_one_device &= rows->items[i].device == rows->items[0].device;
    for (const mf_step_row *row = rows->items; row < rows->items + rows->count; row++) {
        const int64_t device = row->device == MF_NULL_INT ? profile->device : row->device;
        const int64_t rank = has_one_device ? own_rank : device;
        mf_selection_offer(ctx, selection, rank, row->step);
        if (mf_selects_rank(selection, rank) && mf_selects_step(selection, row->step))
            add_row(ctx, row, device, rank);
    }
}

static mf_status run(mf_context *ctx)
{
    mf_ascend_profile profile;
    if (!mf_equal(ctx->source->format, "msprof") ||
        !mf_ascend_open(ctx, ctx->source->path, &profile))
        return mf_skip(ctx, "the input is no Ascend profile");
    if (has_full_timeline(ctx))
        return mf_skip(ctx, "step times are recomputed from the timeline");
    const mf_selection selection = mf_selection_get(ctx);
    if (selection.window.count || selection.mode)
        return mf_skip(ctx, "stored step times cannot be narrowed to a window or a mode");
    mf_step_rows rows = {0};
    MF_TRY(mf_step_times_read(ctx, profile.step_times_csv, profile.analysis_database, &rows));
    if (rows.count == 0)
        return mf_skip(ctx, "the profile stores no step times");
    add_rows(ctx, &rows, &profile, &selection);
    return MF_OK;
}

static const mf_component step_times = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "step-times",
    .help = "Reads step_trace_time.csv or analysis.db of an Ascend folder that has no timeline.",
    .needs = MF_NEEDS({"sources", NULL, 0}, {"metadata", NULL, 0}),
    .produces = MF_PRODUCES(&mf_stored_step_times_table, &mf_selection_choices_table),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &step_times)
