/* The files of `msprof --analyze`, in the profile's own analyze/ folder. */
#include "clear.h"
#include "place.h"
#include "results.h"

#include <moeflow/sdk/draft/files.h>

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
    const size_t repeat_count = ops->row_count - by_device.starts[by_device.count];
    if (repeat_count > 0 && ((const rules *)ctx->state)->has_times)
        mf_warn(ctx,
                "%s: %zu op(s) repeat the name of an earlier one; as in msprof, the matrix adds "
                "them to it and the times leave them out",
                profile.path, repeat_count);
    for (size_t i = 0; i < by_device.count; i++) {
        const char *folder = NULL;
        MF_TRY(choose_result_folder(ctx, &profile, *mf_groups_key(&seen, i), seen.count, &folder));
        const device_results results = {.profile = &profile,
                                        .ops = mf_bucket(&by_device, i),
                                        .op_count = mf_bucket_size(&by_device, i),
                                        .folder = folder,
                                        .rules = *(const rules *)ctx->state,
                                        .has_json = mf_equal(mf_option_text(ctx, "type"), "text")};
        MF_TRY(write_results(ctx, hccl, &results));
    }
    return MF_OK;
}

static mf_status committed(mf_context *ctx)
{
    mf_ascend_profile profile;
    if (!mf_option_bool(ctx, "clear") || !mf_ascend_open(ctx, ctx->source->path, &profile))
        return MF_OK;
    if (mf_path_origin(ctx, profile.path) != profile.path) {
        mf_warn(ctx, "nothing is cleared for %s: an archive is never changed", profile.path);
        return MF_OK;
    }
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
        {"fallback", MF_OPTION_PATH, NULL,
         "The output folder, for the files of a profile that cannot be written to."},
        {"named", MF_OPTION_LIST, NULL,
         "The paths that the user named. Below them, `clear` follows no symbolic link."}),
    .needs = MF_NEEDS({"hccl_ops"}, {"hccl_tasks"}),
    .produces = MF_PRODUCES(&mf_hccl_request_table),
    .prepare = prepare,
    .run = run,
    .committed = committed,
};

MF_PLUGIN(MOEFLOW_VERSION, &comm_files)
