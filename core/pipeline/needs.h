#ifndef CORE_PIPELINE_NEEDS_H
#define CORE_PIPELINE_NEEDS_H

#include "pipeline/pipeline.h"

/* Fails when a step requires a table or a column that no other step can give it. */
mf_status needs_check(mf_context *ctx, const pipeline *self);

/* Whether a step of the revisit stage may read the table. */
bool needs_in_revisit(const pipeline *self, const char *table);

#endif
