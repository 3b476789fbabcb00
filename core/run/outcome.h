/* Reading from the journal how a run went. */
#ifndef CORE_RUN_OUTCOME_H
#define CORE_RUN_OUTCOME_H

#include "run/run.h"

/* One analyzer of the pipeline, with its parts in every stage. */
typedef struct analyzer_outcome {
    const char *name;
    bool has_run;       /* every part, on at least one source */
    const char *reason; /* of its first skip, or NULL */
    size_t skipped_source_count;
} analyzer_outcome;

typedef MF_VECTOR(analyzer_outcome) analyzer_outcomes;

analyzer_outcomes outcome_of_analyzers(const run *self);
/* Fails when the pipeline has analyzers and none of them applied. */
mf_status outcome_check_analyzed(const run *self);
/* Whether a file with that `mf_file_flag` was written. */
bool outcome_has_file(const run *self, uint32_t flag);
/* Whether a finding has one of the comma-separated values in that column. */
bool outcome_has_finding(const run *self, const char *column, const char *values);
/* For a run that did not fail. */
exit_code outcome_exit_code(const run *self);

#endif
