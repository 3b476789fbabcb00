/* The input for PyPTO's swimlane records, with the deps.json and name_map*.json beside them. */
#include "tasks.h"

#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <string.h>

#define RECORDS "_swimlane_records.json"
#define PROBE_BYTES 4096
#define SURE_SCORE 90

enum { CORE, TASK_ID, REGISTER_ID, START_CYCLE, END_CYCLE, FIELD_COUNT };

typedef struct reader {
    mf_context *ctx;
    mf_timeline *timeline;
    task_set tasks;
    mf_groups kernel_ids;
    MF_VECTOR(mf_str) kernel_names;
    MF_VECTOR(bool) is_cube; /* by core */
    int64_t counter_hz;
} reader;

static bool has_records(mf_context *ctx, const char *path)
{
    char head[PROBE_BYTES + 1] = {0};
    mf_stream_peek(ctx, path, head, PROBE_BYTES);
    return !strstr(head, "\"traceEvents\"") &&
           (strstr(head, "_swimlane_level\"") || strstr(head, "\"aicore_tasks\""));
}

/* The first file of the folder with that text in its name, or NULL. */
static const char *find_file(mf_context *ctx, const char *folder, const char *part)
{
    mf_texts names = {0};
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (strstr(names.items[i], part) && strstr(names.items[i], ".json"))
            return mf_path_join(ctx, folder, names.items[i]);
    }
    return NULL;
}

static bool is_companion(const char *name)
{
    return mf_starts_with(name, "deps.json") || mf_starts_with(name, "name_map");
}

/* A folder is one source, so that a swimlane converted from it is not read as well. */
static const char *records_of(mf_context *ctx, const char *path)
{
    if (mf_is_folder(path))
        return find_file(ctx, path, RECORDS);
    return is_companion(mf_path_name(path)) ? find_file(ctx, mf_path_folder(ctx, path), RECORDS)
                                            : path;
}

static int probe(mf_context *ctx, const char *path)
{
    const char *records = records_of(ctx, path);
    if (!records || !has_records(ctx, records))
        return MF_PROBE_NO;
    return records != path && !mf_is_folder(path) ? MF_PROBE_COMPANION : SURE_SCORE;
}

/* Leaves `*root` absent when there is no such file. */
static mf_status load_sibling(mf_context *ctx, const char *records, const char *name,
                              mf_json_value *root)
{
    const char *path = find_file(ctx, mf_path_folder(ctx, records), name);
    *root = (mf_json_value){0};
    return path ? mf_json_load(ctx, path, root) : MF_OK;
}

static void read_names(reader *self, mf_json_value names)
{
    for (mf_json_items it = mf_json_items_of(&names); mf_json_advance(&it);) {
        if (mf_groups_add(&self->kernel_ids, MF_KEY(mf_json_to_decimal(it.key, 0))) ==
            self->kernel_names.count)
            *MF_PUSH(self->ctx, &self->kernel_names) =
                mf_intern(self->ctx, mf_json_to_text(self->ctx, it.value));
    }
}

static mf_status read_metadata(reader *self, const char *path, mf_json_value metadata)
{
    mf_context *ctx = self->ctx;
    const mf_json_value types = mf_json_get(metadata, "core_types");
    for (mf_json_items it = mf_json_items_of(&types); mf_json_advance(&it);) {
        const bool is_cube = mf_json_is(&it.value, "aic");
        *MF_PUSH(ctx, &self->is_cube) = is_cube;
        mf_timeline_count(self->timeline, is_cube ? "cores.cube" : "cores.vector", 1);
    }
    self->counter_hz = mf_json_to_decimal(mf_json_get(metadata, "clock_freq_hz"), 0);
    if (self->counter_hz > 0 && self->is_cube.count > 0)
        return MF_OK;
    mf_hint(ctx, "the merged_swimlane.json that PyPTO converts it to can be analyzed instead");
    return mf_fail(ctx, "%s: its metadata has no %s", path,
                   self->counter_hz > 0 ? "core_types" : "clock_freq_hz");
}

static mf_str name_of(reader *self, const task *run, bool is_cube)
{
    const int64_t kernel = is_cube ? run->cube_kernel : run->vector_kernel;
    const uint32_t known = mf_groups_find(&self->kernel_ids, &kernel);
    if (kernel >= 0 && known != MF_NO_GROUP && self->kernel_names.items[known] != MF_NULL_STR)
        return self->kernel_names.items[known];
    return mf_intern(self->ctx,
                     kernel < 0 ? "task" : mf_format(self->ctx, "kernel %lld", (long long)kernel));
}

static uint32_t track_of(const reader *self, int64_t core)
{
    mf_context *ctx = self->ctx;
    char *name =
        mf_format(ctx, "%s_%lld", self->is_cube.items[core] ? "AIC" : "AIV", (long long)core);
    const uint32_t track = mf_timeline_track(self->timeline, mf_intern(ctx, "0"),
                                             mf_intern(ctx, strchr(name, '_') + 1));
    mf_timeline_name_thread(self->timeline, track, mf_intern(ctx, name));
    mf_free(ctx, name);
    return track;
}

/* False for a row that makes no span. */
static bool add_block(reader *self, mf_json_value row)
{
    mf_json_value fields[FIELD_COUNT] = {0};
    mf_json_items it = mf_json_items_of(&row);
    for (size_t i = 0; i < FIELD_COUNT && mf_json_advance(&it); i++)
        fields[i] = it.value;
    const int64_t core = mf_json_to_decimal(fields[CORE], 0);
    const int64_t start = mf_json_to_decimal(fields[START_CYCLE], 0);
    const int64_t end = mf_json_to_decimal(fields[END_CYCLE], 0);
    if (core < 0 || core >= (int64_t)self->is_cube.count || start < 0 || end < start)
        return false;
    const block added = {task_of(&self->tasks, fields[TASK_ID]),
                         mf_cycles_to_ns(start, self->counter_hz),
                         mf_cycles_to_ns(end, self->counter_hz)};
    *MF_PUSH(self->ctx, &self->tasks.blocks) = added;
    mf_timeline_add_span(
        self->timeline,
        &(mf_span){track_of(self, core), added.start_ns, added.end_ns,
                   name_of(self, &self->tasks.tasks.items[added.task], self->is_cube.items[core]),
                   mf_intern(self->ctx, "task"), NULL, 0});
    return true;
}

static mf_status add_blocks(reader *self, const char *path, mf_json_value rows)
{
    mf_context *ctx = self->ctx;
    int64_t dropped_count = 0;
    for (mf_json_items it = mf_json_items_of(&rows); mf_json_advance(&it);)
        dropped_count += !add_block(self, it.value);
    if (self->tasks.blocks.count == 0) {
        mf_hint(ctx, "check that the swimlane was switched on while the kernel ran");
        return mf_fail(ctx, "%s: nothing to analyze: no row of aicore_tasks has a core and times",
                       path);
    }
    if (dropped_count > 0)
        mf_warn(ctx, "%s: %lld row(s) of aicore_tasks without a known core or times are left out",
                path, (long long)dropped_count);
    mf_timeline_add_dropped(self->timeline, dropped_count);
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    const char *path = records_of(ctx, ctx->source->path);
    if (!path)
        return mf_fail(ctx, "%s holds no *" RECORDS, ctx->source->path);
    reader self = {.ctx = ctx,
                   .tasks = {.ctx = ctx, .ids = mf_groups_create(ctx, 1)},
                   .kernel_ids = mf_groups_create(ctx, 1)};
    mf_json_value records, dependencies, names;
    MF_TRY(mf_json_load(ctx, path, &records));
    MF_TRY(load_sibling(ctx, path, "deps.json", &dependencies));
    MF_TRY(load_sibling(ctx, path, "name_map", &names));
    MF_TRY(mf_timeline_create(ctx, &self.timeline));
    mf_declare_link_type(ctx, DEPENDENCY_LINK, MF_LINK_DEPENDENCY);
    MF_TRY(read_metadata(&self, path, mf_json_get(records, "metadata")));
    read_names(&self, mf_json_get(names, "callable_id_to_name"));
    read_kernels(&self.tasks, mf_json_get(dependencies, "tasks"));
    MF_TRY(add_blocks(&self, path, mf_json_get(records, "aicore_tasks")));
    MF_TRY(link_dependencies(&self.tasks, mf_json_get(dependencies, "edges"), self.timeline));
    mf_timeline_finish(self.timeline);
    return MF_OK;
}

static const mf_component pypto = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "pypto",
    .help = "Reads PyPTO's swimlane records, with the dependencies and names beside them.",
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &pypto)
