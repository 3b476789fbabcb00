/* Commands that a finding suggests. */
#ifndef MOEFLOW_SDK_NEXT_COMMAND_H
#define MOEFLOW_SDK_NEXT_COMMAND_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* "moeflow COMMAND PATH... FLAGS" on the sources of this run, quoted for a shell. More than two are
 * named by the folder that holds them all. NULL when one was standard input, or when they are many
 * and no folder does. `flags` may be NULL. */
const char *mf_command_on_sources(mf_context *ctx, const char *command, const char *flags);

MF_END_DECLS

#endif
