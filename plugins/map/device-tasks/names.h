/* The short form of a task's name, which the profile's patterns and the reports use. */
#ifndef DEVICE_TASKS_NAMES_H
#define DEVICE_TASKS_NAMES_H

#include <moeflow/sdk/call.h>

/* The qualified function, without return type, template arguments and parameters. CUTLASS's generic
 * entry points give way to the kernel that they wrap. */
const char *gpu_function_name(mf_context *ctx, const char *name);
/* The operator type, for a profile without the CSV or database that states it. */
const char *ascend_operator_type(mf_context *ctx, const char *name);

#endif
