/* The folders of an Ascend profile, and the files to read in them. */
#ifndef MOEFLOW_ASCEND_LAYOUT_H
#define MOEFLOW_ASCEND_LAYOUT_H

#include "roles.h"

#include <moeflow/sdk/vendor/ascend.h>

typedef enum folder_kind {
    FOLDER_OTHER,
    FOLDER_EXPORTS, /* holds exported files itself, whatever its name */
    FOLDER_DEVICE,
    FOLDER_PROF,
    FOLDER_FRAMEWORK /* *_ascend_pt, *_ascend_ms */
} folder_kind;

/* The name of a file or folder, also when its path ends in a slash or a dot. */
const char *mf_ascend_own_name(mf_context *ctx, const char *path);
folder_kind mf_ascend_folder_kind(mf_context *ctx, const char *folder);
/* Sets `root`, `prof_folder`, the files and the devices' ids and folders, from `path`. */
bool mf_ascend_find_files(mf_context *ctx, mf_ascend_profile *profile);
/* The device_<N> folders in a folder, by N. */
mf_texts mf_ascend_device_folders(mf_context *ctx, const char *folder);
/* The N of a device_<N> folder, however its path is written. */
int64_t mf_ascend_device_of(mf_context *ctx, const char *folder);
/* The first file in natural order that is named <stem><suffix> or <stem><joint><N><suffix>. */
const char *mf_ascend_numbered_file(mf_context *ctx, const char *folder, const char *stem,
                                    char joint, const char *suffix);

/* The files of a role in one folder: the newest export of each part, slices in order. */
mf_texts mf_ascend_choose_exports(mf_context *ctx, const char *folder, file_role role,
                                  mf_texts *oddities);

#endif
