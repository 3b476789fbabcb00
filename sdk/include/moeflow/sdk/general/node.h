/* Reading YAML values, with errors that name the file and the line. */
#ifndef MOEFLOW_SDK_NODE_H
#define MOEFLOW_SDK_NODE_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* The value under `key`; NULL when `map` is NULL or no map, or the value is absent or null. */
const mf_node *mf_node_get(const mf_node *map, const char *key);
/* The scalar under `key`, else `fallback`. */
const char *mf_node_text(const mf_node *map, const char *key, const char *fallback);

/* A value read as a list: NULL and null have no items, a scalar is its own only item. */
size_t mf_node_count(const mf_node *node);
const mf_node *mf_node_item(const mf_node *node, size_t index);

/* `path` as the user meant it: relative to the file that holds `where`, or to the working folder
 * when it came from the command line. */
const char *mf_node_path(mf_context *ctx, const mf_node *where, const char *path);

/* Each leaves `*value` alone when `node` is NULL, and fails when it holds something else. */
mf_status mf_node_bool(mf_context *ctx, const mf_node *node, bool *value);
mf_status mf_node_int(mf_context *ctx, const mf_node *node, int64_t *value);
mf_status mf_node_real(mf_context *ctx, const mf_node *node, double *value);
mf_status mf_node_duration_ns(mf_context *ctx, const mf_node *node, int64_t *value_ns);

/* Fails unless `node` is NULL or of that kind. */
mf_status mf_node_expect(mf_context *ctx, const mf_node *node, mf_node_kind kind);
/* Fails unless `map` is NULL or a map with no key outside the comma-separated `known_keys`. */
mf_status mf_node_check_keys(mf_context *ctx, const mf_node *map, const char *known_keys);
/* Fails with `unknown <what> "<name>"`, and hints at the nearest of the comma-separated names. */
mf_status mf_unknown_name(mf_context *ctx, const mf_node *where, const char *what, const char *name,
                          const char *known_names);

MF_END_DECLS

#endif
