/* The causes of config/causes.yaml, with those of a profile. */
#ifndef WAIT_GRAPH_CAUSES_H
#define WAIT_GRAPH_CAUSES_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/pattern.h>

/* Those that the code books by itself. */
#define CAUSE_AI_CPU "ai_cpu"
#define CAUSE_BLOCKING_COPY "blocking_copy"
#define CAUSE_COMPUTE "compute"
#define CAUSE_CONTENTION "contention"
#define CAUSE_COPY "copy"
#define CAUSE_EAGER "eager_launches"
#define CAUSE_FRAMEWORK "framework"
#define CAUSE_HOST_CODE "host_code"
#define CAUSE_LATENCY "launch_latency"
#define CAUSE_OVERHEAD "profiler_overhead"
#define CAUSE_PEERS "waiting_for_peers"
#define CAUSE_SYNC "sync"
#define CAUSE_TRANSFER "transfer"
#define CAUSE_UNKNOWN "unknown"
#define CAUSE_UNRECORDED "unrecorded"
/* Time that the selection leaves out, which is in no ledger. */
#define CAUSE_LEFT_OUT "left_out"

/* In a selector, the detail of what has none. */
#define NO_DETAIL "-"

typedef struct cause {
    mf_str id;
    const char *meaning, *advice; /* in English; the advice may be NULL */
    mf_pattern *names;            /* or NULL */
    bool stops_process, needs_device, needs_sync, frees_host, is_fault, is_judged;
} cause;

typedef struct cause_list {
    MF_VECTOR(cause) causes; /* a profile's new ones first */
    mf_pattern *library_frames;
} cause_list;

/* `profile` may be NULL. */
mf_status causes_load(mf_context *ctx, const mf_node *profile, cause_list *list);
/* An id that the list lacks means itself, and is not judged. */
cause cause_find(mf_context *ctx, const cause_list *list, mf_str id);

#endif
