/* The launches of a source, and where they lie on its timeline. */
#ifndef KERNELS_GATHER_H
#define KERNELS_GATHER_H

#include "projections.h"
#include "settings.h"

#define NO_TASK UINT32_MAX

/* Where the shapes of a launch come from. */
typedef enum shape_source {
    SHAPES_RECORDED,
    SHAPES_CAPTURED,   /* in the trace of graph capture */
    SHAPES_CONFIGURED, /* in part or in whole from --model */
    SHAPE_SOURCE_COUNT
} shape_source;

typedef struct gathered {
    mf_launches launches;
    name_patterns *patterns;
    double memory_bytes; /* of the device; NaN when unknown */

    /* All NULL without a timeline. */
    const mf_table *tasks;
    uint32_t *lane_of_task;   /* a stream of a device, from 0 */
    uint32_t *task_of_launch; /* its longest, or NO_TASK */

    /* Only of a trace. */
    mf_str *module_of_launch;
    uint8_t *shapes_of_launch;
    projection_pairs pairs; /* of launches */
} gathered;

/* Sentences on shapes that were not recorded in the run. It crosses. */
extern const mf_table_decl shape_notes_table;
void add_shape_note(mf_context *ctx, const char *sentence);

/* For `prepare`. */
void want_trace_args(mf_context *ctx, const settings *asked);
/* Those of the input, or else a table of the call's own. Skips a source that has none. */
mf_status gather_launches(mf_context *ctx, const settings *asked, gathered *all);
/* From the tables `spans` and `device_tasks`. */
mf_status read_trace_launches(mf_launch_writer *writer, const settings *asked, gathered *all);

#endif
