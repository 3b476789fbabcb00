/* Where this installation keeps its parts: found from the running binary, so it can be moved. */
#ifndef CORE_HOST_INSTALLATION_H
#define CORE_HOST_INSTALLATION_H

#include <moeflow/sdk/general/text.h>

const char *installed_path(mf_context *ctx, const char *relative_path);
const char *installed_data_dir(mf_context *ctx);
mf_texts shipped_command_names(mf_context *ctx);
const char *shipped_pipeline_path(mf_context *ctx, const char *name);
/* The plugin search path: the `--plugin-path` values, MOEFLOW_PLUGIN_PATH, the pipeline's
 * `plugin_path`, then the installed folder. Either node may be NULL. */
mf_status plugin_search_path(mf_context *ctx, const mf_node *from_flags,
                             const mf_node *from_pipeline, mf_texts *folders);

#endif
