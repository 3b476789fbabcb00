#ifndef CORE_RUN_DISCOVER_H
#define CORE_RUN_DISCOVER_H

#include "run/run.h"

/* Turns the inputs' paths, globs and folders into sources, each with the input that reads it. */
mf_status discover_sources(run *self);

#endif
