/* Reports the spans that the profile does not really know. */
#ifndef PHASE_MAP_COVERAGE_H
#define PHASE_MAP_COVERAGE_H

#include "mapping.h"

typedef struct mapped_trace {
    const mf_node *profile;
    const mf_table *spans;
    const meaning *meaning_of_name; /* by string id */
    const mf_str *phases;           /* by row */
    MF_VECTOR(uint32_t) unmapped_rows;
    size_t ignored_count;
} mapped_trace;

extern const mf_table_decl unmapped_summary_table;

/* Fills unmapped_summary, and adds data.unmapped and data.catch_all. */
void report_coverage(mf_context *ctx, const mapped_trace *trace);

#endif
