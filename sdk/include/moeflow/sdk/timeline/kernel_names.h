/* The short form of a kernel's name, which patterns and reports use. */
#ifndef MOEFLOW_SDK_KERNEL_NAMES_H
#define MOEFLOW_SDK_KERNEL_NAMES_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* The qualified function, without return type, template arguments and parameters. CUTLASS's generic
 * entry points give way to the kernel that they wrap. */
const char *mf_gpu_function_name(mf_context *ctx, const char *name);
/* The operator type, for a profile without the CSV or database that states it. */
const char *mf_ascend_operator_type(mf_context *ctx, const char *name);

MF_END_DECLS

#endif
