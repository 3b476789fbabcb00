/* The limits on what one trace may make its reader and the analyzers keep. */
#ifndef MOEFLOW_TRACE_TRACE_LIMITS_H
#define MOEFLOW_TRACE_TRACE_LIMITS_H

#include <moeflow/sdk/general/call.h>

/* Empty when zeroed. */
typedef struct trace_usage {
    bool *is_name; /* by string id */
    size_t id_count;
    size_t name_count, name_bytes, longest_name_bytes;
    int64_t begins_less_ends;
    size_t track_count;
} trace_usage;

void mf_usage_add_new_name(mf_context *ctx, trace_usage *usage, mf_str name);

static inline void mf_usage_add_name(mf_context *ctx, trace_usage *usage, mf_str name)
{
    if (name >= usage->id_count || !usage->is_name[name])
        mf_usage_add_new_name(ctx, usage, name);
}

/* Fails, naming the file and the limit, once one is passed. */
mf_status mf_usage_check(mf_context *ctx, const trace_usage *usage, const char *file_name);

#endif
