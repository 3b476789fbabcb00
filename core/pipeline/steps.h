#ifndef CORE_PIPELINE_STEPS_H
#define CORE_PIPELINE_STEPS_H

#include "pipeline/pipeline.h"

/* The keys of an entry that are not options. */
#define STEP_KEYS "use,when,unless,optional"
#define INPUT_KEYS STEP_KEYS ",path,label"

/* Fills `steps` and `inputs` from the file, `--with`, `--set` and `--profile`. */
mf_status steps_read(mf_context *ctx, pipeline *self);

#endif
