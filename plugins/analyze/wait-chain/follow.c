/* Source stage: follows waits back to the work that released them, within each rank. */
#include "chain.h"
#include "rank_view.h"

#include <moeflow/sdk/draft/search.h>

#define NO_STEP MF_NULL_INT
/* Waits that seem to release each other end a path's jumps after this many. */
#define MAX_STALLS 4

typedef struct follower {
    rank_view view;
    mf_table *steps, *heads;
    mf_groups visited; /* the piece and the time; paths share their common past */
    size_t first_step;
    int64_t *worked_ns; /* by piece: what its core did before it, waiting aside */
} follower;

/* The last piece of the core that starts before `time_ns`, or SIZE_MAX. */
static size_t piece_before(const rank_view *view, uint32_t core, int64_t time_ns)
{
    const size_t first = view->first_piece[core];
    const size_t count = MF_COUNT_ITEMS_BELOW(
        view->pieces.items + first, view->first_piece[core + 1] - first, start_ns, time_ns);
    return count > 0 ? first + count - 1 : SIZE_MAX;
}

/* With `span` MF_NO_SPAN, the step is time between spans. */
static void add_step(follower *self, uint32_t core, uint32_t span, mf_interval time)
{
    const rank_view *view = &self->view;
    const mf_core_run *run = &view->rank->cores[core];
    mf_phase phase = {MF_NULL_STR, MF_NULL_STR, MF_ROLE_CONTAINER};
    remote_wait remote = REMOTE_NONE;
    if (span != MF_NO_SPAN) {
        const wait_rule *rule = &view->rules[view->phased->phase_of_span[span]];
        phase = view->phased->phases.items[view->phased->phase_of_span[span]];
        if (rule->is_releaser && rule->scope == SCOPE_ALL_RANKS &&
            mf_length_ns(time.start_ns, time.end_ns) > rule->above_ns)
            remote = rule->has_same_seq ? REMOTE_SAME_SEQ : REMOTE_ANY_SEQ;
    }
    MF_APPEND(view->ctx, self->steps, mf_cell_int(NO_STEP), mf_cell_int(time.start_ns),
              mf_cell_int(time.end_ns), mf_cell_str(run->group), mf_cell_int(run->core_id),
              mf_cell_str(phase.name), mf_cell_str(phase.category), mf_cell_int(phase.role),
              mf_cell_int(span == MF_NO_SPAN ? MF_NULL_INT : seq_of(view, span)),
              mf_cell_int(remote));
}

/* Whether another core held up the piece, or the gap before it. */
static bool find_blocker(const rank_view *view, uint32_t core, size_t index, int64_t time_ns,
                         release *blocker)
{
    const mf_piece *piece = &view->pieces.items[index];
    const int64_t free_ns = index > view->first_piece[core] ? piece[-1].end_ns : -INT64_MAX;
    const wait_rule *rule = &view->rules[view->phased->phase_of_span[piece->span]];
    return mf_length_ns(piece->start_ns, piece->end_ns) > rule->above_ns &&
           find_release(view, core, piece->span, time_ns, blocker) && blocker->core != core &&
           blocker->time_ns > free_ns;
}

/* Adds the step that ends at `*time_ns`, and moves to where it began. */
static void step_back(follower *self, size_t index, uint32_t *core, int64_t *time_ns, int *stalls)
{
    const mf_piece *piece = &self->view.pieces.items[index];
    release blocker = {0};
    if (piece->end_ns < *time_ns) {
        add_step(self, *core, MF_NO_SPAN, (mf_interval){piece->end_ns, *time_ns});
        *time_ns = piece->end_ns;
    } else if (*stalls < MAX_STALLS &&
               find_blocker(&self->view, *core, index, *time_ns, &blocker)) {
        const int64_t start_ns = MF_MAX(MF_MIN(blocker.time_ns, *time_ns - 1), piece->start_ns);
        add_step(self, *core, piece->span, (mf_interval){start_ns, *time_ns});
        mf_column_find(self->steps, "worked_ns")->ints[self->steps->row_count - 1] =
            self->worked_ns[index];
        *stalls = start_ns == *time_ns - 1 ? *stalls + 1 : 0;
        *core = blocker.core;
        *time_ns = start_ns;
    } else {
        add_step(self, *core, piece->span, (mf_interval){piece->start_ns, *time_ns});
        *stalls = 0;
        *time_ns = piece->start_ns;
    }
}

/* Returns the path's first step, which is its latest in time. */
static int64_t follow(follower *self, uint32_t core, int64_t time_ns)
{
    int64_t head = NO_STEP;
    int64_t later = NO_STEP;
    int stalls = 0;
    for (size_t piece; (piece = piece_before(&self->view, core, time_ns)) != SIZE_MAX;) {
        const size_t step =
            self->first_step + mf_groups_add(&self->visited, MF_KEY((int64_t)piece, time_ns));
        *(later == NO_STEP ? &head : &self->steps->columns[0].ints[later]) = (int64_t)step;
        if (step < self->steps->row_count)
            break;
        step_back(self, piece, &core, &time_ns, &stalls);
        later = (int64_t)step;
    }
    return head;
}

/* One phase's waiting on one rank. */
typedef struct wait_total {
    int64_t sum_ns, core_count;
    uint32_t last_core, longest_core;
    mf_interval longest;
} wait_total;

typedef struct head {
    head_kind kind;
    mf_str phase;
    int64_t seq, mean_ns, core_count;
    uint32_t core;
    mf_interval time;
} head;

static void add_head(follower *self, const head *added)
{
    const mf_rank_run *rank = self->view.rank;
    const int64_t step = follow(self, added->core, added->time.end_ns);
    MF_APPEND(self->view.ctx, self->heads, mf_cell_int(rank->launch_id), mf_cell_int(rank->rank),
              mf_cell_int(added->kind), mf_cell_int(step), mf_cell_int(added->time.start_ns),
              mf_cell_int(added->time.end_ns), mf_cell_str(added->phase), mf_cell_int(added->seq),
              mf_cell_int(added->mean_ns), mf_cell_int(added->core_count));
}

static void add_heads(follower *self, const wait_total *totals)
{
    const rank_view *view = &self->view;
    const mf_phase *phases = view->phased->phases.items;
    head end = {HEAD_END, .time = {0, -INT64_MAX}};
    for (uint32_t core = 0; core < view->rank->core_count; core++) {
        const size_t last = piece_before(view, core, INT64_MAX);
        if (last != SIZE_MAX && view->pieces.items[last].end_ns > end.time.end_ns) {
            end.core = core;
            end.time.end_ns = view->pieces.items[last].end_ns;
        }
    }
    add_head(self, &end);
    for (size_t i = 0; i < view->releases_by_key.count; i++) {
        const int64_t *key = mf_groups_key(&view->release_keys, i);
        const uint32_t *members = mf_bucket(&view->releases_by_key, i);
        const release *last =
            &view->releases.items[members[mf_bucket_size(&view->releases_by_key, i) - 1]];
        if (view->rules[key[0]].scope == SCOPE_ALL_RANKS)
            add_head(self, &(head){HEAD_RELEASE, phases[key[0]].name, key[2], .core = last->core,
                                   .time = {last->time_ns, last->time_ns}});
    }
    for (size_t phase = 0; phase < view->phased->phases.count; phase++) {
        const wait_total *total = &totals[phase];
        if (total->sum_ns > 0)
            add_head(self, &(head){HEAD_WAIT, phases[phase].name, MF_NULL_INT,
                                   total->sum_ns / total->core_count, total->core_count,
                                   total->longest_core, total->longest});
    }
}

/* The part of a piece that is waiting. Work with a labelled wait inside has no other. */
static mf_interval waiting_in(const rank_view *view, uint32_t core, const mf_piece *piece,
                              bool has_labelled_wait)
{
    const mf_phased *phased = view->phased;
    const uint32_t phase = phased->phase_of_span[piece->span];
    const mf_role role = phased->phases.items[phase].role;
    const wait_rule *rule = &view->rules[phase];
    mf_interval waiting = {piece->start_ns, piece->end_ns};
    if (role == MF_ROLE_WAIT)
        return waiting;
    const int64_t end_ns = role == MF_ROLE_CONTAINER
                               ? piece->end_ns
                               : mf_add_ns(phased->end_ns[piece->span],
                                           view->offsets_ns[view->rank->cores[core].core]);
    release found = {.time_ns = piece->start_ns};
    const bool may_wait = rule->is_releaser && !(role == MF_ROLE_WORK && has_labelled_wait) &&
                          mf_length_ns(piece->start_ns, piece->end_ns) > rule->above_ns;
    /* A mixed span that ends before any release only polled, and found nothing to do. */
    if (may_wait && !find_release(view, core, piece->span, end_ns, &found) &&
        role == MF_ROLE_MIXED && has_releases(view, core, piece->span))
        return waiting;
    waiting.end_ns = MF_MAX(MF_MIN(found.time_ns, piece->end_ns), piece->start_ns);
    return waiting;
}

static void count_wait(wait_total *total, uint32_t core, mf_interval waiting)
{
    const int64_t length_ns = mf_length_ns(waiting.start_ns, waiting.end_ns);
    total->core_count += total->core_count == 0 || total->last_core != core;
    total->last_core = core;
    total->sum_ns = mf_add_ns(total->sum_ns, length_ns);
    if (length_ns > mf_length_ns(total->longest.start_ns, total->longest.end_ns)) {
        total->longest = waiting;
        total->longest_core = core;
    }
}

static wait_total *measure_waits(const rank_view *view, const bool *has_labelled_wait,
                                 int64_t *waited_ns, int64_t *worked_ns)
{
    const mf_phased *phased = view->phased;
    wait_total *totals = MF_NEW(view->ctx, wait_total, phased->phases.count);
    for (uint32_t core = 0; core < view->rank->core_count; core++) {
        int64_t work_ns = 0;
        for (size_t i = view->first_piece[core]; i < view->first_piece[core + 1]; i++) {
            const mf_piece *piece = &view->pieces.items[i];
            const uint32_t phase = phased->phase_of_span[piece->span];
            const mf_role role = phased->phases.items[phase].role;
            const wait_rule *rule = &view->rules[phase];
            worked_ns[i] = work_ns;
            if (!rule->is_releaser && role != MF_ROLE_WAIT) {
                if (role != MF_ROLE_MIXED)
                    work_ns = mf_add_ns(work_ns, mf_length_ns(piece->start_ns, piece->end_ns));
                continue;
            }
            /* How much of a mixed phase waits for other ranks is unknown here. */
            if (role != MF_ROLE_WAIT && rule->scope == SCOPE_ALL_RANKS) {
                count_wait(&totals[phase], core, (mf_interval){piece->start_ns, piece->end_ns});
                continue;
            }
            const mf_interval waiting = waiting_in(view, core, piece, has_labelled_wait[phase]);
            count_wait(&totals[phase], core, waiting);
            work_ns = mf_add_ns(work_ns, mf_length_ns(waiting.end_ns, piece->end_ns));
            waited_ns[piece->span] = mf_add_ns(MF_MAX(waited_ns[piece->span], 0),
                                               mf_length_ns(waiting.start_ns, waiting.end_ns));
        }
    }
    return totals;
}

/* For each phase, whether the trace has a wait that the profile nests in it. */
static bool *find_labelled_waits(mf_context *ctx, const mf_phased *phased)
{
    const mf_node *nesting = mf_node_get(phased->profile, "nesting");
    bool *has_wait = MF_NEW(ctx, bool, phased->phases.count);
    for (size_t i = 0; i < mf_node_count(nesting); i++) {
        const uint32_t parent = mf_phased_find(ctx, phased, nesting->items[i].key);
        const bool *is_child = mf_phased_match(ctx, phased, &nesting->items[i]);
        for (size_t child = 0; parent != MF_NO_GROUP && child < phased->phases.count; child++)
            has_wait[parent] |= is_child[child] && phased->phases.items[child].role == MF_ROLE_WAIT;
    }
    return has_wait;
}

mf_status follow_ranks(mf_context *ctx)
{
    mf_core_runs runs;
    MF_TRY(mf_core_runs_read(ctx, &runs));
    follower self = {.steps = mf_table_create(ctx, &steps_table),
                     .heads = mf_table_create(ctx, &heads_table)};
    MF_TRY(rank_view_create(ctx, &runs.phased, &self.view));
    const bool *has_labelled_wait = find_labelled_waits(ctx, &runs.phased);
    int64_t *waited_ns = mf_table_create(ctx, &span_waits)->columns[0].ints;
    const bool is_all_warmup = runs.ranks.items[runs.ranks.count - 1].is_warmup;
    size_t launch_count = 0;
    for (size_t i = 0; i < runs.ranks.count; i++) {
        const mf_rank_run *rank = &runs.ranks.items[i];
        const bool is_measured = !rank->is_warmup || is_all_warmup;
        launch_count += is_measured && (i == 0 || rank[-1].launch_id != rank->launch_id);
        rank_view_load(&self.view, rank);
        self.worked_ns = mf_realloc(ctx, self.worked_ns, self.view.pieces.count, sizeof(int64_t));
        wait_total *totals =
            measure_waits(&self.view, has_labelled_wait, waited_ns, self.worked_ns);
        if (is_measured && launch_count <= MAX_FOLLOWED_LAUNCHES) {
            self.visited = mf_groups_create(ctx, 2);
            self.first_step = self.steps->row_count;
            add_heads(&self, totals);
            mf_groups_release(&self.visited);
        }
        mf_free(ctx, totals);
        rank_view_unload(&self.view);
    }
    return MF_OK;
}
