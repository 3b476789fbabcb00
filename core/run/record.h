/* run.json: the record of a run. */
#ifndef CORE_RUN_RECORD_H
#define CORE_RUN_RECORD_H

#include "run/run.h"

/* Whether the run writes anything to the output folder, which then gets these two files. */
bool record_is_due(const run *self);
mf_status record_stage_tables(run *self);
/* Call it when every other file is staged. Its entry is then the last of the journal. */
mf_status record_stage(run *self);
/* The record as JSON text, with a "findings" array of the first `finding_count` unless that is 0.
 */
const char *record_text(const run *self, size_t finding_count);

#endif
