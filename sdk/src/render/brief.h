#ifndef MOEFLOW_RENDER_BRIEF_H
#define MOEFLOW_RENDER_BRIEF_H

#include <moeflow/sdk/draft/brief.h>

/* When an analyzer asked for a brief report, marks the sections that get only a line. */
void mf_abridge_outline(mf_context *ctx, mf_outline *outline);

#endif
