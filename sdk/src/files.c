#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/path.h>

/* NULL in a host of version 1.0. */
static const mf_files_extension *files_of(mf_context *ctx)
{
    return ctx->host->extension(ctx, MF_FILES_EXTENSION);
}

const char *mf_path_origin(mf_context *ctx, const char *path)
{
    const mf_files_extension *files = files_of(ctx);
    return files ? files->path_origin(path) : path;
}

mf_str mf_intern_path(mf_context *ctx, const char *path)
{
    const mf_files_extension *files = files_of(ctx);
    return files ? files->intern_path(path) : mf_intern(ctx, path);
}

bool mf_list_data(mf_context *ctx, const char *folder, mf_texts *names)
{
    if (!mf_list_folder(ctx, folder, names))
        return false;
    const mf_files_extension *files = files_of(ctx);
    if (files)
        files->find_output(ctx, folder, names);
    return true;
}

bool mf_is_output_folder(mf_context *ctx, const char *folder)
{
    const mf_files_extension *files = files_of(ctx);
    return files && files->find_output(ctx, folder, NULL);
}

const char *mf_scratch_path(mf_context *ctx)
{
    return files_of(ctx)->scratch_path(ctx);
}
