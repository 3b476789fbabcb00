/* The path of version 1.0. */
#include <moeflow/sdk/timeline/kernel_names.h>
