/* The launches of a source that was read as a timeline. */
#ifndef KERNELS_GATHER_H
#define KERNELS_GATHER_H

#include "settings.h"

/* For `prepare`. */
void want_trace_args(mf_context *ctx, const settings *asked);
/* Those of the input, or else a table of the call's own. Skips a source that has none. */
mf_status gather_launches(mf_context *ctx, const settings *asked, mf_launches *launches);
/* From the tables `spans` and `device_tasks`. */
void read_trace_launches(mf_launch_writer *writer, const cost_rules *rules);

#define DIMS_ARG "arg.Input Dims"

#endif
