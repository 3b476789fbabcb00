/* The options of the step, as `prepare` read them. */
#ifndef KERNELS_SETTINGS_H
#define KERNELS_SETTINGS_H

#include "devices.h"
#include "model.h"
#include "verdict.h"

#define FINDING_COUNT 3 /* the top kernels that get a finding */

typedef struct settings {
    cost_rules rules;
    device_catalog devices;
    model_config model;
    const char *graph_capture; /* NULL: look beside each source */
    thresholds limits;
    size_t detail_count; /* of the kernels that L3 explains */
    bool is_standalone;
} settings;

#endif
