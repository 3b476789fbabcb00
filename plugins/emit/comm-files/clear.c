/* Every step down is made from an open folder with O_NOFOLLOW, so no link can lead elsewhere. */
#include "clear.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLEARED_FOLDER "sqlite"
#define SPARED_FOLDERS                                                                             \
    ".profiler,HCCL_PROF,timeline,query,sqlite,log,analyze,mindstudio_profiler_log,"               \
    "mindstudio_profiler_output"
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define MAX_DEPTH 64

static int open_below(int folder, const char *name)
{
    return openat(folder, name, FOLDER_FLAGS | O_NOFOLLOW);
}

/* Unlike `mf_list_folder`, with the hidden ones. */
static mf_texts names_in(mf_context *ctx, int folder)
{
    mf_texts names = {0};
    const int own = open_below(folder, ".");
    DIR *listing = own >= 0 ? fdopendir(own) : NULL;
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing)) != NULL;) {
        if (!mf_equal(entry->d_name, ".") && !mf_equal(entry->d_name, ".."))
            *MF_PUSH(ctx, &names) = mf_format(ctx, "%s", entry->d_name);
    }
    if (listing)
        closedir(listing);
    else if (own >= 0)
        close(own);
    mf_sort_texts(&names);
    return names;
}

/* Returns 0 or an error number. A link is removed, and what it points to stays. */
static int remove_entry(mf_context *ctx, int parent, const char *name, size_t depth)
{
    const int folder = depth < MAX_DEPTH ? open_below(parent, name) : -1;
    if (folder < 0)
        return unlinkat(parent, name, 0) == 0 ? 0 : errno;
    const mf_texts names = names_in(ctx, folder);
    int error_number = 0;
    for (size_t i = 0; i < names.count && error_number == 0; i++)
        error_number = remove_entry(ctx, folder, names.items[i], depth + 1);
    close(folder);
    if (error_number != 0)
        return error_number;
    return unlinkat(parent, name, AT_REMOVEDIR) == 0 ? 0 : errno;
}

static void warn_of_link(mf_context *ctx, const char *path)
{
    mf_warn(ctx, "%s is not cleared: it is reached through a symbolic link", path);
}

/* `folder` is -1 when `path` is a link or a file. It is closed. */
static mf_status clear_subfolder(mf_context *ctx, int folder, const char *path)
{
    const char *cleared = mf_path_join(ctx, path, CLEARED_FOLDER);
    const int probe = folder >= 0 ? open_below(folder, CLEARED_FOLDER) : -1;
    int error_number = 0;
    if (probe >= 0) {
        close(probe);
        error_number = remove_entry(ctx, folder, CLEARED_FOLDER, 0);
    } else if (folder >= 0 && errno == EACCES) {
        error_number = errno;
    } else if (mf_is_folder(cleared)) {
        warn_of_link(ctx, cleared);
    }
    if (folder >= 0)
        close(folder);
    if (probe >= 0 && error_number == 0)
        mf_note(ctx, "Removed %s", cleared);
    if (error_number == 0)
        return MF_OK;
    mf_hint(ctx, "the results are written; check the permissions there, or remove it yourself");
    return mf_fail(ctx, "cannot remove %s: %s", cleared, mf_errno_text(ctx, error_number));
}

/* The longest of the named paths that `path` starts with, else the folder that holds it. */
static size_t trusted_bytes(const char *path, const mf_node *named)
{
    size_t longest = 0;
    for (size_t i = 0; i < mf_node_count(named); i++) {
        const char *start = mf_node_item(named, i)->text;
        size_t size_bytes = strlen(start);
        while (size_bytes > 1 && start[size_bytes - 1] == '/')
            size_bytes--;
        if (strncmp(path, start, size_bytes) == 0 && strchr("/", path[size_bytes]))
            longest = MF_MAX(longest, size_bytes);
    }
    return longest > 0 ? longest : (size_t)(mf_path_name(path) - path);
}

static int open_profile(mf_context *ctx, const char *path, const mf_node *named)
{
    const size_t size_bytes = trusted_bytes(path, named);
    int folder = open(size_bytes > 0 ? mf_copy_text(ctx, path, size_bytes) : ".", FOLDER_FLAGS);
    char *rest = mf_format(ctx, "%s", path + size_bytes);
    char *place = NULL;
    for (const char *name = strtok_r(rest, "/", &place); name && folder >= 0;
         name = strtok_r(NULL, "/", &place)) {
        const int below = open_below(folder, name);
        close(folder);
        folder = below;
    }
    return folder;
}

mf_status clear_profile(mf_context *ctx, const mf_ascend_profile *profile, const mf_node *named)
{
    const char *device_folder = profile->devices.count == 1 ? profile->devices.items->folder : NULL;
    if (device_folder && mf_equal(device_folder, profile->path))
        return clear_subfolder(ctx, open_profile(ctx, device_folder, named), device_folder);
    const char *path = profile->prof_folder;
    if (!path)
        return MF_OK;
    if (!mf_starts_with(path, profile->path)) {
        mf_warn(ctx, "nothing is cleared for %s: name the folder %s to clear it", profile->path,
                path);
        return MF_OK;
    }
    const int folder = open_profile(ctx, path, named);
    if (folder < 0) {
        warn_of_link(ctx, path);
        return MF_OK;
    }
    const mf_texts names = names_in(ctx, folder);
    mf_status status = MF_OK;
    for (size_t i = 0; i < names.count && status == MF_OK; i++) {
        if (!mf_list_contains(SPARED_FOLDERS, names.items[i]))
            status = clear_subfolder(ctx, open_below(folder, names.items[i]),
                                     mf_path_join(ctx, path, names.items[i]));
    }
    close(folder);
    return status;
}
