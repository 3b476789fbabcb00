/* What a span is and what a link means, in one vocabulary for every profiler.
 *
 * An input keeps its producer's categories, and declares the role of each. Analyzers ask for roles,
 * and so know no format. docs/plugins.md lists the args that go with them. */
#ifndef MOEFLOW_SDK_DRAFT_ROLES_H
#define MOEFLOW_SDK_DRAFT_ROLES_H

#include <moeflow/sdk/timeline/timeline.h>

MF_BEGIN_DECLS

typedef enum mf_span_role {
    MF_SPAN_OTHER,

    /* On a device. A track is a stream. */
    MF_SPAN_KERNEL,      /* the catalogue says whether it computes or communicates */
    MF_SPAN_COLLECTIVE,  /* communication, whatever its name */
    MF_SPAN_COPY,        /* or a fill; the name has "Pageable" when the host's memory is */
    MF_SPAN_STREAM_TASK, /* occupies a stream without working, such as a wait for an event */
    MF_SPAN_ITERATION,   /* a step as the device marks it: "Iteration N" */
    MF_SPAN_PEER_TASK,   /* a part of a collective; the arg "dst rank" is the peer in its group */

    /* On the host. A track is a thread. */
    MF_SPAN_CALL,       /* of the runtime; the catalogue says which launch, wait or allocate */
    MF_SPAN_OPERATOR,   /* of the framework */
    MF_SPAN_ANNOTATION, /* a range that the program named; "ProfilerStep#N" marks a step */
    MF_SPAN_FRAME,      /* a Python function: "file.py(12): name" */
    MF_SPAN_QUEUE,      /* puts work into a task queue, or runs it from there */
    MF_SPAN_PAUSE,      /* stops the whole process, as garbage collection does; on any track */
    MF_SPAN_OVERHEAD,   /* the profiler's own work; on any track of the process */

    MF_SPAN_ROLE_COUNT
} mf_span_role;

typedef enum mf_link_type {
    MF_LINK_OTHER,
    MF_LINK_LAUNCH,      /* from a call to each task that it launched */
    MF_LINK_ISSUE,       /* from an operator to a task that a queue's thread launched for it */
    MF_LINK_STREAM_WAIT, /* from a task to the first task of another stream that waited for it */
    MF_LINK_SYNC,        /* from a task to the call in which the host waited for it */
    MF_LINK_HANDOVER,    /* from a span to the one on another thread that carries its work on */
    MF_LINK_DEPENDENCY,  /* from a task to one that needs its result */
    MF_LINK_BACKWARD,    /* from an operator to the one that computes its gradient */

    MF_LINK_TYPE_COUNT
} mf_link_type;

/* For inputs, in `run`. `cat` is that of the spans, or of the links. A source that declares nothing
 * is read as a PyTorch trace. */
void mf_declare_role(mf_context *ctx, const char *cat, mf_span_role role);
void mf_declare_link_type(mf_context *ctx, const char *cat, mf_link_type type);
/* Those of PyTorch's profiler, for every runtime that it supports. */
void mf_declare_pytorch_roles(mf_context *ctx);

/* A key of `metadata`, for a source that records no run: "graph_capture" or "frontend". It gets no
 * device tasks. */
#define MF_METADATA_NO_RUN "no_run"

/* For the `needs` of a component that calls `mf_roles_read`. */
/* clang-format off */
#define MF_ROLES_NEEDS {"categories", NULL, MF_NEED_OPTIONAL}
/* clang-format on */

/* Both go by the string id of a `cat` in the call's input tables. */
typedef struct mf_roles {
    const uint8_t *span_roles, *link_types;
} mf_roles;

mf_roles mf_roles_read(mf_context *ctx);

static inline mf_span_role mf_role_of_cat(const mf_roles *roles, mf_str cat)
{
    return (mf_span_role)roles->span_roles[cat];
}

static inline mf_link_type mf_type_of_link(const mf_roles *roles, mf_str cat)
{
    return (mf_link_type)roles->link_types[cat];
}

static inline bool mf_is_device_work(mf_span_role role)
{
    return role == MF_SPAN_KERNEL || role == MF_SPAN_COLLECTIVE || role == MF_SPAN_COPY;
}

/* Whether the input states each task's operator type in the column `op_type`, as Ascend's do. The
 * raw names are then numbered, and the type stands for a task. */
bool mf_has_operator_types(const mf_table *spans);

const char *mf_span_role_name(mf_span_role role);
const char *mf_link_type_name(mf_link_type type);

MF_END_DECLS

#endif
