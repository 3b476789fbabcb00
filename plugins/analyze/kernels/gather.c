#include "gather.h"

#include <moeflow/sdk/selection.h>

/* What the selection has kept of the timeline; NULL when that is all of it. */
static const mf_intervals *selected_periods(mf_context *ctx)
{
    const mf_selection selection = mf_selection_get(ctx);
    if (!mf_selection_narrows(&selection))
        return NULL;
    const mf_table *periods = mf_table_find(ctx, "device_periods");
    mf_intervals *kept = MF_NEW(ctx, mf_intervals, 1);
    for (size_t row = 0; periods && row < periods->row_count; row++)
        mf_intervals_add(ctx, kept, mf_ints(ctx, periods, "start_ns")[row],
                         mf_ints(ctx, periods, "end_ns")[row]);
    mf_intervals_normalize(ctx, kept);
    return kept;
}

static mf_status read_profile(mf_launch_writer *writer)
{
    mf_context *ctx = writer->ctx;
    mf_ascend_profile profile;
    if (!mf_ascend_open(ctx, ctx->source->path, &profile))
        return MF_OK;
    if (profile.kernel_csvs.count > 0)
        return mf_read_ascend_launches(writer, &profile.kernel_csvs, &profile,
                                       selected_periods(ctx));
    return profile.database
               ? mf_read_ascend_database_launches(writer, &profile, selected_periods(ctx))
               : MF_OK;
}

static bool is_rank_selected(mf_context *ctx)
{
    const mf_selection selection = mf_selection_get(ctx);
    const int64_t *ranks = mf_find_ints(mf_table_find(ctx, "sources"), "rank");
    return mf_selects_rank(&selection, ranks ? ranks[0] : MF_NULL_INT);
}

mf_status gather_launches(mf_context *ctx, const settings *asked, mf_launches *launches)
{
    const mf_table *given = mf_table_find(ctx, mf_kernel_launches_table.name);
    if (given && !is_rank_selected(ctx))
        return mf_skip(ctx, "its rank is not selected");
    if (given) {
        *launches = mf_launches_view(ctx, given, mf_table_find(ctx, mf_kernel_capture_table.name));
        return MF_OK;
    }
    const bool is_ascend = mf_equal(ctx->source->format, "msprof");
    const bool has_tasks = mf_table_find(ctx, "device_tasks") != NULL;
    const bool has_shapes = mf_column_find(mf_table_find(ctx, "spans"), DIMS_ARG) != NULL;
    if (!is_ascend && has_tasks && !has_shapes && !asked->is_standalone &&
        asked->rules.by_kernel.count == 0)
        return mf_skip(ctx, "the trace has no shapes; profile with record_shapes=True");
    if (!is_ascend && !has_tasks)
        return mf_skip(ctx, "it holds no kernel launches");

    mf_launch_writer writer =
        mf_launch_writer_create(ctx, is_ascend ? MF_TOOL_MSPROF : MF_TOOL_TRACE);
    if (!is_ascend) {
        read_trace_launches(&writer, &asked->rules);
    } else if (read_profile(&writer) != MF_OK) {
        if (asked->is_standalone)
            return MF_FAILED;
        /* The timeline was read, and its results stand. */
        mf_warn(ctx,
                "%s: its list of kernels is damaged, so they get no bounds; `moeflow kernels` "
                "shows where",
                ctx->source->path);
        return MF_NOT_APPLICABLE;
    }
    if (writer.table->row_count == 0)
        return mf_skip(ctx, is_ascend ? "no kernel_details, op_summary or database lists a kernel"
                                      : "it holds no kernel launches");
    *launches = mf_launches_view(ctx, writer.table, NULL);
    launches->capture = writer.capture;
    return MF_OK;
}
