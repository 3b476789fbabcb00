/* What a file seems to be, by the marks in the data folder's formats.yaml. */
#ifndef CORE_RUN_FORMATS_H
#define CORE_RUN_FORMATS_H

#include "run/run.h"

/* Whether it was made from other profiles, which it repeats. */
bool formats_is_derived(run *self, const char *path);
/* Whether its start alone cannot show that an input reads it. */
bool formats_is_read_whole(run *self, const char *path);
/* Adds the cause and the hint for a file that no input reads. False when its kind is unknown. */
bool formats_explain(run *self, const char *path);
/* Replaces the causes of an input's failure on a file that it never took for its own. */
void formats_explain_failure(run *self, const source *failed);

#endif
