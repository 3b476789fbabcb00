#include "results.h"

#include "json_files.h"
#include "result_database.h"

#define TOTAL_KEY "Total HCCL Operators"

/* One pass over the ops for each rule. With two threads, each form has a writer of its own. */
typedef struct writer {
    mf_context *ctx;
    const device_results *results;
    const op_id *ids;
    mf_hccl *hccl;
    result_database *database; /* or NULL */
    bool has_json;
    mf_buffer key;
    size_t legacy_count;
} writer;

/* A timeline may give a group only its index. */
static op_id *identify_ops(mf_context *ctx, const device_results *results)
{
    const mf_table *ops = mf_table_get(ctx, "hccl_ops");
    const mf_str *names = mf_strs(ctx, ops, "name");
    const mf_str *groups = mf_strs(ctx, ops, "group");
    op_id *ids = MF_NEW(ctx, op_id, results->op_count);
    for (size_t i = 0; i < results->op_count; i++) {
        const uint32_t op = results->ops[i];
        const char *name = mf_text(ctx, names[op]);
        const char *group = groups[op] ? mf_text(ctx, groups[op]) : "N/A";
        const mf_ascend_group *listed = mf_ascend_find_group(results->profile, group, name);
        ids[i] = (op_id){name, listed ? listed->hash : group};
    }
    return ids;
}

static const char *key_of(writer *self, op_id id)
{
    self->key.size_bytes = 0;
    mf_put(&self->key, id.name);
    mf_put_char(&self->key, '@');
    mf_put(&self->key, id.group);
    return mf_buffer_text(&self->key);
}

/* A buffer without a file for a writer that has no JSON. The host remembers a failure to write. */
static mf_buffer open_json(const writer *self, const char *name)
{
    mf_context *ctx = self->ctx;
    mf_buffer json =
        self->has_json
            ? mf_buffer_open(ctx, mf_path_join(ctx, self->results->folder, name), MF_FILE_AT_PATH)
            : mf_buffer_create(ctx);
    mf_put_char(&json, '{');
    return json;
}

static void write_times(writer *self)
{
    mf_context *ctx = self->ctx;
    mf_buffer json = open_json(self, TIMES_RULE ".json");
    op_times op = {0};
    op_times total = {0};
    op_times_reset(ctx, &total);
    for (size_t i = 0; i < self->results->op_count; i++) {
        const uint32_t row = self->results->ops[i];
        op_times_reset(ctx, &op);
        op.times = mf_hccl_op_times(self->hccl, row);
        op_times_add_transfers(&op, mf_hccl_op_transfers(self->hccl, row, MF_HCCL_ALL_TASKS));
        self->legacy_count += op.times.is_legacy;
        if (self->database)
            result_database_add_times(self->database, self->ids[i], &op);
        if (!self->has_json)
            continue;
        op_times_add_op(&total, &op);
        put_times_member(&json, key_of(self, self->ids[i]), &op);
        mf_put(&json, ", ");
    }
    put_times_member(&json, TOTAL_KEY, &total);
    mf_put_char(&json, '}');
    mf_buffer_close(&json);
}

static void write_matrix(writer *self)
{
    mf_context *ctx = self->ctx;
    mf_buffer json = open_json(self, MATRIX_RULE ".json");
    op_matrix op = {0};
    op_matrix total = {0};
    op_matrix_reset(ctx, &total);
    for (size_t i = 0; i < self->results->op_count; i++) {
        const mf_hccl_transfers *transfers =
            mf_hccl_op_transfers(self->hccl, self->results->ops[i], MF_HCCL_LINKED_RUNS);
        op_matrix_reset(ctx, &op);
        op_matrix_add_transfers(&op, transfers);
        if (self->database)
            result_database_add_matrix(self->database, self->ids[i], &op);
        if (!self->has_json)
            continue;
        op_matrix_add_transfers(&total, transfers);
        put_matrix_member(&json, key_of(self, self->ids[i]), &op);
        mf_put(&json, ", ");
    }
    put_matrix_member(&json, TOTAL_KEY, &total);
    mf_put_char(&json, '}');
    mf_buffer_close(&json);
}

static void run_writer(void *user, size_t index)
{
    writer self = ((writer *)user)[index];
    if (self.results->rules.has_times)
        write_times(&self);
    if (self.results->rules.has_matrix)
        write_matrix(&self);
    ((writer *)user)[index].legacy_count = self.legacy_count;
}

mf_status write_results(mf_context *ctx, mf_hccl *hccl, const device_results *results)
{
    result_database database =
        result_database_open(ctx, mf_path_join(ctx, results->folder, DATABASE_FILE),
                             results->rules.has_times, results->rules.has_matrix);
    const bool is_split = results->has_json && ctx->thread_count > 1;
    const op_id *ids = identify_ops(ctx, results);
    writer writers[] = {
        {ctx, results, ids, hccl, &database, results->has_json && !is_split, mf_buffer_create(ctx)},
        {ctx, results, ids, mf_hccl_share(hccl), NULL, true, mf_buffer_create(ctx)}};
    mf_parallel_for(ctx, is_split ? 2 : 1, run_writer, writers);
    if (writers->legacy_count > 0 && !mf_equal(mf_option_text(ctx, "plane_rule"), "legacy"))
        mf_warn(ctx, "%s: %zu op(s) name no master stream and are timed by the legacy plane rule",
                results->profile->path, writers->legacy_count);
    return result_database_close(&database);
}
