#include <dirent.h>
#include <moeflow/sdk/general/path.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *mf_path_join(mf_context *ctx, const char *folder, const char *name)
{
    if (name[0] == '/' || folder[0] == '\0' || mf_equal(folder, "."))
        return mf_format(ctx, "%s", name);
    return mf_format(ctx, "%s%s%s", folder, mf_ends_with(folder, "/") ? "" : "/", name);
}

const char *mf_path_folder(mf_context *ctx, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : mf_copy_text(ctx, path, (size_t)(slash - path));
}

const char *mf_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool mf_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool mf_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool mf_list_folder(mf_context *ctx, const char *folder, mf_texts *names)
{
    *names = (mf_texts){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(listing)) != NULL;) {
        if (entry->d_name[0] != '.')
            *MF_PUSH(ctx, names) = mf_format(ctx, "%s", entry->d_name);
    }
    closedir(listing);
    mf_sort_texts(names);
    return true;
}

const char *mf_errno_text(mf_context *ctx, int error_number)
{
    char text[128];
    return mf_format(ctx, "%s", strerror_r(error_number, text, sizeof text));
}
