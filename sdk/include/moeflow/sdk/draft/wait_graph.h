/* A graph of what waited for what, its critical path, and replays of it with other lengths.
 *
 * A node is a stretch of work that starts when the last thing it waits for has ended. A wait holds
 * its slack: how long before the node's start that thing ended in the capture. So nodes need no
 * common clock, and a replay gives each node's end as a shift from where it was. */
#ifndef MOEFLOW_SDK_DRAFT_WAIT_GRAPH_H
#define MOEFLOW_SDK_DRAFT_WAIT_GRAPH_H

#include <moeflow/sdk/draft/packed.h>

MF_BEGIN_DECLS

#define MF_NO_NODE UINT32_MAX

typedef struct mf_wait_graph_draft mf_wait_graph_draft;

typedef struct mf_wait_graph {
    mf_context *ctx;
    size_t node_count;
    uint32_t *order;  /* each node after all that it waits for */
    size_t cut_count; /* the waits that closed a cycle */
    /* The rest is private. */
    mf_packed nodes, further_waits;
    mf_wait_graph_draft *draft; /* until it is finished */
} mf_wait_graph;

mf_wait_graph mf_wait_graph_create(mf_context *ctx);
void mf_wait_graph_release(mf_wait_graph *graph);

/* Nodes are numbered from 0. One that waits for nothing starts where it did. */
uint32_t mf_wait_graph_add_node(mf_wait_graph *graph);
/* The node added last waits for `awaited`, which may be added later. A negative slack counts as 0.
 * If all waits of a node have slack, it starts earlier even in a replay that changes nothing; to
 * keep it in place, count the least slack to its length. */
void mf_wait_graph_add_wait(mf_wait_graph *graph, uint32_t awaited, int64_t slack_ns);
/* After the last node. Damaged records can make a cycle, of which one wait is then cut. */
void mf_wait_graph_finish(mf_wait_graph *graph);
/* Of a node's waits, counted from 0. MF_NO_NODE for one that was cut, and past the last. */
uint32_t mf_wait_graph_awaited(const mf_wait_graph *graph, uint32_t node, size_t place);

/* `shifts_ns` has a cell for each node. It goes in as the change of the node's length, and comes
 * out as the shift of its end. A node marked in `is_freed`, which may be NULL, keeps only its first
 * wait. */
void mf_wait_graph_replay(const mf_wait_graph *graph, int64_t *shifts_ns, const bool *is_freed);

/* The critical path runs back along this: what the node waited for last in a replay, the first of
 * equals, or MF_NO_NODE. */
uint32_t mf_wait_graph_blocker(const mf_wait_graph *graph, uint32_t node, const int64_t *shifts_ns,
                               const bool *is_freed);

MF_END_DECLS

#endif
