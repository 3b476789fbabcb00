/* The paths of temporary copies: of pipes, and of what archives hold.
 *
 * A copy's path is a prefix of plain characters, followed by the path that the user knows. Removing
 * the prefix therefore gives that path however the text around it is quoted or escaped. */
#ifndef CORE_HOST_COPIES_H
#define CORE_HOST_COPIES_H

#include <moeflow/sdk/general/text.h>

/* A path for a copy of `origin`, with the folders above it made. NULL, with `errno` set, on
 * failure. No other thread may run. */
const char *copy_path_create(mf_context *ctx, const char *origin);
/* The end of `path` that the user knows; all of it unless it lies in a copy. */
const char *copy_origin(const char *path);
/* Whether the text holds the path of a copy. */
bool copy_is_named_in(const char *text, size_t size_bytes);
/* The text with each such path as the user knows it, in the call's memory. */
char *copy_hide_in(mf_context *ctx, const char *text, size_t size_bytes);

#endif
