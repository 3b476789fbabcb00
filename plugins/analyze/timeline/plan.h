/* What the timeline shows once the findings are known, and the second look that draws it. */
#ifndef TIMELINE_PLAN_H
#define TIMELINE_PLAN_H

#include <moeflow/sdk.h>

/* Spans of all overviews together. With the scenes of findings they take about 2 MB of the page. */
#define OVERVIEW_SPANS 32000
#define MAX_OVERVIEWS 8

extern const mf_table_decl ranks_table, requests_table;

mf_status plan_scenes(mf_context *ctx);
mf_status draw_requests(mf_context *ctx);

#endif
