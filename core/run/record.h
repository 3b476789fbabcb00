/* run.json: the record of a run. */
#ifndef CORE_RUN_RECORD_H
#define CORE_RUN_RECORD_H

#include "run/run.h"

#define RECORD_FILE "run.json"

/* Stages the stored tables and run.json, when the run writes anything else to the output folder. */
mf_status record_stage(run *self);
/* The record as JSON text, with a "findings" array of the first `finding_count` unless that is 0.
 */
const char *record_text(const run *self, size_t finding_count);
/* The files that the record in `folder` lists there; none when it has no record. */
mf_texts record_earlier_files(mf_context *ctx, const char *folder);

#endif
