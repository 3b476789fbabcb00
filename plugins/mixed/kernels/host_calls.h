/* What the host was doing at a launch: in the run itself, or while a graph was captured. */
#ifndef KERNELS_HOST_CALLS_H
#define KERNELS_HOST_CALLS_H

#include "patterns.h"
#include "rules.h"

#define NO_CALL UINT32_MAX

/* In the order of `spans`. The args are JSON, and a column that no span has is NULL. */
typedef struct host_spans {
    size_t count;
    const int64_t *tracks, *starts, *ends;
    const mf_str *names, *dims, *types, *values;
} host_spans;

typedef struct module_span {
    int64_t span;
    uint32_t parent;
    mf_str name;
} module_span;

typedef struct host_calls {
    host_spans spans;
    MF_VECTOR(int64_t) modelled; /* spans of operators that have a cost; none holds another */
    MF_VECTOR(int64_t) telling;  /* spans of operators that tell the sizes of experts */
    MF_VECTOR(module_span) modules;
} host_calls;

host_calls host_calls_create(mf_context *ctx, const host_spans *spans, const cost_rules *rules,
                             name_patterns *patterns);
/* The place in `modelled` of the call that holds the span, or NO_CALL. */
uint32_t call_around(const host_calls *host, int64_t span);
/* The class of the innermost module that holds the span, or MF_NULL_STR. */
mf_str module_around(const host_calls *host, int64_t span);

/* Turns args into the texts of a launch, each once. */
typedef struct arg_texts {
    mf_context *ctx;
    mf_groups seen;
    MF_VECTOR(mf_str) texts;
} arg_texts;

mf_str arg_text(arg_texts *cache, mf_launch_text which, mf_str json);
/* Sets the operator and its inputs. */
void read_call_texts(arg_texts *cache, const host_spans *spans, int64_t span,
                     mf_str texts[MF_LAUNCH_TEXT_COUNT]);

#endif
