/* Finding and loading plugins. */
#ifndef CORE_HOST_REGISTRY_H
#define CORE_HOST_REGISTRY_H

#include <moeflow/sdk/text.h>

typedef struct registered_component {
    mf_component component; /* fields that the plugin's headers lacked are zero */
    const char *plugin_path;
    const char *plugin_version;
} registered_component;

typedef struct registry {
    MF_VECTOR(registered_component) components; /* in search order */
    mf_texts problems;                          /* why a file, or a component of it, was left out */
} registry;

/* Loads every plugin in the folders; the first to use a name keeps it. A broken plugin is a
 * problem, not a failure. Plugins stay loaded until the process ends. */
registry registry_load(mf_context *ctx, const mf_texts *folders);
/* Loads one file into `plugins`. */
void registry_load_file(mf_context *ctx, registry *plugins, const char *path);

/* The first component of that name, or NULL. `kind` 0 stands for any. */
const registered_component *registry_find(const registry *plugins, mf_kind kind, const char *name);
/* Fails with the nearest name and with the reasons why plugins were left out. */
mf_status registry_fail_unknown(mf_context *ctx, const registry *plugins, const mf_node *where,
                                mf_kind kind, const char *name);

#endif
