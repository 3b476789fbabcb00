/* From the causes of all launches to findings. */
#ifndef FUSED_DEEP_MOE_VERDICT_H
#define FUSED_DEEP_MOE_VERDICT_H

#include "causes.h"

#define LOCATIONS_TABLE "fused-deep-moe:locations"
#define LANES_TABLE "fused-deep-moe:lanes"
#define EXCERPT_ID "moe_timeline"

extern const mf_table_decl locations_table, lanes_table, causes_table;

/* The launches of one profile. */
typedef struct verdict {
    mf_context *ctx;
    settings rules;
    size_t launch_count, warmup_count, most_ranks;
    int64_t first_launch;
    bool has_doubts; /* the collector lost or mislabelled records */
    cause_list causes;
} verdict;

/* False when the trace has no phase that the diagnosis knows: a phase map for another kernel
 * inherits the rules of this one. */
bool is_known_kernel(const verdict *self);
/* Also marks in the rules what cannot be concluded. */
void report_missing_labels(verdict *self);
/* Returns the cause of the first finding, or NULL. */
const cause *report_causes(const verdict *self);
/* Sets the title, the subject, the evidence of its sign, and the advice. */
void describe_cause(const verdict *self, const cause *shown, mf_finding *finding);
void report_bound(const verdict *self);

/* "file:line" of the phase's trace point, or NULL. */
const char *phase_location(mf_context *ctx, mf_str phase);
mf_status want_locations(mf_context *ctx);
mf_status find_locations(mf_context *ctx);

/* Asks for the timeline of the culprit, which may be NULL, beside a typical rank. */
void plan_excerpt(const verdict *self, const launch *shown, const cause *culprit);
mf_status draw_excerpt(mf_context *ctx);

#endif
