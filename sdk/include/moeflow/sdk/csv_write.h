/* The path of version 1.0. */
#include <moeflow/sdk/general/csv_write.h>
