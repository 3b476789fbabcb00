/* `plugins new`: copies the installation's template of a plugin, under a new name. */
#ifndef CORE_AUTHORING_SCAFFOLD_H
#define CORE_AUTHORING_SCAFFOLD_H

#include "host/registry.h"

/* `folder` must be new or empty. With `name` NULL the plugin is named after it. Prints the next
 * steps. */
mf_status scaffold_create(mf_context *ctx, const registry *installed, const char *folder,
                          const char *kind, const char *name);

#endif
