/* File paths and folder listings. Results are in the call's memory. */
#ifndef MOEFLOW_SDK_PATH_H
#define MOEFLOW_SDK_PATH_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* `name` inside `folder`; an absolute `name` stays as it is. */
const char *mf_path_join(mf_context *ctx, const char *folder, const char *name);
const char *mf_path_folder(mf_context *ctx, const char *path); /* "." for a bare name */
const char *mf_path_name(const char *path);                    /* after the last slash */

/* Both follow symbolic links. */
bool mf_is_folder(const char *path);
bool mf_is_file(const char *path);

/* The names in a folder that do not start with a dot, in natural order. False, with `errno` set,
 * when it cannot be read. */
bool mf_list_folder(mf_context *ctx, const char *folder, mf_texts *names);

/* The text for an `errno` value; safe on any thread. */
const char *mf_errno_text(mf_context *ctx, int error_number);

MF_END_DECLS

#endif
