/* The path of version 1.0. */
#include <moeflow/sdk/vendor/hccl.h>
