/* Finding and loading plugins. */
#ifndef CORE_HOST_REGISTRY_H
#define CORE_HOST_REGISTRY_H

#include <moeflow/sdk/general/text.h>

typedef struct registered_component {
    mf_component component; /* fields that the plugin's headers lacked are zero */
    const char *plugin_path;
    const char *plugin_version;
    const char *hidden_path; /* a later plugin that has a component of this name, or NULL */
} registered_component;

typedef struct registry {
    MF_VECTOR(registered_component) components; /* in search order */
    size_t named_count; /* the first so many come from files that the user named */
    mf_texts problems;  /* why a file, or a component of it, was left out */
} registry;

/* Loads the files that the user named, which may be NULL, then every plugin in the folders. The
 * first to use a name keeps it. Only a named file must be whole: another broken plugin is a
 * problem, not a failure. Plugins stay loaded until the process ends. */
mf_status registry_load(mf_context *ctx, const mf_node *files, const mf_texts *folders,
                        registry *plugins);

/* The first component of that name, or NULL. `kind` 0 stands for any. */
const registered_component *registry_find(const registry *plugins, mf_kind kind, const char *name);
/* Fails with the nearest name and with the reasons why plugins were left out. */
mf_status registry_fail_unknown(mf_context *ctx, const registry *plugins, const mf_node *where,
                                mf_kind kind, const char *name);

#endif
