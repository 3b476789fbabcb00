#ifndef CORE_HOST_YAML_LOAD_H
#define CORE_HOST_YAML_LOAD_H

#include <moeflow/sdk/call.h>

/* As the host's `yaml_load`. An entry of a map has the position of its key. */
mf_status yaml_load(mf_context *ctx, const char *path, const mf_node **root);

#endif
