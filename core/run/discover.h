#ifndef CORE_RUN_DISCOVER_H
#define CORE_RUN_DISCOVER_H

#include "run/run.h"

/* Of a path that does not exist, or a folder with nothing to read. */
typedef enum absence_rule { ABSENCE_FAILS, ABSENCE_IS_ALLOWED } absence_rule;

/* Turns the inputs' paths, globs and folders into sources, each with the input that reads it. */
mf_status discover_sources(run *self, absence_rule absence);
/* Adds a source that has been found before. */
void discover_add_source(run *self, const char *path, const char *label, size_t input_step,
                         size_t path_index);
/* The order in which the sources under one path are found. */
int discover_compare_paths(const char *a, const char *b);

#endif
