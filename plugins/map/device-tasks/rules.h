/* What the catalogue says about the names of a timeline. */
#ifndef DEVICE_TASKS_RULES_H
#define DEVICE_TASKS_RULES_H

#include "timeline.h"
#include <moeflow/sdk/draft/catalogue.h>

#define STAGE_DISPATCH "dispatch"
#define STAGE_COMBINE "combine"
#define STAGE_COLLECTIVE "collective"

/* What a stage tells about a task's place in a layer. */
typedef enum layer_part {
    PART_NONE,
    PART_NORM,
    PART_ATTENTION,
    PART_EXPERTS,
    PART_MOE, /* routing, dispatch and combine */
    /* The neighbours decide these two. */
    PART_OF_NEXT,
    PART_AROUND_EXPERTS
} layer_part;

layer_part layer_part_of(const char *stage);

typedef mf_catalogue device_rules;
typedef mf_step_load step_load;

mf_status rules_load(mf_context *ctx, bool is_ascend, device_rules **rules);

#define rules_check mf_catalogue_check_profile
#define rules_read_step mf_catalogue_read_step
#define CALL_GRAPH_LAUNCH MF_CALL_GRAPH_LAUNCH
#define CALL_SYNC MF_CALL_SYNC
#define CALL_STREAM_WAIT MF_CALL_STREAM_WAIT

/* By string id: whether spans of that name and `role` are of this kind. */
mf_status rules_mark_names(const timeline *line, const device_rules *rules, mf_call_kind kind,
                           span_role role, bool **is_of_kind);

#endif
