/* Kernels that take longer while communication runs beside them. */
#ifndef WAIT_GRAPH_CONTENTION_H
#define WAIT_GRAPH_CONTENTION_H

#include "source.h"

/* What each task of the worker lost, from its first; NULL when none did. */
int64_t *find_contention(const worker *self);

#endif
