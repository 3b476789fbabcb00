/* The timeline excerpts that analyzers have declared and filled. */
#ifndef HTML_EXCERPTS_H
#define HTML_EXCERPTS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/scenes.h>

typedef struct excerpt_view {
    mf_excerpt declared;
    mf_scene scene;            /* without a caption when it is none */
    MF_VECTOR(uint32_t) lanes; /* rows of the lanes table, from top to bottom; at least one */
} excerpt_view;

/* One picture: an excerpt, or the scenes that share a title. */
typedef MF_VECTOR(excerpt_view) excerpt_views;
typedef MF_VECTOR(excerpt_views) timeline_list;

timeline_list read_timelines(mf_context *ctx);

#endif
