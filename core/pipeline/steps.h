#ifndef CORE_PIPELINE_STEPS_H
#define CORE_PIPELINE_STEPS_H

#include "pipeline/pipeline.h"

/* Fills `steps` and `inputs` from the file, `--with`, `--set` and `--profile`. */
mf_status steps_read(mf_context *ctx, pipeline *self);

#endif
