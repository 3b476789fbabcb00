/* Saying what a profile lacks, and what can still be done with it. */
#ifndef MOEFLOW_MSPROF_REFUSALS_H
#define MOEFLOW_MSPROF_REFUSALS_H

#include "reading.h"

/* Each returns MF_FAILED. */
mf_status refuse_empty(const reading *self);
mf_status refuse_level_0(const reading *self);
mf_status refuse_without_tasks(const reading *self);
/* Adds the hint to a failure of `damaged`, which is one of the profile's files. */
mf_status refuse_damaged(const reading *self, const char *damaged);

void warn_of_level_0(const reading *self);

#endif
