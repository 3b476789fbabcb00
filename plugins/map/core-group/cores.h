/* Finding the cores of a source, and their groups. */
#ifndef CORE_GROUP_CORES_H
#define CORE_GROUP_CORES_H

#include "rules.h"

#define NO_CORE_GROUP SIZE_MAX

typedef struct core {
    int64_t track, rank, id;
    mf_str type;
    size_t group; /* among the rules' groups */
    int64_t unit;
} core;

typedef MF_VECTOR(core) core_list;

/* The spans from the end of the run before are on this core. */
typedef struct span_run {
    uint32_t end_row, core;
} span_run;

typedef MF_VECTOR(span_run) span_runs;

/* Spans of one track are on different cores when their args say so. */
mf_status identify_cores(mf_context *ctx, const core_rules *rules, core_list *cores,
                         span_runs *runs);
mf_status group_cores(mf_context *ctx, const core_rules *rules, core_list *cores);

#endif
