/* Merges the timelines of many ranks into one Chrome trace.
 *
 * It runs once and reads the ranks one after the other, each on many threads. Parts written by
 * workers would have to be copied again, which costs as much as the whole merge. */
#include "calls.h"
#include "clocks.h"
#include "survey.h"
#include "writer.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/job_records.h>
#include <sys/stat.h>

/* The mode of the tool that this replaces: profiles can hold a model's secrets. */
#define OUTPUT_MODE 0640
/* Beyond about this, a browser tab runs out of memory. */
#define LARGE_RESULT_BYTES (UINT64_C(1) << 30)

static mf_status prepare(mf_context *ctx)
{
    ctx->state = MF_NEW(ctx, settings, 1);
    return settings_read(ctx, ctx->state);
}

static mf_status write_ranks(mf_context *ctx, const settings *options, rank_inputs *ranks,
                             writer *out)
{
    MF_TRY(survey_ranks(ctx, options, ranks));
    clocks_settle(ctx, options, ranks);
    for (size_t i = 0; i < ranks->count; i++)
        MF_TRY(writer_add_rank(out, &ranks->items[i]));
    return MF_OK;
}

static mf_status check_not_empty(mf_context *ctx, const settings *options,
                                 const merge_totals *totals)
{
    if (totals->event_count > 0 && (totals->timed_count > 0 || !cuts_time(options)))
        return MF_OK;
    if (totals->cut_count == 0)
        return mf_fail(ctx, "the timelines have no events");
    mf_hint(ctx, "--window counts from the first event of the merged ranks; try a wider one");
    return mf_bad_config(ctx, NULL, "none of the %zu events lies in the chosen time",
                         totals->cut_count);
}

static void warn_of_base_times(mf_context *ctx, const rank_inputs *ranks)
{
    const rank_input *first = ranks->items;
    for (const rank_input *rank = first; rank < first + ranks->count; rank++) {
        if (rank->base_time_ns == first->base_time_ns)
            continue;
        mf_warn(ctx,
                "ranks %" PRId64 " and %" PRId64 " count their times from different "
                "baseTimeNanoseconds; --common-origin puts them on one clock",
                first->rank, rank->rank);
        return;
    }
}

static void tell_result(mf_context *ctx, const settings *options, const rank_inputs *ranks,
                        const merge_totals *totals)
{
    mf_intervals numbers = {0};
    for (size_t i = 0; i < ranks->count; i++)
        mf_intervals_add(ctx, &numbers, ranks->items[i].rank, ranks->items[i].rank + 1);
    mf_note(ctx, "Merged rank %s: %zu events in %zu processes, %.1f MB of JSON.",
            numbers_text(ctx, &numbers), totals->event_count, totals->process_count,
            (double)totals->size_bytes / 1e6);
    if (totals->cut_count > 0)
        mf_note(ctx, "Events left out as asked: %zu.", totals->cut_count);
    if (options->replaces_a_file)
        mf_note(ctx, "The existing %s is replaced.", options->path);
    if (totals->size_bytes > LARGE_RESULT_BYTES)
        mf_note(ctx, "That is too much for a browser. Cut it with --steps, --window, --rank or "
                     "--items, or serve it with Perfetto's `trace_processor --httpd FILE`.");
    if (!shifts_time(options))
        warn_of_base_times(ctx, ranks);
}

static mf_status run(mf_context *ctx)
{
    const settings *options = ctx->state;
    rank_inputs ranks = {0};
    writer *out = NULL;
    if (!mf_table_find(ctx, "timeline_files"))
        return mf_skip(ctx, "it merges what the input \"timelines\" lists");
    MF_TRY(ranks_choose(ctx, options, &ranks));
    MF_TRY(writer_open(ctx, options, &out));
    mf_status status = write_ranks(ctx, options, &ranks, out);
    const merge_totals totals = writer_totals(out);
    if (status == MF_OK)
        status = check_not_empty(ctx, options, &totals);
    MF_TRY(writer_close(out, status == MF_OK));
    MF_TRY(status);
    tell_result(ctx, options, &ranks, &totals);
    return MF_OK;
}

static mf_status restrict_mode(mf_context *ctx)
{
    const settings *options = ctx->state;
    struct stat status;
    /* A file system without modes is no reason to fail. */
    if (options->path && stat(options->path, &status) == 0 && S_ISREG(status.st_mode))
        chmod(options->path, status.st_mode & OUTPUT_MODE);
    return MF_OK;
}

static const mf_option OPTIONS[] = {
    {"file", MF_OPTION_PATH, NULL, "The file or folder to write; - is standard output."},
    {"folder", MF_OPTION_PATH, NULL, "Where merged.json goes when `file` is unset."},
    {"rank", MF_OPTION_TEXT, NULL, "The ranks to take, such as 0,2,4-7."},
    {"items", MF_OPTION_TEXT, NULL, "The names or labels of the processes to take."},
    {"steps", MF_OPTION_TEXT, NULL, "The profiler steps to take, such as 12-14."},
    {"window", MF_OPTION_TEXT, NULL, "The time to take, from the first event: 20ms:1.5s."},
    {"align", MF_OPTION_BOOL, "false", "Align the clocks on the ends of the collectives."},
    {"offsets", MF_OPTION_TEXT, NULL, "Times to add to ranks: 1=250us,8-15=-1.2ms."},
    {"common_origin", MF_OPTION_BOOL, "false", "Count all times from the first event."},
    {"group_by", MF_OPTION_TEXT, "rank", "What the viewer shows together.", "rank,layer"},
    {"collectives", MF_OPTION_LIST, NULL, "Parts of the names of further tasks to align on."},
    {"point_to_point", MF_OPTION_LIST, NULL, "Parts of names that rule a task out."},
    {0}};

static const mf_component calls = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = "merge",
    .help = "Lists the collectives of each rank, from which job-clocks takes the clock offsets.",
    .options = OPTIONS,
    .needs = MF_NEEDS({"timeline_files", "capture,file,rank", MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_job_captures_table, &mf_job_steps_table, MF_SERIES_TABLES),
    .prepare = prepare,
    .run = calls_publish,
    .brings = "job-clocks",
};

static const mf_component merge = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "merge",
    .help = "Writes the timelines of many ranks as one Chrome trace.",
    .options = OPTIONS,
    .needs = MF_NEEDS({"timeline_files", "capture,file,rank,stamp", MF_NEED_OPTIONAL}, MF_JOB_NEEDS,
                      {"rank_matches", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_findings_table),
    .prepare = prepare,
    .run = run,
    .committed = restrict_mode,
};

MF_PLUGIN(MOEFLOW_VERSION, &calls, &merge)
