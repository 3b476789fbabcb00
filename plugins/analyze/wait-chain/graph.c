/* Cross stage: the ranks' paths as one wait graph.
 *
 * Only the steps on some path cross. Two kinds of wait stand for the rest, so that a second path
 * can take over in a replay: the other ranks' releases, and the own work of a core that was held
 * up.
 */
#include "joiner.h"

/* Of the releases that a step waits for; earlier ones are too far off to matter. */
#define KEPT_RELEASES 8

typedef struct placed_step {
    size_t row;
    uint32_t head; /* any of its rank */
} placed_step;

typedef struct wait {
    int64_t node, end_ns;
} wait;

typedef struct builder {
    const joiner *paths;
    mf_table *nodes, *waits;
    mf_groups rows, ranks;
    MF_VECTOR(placed_step) steps; /* the first nodes; then come ranks' starts, then cores' work */
    MF_VECTOR(uint32_t) rank_heads;
    MF_VECTOR(wait) pending;
} builder;

static size_t row_of(const joiner *paths, uint32_t head, int64_t step)
{
    return paths->first_step[paths->heads.sources[head]] + (size_t)step;
}

static void collect_steps(builder *self, uint32_t head)
{
    const joiner *paths = self->paths;
    if (mf_groups_add(&self->ranks, &paths->heads.ranks[head]) == self->rank_heads.count)
        *MF_PUSH(paths->ctx, &self->rank_heads) = head;
    for (int64_t step = paths->heads.steps[head]; step != MF_NULL_INT;) {
        const size_t row = row_of(paths, head, step);
        if (mf_groups_add(&self->rows, MF_KEY((int64_t)row)) < self->steps.count)
            break;
        *MF_PUSH(paths->ctx, &self->steps) = (placed_step){row, head};
        step = paths->steps.next[row];
    }
}

static int64_t step_node(const builder *self, uint32_t head, int64_t step)
{
    return mf_groups_find(&self->rows, MF_KEY((int64_t)row_of(self->paths, head, step)));
}

static int64_t start_node(const builder *self, uint32_t head)
{
    return (int64_t)self->steps.count +
           mf_groups_find(&self->ranks, &self->paths->heads.ranks[head]);
}

/* A core needs only some of the tokens that a rank sends, so it may finish while that is under way.
 */
static bool is_under_way(const joiner *paths, uint32_t release, int64_t end_ns)
{
    const int64_t sending = paths->heads.steps[release];
    return sending != MF_NULL_INT &&
           mf_add_ns(paths->steps.start_ns[row_of(paths, release, sending)],
                     paths->shift_ns[release]) < end_ns;
}

static void await_releases(builder *self, const placed_step *step, int64_t end_ns)
{
    const joiner *paths = self->paths;
    const uint32_t bucket =
        releases_for(paths, paths->launch_of_head[step->head], paths->steps.phases[step->row],
                     paths->steps.seqs[step->row], paths->steps.remote[step->row]);
    const size_t first = self->pending.count;
    for (size_t i = 0; bucket != MF_NO_GROUP && i < mf_bucket_size(&paths->releases, bucket); i++) {
        const uint32_t head = mf_bucket(&paths->releases, bucket)[i];
        const int64_t time_ns = head_time_ns(paths, head);
        const int64_t last_step = paths->heads.steps[head];
        if (time_ns > mf_add_ns(end_ns, paths->slack_ns) && !is_under_way(paths, head, end_ns))
            continue;
        const wait release = {last_step == MF_NULL_INT ? start_node(self, head)
                                                       : step_node(self, head, last_step),
                              MF_MIN(time_ns, end_ns)};
        if (self->pending.count < first + KEPT_RELEASES) {
            *MF_PUSH(paths->ctx, &self->pending) = release;
            continue;
        }
        wait *earliest = &self->pending.items[first];
        for (wait *other = earliest; other < self->pending.items + self->pending.count; other++)
            earliest = other->end_ns < earliest->end_ns ? other : earliest;
        *earliest = release.end_ns > earliest->end_ns ? release : *earliest;
    }
}

/* Its waits are the pending ones. `step` is NULL for a rank's start. */
static void add_node(builder *self, uint32_t head, const placed_step *step, mf_str phase,
                     bool is_work, int64_t end_ns)
{
    const joiner *paths = self->paths;
    mf_context *ctx = paths->ctx;
    int64_t ready_ns = -INT64_MAX;
    for (size_t i = 0; i < self->pending.count; i++)
        ready_ns = MF_MAX(ready_ns, self->pending.items[i].end_ns);
    for (size_t i = 0; i < self->pending.count; i++)
        MF_APPEND(ctx, self->waits, mf_cell_int(self->pending.items[i].node),
                  mf_cell_int(mf_length_ns(self->pending.items[i].end_ns, ready_ns)));
    MF_APPEND(ctx, self->nodes, mf_cell_int(paths->launch_of_head[head]),
              mf_cell_int(paths->heads.ranks[head]),
              mf_cell_str(step ? paths->steps.groups[step->row] : MF_NULL_STR),
              mf_cell_int(step ? paths->steps.core_ids[step->row] : MF_NULL_INT),
              mf_cell_str(phase), mf_cell_int(phase ? paths->steps.seqs[step->row] : MF_NULL_INT),
              mf_cell_int(is_work ? MF_MAX(mf_length_ns(ready_ns, end_ns), 0) : 0),
              mf_cell_int(end_ns), mf_cell_count(self->pending.count));
    self->pending.count = 0;
}

/* When its core would be ready if it had never waited. */
static int64_t unhindered_ns(const joiner *paths, const placed_step *step)
{
    return MF_MIN(mf_add_ns(paths->start_ns[step->head], paths->steps.worked_ns[step->row]),
                  mf_add_ns(paths->steps.start_ns[step->row], paths->shift_ns[step->head]));
}

static void add_steps(builder *self)
{
    const joiner *paths = self->paths;
    const step_columns *steps = &paths->steps;
    int64_t work_node = (int64_t)(self->steps.count + self->rank_heads.count);
    for (size_t i = 0; i < self->steps.count; i++) {
        const placed_step *step = &self->steps.items[i];
        const int64_t before = steps->next[step->row];
        const int64_t end_ns = mf_add_ns(steps->end_ns[step->row], paths->shift_ns[step->head]);
        *MF_PUSH(paths->ctx, &self->pending) =
            (wait){before == MF_NULL_INT ? start_node(self, step->head)
                                         : step_node(self, step->head, before),
                   mf_add_ns(steps->start_ns[step->row], paths->shift_ns[step->head])};
        if (steps->worked_ns[step->row] != MF_NULL_INT)
            *MF_PUSH(paths->ctx, &self->pending) = (wait){work_node++, unhindered_ns(paths, step)};
        if (steps->remote[step->row] != REMOTE_NONE)
            await_releases(self, step, end_ns);
        add_node(self, step->head, step, steps->phases[step->row],
                 steps->phases[step->row] && steps->roles[step->row] != MF_ROLE_WAIT, end_ns);
    }
}

void write_graph(const joiner *paths, const uint32_t *heads, size_t head_count)
{
    mf_context *ctx = paths->ctx;
    builder self = {.paths = paths,
                    .nodes = mf_table_create(ctx, &nodes_table),
                    .waits = mf_table_create(ctx, &waits_table),
                    .rows = mf_groups_create(ctx, 1),
                    .ranks = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < head_count; i++) {
        if (paths->heads.kinds[heads[i]] != HEAD_WAIT)
            collect_steps(&self, heads[i]);
    }
    add_steps(&self);
    for (size_t i = 0; i < self.rank_heads.count; i++) {
        const uint32_t head = self.rank_heads.items[i];
        add_node(&self, head, NULL, MF_NULL_STR, false, paths->start_ns[head]);
    }
    for (size_t i = 0; i < self.steps.count; i++) {
        const placed_step *step = &self.steps.items[i];
        if (paths->steps.worked_ns[step->row] == MF_NULL_INT)
            continue;
        *MF_PUSH(ctx, &self.pending) =
            (wait){start_node(&self, step->head), paths->start_ns[step->head]};
        add_node(&self, step->head, step, MF_NULL_STR, true, unhindered_ns(paths, step));
    }
    mf_groups_release(&self.rows);
    mf_free(ctx, self.steps.items);
}
