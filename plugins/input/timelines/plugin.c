/* The input of `merge`. It reads no events: it lists the files that hold them. */
#include "search.h"

#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <string.h>

#define HEAD_BYTES 4096

static const mf_table_decl timeline_files_table = {
    .name = "timeline_files",
    .help = "The timeline files of each capture, in the order in which they were found.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("capture", "The profile folder of one rank, or its only file."),
        MF_STR_COLUMN("file", "A Chrome trace; the slices of one capture follow each other."),
        MF_INT_COLUMN("rank", "", "The rank that the capture declares, or null."),
        MF_STR_COLUMN("stamp", "The digits of the time in the folder's name, or null."),
        MF_INT_COLUMN("rank_in_path", "", "The rank that its path gives, or null."),
        MF_INT_COLUMN("is_custom", "", "1 when the type custom was asked for.")),
};

static mf_status add_named_file(search *self, const char *path, const char *type)
{
    char *head = mf_peek_text(self->ctx, path, HEAD_BYTES);
    if (!strchr("[{", head[strspn(head, " \t\r\n")])) {
        mf_hint(self->ctx, "name a Chrome trace, or the folder of a profile that holds one");
        return mf_fail(self->ctx, "%s: not a JSON array or object", mf_stream_name(path));
    }
    add_trace_file(self, path);
    mf_ascend_profile profile;
    if (!mf_equal(type, "custom") && mf_ascend_open(self->ctx, path, &profile) &&
        profile.rank != MF_NULL_INT)
        self->found.items[0].rank = profile.rank;
    return MF_OK;
}

/* Without a type: profiles, else the files in the folder, else those below it. */
static mf_status search_folder(search *self, const char *folder, const char *type)
{
    if (mf_equal(type, "custom"))
        return find_trace_files(self, folder, false);
    find_profiles(self, folder, mf_equal(type, "e2e"));
    for (int descends = 0; descends < 2 && self->found.count == 0; descends++) {
        search files = {.ctx = self->ctx};
        MF_TRY(find_trace_files(&files, folder, descends));
        /* With --type pytorch, users also mean the PyTorch profiler's traces of GPUs. */
        if (files.found.count > 0 && (!type || files.found.items[0].rank != MF_NULL_INT))
            *self = files;
    }
    return MF_OK;
}

static mf_status search_traces(search *self, const char *path, const char *type)
{
    return mf_is_folder(path) ? search_folder(self, path, type) : add_named_file(self, path, type);
}

/* What no input reads either keeps the account of the search for Chrome traces. */
static mf_status search_path(search *self, const char *path, const char *type)
{
    mf_context *ctx = self->ctx;
    const mf_status status = search_traces(self, path, type);
    if (type || (status == MF_OK && has_chrome_trace(self)))
        return status;
    mf_recover(ctx);
    *self = (search){.ctx = ctx};
    if (find_converted(self, path) == MF_OK && self->found.count > 0)
        return MF_OK;
    mf_recover(ctx);
    *self = (search){.ctx = ctx};
    return search_traces(self, path, type);
}

static mf_status fail_as_empty(mf_context *ctx, const char *folder, const char *type)
{
    if (type)
        mf_hint(ctx, "leave --type out to take whichever timelines there are");
    mf_hint(ctx,
            "name the folder that holds each rank's *_ascend_pt or PROF_* folder, or its trace");
    return type ? mf_fail(ctx, "%s holds no timeline of type %s", folder, type)
                : mf_fail(ctx, "%s holds no timeline", folder);
}

static mf_status run(mf_context *ctx)
{
    const char *path = ctx->source->path;
    const char *type = mf_option_text(ctx, "type");
    search found = {.ctx = ctx};
    MF_TRY(search_path(&found, path, type));
    for (size_t i = 0; i < found.warnings.count; i++)
        mf_warn(ctx, "%s", found.warnings.items[i]);
    if (found.found.count == 0)
        return fail_as_empty(ctx, path, type);
    mf_table *table = mf_table_create(ctx, &timeline_files_table);
    for (size_t i = 0; i < found.found.count; i++) {
        const capture *one = &found.found.items[i];
        for (size_t j = 0; j < one->files.count; j++)
            MF_APPEND(ctx, table, mf_cell_str(mf_intern_path(ctx, one->path)),
                      mf_cell_str(mf_intern_path(ctx, one->files.items[j])), mf_cell_int(one->rank),
                      mf_cell_text(one->stamp), mf_cell_int(mf_rank_in_path(ctx, one->path)),
                      mf_cell_int(mf_equal(type, "custom")));
    }
    const mf_source_summary summary = mf_source_summary_create();
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component timelines = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "timelines",
    .help = "Lists the timeline files of the ranks in a folder, for the merge emitter.",
    .options = MF_OPTIONS({"type", MF_OPTION_TEXT, NULL,
                           "Which timelines to take; detected when unset.", "pytorch,e2e,custom"}),
    .produces = MF_PRODUCES(&timeline_files_table, &mf_sources_table),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &timelines)
