/* The result tables of an analysis: those of a result folder, or of `analyze` on raw input.
 *
 * Findings come from the cross stage, which would mix the two sides if they shared a pipeline. So
 * each run is analyzed by a nested pipeline, whose only emitter sends its tables. */
#ifndef DIFF_RESULTS_H
#define DIFF_RESULTS_H

#include <moeflow/draft/nested_run.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>

typedef struct results {
    mf_context *ctx;
    const char *path; /* for messages */
    mf_stored_tables tables;
    mf_nested_result analysis; /* empty for stored tables */
} results;

mf_status results_read(mf_context *ctx, const char *folder_or_file, results *self);
mf_status results_analyze(mf_context *ctx, const mf_texts *paths, results *self);
/* In `prepare`: whether `analyze` accepts the flags. */
mf_status results_check_flags(mf_context *ctx);
/* The sending end. */
extern const mf_component table_stream;

/* NULL unless the table has rows, and these comma-separated integer and text columns. */
const mf_table *results_table(const results *self, const char *name, const char *int_columns,
                              const char *text_columns);
/* The distinct cells of a text column as one sorted list, or NULL when there are none. */
const char *results_text(const results *self, const char *table_name, const char *column);
/* Without the rows of the other sources. `run_of_source` maps source numbers to runs. */
results results_of_run(const results *self, const mf_groups *sources, const uint32_t *run_of_source,
                       uint32_t run);

#endif
