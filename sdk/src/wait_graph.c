#include <moeflow/sdk/draft/wait_graph.h>
#include <moeflow/sdk/general/number.h>

mf_wait_graph mf_wait_graph_create(mf_context *ctx, size_t max_nodes, size_t max_waits)
{
    if (MF_MAX(max_nodes, max_waits) >= MF_NO_NODE)
        mf_panic(ctx, "a wait graph holds fewer than %u nodes and waits", MF_NO_NODE);
    return (mf_wait_graph){.ctx = ctx,
                           .first_wait = MF_NEW(ctx, uint32_t, max_nodes + 1),
                           .awaited = MF_NEW(ctx, uint32_t, max_waits),
                           .slack_ns = MF_NEW(ctx, int64_t, max_waits)};
}

void mf_wait_graph_release(mf_wait_graph *graph)
{
    mf_free(graph->ctx, graph->first_wait);
    mf_free(graph->ctx, graph->awaited);
    mf_free(graph->ctx, graph->slack_ns);
    mf_free(graph->ctx, graph->order);
    *graph = (mf_wait_graph){.ctx = graph->ctx};
}

uint32_t mf_wait_graph_add_node(mf_wait_graph *graph)
{
    graph->first_wait[++graph->node_count] = (uint32_t)graph->wait_count;
    return (uint32_t)graph->node_count - 1;
}

void mf_wait_graph_add_wait(mf_wait_graph *graph, uint32_t awaited, int64_t slack_ns)
{
    graph->awaited[graph->wait_count] = awaited;
    graph->slack_ns[graph->wait_count++] = MF_MAX(slack_ns, 0);
    graph->first_wait[graph->node_count] = (uint32_t)graph->wait_count;
}

typedef enum visit_state { UNSEEN, OPEN, ORDERED } visit_state;

typedef struct visit {
    uint32_t node, next_wait;
} visit;

void mf_wait_graph_finish(mf_wait_graph *graph)
{
    mf_context *ctx = graph->ctx;
    uint8_t *states = MF_NEW(ctx, uint8_t, graph->node_count);
    MF_VECTOR(visit) open = {0};
    size_t ordered_count = 0;
    graph->order = MF_NEW(ctx, uint32_t, graph->node_count);
    for (uint32_t root = 0; root < graph->node_count; root++) {
        if (states[root] == UNSEEN)
            *MF_PUSH(ctx, &open) = (visit){root, graph->first_wait[root]};
        while (open.count > 0) {
            visit *top = &open.items[open.count - 1];
            states[top->node] = OPEN;
            if (top->next_wait == graph->first_wait[top->node + 1]) {
                states[top->node] = ORDERED;
                graph->order[ordered_count++] = top->node;
                open.count--;
                continue;
            }
            uint32_t *awaited = &graph->awaited[top->next_wait++];
            if (*awaited >= graph->node_count || states[*awaited] == OPEN) {
                graph->cut_count += *awaited < graph->node_count;
                *awaited = MF_NO_NODE;
            } else if (states[*awaited] == UNSEEN) {
                *MF_PUSH(ctx, &open) = (visit){*awaited, graph->first_wait[*awaited]};
            }
        }
    }
    mf_free(ctx, open.items);
    mf_free(ctx, states);
}

static inline uint32_t find_blocker(const mf_wait_graph *graph, uint32_t node,
                                    const int64_t *shifts_ns, const bool *is_freed,
                                    int64_t *start_shift_ns)
{
    const uint32_t first = graph->first_wait[node];
    uint32_t end = graph->first_wait[node + 1];
    uint32_t blocker = MF_NO_NODE;
    *start_shift_ns = 0;
    if (is_freed && is_freed[node])
        end = MF_MIN(end, first + 1);
    for (uint32_t wait = first; wait < end; wait++) {
        const uint32_t awaited = graph->awaited[wait];
        if (awaited == MF_NO_NODE)
            continue;
        const int64_t shift_ns = mf_length_ns(graph->slack_ns[wait], shifts_ns[awaited]);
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
