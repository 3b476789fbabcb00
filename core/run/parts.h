#ifndef CORE_RUN_PARTS_H
#define CORE_RUN_PARTS_H

#include "run/run.h"

/* Stages each file that the sources wrote in parts. */
mf_status parts_join(run *self);

#endif
