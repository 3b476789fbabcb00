/* Making a finding of the source stage say which sources it is about. */
#ifndef CORE_RUN_ATTRIBUTION_H
#define CORE_RUN_ATTRIBUTION_H

#include "run/run.h"

/* Marks the findings in a source's partial. */
void attribution_mark(const run *self, const source *from, store *partial);
/* When all have crossed: keeps equal findings once, names their sources unless all have them or
 * they do so already, and removes the marks. */
void attribution_fold(run *self);

#endif
