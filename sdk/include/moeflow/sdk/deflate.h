/* The path of version 1.0. */
#include <moeflow/sdk/general/deflate.h>
