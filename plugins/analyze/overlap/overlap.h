#ifndef OVERLAP_OVERLAP_H
#define OVERLAP_OVERLAP_H

#include <moeflow/sdk/timeline/phased.h>

extern const mf_table_decl overlap_summary_table, low_overlap_table, rank_overlap_table;

/* The `count` phases with the largest unions, in order of first appearance. */
uint32_t *top_phases(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                     size_t count);
/* Every pair of the top `max_phases`, over all cores and ranks. */
void write_overlap_summary(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                           size_t max_phases);
/* The profile's `pairs`, or else those of the top few phases, within each rank. */
void write_rank_overlap(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                        const mf_node *pairs);

#endif
