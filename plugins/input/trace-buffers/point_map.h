/* point_map.json: what each point id stands for. */
#ifndef TRACE_BUFFERS_POINT_MAP_H
#define TRACE_BUFFERS_POINT_MAP_H

#include <moeflow/sdk.h>

typedef struct trace_point {
    const char *label, *file, *line, *event_id; /* all but the label may be NULL */
    char type;                                  /* in upper case */
    mf_str pair;                                /* the same for a begin and its end */
} trace_point;

typedef struct point_map {
    mf_groups ids;
    MF_VECTOR(trace_point) points;
} point_map;

mf_status point_map_load(mf_context *ctx, const char *path, point_map *map);
/* NULL for an id that the map lacks. */
const trace_point *point_map_find(const point_map *map, uint32_t id);

#endif
