/* Putting staged files in place. */
#ifndef CORE_RUN_COMMIT_H
#define CORE_RUN_COMMIT_H

#include "run/run.h"

/* Renames every staged file or none, and removes what an earlier run wrote there and this one does
 * not. From here on the process no longer stops for a signal. */
mf_status commit_files(run *self);

/* Whether the entry is a whole file that the commit will put in place. */
bool is_output_file(const journal_entry *entry);

#endif
