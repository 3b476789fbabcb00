/* The profiles that a run may use, and the one that fits a source. */
#ifndef PHASE_MAP_CANDIDATES_H
#define PHASE_MAP_CANDIDATES_H

#include <moeflow/sdk/timeline/profile.h>

/* By the options: one profile, or all on the search path that say how to detect their traces. */
mf_status load_candidates(mf_context *ctx, mf_profiles *candidates);
bool is_choice_automatic(mf_context *ctx);

mf_status check_detection(mf_context *ctx, const mf_node *profile);
/* Of the candidates whose `detect` holds for the source, the first with the highest priority. */
mf_status detect_profile(mf_context *ctx, const mf_profiles *candidates, const mf_node **chosen);

#endif
