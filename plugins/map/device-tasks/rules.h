/* What the `device:` key of a profile says about names. */
#ifndef DEVICE_TASKS_RULES_H
#define DEVICE_TASKS_RULES_H

#include "timeline.h"
#include <moeflow/sdk/device.h>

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

typedef struct device_rules device_rules;

/* The chosen profile's rules, followed by those of the shipped profile for the hardware. */
mf_status rules_load(mf_context *ctx, bool is_ascend, device_rules **rules);
/* Fails unless the profile's `device:` key is absent or sound. */
mf_status rules_check(mf_context *ctx, const mf_node *profile);

typedef struct task_names {
    const char *name, *op, *range, *collective; /* "" for what a task lacks */
} task_names;

typedef struct task_class {
    mf_task_kind kind; /* goes in as what the span's category says */
    const char *stage;
    bool waits_for_peers;
} task_class;

mf_status rules_classify(const device_rules *rules, const task_names *names, task_class *found);
/* Not 0, and equal for ranges that no rule tells apart. */
mf_status rules_range_key(const device_rules *rules, const char *range, int64_t *key);

typedef enum call_kind { CALL_GRAPH_LAUNCH, CALL_SYNC, CALL_STREAM_WAIT } call_kind;

/* By string id: whether spans of that name and `role` are of this kind. */
mf_status rules_mark_names(const timeline *line, const device_rules *rules, call_kind kind,
                           span_role role, bool **is_of_kind);

/* What a serving step works on. The counts may be null. */
typedef struct step_load {
    const char *mode; /* NULL when the annotation is not a step's */
    int64_t batch, tokens;
} step_load;

mf_status rules_read_step(const device_rules *rules, const char *annotation, step_load *load);

#endif
