/* Launches whose texts are equal are of one kind, whose cost is worked out once. */
#ifndef KERNELS_KINDS_H
#define KERNELS_KINDS_H

#include "gather.h"
#include "kernel.h"

#include <moeflow/sdk/draft/catalogue.h>

typedef struct launch_kind {
    rated_work rated;
    double usable_cores;
    double core_share; /* that its partition has of the device; NaN when unknown */
    mf_str op, stage;  /* a timeline knows the stage better */
    uint32_t kernel, partition;
    bool is_twin; /* named as the kernel that repeats a collective's row */
} launch_kind;

typedef struct name_class {
    mf_str stage;
    bool communicates;
} name_class;

typedef struct kind_index {
    mf_context *ctx;
    const settings *asked;
    const mf_launches *launches;
    device device;
    mf_groups keys, kernel_keys, partitions;
    MF_VECTOR(launch_kind) kinds;
    MF_VECTOR(kernel) kernels;
    const cost_rule **rule_of_name; /* by string id; NULL without rules for kernels */
    operands *tensors;
    mf_str twin_name;
    mf_catalogue *catalogue; /* NULL for a trace, whose tasks are classified already */
    mf_groups class_keys;
    MF_VECTOR(name_class) classes;
    uint32_t *kind_of_row;
} kind_index;

/* Fails when a rule is for the only kernel and there are several. */
mf_status kind_index_create(mf_context *ctx, const settings *asked, const gathered *all,
                            kind_index *index);

static inline const launch_kind *kind_of_launch(const kind_index *index, size_t row)
{
    return &index->kinds.items[index->kind_of_row[row]];
}

/* That of its kind, or else what the hardware counted. */
rated_work work_of_launch(const kind_index *index, const launch_kind *kind, size_t row);

#endif
