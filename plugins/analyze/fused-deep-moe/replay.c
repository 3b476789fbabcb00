/* What removing each cause would gain, by replays of the launch's wait graph. */
#include "causes.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/draft/wait_graph.h>

/* Each needs two replays. */
#define MAX_REPLAYED_CAUSES 32
/* A replay that gains less than one in so many of what the sign shows has missed a wait. */
#define LEAST_EXPLAINED_PARTS 3

struct replayer {
    mf_context *ctx;
    size_t node_count;
    const int64_t *launches, *ranks, *core_ids, *seqs, *work_ns, *ends_ns, *awaited, *slack_ns;
    const mf_str *groups, *phases;
    size_t *first_wait; /* by node, and one more */
};

replayer *replayer_create(mf_context *ctx)
{
    const mf_table *nodes = mf_table_find(ctx, "launch_nodes");
    const mf_table *waits = mf_table_find(ctx, "launch_waits");
    replayer *self = MF_NEW(ctx, replayer, 1);
    if (!nodes || !waits)
        return self;
    *self = (replayer){ctx,
                       nodes->row_count,
                       mf_ints(ctx, nodes, "launch"),
                       mf_ints(ctx, nodes, "rank"),
                       mf_ints(ctx, nodes, "core_id"),
                       mf_ints(ctx, nodes, "seq"),
                       mf_ints(ctx, nodes, "work_ns"),
                       mf_ints(ctx, nodes, "end_ns"),
                       mf_ints(ctx, waits, "awaited"),
                       mf_ints(ctx, waits, "slack_ns"),
                       mf_strs(ctx, nodes, "core_group"),
                       mf_strs(ctx, nodes, "phase"),
                       MF_NEW(ctx, size_t, nodes->row_count + 1)};
    const int64_t *counts = mf_ints(ctx, nodes, "waits");
    for (size_t node = 0; node < nodes->row_count; node++)
        self->first_wait[node + 1] = self->first_wait[node] + (size_t)counts[node];
    return self;
}

typedef struct launch_graph {
    const replayer *all;
    const launch *launch;
    const settings *rules;
    size_t first; /* the row of its node 0 */
    mf_wait_graph graph;
} launch_graph;

static bool is_in(const launch_graph *self, const mf_node *phases, size_t row)
{
    return mf_phases_include(phases, mf_text(self->all->ctx, self->all->phases[row]));
}

/* What the node's core group does in this launch. */
static phase_work traits_of_group(const launch_graph *self, size_t row)
{
    const rank *any = &self->launch->ranks[0];
    phase_work traits = {0};
    for (const phase_work *work = any->work.items; work < any->work.items + any->work.count;
         work++) {
        traits.is_cube |= work->group == self->all->groups[row] && work->is_cube;
        traits.is_send |= work->group == self->all->groups[row] && work->is_send;
    }
    return traits;
}

/* A node without a phase is all that a core did so far. */
static bool may_send(const launch_graph *self, size_t row)
{
    return self->all->phases[row] ? is_in(self, self->rules->sends, row)
                                  : traits_of_group(self, row).is_send;
}

static double part_kept(int64_t usual_ns, int64_t own_ns)
{
    return usual_ns > 0 && own_ns > usual_ns ? mf_ratio(usual_ns, own_ns) : 1;
}

/* The rank's experts get the load of its peers', and every rank sends less to a hot one. */
static double load_kept(const launch_graph *self, const cause *removed, size_t row)
{
    if (is_in(self, self->rules->sends, row))
        return removed->kind == HOT_EXPERT && self->all->seqs[row] == removed->expert.index
                   ? part_kept(removed->typical.send_ns, removed->expert.send_ns)
                   : 1;
    if (self->all->ranks[row] != removed->rank || is_in(self, self->rules->steady, row))
        return 1;
    const bool is_cube = traits_of_group(self, row).is_cube;
    const compared *work =
        &removed->standing.figures[is_cube ? EXPERT_CUBE_WORK : EXPERT_VECTOR_WORK];
    return part_kept(work->usual == MF_NULL_INT ? work->own - removed->excess_ns : work->usual,
                     work->own);
}

/* The share of a node's work that remains without the cause. */
static double work_kept(const launch_graph *self, const cause *removed, size_t row)
{
    const replayer *all = self->all;
    if (removed->kind == HOT_EXPERT || removed->kind == BUSY_RANK)
        return load_kept(self, removed, row);
    if (all->ranks[row] != removed->rank)
        return 1;
    const bool is_slowed = removed->kind == SLOW_DEVICE ||
                           (removed->kind == SLOW_SENDER && may_send(self, row)) ||
                           (removed->kind == SLOW_CORE && all->groups[row] == removed->core.group &&
                            all->core_ids[row] == removed->core.id);
    return is_slowed ? 1 / fmax(removed->factor, 1) : 1;
}

/* The wall time without the marked causes. */
static int64_t replay(const launch_graph *self, const cause *causes, const bool *is_removed,
                      size_t count)
{
    const replayer *all = self->all;
    int64_t *shifts_ns = MF_NEW(all->ctx, int64_t, self->graph.node_count);
    for (size_t node = 0, row = self->first; node < self->graph.node_count; node++, row++) {
        const bool is_start = all->first_wait[row] == all->first_wait[row + 1];
        double kept = 1;
        for (size_t i = 0; i < count; i++) {
            if (is_removed[i] && all->work_ns[row] > 0)
                kept *= work_kept(self, &causes[i], row);
            if (is_removed[i] && is_start && causes[i].kind == LATE_RANK &&
                causes[i].rank == all->ranks[row])
                shifts_ns[node] = -causes[i].excess_ns;
        }
        if (kept < 1)
            shifts_ns[node] = -(int64_t)(fmin(1 - kept, 0.999) * (double)all->work_ns[row]);
    }
    mf_wait_graph_replay(&self->graph, shifts_ns, NULL);
    int64_t wall_ns = 0;
    for (size_t node = 0; node < self->graph.node_count; node++)
        wall_ns = MF_MAX(wall_ns, mf_add_ns(all->ends_ns[self->first + node], shifts_ns[node]));
    mf_free(all->ctx, shifts_ns);
    return wall_ns;
}

/* Of the cause `tested`, while the others remain or when they are gone. */
static int64_t gain_ns(const launch_graph *self, const cause *causes, size_t count, size_t tested,
                       bool are_others_gone)
{
    bool is_removed[MAX_REPLAYED_CAUSES];
    for (size_t i = 0; i < count; i++)
        is_removed[i] = are_others_gone && i != tested;
    const int64_t with_ns = replay(self, causes, is_removed, count);
    is_removed[tested] = true;
    return with_ns - replay(self, causes, is_removed, count);
}

/* Where even the waits for other ranks hide in work, the signs estimate a gain better. */
static bool has_labelled_waits(mf_context *ctx, const launch *judged, const settings *rules)
{
    return is_wait_phase(ctx, rules, judged->ranks[0].entry_phase) ||
           is_wait_phase(ctx, rules, judged->ranks[0].exit_phase);
}

void replay_causes(const replayer *self, const launch *judged, const settings *rules, cause *causes,
                   size_t count)
{
    const size_t first = mf_count_below(self->launches, self->node_count, judged->number);
    const size_t end = mf_count_below(self->launches, self->node_count, judged->number + 1);
    if (first == end || count > MAX_REPLAYED_CAUSES ||
        !has_labelled_waits(self->ctx, judged, rules))
        return;
    launch_graph played = {self, judged, rules, first, mf_wait_graph_create(self->ctx)};
    for (size_t row = first; row < end; row++) {
        mf_wait_graph_add_node(&played.graph);
        for (size_t wait = self->first_wait[row]; wait < self->first_wait[row + 1]; wait++)
            mf_wait_graph_add_wait(&played.graph, (uint32_t)self->awaited[wait],
                                   self->slack_ns[wait]);
    }
    mf_wait_graph_finish(&played.graph);
    for (size_t i = 0; i < count; i++) {
        const int64_t now_ns = gain_ns(&played, causes, count, i, false);
        const int64_t alone_ns = count > 1 ? gain_ns(&played, causes, count, i, true) : now_ns;
        if (MF_MAX(now_ns, alone_ns) <= causes[i].impact_ns / LEAST_EXPLAINED_PARTS)
            continue;
        causes[i].is_replayed = true;
        causes[i].is_hidden = now_ns < alone_ns / 2;
        causes[i].impact_ns = causes[i].is_hidden ? alone_ns : now_ns;
    }
    mf_wait_graph_release(&played.graph);
}
