/* Which rows of a table a finding is about. */
#ifndef HTML_SUBJECTS_H
#define HTML_SUBJECTS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/report/finding_views.h>

typedef struct wanted_cell {
    const mf_column *column;
    int64_t key;
} wanted_cell;

/* A cell for each key of the subject that the table has as a column. */
typedef MF_VECTOR(wanted_cell) subject_test;

subject_test subject_test_for(mf_context *ctx, const mf_table *table,
                              const mf_finding_view *finding);
/* Every row passes an empty test. */
bool is_about_subject(const subject_test *test, size_t row);

#endif
