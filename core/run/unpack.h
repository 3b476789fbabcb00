/* Giving inputs a plain file or folder in the place of a pipe, an archive or a compressed file that
 * they cannot read. The copies lie in the scratch folder; see host/copies.h. */
#ifndef CORE_RUN_UNPACK_H
#define CORE_RUN_UNPACK_H

#include "run/run.h"

/* By the content of a regular file. */
bool unpack_is_needed(mf_context *ctx, const char *path);
/* By the name alone: its length without the ending of an archive, such as .tar.gz, or else 0. */
size_t unpack_archive_stem_bytes(const char *name);

/* Each file is unpacked once. */
mf_status unpack_file(run *self, const char *path, const char **copy);
/* Only the start of a compressed file, to probe. NULL on failure, which leaves no message. */
const char *unpack_head(run *self, const char *path);
/* `is_wanted` is asked once, about the start of a long stream; false ends the copy there. */
mf_status unpack_pipe(run *self, const char *path, bool is_wanted(void *user, const char *copy),
                      void *user, const char **copy);

/* For a path that leads into an archive, such as job.zip/rank0, sets it to that of the copy. */
mf_status unpack_on_the_way(run *self, const char **path);
/* Unpacks a source that `is_packed`. A failure becomes the source's. */
void unpack_source(run *self, source *packed);
/* The user's own file that a path leads into, or that it is a copy of; else the path. */
const char *unpack_outermost(mf_context *ctx, const char *path);

#endif
