/* Measuring processes, for --memory. */
#ifndef CORE_RUN_FOOTPRINT_H
#define CORE_RUN_FOOTPRINT_H

#include <moeflow/sdk/general/call.h>
#include <sys/types.h>

/* How often a capped run is measured. It can pass the cap by what it takes in that time. */
#define FOOTPRINT_INTERVAL_NS 2000000

/* The least of `cap_bytes` (0: none), the machine's free memory, the container's limit and the
 * process's. */
size_t footprint_limit_bytes(mf_context *ctx, size_t cap_bytes);
/* The resident memory of a process, less the pages of files, which the kernel can take back. 0 for
 * one that has ended. */
size_t footprint_bytes(pid_t pid);
/* Adds the cause and the hint for `what` not fitting into the cap. */
mf_status footprint_fail(mf_context *ctx, const char *what, size_t cap_bytes);

#endif
