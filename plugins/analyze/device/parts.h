/* The parts of the device analysis. */
#ifndef DEVICE_PARTS_H
#define DEVICE_PARTS_H

#include "tables.h"
#include "view.h"

/* The source stage. */
void write_breakdown(const view *source, const rank_view *rank);
void write_triage(const view *source, const device *owner);
void write_stored_triage(mf_context *ctx, const mf_table *stored_times);
void write_step_trace(const view *source, const device *owner);
void write_steps(const view *source, const device *owner);
void write_layers(const view *source, const rank_view *rank);
void write_statistics(const view *source, const rank_view *rank);
void write_stages(const view *source, const rank_view *rank);
void write_gaps(const view *source, const rank_view *rank, size_t max_gaps);
void write_host_calls(const view *source);
void check_streams(const view *source, const device *owner);

/* The cross stage. */
void summarize_steps(mf_context *ctx);
void judge_steps(mf_context *ctx);
void judge_bound(mf_context *ctx);
void describe_report(mf_context *ctx);

typedef enum bound {
    BOUND_HOST,
    BOUND_COMPUTE,
    BOUND_COMMUNICATION,
    BOUND_NONE,
    BOUND_UNKNOWN
} bound;

#define MAX_FREE_PCT 20.0
#define MIN_COMPUTE_PCT 85.0
#define MAX_EXPOSED_PCT 10.0

/* The rule of Ascend's triage script: the first limit that is passed decides. */
bound bound_of(double compute_pct, double exposed_pct, double free_pct);

#endif
