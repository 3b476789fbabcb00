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

/* By string id: whether spans of that name and `role` are of this kind. */
mf_status rules_mark_names(const timeline *line, const mf_catalogue *rules, mf_call_kind kind,
                           mf_span_role role, bool **is_of_kind);

#endif
