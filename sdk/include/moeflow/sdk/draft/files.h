/* What the host knows about paths: which are temporary copies, and which files it wrote itself.
 *
 * The host copies pipes and unpacks archives, so the path of a source is always that of a file or
 * a folder. In interned text, in messages and for emitters of the cross stage it replaces such a
 * path by the one that the user knows, and in interned text also bytes that are not UTF-8 by
 * U+FFFD. */
#ifndef MOEFLOW_SDK_DRAFT_FILES_H
#define MOEFLOW_SDK_DRAFT_FILES_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* The path as the user knows it, such as "-" or "job.zip/rank0", for a command to suggest. It is
 * `path` itself unless that is a temporary copy. */
MF_NONNULL_RESULT const char *mf_path_origin(mf_context *ctx, const char *path);
/* Interns a path unchanged, for a later step to open. Keep it out of the tables that users see. */
mf_str mf_intern_path(mf_context *ctx, const char *path);

/* As `mf_list_folder`, without what runs of moeflow have put there. Inputs list folders with it,
 * since some results look like a profiler's files. */
bool mf_list_data(mf_context *ctx, const char *folder, mf_texts *names);
/* Whether a run has used the folder for its output. It may hold data too. */
bool mf_is_output_folder(mf_context *ctx, const char *folder);

/* A new name for a file or a folder that is removed when the run ends. Needs a host from 1.1. */
MF_NONNULL_RESULT const char *mf_scratch_path(mf_context *ctx);

/* A probe's answer for a file that belongs to a source beside it, such as its map of names. It is
 * passed over in a search and among other named paths. Named alone, it goes to that input. */
#define MF_PROBE_COMPANION (-100)

/* In the output folder, for files that cannot be written beside their source. */
#define MF_BY_SOURCE_FOLDER "by-source"

#define MF_FILES_EXTENSION "moeflow.files/draft"

typedef struct mf_files_extension {
    const char *(*path_origin)(const char *path);
    mf_str (*intern_path)(const char *path);
    /* Removes the results from the folder's `names`, unless that is NULL. */
    bool (*find_output)(mf_context *ctx, const char *folder, mf_texts *names);
    const char *(*scratch_path)(mf_context *ctx);
} mf_files_extension;

MF_END_DECLS

#endif
