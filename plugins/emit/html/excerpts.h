/* The timeline excerpts that analyzers have declared and filled. */
#ifndef HTML_EXCERPTS_H
#define HTML_EXCERPTS_H

#include <moeflow/sdk.h>

typedef struct excerpt_view {
    mf_excerpt declared;
    MF_VECTOR(uint32_t) lanes; /* rows of the lanes table, from top to bottom; at least one */
} excerpt_view;

typedef MF_VECTOR(excerpt_view) excerpt_views;

excerpt_views read_excerpts(mf_context *ctx);

#endif
