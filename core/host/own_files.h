/* Telling the files that moeflow wrote, and that nobody has changed, from all others.
 *
 * run.json holds a fingerprint of each file in its folder. A file that is large, or lies elsewhere,
 * is known by a seal instead: the nanoseconds of its modification time follow from its size. */
#ifndef CORE_HOST_OWN_FILES_H
#define CORE_HOST_OWN_FILES_H

#include <moeflow/sdk/general/text.h>
#include <sys/stat.h>

#define RECORD_FILE "run.json"
#define PARTIALS_FOLDER "partials"
#define PLAN_FILE "plan"
/* What run.json holds in the place of its own fingerprint while that is worked out. */
#define BLANK_FINGERPRINT "0000000000000000"

typedef struct listed_file {
    const char *path;
    const char *fingerprint; /* NULL for a file elsewhere, and in a record of version 1.0 */
    bool is_elsewhere;
} listed_file;

/* What the run.json of a folder lists. Empty when there is none, or it is another tool's. */
typedef struct earlier_run {
    MF_VECTOR(listed_file) files;
    bool is_recorded, has_fingerprints;
    struct timespec recorded;
} earlier_run;

earlier_run earlier_run_read(mf_context *ctx, const char *folder);
const listed_file *earlier_run_find(const earlier_run *earlier, const char *path);
/* Whether there is a regular file at `path` that is as moeflow left it. */
bool is_as_written(mf_context *ctx, const earlier_run *earlier, const char *path);

void seal_file(const char *path);
bool is_sealed(const struct stat *status);
const char *fingerprint_of_file(mf_context *ctx, const char *path);
const char *fingerprint_of_record(mf_context *ctx, const char *text);
bool have_same_bytes(mf_context *ctx, const char *first_path, const char *second_path);

/* A free name for a file that has to make way: report.kept-1.md for report.md. */
const char *kept_path(mf_context *ctx, const char *path);
/* As `find_output` of `mf_files_extension`. */
bool own_files_find(mf_context *ctx, const char *folder, mf_texts *names);

#endif
