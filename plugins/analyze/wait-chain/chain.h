/* The parts of the wait-chain analyzer, and its tables.
 *
 * The source stage follows each rank back in time from a few heads: its end, its longest waits, and
 * the instants that release other ranks. The cross stage joins those paths where ranks meet. */
#ifndef WAIT_CHAIN_H
#define WAIT_CHAIN_H

#include "rules.h"

#define STEPS_TABLE "wait-chain:steps"
#define HEADS_TABLE "wait-chain:heads"
/* Of each source. It bounds what crosses. */
#define MAX_FOLLOWED_LAUNCHES 32

typedef enum head_kind { HEAD_END, HEAD_RELEASE, HEAD_WAIT } head_kind;
/* What a step may wait for on another rank. */
typedef enum remote_wait { REMOTE_NONE, REMOTE_ANY_SEQ, REMOTE_SAME_SEQ } remote_wait;

extern const mf_table_decl span_waits, steps_table, heads_table, nodes_table, waits_table;
extern const mf_table_decl critical_path_table, path_phases_table, chains_table, causes_table;

mf_status follow_ranks(mf_context *ctx);
mf_status join_ranks(mf_context *ctx);
/* From the call's own `critical_path` and `wait_chains`. */
void summarize_chains(mf_context *ctx);

#endif
