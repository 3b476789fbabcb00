#include "place.h"

#include "results.h"

#include <errno.h>
#include <inttypes.h>
#include <moeflow/sdk/draft/files.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Why the files cannot go into the folder that the `steps` lead to from `home`, or NULL. A folder
 * that was received may hold links, which would send them anywhere. */
static const char *obstacle(mf_context *ctx, const char *home, const mf_texts *steps)
{
    static const char *const files[] = {TIMES_RULE ".json", MATRIX_RULE ".json", DATABASE_FILE};
    const char *folder = home;
    struct stat status;
    size_t depth = 0;
    for (; depth < steps->count; depth++) {
        const char *below = mf_path_join(ctx, folder, steps->items[depth]);
        if (lstat(below, &status) != 0)
            break;
        if (!S_ISDIR(status.st_mode))
            return mf_format(ctx, "%s is %s", below,
                             S_ISLNK(status.st_mode) ? "a symbolic link" : "no folder");
        folder = below;
    }
    for (size_t i = 0; i < MF_COUNT_OF(files) && depth == steps->count; i++) {
        const char *file = mf_path_join(ctx, folder, files[i]);
        if (lstat(file, &status) == 0 && !S_ISREG(status.st_mode))
            return mf_format(ctx, "%s is %s", file,
                             S_ISLNK(status.st_mode) ? "a symbolic link" : "no regular file");
    }
    if (access(folder, W_OK | X_OK) == 0 || errno == ENOENT)
        return NULL;
    return mf_format(ctx, "%s: %s", folder, mf_errno_text(ctx, errno));
}

static const char *joined(mf_context *ctx, const char *folder, const mf_texts *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        folder = mf_path_join(ctx, folder, steps->items[i]);
    return folder;
}

/* The number keeps apart the sources that have one name. */
static const char *name_of_source(mf_context *ctx)
{
    char *path = mf_format(ctx, "%s", ctx->source->path);
    for (char *end = path + strlen(path); end > path && end[-1] == '/';)
        *--end = '\0';
    const char *name = mf_path_name(path);
    return mf_format(ctx, "%zu%s%.200s", ctx->source->index, name[0] == '.' ? "" : "-",
                     name[0] == '.' ? "" : name);
}

mf_status choose_result_folder(mf_context *ctx, const mf_ascend_profile *profile, int64_t device,
                               size_t device_count, const char **folder)
{
    const char *root = profile->prof_folder ? profile->prof_folder : profile->root;
    const char *home = root ? root : mf_path_folder(ctx, profile->path);
    mf_texts steps = {0};
    mf_texts fallback_steps = {0};
    *MF_PUSH(ctx, &steps) = "analyze";
    *MF_PUSH(ctx, &fallback_steps) = MF_BY_SOURCE_FOLDER;
    *MF_PUSH(ctx, &fallback_steps) = name_of_source(ctx);
    /* Whatever could share one analyze/ with others gets a folder inside it. */
    if (!root && ctx->source_count > 1)
        *MF_PUSH(ctx, &steps) = mf_path_name(profile->path);
    if (device_count > 1 || (profile->shares_prof_folder && device != MF_NULL_INT))
        *MF_PUSH(ctx, &steps) = *MF_PUSH(ctx, &fallback_steps) =
            mf_format(ctx, "device_%" PRId64, device);

    const char *problem = mf_path_origin(ctx, profile->path) == profile->path
                              ? obstacle(ctx, home, &steps)
                              : "it comes from an archive or a pipe";
    *folder = joined(ctx, home, &steps);
    if (!problem)
        return MF_OK;
    const char *fallback = mf_option_text(ctx, "fallback");
    const char *further_problem = fallback ? obstacle(ctx, fallback, &fallback_steps) : NULL;
    if (!fallback || further_problem) {
        mf_hint(ctx, "give %s --output-dir, where the files then go", fallback ? "another" : "an");
        return mf_fail(ctx, "cannot write beside %s: %s%s%s", profile->path, problem,
                       fallback ? "; and " : "", fallback ? further_problem : "");
    }
    *folder = joined(ctx, fallback, &fallback_steps);
    mf_warn(ctx, "cannot write beside %s: %s; its files go to %s", profile->path, problem, *folder);
    return MF_OK;
}
