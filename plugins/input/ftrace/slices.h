/* MindStudio Insight's converter writes slices, not events. This turns them back. */
#ifndef FTRACE_SLICES_H
#define FTRACE_SLICES_H

#include "capture.h"

#include <moeflow/sdk/general/json.h>

#define CPU_PROCESS "CPU Scheduling"
#define THREAD_PROCESS "Process Scheduling"

typedef struct slice {
    const char *process, *track, *name;
    int64_t start_ns, duration_ns; /* MF_NULL_INT when unreadable */
    mf_json_value args;
} slice;

typedef struct slices slices;

slices *slices_create(capture *into);
/* In any order. Slices of other processes are ignored. */
void slices_add(slices *self, const slice *added);
/* Adds the events to the capture. */
void slices_finish(slices *self);

#endif
