/* One rank on the timeline: its threads, its streams, its idle time and the arrows between them. */
#ifndef TIMELINE_DRAWING_H
#define TIMELINE_DRAWING_H

#include "detail.h"
#include "lanes.h"

/* The lanes that were drawn before the critical path was known. */
extern const mf_table_decl drawn_lanes_table;

typedef struct drawing {
    const trace *source;
    int64_t rank;
    mf_lane frame; /* without a name */
    sights sights;
    size_t max_spans;
    /* `draw_rank` fills these. */
    lane_list lanes;
    uint32_t *task_of_span;
    bool *is_drawn; /* by span */
} drawing;

void draw_rank(drawing *self);
void draw_arrows(const drawing *self);
/* The whole capture of a rank as a scene of its own, which starts at a typical step. */
void draw_overview(const trace *source, int64_t rank, size_t max_spans, bool knows_path);
/* Scenes are offered in their order. */
void declare_scene_excerpt(mf_context *ctx, const char *id, int order);

#endif
