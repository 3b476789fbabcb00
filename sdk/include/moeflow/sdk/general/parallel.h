/* Threads inside one call. */
#ifndef MOEFLOW_SDK_PARALLEL_H
#define MOEFLOW_SDK_PARALLEL_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Calls `task(user, i)` for each i below `task_count` on up to `ctx->thread_count` threads, the
 * caller's among them, and returns when all are done. Tasks start in order. */
void mf_parallel_for(mf_context *ctx, size_t task_count, void (*task)(void *user, size_t index),
                     void *user);

MF_END_DECLS

#endif
