/* The files of `msprof --analyze`, in the profile's own analyze/ folder. */
#include "clear.h"
#include "json_files.h"
#include "result_database.h"

#include <inttypes.h>

#define TIMES_RULE "communication"
#define MATRIX_RULE "communication_matrix"
#define TOTAL_KEY "Total HCCL Operators"

typedef struct rules {
    bool has_times, has_matrix;
} rules;

/* The results of one device. */
typedef struct writer {
    mf_context *ctx;
    const mf_ascend_profile *profile;
    mf_hccl *hccl;
    const mf_table *ops;
    const uint32_t *rows; /* of `ops`; without the repeats of a name */
    size_t row_count;
    const char *folder;
    result_database database;
    mf_buffer key;
} writer;

static mf_status prepare(mf_context *ctx)
{
    const mf_node *given = mf_option_node(ctx, "rule");
    rules *chosen = ctx->state = MF_NEW(ctx, rules, 1);
    for (size_t i = 0; i < mf_node_count(given); i++) {
        const mf_node *item = mf_node_item(given, i);
        const mf_texts names = mf_split(ctx, item->text, ',');
        for (size_t j = 0; j < names.count; j++) {
            if (!mf_list_contains(TIMES_RULE "," MATRIX_RULE, names.items[j]))
                return mf_unknown_name(ctx, item, "rule", names.items[j],
                                       TIMES_RULE "," MATRIX_RULE);
            chosen->has_times |= mf_equal(names.items[j], TIMES_RULE);
            chosen->has_matrix |= mf_equal(names.items[j], MATRIX_RULE);
        }
    }
    if (!chosen->has_times && !chosen->has_matrix)
        return mf_bad_config(ctx, mf_node_count(given) > 0 ? mf_node_item(given, 0) : given,
                             "expected " TIMES_RULE ", " MATRIX_RULE " or both");
    mf_hccl_request(ctx, "fallback");
    return MF_OK;
}

/* Also sets `key`. A timeline may give a group only its index. */
static op_id identify(writer *self, uint32_t row)
{
    mf_context *ctx = self->ctx;
    const mf_str group = mf_strs(ctx, self->ops, "group")[row];
    op_id id = {mf_text(ctx, mf_strs(ctx, self->ops, "name")[row]),
                group ? mf_text(ctx, group) : NULL};
    const mf_ascend_group *listed = mf_ascend_find_group(self->profile, id.group, id.name);
    id.group = listed ? listed->hash : id.group ? id.group : "N/A";
    self->key.size_bytes = 0;
    mf_put(&self->key, id.name);
    mf_put_char(&self->key, '@');
    mf_put(&self->key, id.group);
    return id;
}

/* Without a file when only the database is asked for. */
static mf_buffer open_json(const writer *self, const char *name)
{
    mf_context *ctx = self->ctx;
    if (mf_equal(mf_option_text(ctx, "type"), "db"))
        return mf_buffer_create(ctx);
    mf_buffer json = mf_buffer_open(ctx, mf_path_join(ctx, self->folder, name), MF_FILE_AT_PATH);
    mf_put_char(&json, '{');
    return json;
}

static mf_status write_times(writer *self)
{
    mf_context *ctx = self->ctx;
    mf_buffer json = open_json(self, TIMES_RULE ".json");
    op_times op = {0};
    op_times total = {0};
    size_t masterless_count = 0;
    op_times_reset(ctx, &total);
    for (const uint32_t *row = self->rows; row < self->rows + self->row_count; row++) {
        op_times_reset(ctx, &op);
        op.times = mf_hccl_op_times(self->hccl, *row);
        op_times_add_transfers(&op, mf_hccl_op_transfers(self->hccl, *row, MF_HCCL_ALL_TASKS));
        masterless_count += op.times.is_legacy;
        result_database_add_times(&self->database, identify(self, *row), &op);
        if (!json.file)
            continue;
        op_times_add_op(&total, &op);
        put_times_member(&json, mf_buffer_text(&self->key), &op);
        mf_put(&json, ", ");
    }
    if (masterless_count > 0 && !mf_equal(mf_option_text(ctx, "plane_rule"), "legacy"))
        mf_warn(ctx, "%s: %zu op(s) name no master stream and are timed by the legacy plane rule",
                self->profile->path, masterless_count);
    put_times_member(&json, TOTAL_KEY, &total);
    mf_put_char(&json, '}');
    return mf_buffer_close(&json);
}

static mf_status write_matrix(writer *self)
{
    mf_context *ctx = self->ctx;
    mf_buffer json = open_json(self, MATRIX_RULE ".json");
    op_matrix op = {0};
    op_matrix total = {0};
    op_matrix_reset(ctx, &total);
    for (const uint32_t *row = self->rows; row < self->rows + self->row_count; row++) {
        const mf_hccl_transfers *transfers =
            mf_hccl_op_transfers(self->hccl, *row, MF_HCCL_LINKED_RUNS);
        op_matrix_reset(ctx, &op);
        op_matrix_add_transfers(&op, transfers);
        result_database_add_matrix(&self->database, identify(self, *row), &op);
        if (!json.file)
            continue;
        op_matrix_add_transfers(&total, transfers);
        put_matrix_member(&json, mf_buffer_text(&self->key), &op);
        mf_put(&json, ", ");
    }
    put_matrix_member(&json, TOTAL_KEY, &total);
    mf_put_char(&json, '}');
    return mf_buffer_close(&json);
}

static mf_status write_device(writer *self)
{
    mf_context *ctx = self->ctx;
    const rules *chosen = ctx->state;
    self->database =
        result_database_open(ctx, mf_path_join(ctx, self->folder, "communication_analyzer.db"),
                             chosen->has_times, chosen->has_matrix);
    mf_status status = chosen->has_times ? write_times(self) : MF_OK;
    if (status == MF_OK && chosen->has_matrix)
        status = write_matrix(self);
    const mf_status closing = result_database_close(&self->database);
    return status != MF_OK ? status : closing;
}

/* Whatever could share one analyze/ with others gets a folder inside it. */
static const char *result_folder(mf_context *ctx, const mf_ascend_profile *profile, int64_t device,
                                 size_t device_count)
{
    const char *home = profile->prof_folder ? profile->prof_folder : profile->root;
    const char *folder =
        mf_path_join(ctx, home ? home : mf_path_folder(ctx, profile->path), "analyze");
    if (!home && ctx->source_count > 1)
        folder = mf_path_join(ctx, folder, mf_path_name(profile->path));
    if (device_count > 1 || (profile->shares_prof_folder && device != MF_NULL_INT))
        folder = mf_path_join(ctx, folder, mf_format(ctx, "device_%" PRId64, device));
    return folder;
}

static mf_status run(mf_context *ctx)
{
    mf_ascend_profile profile;
    mf_hccl *hccl = mf_hccl_open(ctx);
    if (!hccl || !mf_ascend_open(ctx, ctx->source->path, &profile))
        return mf_skip(ctx, "the input has no communication tasks");
    const mf_table *ops = mf_table_get(ctx, "hccl_ops");
    const int64_t *devices = mf_ints(ctx, ops, "device");
    const int64_t *first_runs = mf_ints(ctx, ops, "first_run");
    mf_groups seen = mf_groups_create(ctx, 1);
    uint32_t *device_of_op = MF_NEW(ctx, uint32_t, ops->row_count);
    for (size_t op = 0; op < ops->row_count; op++)
        device_of_op[op] =
            first_runs[op] == (int64_t)op ? mf_groups_add(&seen, &devices[op]) : MF_NO_GROUP;
    const mf_buckets by_device = mf_bucket_rows(ctx, device_of_op, ops->row_count, seen.count);
    for (size_t i = 0; i < by_device.count; i++) {
        writer device = {.ctx = ctx,
                         .profile = &profile,
                         .hccl = hccl,
                         .ops = ops,
                         .rows = mf_bucket(&by_device, i),
                         .row_count = mf_bucket_size(&by_device, i),
                         .folder =
                             result_folder(ctx, &profile, *mf_groups_key(&seen, i), seen.count),
                         .key = mf_buffer_create(ctx)};
        MF_TRY(write_device(&device));
    }
    return MF_OK;
}

static mf_status committed(mf_context *ctx)
{
    mf_ascend_profile profile;
    if (!mf_option_bool(ctx, "clear") || !mf_ascend_open(ctx, ctx->source->path, &profile))
        return MF_OK;
    return clear_profile(ctx, &profile, mf_option_node(ctx, "named"));
}

static const mf_component comm_files = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = "comm-files",
    .help = "Writes the files of `msprof --analyze` into the analyze/ folder of each profile.",
    .options = MF_OPTIONS(
        {"rule", MF_OPTION_LIST, TIMES_RULE "," MATRIX_RULE, "Which of the two analyses to write."},
        {"type", MF_OPTION_TEXT, "text", "text: JSON and the database; db: the database only.",
         "text, db"},
        MF_HCCL_PLANE_RULE_OPTION,
        {"clear", MF_OPTION_BOOL, "false", "Remove the profile's sqlite folders after success."},
        {"named", MF_OPTION_LIST, NULL,
         "The paths that the user named. Below them, `clear` follows no symbolic link."}),
    .needs = MF_NEEDS({"hccl_ops"}, {"hccl_tasks"}),
    .produces = MF_PRODUCES(&mf_hccl_request_table),
    .prepare = prepare,
    .run = run,
    .committed = committed,
};

MF_PLUGIN(MOEFLOW_VERSION, &comm_files)
