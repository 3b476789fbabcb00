#include <moeflow/sdk/draft/wait_graph.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/number.h>

/* A node's row begins with its first wait, which is mostly for a neighbour and so packs well. */
enum { WAIT_AWAITED, WAIT_SLACK, WAIT_WIDTH };
enum { NODE_WAIT_COUNT = WAIT_WIDTH, NODE_SECOND_WAIT, NODE_WIDTH };

struct mf_wait_graph_draft {
    mf_packer nodes, further_waits;
    int64_t last_node[NODE_WIDTH];
};

mf_wait_graph mf_wait_graph_create(mf_context *ctx)
{
    const mf_wait_graph made = {.ctx = ctx, .draft = MF_NEW(ctx, mf_wait_graph_draft, 1)};
    made.draft->nodes = mf_packer_create(ctx, NODE_WIDTH);
    made.draft->further_waits = mf_packer_create(ctx, WAIT_WIDTH);
    return made;
}

void mf_wait_graph_release(mf_wait_graph *graph)
{
    mf_packed_release(graph->ctx, &graph->nodes);
    mf_packed_release(graph->ctx, &graph->further_waits);
    mf_free(graph->ctx, graph->order);
    *graph = (mf_wait_graph){.ctx = graph->ctx};
}

static void close_last_node(const mf_wait_graph *graph)
{
    if (graph->node_count > 0)
        mf_packer_add(&graph->draft->nodes, graph->draft->last_node);
}

uint32_t mf_wait_graph_add_node(mf_wait_graph *graph)
{
    if (graph->node_count + 1 >= MF_NO_NODE)
        mf_panic(graph->ctx, "a wait graph holds fewer than %u nodes", MF_NO_NODE);
    close_last_node(graph);
    int64_t *row = graph->draft->last_node;
    row[WAIT_AWAITED] = row[WAIT_SLACK] = MF_NULL_INT;
    row[NODE_WAIT_COUNT] = 0;
    row[NODE_SECOND_WAIT] = (int64_t)graph->draft->further_waits.row_count;
    return (uint32_t)graph->node_count++;
}

void mf_wait_graph_add_wait(mf_wait_graph *graph, uint32_t awaited, int64_t slack_ns)
{
    int64_t *node = graph->draft->last_node, further[WAIT_WIDTH];
    int64_t *row = node[NODE_WAIT_COUNT]++ == 0 ? node : further;
    row[WAIT_AWAITED] = mf_index_cell(awaited);
    row[WAIT_SLACK] = MF_MAX(slack_ns, 0);
    if (row == further)
        mf_packer_add(&graph->draft->further_waits, further);
}

static inline size_t wait_count_of(mf_packed_row node)
{
    return (size_t)mf_packed_cell(node, NODE_WAIT_COUNT);
}

static inline mf_packed_row row_of_wait(const mf_wait_graph *graph, mf_packed_row node, size_t wait)
{
    return wait == 0 ? node
                     : mf_packed_row_at(&graph->further_waits,
                                        (size_t)mf_packed_cell(node, NODE_SECOND_WAIT) + wait - 1);
}

static inline uint32_t awaited_in(mf_packed_row wait)
{
    return mf_index_in(mf_packed_cell(wait, WAIT_AWAITED));
}

uint32_t mf_wait_graph_awaited(const mf_wait_graph *graph, uint32_t node, size_t wait)
{
    const mf_packed_row own = mf_packed_row_at(&graph->nodes, node);
    return wait < wait_count_of(own) ? awaited_in(row_of_wait(graph, own, wait)) : MF_NO_NODE;
}

static void close_draft(mf_wait_graph *graph)
{
    close_last_node(graph);
    graph->nodes = mf_packer_finish(&graph->draft->nodes);
    graph->further_waits = mf_packer_finish(&graph->draft->further_waits);
    mf_free(graph->ctx, graph->draft);
    graph->draft = NULL;
}

typedef enum visit_state { UNSEEN, OPEN, ORDERED } visit_state;

typedef struct visit {
    uint32_t node, next_wait;
} visit;

/* Moves on to the next awaited node that is unseen, if any. Waits that cannot hold go to `cuts`. */
static uint32_t next_unseen(mf_wait_graph *graph, const uint8_t *states, visit *at, mf_groups *cuts)
{
    const mf_packed_row own = mf_packed_row_at(&graph->nodes, at->node);
    for (const size_t count = wait_count_of(own); at->next_wait < count;) {
        const uint32_t awaited = awaited_in(row_of_wait(graph, own, at->next_wait++));
        if (awaited >= graph->node_count || states[awaited] == OPEN) {
            graph->cut_count += awaited < graph->node_count;
            mf_groups_add(cuts, MF_KEY(at->node, awaited));
        } else if (states[awaited] == UNSEEN) {
            return awaited;
        }
    }
    return MF_NO_NODE;
}

static void find_order(mf_wait_graph *graph, mf_groups *cuts)
{
    mf_context *ctx = graph->ctx;
    uint8_t *states = MF_NEW(ctx, uint8_t, graph->node_count);
    MF_VECTOR(visit) open = {0};
    size_t ordered_count = 0;
    graph->order = MF_NEW(ctx, uint32_t, graph->node_count);
    for (uint32_t root = 0; root < graph->node_count; root++) {
        if (states[root] == UNSEEN)
            *MF_PUSH(ctx, &open) = (visit){root, 0};
        while (open.count > 0) {
            visit *top = &open.items[open.count - 1];
            states[top->node] = OPEN;
            const uint32_t unseen = next_unseen(graph, states, top, cuts);
            if (unseen != MF_NO_NODE) {
                *MF_PUSH(ctx, &open) = (visit){unseen, 0};
                continue;
            }
            states[top->node] = ORDERED;
            graph->order[ordered_count++] = top->node;
            open.count--;
        }
    }
    mf_free(ctx, open.items);
    mf_free(ctx, states);
}

/* Packed rows cannot change, so all are written again. */
static void cut_waits(mf_wait_graph *graph, const mf_groups *cuts)
{
    mf_wait_graph left = mf_wait_graph_create(graph->ctx);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        const mf_packed_row own = mf_packed_row_at(&graph->nodes, node);
        mf_wait_graph_add_node(&left);
        for (size_t i = 0; i < wait_count_of(own); i++) {
            const mf_packed_row wait = row_of_wait(graph, own, i);
            const bool is_cut = mf_groups_find(cuts, MF_KEY(node, awaited_in(wait))) != MF_NO_GROUP;
            mf_wait_graph_add_wait(&left, is_cut ? MF_NO_NODE : awaited_in(wait),
                                   mf_packed_cell(wait, WAIT_SLACK));
        }
    }
    mf_packed_release(graph->ctx, &graph->nodes);
    mf_packed_release(graph->ctx, &graph->further_waits);
    graph->draft = left.draft;
    close_draft(graph);
}

void mf_wait_graph_finish(mf_wait_graph *graph)
{
    mf_groups cuts = mf_groups_create(graph->ctx, 2);
    close_draft(graph);
    find_order(graph, &cuts);
    if (cuts.count > 0)
        cut_waits(graph, &cuts);
    mf_groups_release(&cuts);
}

static inline uint32_t find_blocker(const mf_wait_graph *graph, uint32_t node,
                                    const int64_t *shifts_ns, const bool *is_freed,
                                    int64_t *start_shift_ns)
{
    const mf_packed_row own = mf_packed_row_at(&graph->nodes, node);
    size_t count = wait_count_of(own);
    uint32_t blocker = MF_NO_NODE;
    *start_shift_ns = 0;
    if (is_freed && is_freed[node])
        count = MF_MIN(count, 1);
    for (size_t i = 0; i < count; i++) {
        const mf_packed_row wait = row_of_wait(graph, own, i);
        const uint32_t awaited = awaited_in(wait);
        if (awaited == MF_NO_NODE)
            continue;
        const int64_t shift_ns = mf_length_ns(mf_packed_cell(wait, WAIT_SLACK), shifts_ns[awaited]);
        if (blocker == MF_NO_NODE || shift_ns > *start_shift_ns) {
            blocker = awaited;
            *start_shift_ns = shift_ns;
        }
    }
    return blocker;
}

void mf_wait_graph_replay(const mf_wait_graph *graph, int64_t *shifts_ns, const bool *is_freed)
{
    for (const uint32_t *node = graph->order; node < graph->order + graph->node_count; node++) {
        int64_t start_shift_ns = 0;
        find_blocker(graph, *node, shifts_ns, is_freed, &start_shift_ns);
        shifts_ns[*node] = mf_add_ns(shifts_ns[*node], start_shift_ns);
    }
}

uint32_t mf_wait_graph_blocker(const mf_wait_graph *graph, uint32_t node, const int64_t *shifts_ns,
                               const bool *is_freed)
{
    return find_blocker(graph, node, shifts_ns, is_freed, &(int64_t){0});
}
