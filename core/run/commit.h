/* Putting staged files in place, without the loss of any file that is not moeflow's own. */
#ifndef CORE_RUN_COMMIT_H
#define CORE_RUN_COMMIT_H

#include "run/run.h"

/* Before any work: fails when a result table would take the name of a profile's file. */
mf_status commit_check_folder(run *self);
/* Stages run.json unless `has_record` is false, then renames every staged file or none, and removes
 * what an earlier run wrote there and this one does not. A file of another's that is in the way
 * gets a new name. From here on the process no longer stops for a signal. */
mf_status commit_files(run *self, bool has_record);

/* Whether the entry is a whole file that the commit will put in place. */
bool is_output_file(const journal_entry *entry);

#endif
