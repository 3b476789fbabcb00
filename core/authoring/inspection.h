/* `plugins check`: validates a plugin file without loading it into this process. */
#ifndef CORE_AUTHORING_INSPECTION_H
#define CORE_AUTHORING_INSPECTION_H

#include "run/run.h"

/* Prints a line for each check. `flags` are those of the `plugins` command. */
exit_code inspect_plugin(mf_context *ctx, const char *path, const param_set *flags);

#endif
