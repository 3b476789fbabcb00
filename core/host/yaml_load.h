#ifndef CORE_HOST_YAML_LOAD_H
#define CORE_HOST_YAML_LOAD_H

#include <moeflow/sdk/general/call.h>

/* As the host's `yaml_load`. An entry of a map has the position of its key. */
mf_status yaml_load(mf_context *ctx, const char *path, const mf_node **root);
/* Its two halves. `path` names the text in errors, and paths in it are relative to `path`. */
mf_status yaml_read_file(mf_context *ctx, const char *path, mf_bytes *text);
mf_status yaml_parse(mf_context *ctx, const char *path, mf_bytes text, const mf_node **root);

/* As `yaml_load`, for a file that changes only wording and so stays out of the hash below. */
mf_status yaml_load_wording(mf_context *ctx, const char *path, const mf_node **root);
/* A hash of all the YAML that this process has parsed, in whatever order. */
uint64_t yaml_parsed_digest(void);

#endif
