#include "gather.h"

#include <math.h>
#include <moeflow/sdk/timeline/selection.h>

const mf_table_decl shape_notes_table = {
    "kernels:shape_notes", "Where shapes come from that the run did not record.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("note", "A sentence, in the run's language."))};

void add_shape_note(mf_context *ctx, const char *sentence)
{
    MF_APPEND(ctx, mf_table_create(ctx, &shape_notes_table), mf_cell_text(sentence));
}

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

static mf_status read_profile(mf_launch_writer *writer, const mf_ascend_profile *profile)
{
    mf_context *ctx = writer->ctx;
    if (profile->kernel_csvs.count > 0)
        return mf_read_ascend_launches(writer, &profile->kernel_csvs, profile,
                                       selected_periods(ctx));
    return mf_read_ascend_database_launches(writer, profile, selected_periods(ctx));
}

static uint32_t *number_lanes(mf_context *ctx, const mf_table *tasks)
{
    const int64_t *ranks = mf_ints(ctx, tasks, "rank");
    const mf_str *devices = mf_strs(ctx, tasks, "device"), *streams = mf_strs(ctx, tasks, "stream");
    uint32_t *lanes = MF_NEW(ctx, uint32_t, tasks->row_count);
    mf_groups seen = mf_groups_create(ctx, 2);
    for (size_t task = 0; task < tasks->row_count; task++)
        lanes[task] =
            mf_groups_add(&seen, MF_KEY(ranks[task], (int64_t)devices[task] << 32 | streams[task]));
    return lanes;
}

/* A profile lists its kernels beside its timeline. Where both have a name equally often, they have
 * its launches in the same order. */
static uint32_t *link_by_name(mf_context *ctx, const mf_launches *launches, const mf_table *tasks)
{
    const size_t name_count = mf_string_count(ctx);
    mf_buckets named =
        mf_bucket_rows(ctx, mf_strs(ctx, tasks, "name"), tasks->row_count, name_count);
    uint32_t *left = MF_NEW(ctx, uint32_t, name_count), *taken = MF_NEW(ctx, uint32_t, name_count);
    uint32_t *linked = MF_NEW(ctx, uint32_t, launches->count);
    for (size_t row = 0; row < launches->count; row++)
        left[mf_launch_text_at(launches, MF_LAUNCH_NAME, row)]++;
    for (size_t row = 0; row < launches->count; row++) {
        const mf_str name = mf_launch_text_at(launches, MF_LAUNCH_NAME, row);
        linked[row] = left[name] == mf_bucket_size(&named, name)
                          ? mf_bucket(&named, name)[taken[name]++]
                          : NO_TASK;
    }
    mf_buckets_release(ctx, &named);
    mf_free(ctx, left);
    mf_free(ctx, taken);
    return linked;
}

/* The operators of a trace without an accelerator are no kernels. */
static const mf_table *accelerator_tasks(mf_context *ctx)
{
    const mf_table *tasks = mf_table_find(ctx, "device_tasks");
    return tasks && tasks->row_count > 0 &&
                   !mf_equal(mf_text(ctx, mf_strs(ctx, tasks, "device")[0]), "cpu")
               ? tasks
               : NULL;
}

static bool is_rank_selected(mf_context *ctx)
{
    const mf_selection selection = mf_selection_get(ctx);
    const int64_t *ranks = mf_find_ints(mf_table_find(ctx, "sources"), "rank");
    return mf_selects_rank(&selection, ranks ? ranks[0] : MF_NULL_INT);
}

mf_status gather_launches(mf_context *ctx, const settings *asked, gathered *all)
{
    *all = (gathered){.memory_bytes = NAN};
    const mf_table *given = mf_table_find(ctx, mf_kernel_launches_table.name);
    if (given && !is_rank_selected(ctx))
        return mf_skip(ctx, "its rank is not selected");
    if (given) {
        all->launches =
            mf_launches_view(ctx, given, mf_table_find(ctx, mf_kernel_capture_table.name));
        return patterns_load(ctx, &all->patterns);
    }
    mf_ascend_profile profile;
    const bool has_list = mf_ascend_open(ctx, ctx->source->path, &profile) &&
                          (profile.kernel_csvs.count > 0 || profile.database);
    all->tasks = accelerator_tasks(ctx);
    if (!has_list && !all->tasks)
        return mf_skip(ctx, "it holds no kernel launches");
    MF_TRY(patterns_load(ctx, &all->patterns));
    all->lane_of_task = all->tasks ? number_lanes(ctx, all->tasks) : NULL;

    mf_launch_writer writer =
        mf_launch_writer_create(ctx, has_list ? MF_TOOL_MSPROF : MF_TOOL_TRACE);
    if (!has_list) {
        MF_TRY(read_trace_launches(&writer, asked, all));
    } else if (read_profile(&writer, &profile) != MF_OK) {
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
        return mf_skip(ctx, has_list ? "no kernel_details, op_summary or database lists a kernel"
                                     : "it holds no kernel launches");
    all->launches = mf_launches_view(ctx, writer.table, NULL);
    all->launches.capture = writer.capture;
    if (has_list && all->tasks)
        all->task_of_launch = link_by_name(ctx, &all->launches, all->tasks);
    return MF_OK;
}
