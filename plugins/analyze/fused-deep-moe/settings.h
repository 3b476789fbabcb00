/* The `diagnosis` key of a profile. */
#ifndef FUSED_DEEP_MOE_SETTINGS_H
#define FUSED_DEEP_MOE_SETTINGS_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>

/* The first five name a culprit and its cause. */
typedef enum cause_kind {
    LATE_RANK,
    SLOW_SENDER,
    SLOW_CORE,
    SLOW_DEVICE,
    HOT_EXPERT,
    BUSY_RANK,
    STRAGGLER,
    UNTRACED_RANK,
    CAUSE_KIND_COUNT
} cause_kind;

/* Without "moe.". */
extern const char *const CAUSE_NAMES[CAUSE_KIND_COUNT];

typedef struct settings {
    const mf_node *profile;
    double min_cost; /* a share of the wall time that the launch would have without its causes */
    int64_t min_time_ns;
    double min_slowdown, min_send_slowdown; /* 0.15 is 1.15 times the peers' time */
    double hot_factor, lone_hot_factor;     /* over the typical expert */
    double min_untraced_wait;               /* a share of the wall time */
    const mf_node *sends, *steady, *labels, *bounds, *advice;
    /* What the missing labels leave of each conclusion. */
    bool is_blocked[CAUSE_KIND_COUNT], is_weakened[CAUSE_KIND_COUNT];
} settings;

mf_status read_settings(mf_context *ctx, const mf_node *profile, settings *result);
bool is_wait_phase(mf_context *ctx, const settings *rules, mf_str phase);
/* A text of the profile in the run's language; NULL stays NULL. */
const char *translated(mf_context *ctx, const char *english);

#endif
