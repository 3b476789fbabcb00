/* What the findings on slow ranks share with those on ranks that are slow in turn. */
#ifndef WAIT_GRAPH_RANK_FINDINGS_H
#define WAIT_GRAPH_RANK_FINDINGS_H

#include "standings.h"

extern const char *const REASON_IDS[]; /* by reason */

/* `size` is the inputs of the cell's worker against its peers'. */
void take_tokens_away(const judge *self, double size, const comparison *by, size_t index,
                      change *made);
void allow_for_chance(mf_finding *finding, size_t sample_count, double slowdown);
void judge_turns(judge *self, const standing *all);

#endif
