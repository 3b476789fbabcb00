/* The options of the merge emitter, checked. */
#ifndef MERGE_SETTINGS_H
#define MERGE_SETTINGS_H

#include <moeflow/sdk.h>

typedef struct clock_offset {
    int64_t first_rank, last_rank, offset_ns;
} clock_offset;

typedef struct settings {
    const char *path; /* of the output; NULL for standard output */
    bool compresses;
    bool replaces_a_file;
    mf_intervals ranks, steps, window; /* empty for all */
    mf_texts items;
    MF_VECTOR(clock_offset) offsets;
    bool aligns, has_common_origin, groups_by_rank;
    bool wants_tasks; /* events of ROLE_TASK are told apart */
    mf_texts collectives, point_to_point;
} settings;

mf_status settings_read(mf_context *ctx, settings *self);

static inline bool cuts_time(const settings *self)
{
    return self->steps.count > 0 || self->window.count > 0;
}

static inline bool shifts_time(const settings *self)
{
    return self->aligns || self->has_common_origin || self->offsets.count > 0;
}

/* Whether a set of numbers or of time holds this one. */
static inline bool holds(const mf_intervals *set, int64_t value)
{
    return mf_intervals_covered_ns(set, value, mf_add_ns(value, 1)) > 0;
}

#endif
