#ifndef UNION_PARTS_H
#define UNION_PARTS_H

#include <moeflow/plugin.h>

/* Source stage: the seven summaries and source_summary. */
mf_status write_summaries(mf_context *ctx);
/* Cross stage: summary, the highlights, and the report's sections and charts. */
mf_status describe_summaries(mf_context *ctx);

#endif
