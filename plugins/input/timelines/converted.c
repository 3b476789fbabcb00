/* Timelines that are no Chrome traces. Another run writes them as such into the scratch folder. */
#include "search.h"

#include <moeflow/draft/nested_run.h>
#include <moeflow/sdk/timeline/chrome_trace.h>

#define PIPELINE_FILE "convert_run.yaml"

bool has_chrome_trace(const search *self)
{
    for (size_t i = 0; i < self->found.count; i++) {
        const capture *one = &self->found.items[i];
        if (mf_is_folder(one->path) || mf_is_chrome_trace(self->ctx, one->path))
            return true;
    }
    return false;
}

mf_status find_converted(search *self, const char *path)
{
    mf_context *ctx = self->ctx;
    const mf_nested_run *nested = ctx->host->extension(ctx, MF_EXTENSION_NESTED_RUN);
    const char *folder = mf_scratch_path(ctx);
    const mf_node flag = {.kind = MF_NODE_SCALAR, .key = "output-dir", .text = folder};
    const mf_node flags = {.kind = MF_NODE_MAP, .count = 1, .items = &flag};
    mf_nested_result result;
    MF_TRY(nested->run(
        ctx,
        &(mf_nested_request){mf_path_join(ctx, ctx->data_dir, PIPELINE_FILE), &flags, &path, 1},
        &result));
    for (size_t i = 0; i < result.warning_count; i++)
        *MF_PUSH(ctx, &self->warnings) = result.warnings[i];
    mf_texts names = {0};
    mf_list_folder(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (mf_starts_with(names.items[i], "timeline-"))
            add_trace_file(self, mf_path_join(ctx, folder, names.items[i]));
    }
    return MF_OK;
}
