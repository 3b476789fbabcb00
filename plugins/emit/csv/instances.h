/* phase_instances.csv: every mapped interval of one source. */
#ifndef CSV_INSTANCES_H
#define CSV_INSTANCES_H

#include <moeflow/sdk.h>

void want_instance_args(mf_context *ctx);
mf_status write_instances(mf_context *ctx);

#endif
