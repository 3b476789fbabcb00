/* The path of version 1.0. */
#include <moeflow/sdk/timeline/chrome_trace.h>
