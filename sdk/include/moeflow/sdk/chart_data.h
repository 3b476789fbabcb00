/* The path of version 1.0. */
#include <moeflow/sdk/report/chart_data.h>
