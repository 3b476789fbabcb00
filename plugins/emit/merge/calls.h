#ifndef MERGE_CALLS_H
#define MERGE_CALLS_H

#include "ranks.h"

/* The source stage of --align: publishes the collectives of each capture for `job-clocks`.
 * There, a capture has no rank, and its path as its device. */
mf_status calls_publish(mf_context *ctx);

#endif
