#include "host/installation.h"

#include <limits.h>
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *installed_path(mf_context *ctx, const char *relative_path)
{
    char binary[PATH_MAX] = "";
    if (readlink("/proc/self/exe", binary, sizeof binary - 1) <= 0)
        mf_panic(ctx, "cannot find the moeflow binary through /proc/self/exe; mount /proc");
    return mf_path_join(ctx, mf_path_folder(ctx, mf_path_folder(ctx, binary)), relative_path);
}

const char *installed_data_dir(mf_context *ctx)
{
    return installed_path(ctx, MOEFLOW_DATA_DIR);
}

const char *shipped_pipeline_path(mf_context *ctx, const char *name)
{
    return mf_format(ctx, "%s/pipelines/%s.yaml", ctx->data_dir, name);
}

mf_texts shipped_command_names(mf_context *ctx)
{
    mf_texts files;
    mf_texts names = {0};
    mf_list_folder(ctx, mf_path_join(ctx, ctx->data_dir, "pipelines"), &files);
    for (size_t i = 0; i < files.count; i++) {
        if (mf_ends_with(files.items[i], ".yaml"))
            *MF_PUSH(ctx, &names) =
                mf_copy_text(ctx, files.items[i], strlen(files.items[i]) - strlen(".yaml"));
    }
    return names;
}

static mf_status add_named_folders(mf_context *ctx, const mf_node *list, mf_texts *folders)
{
    for (size_t i = 0; i < mf_node_count(list); i++) {
        const mf_node *item = mf_node_item(list, i);
        MF_TRY(mf_node_expect(ctx, item, MF_NODE_SCALAR));
        const mf_texts parts = mf_split(ctx, item->text, ':');
        for (size_t j = 0; j < parts.count; j++) {
            const char *folder = mf_node_path(ctx, item, parts.items[j]);
            if (!mf_is_folder(folder)) {
                mf_hint(ctx, "name the folder that holds the plugin's .so file");
                return mf_bad_config(ctx, item, "%s is not a folder", folder);
            }
            *MF_PUSH(ctx, folders) = folder;
        }
    }
    return MF_OK;
}

mf_status plugin_search_path(mf_context *ctx, const mf_node *from_flags,
                             const mf_node *from_pipeline, mf_texts *folders)
{
    *folders = (mf_texts){0};
    MF_TRY(add_named_folders(ctx, from_flags, folders));
    const mf_texts from_environment = mf_split(ctx, getenv("MOEFLOW_PLUGIN_PATH"), ':');
    for (size_t i = 0; i < from_environment.count; i++)
        *MF_PUSH(ctx, folders) = from_environment.items[i];
    MF_TRY(add_named_folders(ctx, from_pipeline, folders));
    *MF_PUSH(ctx, folders) = installed_path(ctx, MOEFLOW_PLUGIN_DIR);
    return MF_OK;
}
