/* The spans that have a phase and that the run's filters keep: what phase analyzers work on. */
#ifndef MOEFLOW_SDK_PHASED_H
#define MOEFLOW_SDK_PHASED_H

#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/intervals.h>
#include <moeflow/sdk/timeline/profile.h>

MF_BEGIN_DECLS

/* For the `needs` of a source-stage component that calls `mf_phased_read`. */
/* clang-format off */
#define MF_PHASED_NEEDS                                                                            \
    {"spans", "start_ns,end_ns,track,name,phase,category", 0},                                     \
    {"spans", "selected", MF_NEED_OPTIONAL}, {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}
/* clang-format on */

typedef struct mf_phase {
    mf_str name, category; /* the category of its first span */
    mf_role role;
} mf_phase;

typedef struct mf_phased {
    const mf_node *profile; /* may be NULL */
    const mf_table *spans;
    const int64_t *start_ns, *end_ns;
    /* By track, start, end and name: the order of phase_instances.csv. */
    uint32_t *rows;
    size_t row_count;
    uint32_t *phase_of_span;    /* by row of `spans`; MF_NO_GROUP for those left out */
    MF_VECTOR(mf_phase) phases; /* in order of first appearance in `rows` */
} mf_phased;

/* MF_NOT_APPLICABLE when no span is left. */
mf_status mf_phased_read(mf_context *ctx, mf_phased *phased);
/* The time that each phase covers, on any core and rank. */
mf_intervals *mf_phased_unions(mf_context *ctx, const mf_phased *phased);
/* The number of the phase called `name`, or MF_NO_GROUP. */
uint32_t mf_phased_find(mf_context *ctx, const mf_phased *phased, const char *name);
/* For each phase, whether the profile's list `names` includes it. */
bool *mf_phased_match(mf_context *ctx, const mf_phased *phased, const mf_node *names);

MF_END_DECLS

#endif
