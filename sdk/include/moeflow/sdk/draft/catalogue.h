/* What the name of a kernel, a runtime call or an annotation says. Link moeflow_sdk_pattern.
 *
 * The answers come from the `device:` key of a profile and then from the shipped catalogue in
 * config/kernels. A search costs some tens of microseconds, so ask once for each distinct name. */
#ifndef MOEFLOW_SDK_DRAFT_CATALOGUE_H
#define MOEFLOW_SDK_DRAFT_CATALOGUE_H

#include <moeflow/sdk/timeline/device.h>

MF_BEGIN_DECLS

/* Every task that nothing else is known of has one of these stages. */
#define MF_STAGE_NAME_OTHER "other"
#define MF_STAGE_NAME_COLLECTIVE "collective"

typedef enum mf_naming {
    MF_NAMING_GPU,    /* functions and symbols */
    MF_NAMING_ASCEND, /* operator types */
    MF_NAMING_CPU     /* PyTorch's operators and Gloo's spans */
} mf_naming;

/* It lives in the call's memory, and serves one thread of that call at a time. */
typedef struct mf_catalogue mf_catalogue;

/* `profile` may be NULL; `mf_profile(ctx)` gives the source's. */
mf_status mf_catalogue_load(mf_context *ctx, mf_naming naming, const mf_node *profile,
                            mf_catalogue **catalogue);
/* Fails unless the profile's `device:` key is absent or sound. For `prepare`. */
mf_status mf_catalogue_check_profile(mf_context *ctx, const mf_node *profile);

/* Kernels. */

/* Only `name` is needed; NULL and "" stand for what a task lacks. */
typedef struct mf_kernel_names {
    const char *name;
    const char *op;         /* the operator type where the profiler states it */
    const char *range;      /* the annotation or module that launched it */
    const char *collective; /* PyTorch's "Collective name" */
} mf_kernel_names;

enum mf_kernel_trait {
    MF_KERNEL_KNOWN = 1, /* a pattern knew it, even if its stage is "other" */
    /* It cannot end before its peers have begun theirs: all communication, and the fused MoE
     * kernels that count as compute. */
    MF_KERNEL_MEETS_PEERS = 2,
    MF_KERNEL_ONLY_WAITS = 4, /* a barrier or a handshake: it moves no payload */
    /* The sides of MF_TASK_P2P. A batch of sends and receives has both. */
    MF_KERNEL_SENDS = 8,
    MF_KERNEL_RECEIVES = 16
};

typedef struct mf_kernel_class {
    const char *op; /* as given, or else the short form of the name */
    mf_task_kind kind;
    /* The neighbours decide "around_experts" and "as_next"; see `mf_stage_without_neighbours`. */
    const char *stage;
    unsigned traits;
} mf_kernel_class;

/* `kind` is what the profiler says: MF_TASK_COMM, MF_TASK_COPY, or else MF_TASK_COMPUTE. */
mf_status mf_catalogue_classify(const mf_catalogue *catalogue, const mf_kernel_names *names,
                                mf_task_kind kind, mf_kernel_class *found);
/* The stage to show where there is no timeline. */
const char *mf_stage_without_neighbours(const char *stage);
/* Not 0, and equal for ranges that no rule tells apart. */
mf_status mf_catalogue_range_key(const mf_catalogue *catalogue, const char *range, int64_t *key);

/* Runtime calls, and the tasks of a stream that do no work. */

typedef enum mf_call_kind {
    MF_CALL_GRAPH_LAUNCH,
    MF_CALL_SYNC,        /* the host waits for the device */
    MF_CALL_STREAM_WAIT, /* a task in which one stream waits for another, or a call for that */
    MF_CALL_KIND_COUNT
} mf_call_kind;

mf_status mf_catalogue_is_call(const mf_catalogue *catalogue, mf_call_kind kind, const char *name,
                               bool *is_of_kind);

/* The steps of a serving engine. */

typedef struct mf_step_load {
    const char *mode;      /* "prefill", "decode", "mixed" or "idle"; NULL for no step */
    int64_t batch, tokens; /* or MF_NULL_INT */
} mf_step_load;

/* Leaves `*load` alone when no pattern knows the annotation. */
mf_status mf_catalogue_read_step(const mf_catalogue *catalogue, const char *annotation,
                                 mf_step_load *load);

MF_END_DECLS

#endif
