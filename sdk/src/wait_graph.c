#include <moeflow/sdk/draft/wait_graph.h>
#include <moeflow/sdk/general/group.h>
#include <moeflow/sdk/general/number.h>
#include <string.h>

/* A node's row holds its first waits, which is all that most have. They pack well there, since
 * neighbours mostly wait for neighbours. */
enum { WAIT_AWAITED, WAIT_SLACK, WAIT_WIDTH, WAITS_IN_ROW = 2 };
enum { NODE_WAIT_COUNT = WAITS_IN_ROW * WAIT_WIDTH, NODE_FURTHER_WAITS, NODE_WIDTH };

typedef struct wait {
    uint32_t awaited;
    int64_t slack_ns;
} wait;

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
    for (size_t column = 0; column < NODE_WIDTH; column++)
        row[column] = column == NODE_WAIT_COUNT ? 0 : MF_NULL_INT;
    return (uint32_t)graph->node_count++;
}

void mf_wait_graph_add_wait(mf_wait_graph *graph, uint32_t awaited, int64_t slack_ns)
{
    mf_packer *further = &graph->draft->further_waits;
    const int64_t cells[WAIT_WIDTH] = {awaited, MF_MAX(slack_ns, 0)};
    int64_t *row = graph->draft->last_node;
    const int64_t place = row[NODE_WAIT_COUNT]++;
    if (place == WAITS_IN_ROW)
        row[NODE_FURTHER_WAITS] = (int64_t)further->row_count;
    if (place < WAITS_IN_ROW)
        memcpy(row + place * WAIT_WIDTH, cells, sizeof cells);
    else
        mf_packer_add(further, cells);
}

static inline size_t wait_count_of(mf_packed_row node)
{
    return (size_t)mf_packed_number(node, NODE_WAIT_COUNT);
}

static inline wait wait_in(mf_packed_row row, size_t first_column)
{
    return (wait){(uint32_t)mf_packed_number(row, first_column + WAIT_AWAITED),
                  mf_packed_number(row, first_column + WAIT_SLACK)};
}

static inline wait wait_of(const mf_wait_graph *graph, mf_packed_row node, size_t place)
{
    if (place < WAITS_IN_ROW)
        return wait_in(node, place * WAIT_WIDTH);
    const size_t row = (size_t)mf_packed_number(node, NODE_FURTHER_WAITS) + place - WAITS_IN_ROW;
    return wait_in(mf_packed_row_at(&graph->further_waits, row), 0);
}

uint32_t mf_wait_graph_awaited(const mf_wait_graph *graph, uint32_t node, size_t place)
{
    const mf_packed_row own = mf_packed_row_at(&graph->nodes, node);
    return place < wait_count_of(own) ? wait_of(graph, own, place).awaited : MF_NO_NODE;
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
        const uint32_t awaited = wait_of(graph, own, at->next_wait++).awaited;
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
            const wait next = wait_of(graph, own, i);
            const bool is_cut = mf_groups_find(cuts, MF_KEY(node, next.awaited)) != MF_NO_GROUP;
            mf_wait_graph_add_wait(&left, is_cut ? MF_NO_NODE : next.awaited, next.slack_ns);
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

/* What holds a node's start, and by how much that moves it. */
typedef struct blocker {
    uint32_t node;
    int64_t shift_ns;
} blocker;

static inline blocker later_of(blocker known, wait next, const int64_t *shifts_ns)
{
    if (next.awaited == MF_NO_NODE)
        return known;
    const int64_t shift_ns = mf_length_ns(next.slack_ns, shifts_ns[next.awaited]);
    return known.node == MF_NO_NODE || shift_ns > known.shift_ns ? (blocker){next.awaited, shift_ns}
                                                                 : known;
}

static inline blocker find_blocker(const mf_wait_graph *graph, uint32_t node,
                                   const int64_t *shifts_ns, const bool *is_freed)
{
    const mf_packed_row own = mf_packed_row_at(&graph->nodes, node);
    const size_t count =
        is_freed && is_freed[node] ? MF_MIN(wait_count_of(own), 1) : wait_count_of(own);
    blocker found = {MF_NO_NODE, 0};
    /* Apart, so that the compiler knows their columns. */
    for (size_t i = 0; i < WAITS_IN_ROW; i++)
        found = i < count ? later_of(found, wait_of(graph, own, i), shifts_ns) : found;
    for (size_t i = WAITS_IN_ROW; i < count; i++)
        found = later_of(found, wait_of(graph, own, i), shifts_ns);
    return found;
}

/* The order leaps from rank to rank, so a node of a large graph misses the caches unless it is
 * asked for early: first its block, and once that is there, its row. */
static inline void fetch_ahead(const mf_wait_graph *graph, size_t place, const int64_t *shifts_ns)
{
    enum { MIN_NODES = 1 << 19, NEAR = 8, FAR = 2 * NEAR };
    if (graph->node_count < MIN_NODES || place + FAR >= graph->node_count)
        return;
    const uint32_t far = graph->order[place + FAR];
    __builtin_prefetch(graph->nodes.blocks[far / MF_PACKED_BLOCK_ROWS].words);
    __builtin_prefetch(graph->nodes.blocks[far / MF_PACKED_BLOCK_ROWS].words + 8);
    __builtin_prefetch(&shifts_ns[far]);
    const mf_packed_row near = mf_packed_row_at(&graph->nodes, graph->order[place + NEAR]);
    __builtin_prefetch(near.block + 1 + 2 * NODE_WIDTH + near.skipped_bits / 64);
}

void mf_wait_graph_replay(const mf_wait_graph *graph, int64_t *shifts_ns, const bool *is_freed)
{
    for (size_t place = 0; place < graph->node_count; place++) {
        const uint32_t node = graph->order[place];
        fetch_ahead(graph, place, shifts_ns);
        shifts_ns[node] =
            mf_add_ns(shifts_ns[node], find_blocker(graph, node, shifts_ns, is_freed).shift_ns);
    }
}

uint32_t mf_wait_graph_blocker(const mf_wait_graph *graph, uint32_t node, const int64_t *shifts_ns,
                               const bool *is_freed)
{
    return find_blocker(graph, node, shifts_ns, is_freed).node;
}
