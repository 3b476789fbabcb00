#ifndef CORE_AUTHORING_EMPTY_RUN_H
#define CORE_AUTHORING_EMPTY_RUN_H

#include "run/run.h"

/* Calls the chosen steps, in their order, on an empty file. They see what they make themselves, and
 * the tables that the other steps declare, without rows. A step may fail, but has to say why. */
mf_status empty_run(run *self, bool (*is_chosen)(size_t step_index));

#endif
