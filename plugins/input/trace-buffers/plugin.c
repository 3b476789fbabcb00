/* The input for a kernel's raw trace buffers: rank<N>.pt files and their point_map.json. */
#include "records.h"

#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/torch_file.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <string.h>

#define POINT_MAP "point_map.json"
#define SURE_SCORE 90
#define HZ_DECIMALS 6

/* MF_NULL_INT for any other name than rank<N>.pt. */
static int64_t rank_of(const char *name)
{
    const char *digits = mf_starts_with(name, "rank") ? name + strlen("rank") : "";
    digits += *digits == '_' || *digits == '-';
    const size_t digit_count = strspn(digits, "0123456789");
    int64_t rank = 0;
    return mf_equal(digits + digit_count, ".pt") && mf_parse_int(digits, digit_count, &rank)
               ? rank
               : MF_NULL_INT;
}

typedef struct buffer_folder {
    const char *path, *point_map;
    mf_texts files; /* by rank */
    bool has_other_json;
} buffer_folder;

static bool is_point_map(const char *path)
{
    return mf_equal(mf_path_name(path), POINT_MAP);
}

/* The map stands for its folder. */
static buffer_folder list_buffers(mf_context *ctx, const char *path)
{
    path = is_point_map(path) ? mf_path_folder(ctx, path) : path;
    const bool is_folder = mf_is_folder(path);
    buffer_folder found = {is_folder ? path : mf_path_folder(ctx, path),
                           mf_option_text(ctx, "point_map")};
    mf_texts names = {0};
    if (!is_folder)
        *MF_PUSH(ctx, &names) = mf_path_name(path);
    else if (!mf_list_data(ctx, path, &names))
        return found;
    for (size_t i = 0; i < names.count; i++) {
        if (rank_of(names.items[i]) != MF_NULL_INT)
            *MF_PUSH(ctx, &found.files) = mf_path_join(ctx, found.path, names.items[i]);
        found.has_other_json |= strstr(names.items[i], ".json") != NULL;
    }
    if (found.files.count > 0 && !found.point_map &&
        mf_is_file(mf_path_join(ctx, found.path, POINT_MAP)))
        found.point_map = mf_path_join(ctx, found.path, POINT_MAP);
    return found;
}

/* Without a map the files may be checkpoints, so they get only an error that asks for one. */
static int probe(mf_context *ctx, const char *path)
{
    const buffer_folder found = list_buffers(ctx, path);
    if (found.files.count == 0)
        return MF_PROBE_NO;
    if (found.point_map)
        return is_point_map(path) ? MF_PROBE_COMPANION : SURE_SCORE;
    return !found.has_other_json && mf_is_zip_file(ctx, found.files.items[0]) ? MF_PROBE_IF_NAMED
                                                                              : MF_PROBE_NO;
}

static mf_status prepare(mf_context *ctx)
{
    return mf_option_counter_hz(ctx, &(int64_t){0});
}

/* The counts have the names that the collector gives them. */
static void describe(const collector *self, const buffer_folder *folder)
{
    mf_timeline *timeline = self->timeline;
    char divisor[MF_NUMBER_BYTES + 1] = {0};
    mf_write_decimal(divisor, self->counter_hz, HZ_DECIMALS);
    mf_timeline_set_metadata(timeline, MF_METADATA_CLOCK_DIVISOR, divisor);
    mf_timeline_count(timeline, "events", self->record_count);
    mf_timeline_count(timeline, "otherData.total_ranks", (int64_t)folder->files.count);
    mf_timeline_count(timeline, "otherData.skipped_no_mapping", self->unmapped_count);
    mf_timeline_count(timeline, "otherData.unpaired_events", self->unpaired_count);
    mf_timeline_count(timeline, "buffers.overflowed", self->overflowed_core_count);
    mf_timeline_add_dropped(timeline, self->unmapped_count + self->unpaired_count);
    if (folder->files.count == 1)
        mf_timeline_set_rank(timeline, rank_of(mf_path_name(folder->files.items[0])));
    if (self->other_count > 0)
        mf_note(self->ctx, "%lld record(s) mark an instant and are no interval.",
                (long long)self->other_count);
    mf_free(self->ctx, mf_timeline_sort(timeline));
    const mf_table *spans = mf_table_create(self->ctx, &mf_spans_table);
    const mf_str paired = mf_intern(self->ctx, "BE");
    mf_str *kinds = mf_column_find(spans, "ph")->strs;
    for (size_t row = 0; row < spans->row_count; row++)
        kinds[row] = paired;
}

static mf_status fail_as_empty(const collector *self, const buffer_folder *folder)
{
    mf_context *ctx = self->ctx;
    if (self->record_count == 0) {
        mf_hint(ctx, "synchronize the device before the buffers are saved");
        return mf_fail(ctx, "%s: nothing to analyze: the buffers are empty", ctx->source->path);
    }
    mf_hint(ctx, "use the point map of the build that ran");
    return mf_fail(ctx,
                   "%s: nothing to analyze: none of %lld record(s) makes an interval; %lld are not "
                   "in %s",
                   ctx->source->path, (long long)self->record_count,
                   (long long)self->unmapped_count, folder->point_map);
}

static mf_status run(mf_context *ctx)
{
    const buffer_folder folder = list_buffers(ctx, ctx->source->path);
    if (folder.files.count == 0 || !folder.point_map) {
        mf_hint(ctx, "put the rank files and the " POINT_MAP " of the traced build in one folder");
        return mf_fail(ctx, "%s: there is no %s", folder.path,
                       folder.files.count == 0 ? "rank<N>.pt" : POINT_MAP " beside the rank files");
    }
    collector self = {.ctx = ctx,
                      .counter_hz = MF_DEFAULT_COUNTER_HZ,
                      .is_legacy = mf_equal(mf_option_text(ctx, "extra_mode"), "legacy")};
    MF_TRY(mf_option_counter_hz(ctx, &self.counter_hz));
    MF_TRY(point_map_load(ctx, folder.point_map, &self.map));
    MF_TRY(mf_timeline_create(ctx, &self.timeline));
    mf_groups ranks = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < folder.files.count; i++) {
        const char *path = folder.files.items[i];
        const int64_t rank = rank_of(mf_path_name(path));
        const uint32_t first = mf_groups_add(&ranks, &rank);
        if (first < i) {
            mf_hint(ctx, "keep each launch's files in a folder of their own");
            return mf_fail(ctx, "%s and %s are both rank %lld", folder.files.items[first], path,
                           (long long)rank);
        }
        MF_TRY(collect_rank(&self, path, rank, i));
    }
    if (mf_timeline_span_count(self.timeline) == 0)
        return fail_as_empty(&self, &folder);
    describe(&self, &folder);
    mf_timeline_finish(self.timeline);
    return MF_OK;
}

static const mf_component trace_buffers = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "trace-buffers",
    .help = "Reads a kernel's raw trace buffers, rank<N>.pt with point_map.json.",
    .options = MF_OPTIONS(
        MF_CLOCK_DIVISOR_OPTION,
        {"point_map", MF_OPTION_PATH, NULL, "The map, when it is not beside the rank files."},
        {"extra_mode", MF_OPTION_TEXT, "seq", "How a point's value is read.", "seq,legacy"}),
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .prepare = prepare,
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &trace_buffers)
