#ifndef CORE_PIPELINE_ORDER_H
#define CORE_PIPELINE_ORDER_H

#include "pipeline/pipeline.h"

/* Sets each step's phase and level from the declared needs. Fails on a cycle. */
mf_status steps_order(mf_context *ctx, pipeline *self);

#endif
