/* Columns whose value stays the same over many rows. */
#ifndef MOEFLOW_SDK_DRAFT_RUNS_H
#define MOEFLOW_SDK_DRAFT_RUNS_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Sets the rows from `first_row` up to `end_row` of a column of the call's own to an integer or the
 * id of a string. A long run takes almost no memory until its cells are written again. */
void mf_fill_rows(mf_context *ctx, const mf_column *column, size_t first_row, size_t end_row,
                  int64_t value);

#define MF_RUNS_EXTENSION "moeflow.runs/draft"

typedef struct mf_runs_extension {
    void (*fill_rows)(const mf_column *column, size_t first_row, size_t end_row, int64_t value);
} mf_runs_extension;

MF_END_DECLS

#endif
