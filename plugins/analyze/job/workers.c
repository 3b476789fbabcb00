/* Decides whose each capture is: a rank's first, another file of it, a later cycle, or a double. */
#include "job.h"

#include <inttypes.h>
#include <moeflow/sdk/timeline/selection.h>

#define MAX_LISTED_DUPLICATES 4

/* Steps that know nothing but communication yield to any others, and are no second account. */
#define HAS_WEAK_STEPS MF_CAPTURE_ONLY_EXCHANGES

typedef struct cycle {
    uint32_t first; /* the capture that says most */
    uint32_t contents;
    uint32_t number;
} cycle;

typedef MF_VECTOR(cycle) cycles;

typedef struct joiner {
    job *job;
    indexes own;                /* the captures with the job's label */
    MF_VECTOR(cycles) cycles;   /* by worker */
    uint32_t *cycle_of_capture; /* a place among its worker's */
} joiner;

static int compare_hosts(const void *user, uint32_t a, uint32_t b)
{
    const job *self = user;
    return mf_compare_natural(mf_text(self->ctx, self->records[a].host),
                              mf_text(self->ctx, self->records[b].host));
}

static bool differ(mf_str a, mf_str b)
{
    return a != MF_NULL_STR && b != MF_NULL_STR && a != b;
}

static bool has_marks(const mf_capture_record *self)
{
    return self->first_step != MF_NULL_INT && !(self->flags & MF_CAPTURE_INFERRED_STEPS);
}

/* By the marked steps, else by the time. */
static bool overlap(const mf_capture_record *a, const mf_capture_record *b)
{
    if (has_marks(a) && has_marks(b))
        return a->first_step <= b->last_step && b->first_step <= a->last_step;
    return a->start_ns < b->end_ns && b->start_ns < a->end_ns;
}

/* Whether one process may have recorded both, one after the other. */
static bool are_cycles(const mf_capture_record *a, const mf_capture_record *b)
{
    const bool has_times = a->start_ns != MF_NULL_INT && b->start_ns != MF_NULL_INT;
    const bool are_marked = has_marks(a) && has_marks(b);
    if (differ(a->host, b->host) || differ(a->process, b->process) || overlap(a, b) ||
        (a->flags | b->flags) & MF_CAPTURE_IS_SUMMARY ||
        (a->start_ns < b->end_ns && b->start_ns < a->end_ns))
        return false;
    if (are_marked && has_times)
        return (a->first_step < b->first_step) == (a->start_ns < b->start_ns);
    return (are_marked || has_times) && a->process != MF_NULL_STR && a->process == b->process;
}

/* Captures that name no rank keep their proposals unless two devices would share a number. */
static void number_unnamed(joiner *self)
{
    job *owner = self->job;
    mf_context *ctx = owner->ctx;
    mf_groups taken = mf_groups_create(ctx, 1);
    indexes unnamed = {0};
    int64_t first_free = 0;
    for (size_t i = 0; i < self->own.count; i++) {
        const mf_capture_record *next = &owner->records[self->own.items[i]];
        if (!(next->flags & MF_CAPTURE_NAMES_RANK)) {
            *MF_PUSH(ctx, &unnamed) = self->own.items[i];
        } else if (!(next->flags & MF_CAPTURE_IS_SUMMARY)) {
            mf_groups_add(&taken, MF_KEY(next->rank));
            first_free = MF_MAX(first_free, mf_add_ns(next->rank, 1));
        }
    }
    mf_sort_rows(ctx, unnamed.items, unnamed.count, compare_hosts, owner);
    mf_groups devices = mf_groups_create(ctx, 2), processes = mf_groups_create(ctx, 3);
    indexes firsts = {0}; /* by process; its later cycles take their number */
    uint32_t *device_of = MF_NEW(ctx, uint32_t, unnamed.count);
    mf_ranks chosen = {0};
    bool collides = false;
    for (size_t i = 0; i < unnamed.count; i++) {
        const mf_capture_record *next = &owner->records[unnamed.items[i]];
        const uint32_t process =
            mf_groups_add(&processes, MF_KEY(next->host, next->process, next->device));
        if (process >= firsts.count)
            *MF_PUSH(ctx, &firsts) = unnamed.items[i];
        const bool goes_on =
            next->host && next->process && are_cycles(&owner->records[firsts.items[process]], next);
        const uint32_t first = goes_on ? firsts.items[process] : unnamed.items[i];
        const size_t source = owner->model.captures.items[first].source;
        const mf_str root = owner->records[first].root;
        const int64_t profile = root ? root : -1 - (int64_t)source;
        device_of[i] = mf_groups_add(&devices, MF_KEY(profile, next->device));
        if (device_of[i] < chosen.count)
            continue;
        const size_t taken_count = taken.count;
        collides |= mf_groups_add(&taken, MF_KEY(next->rank)) < taken_count;
        collides |= next->rank == MF_NULL_INT;
        *MF_PUSH(ctx, &chosen) = next->rank;
    }
    for (size_t i = 0; i < unnamed.count; i++)
        owner->records[unnamed.items[i]].rank =
            collides ? mf_add_ns(first_free, device_of[i]) : chosen.items[device_of[i]];
    owner->numbered_count = devices.count;
}

/* A rank's own profile comes before a cluster's table, and a timeline before its results. */
static int compare_claims(const void *user, uint32_t a, uint32_t b)
{
    const mf_capture_record *x = &((const mf_capture_record *)user)[a];
    const mf_capture_record *y = &((const mf_capture_record *)user)[b];
    if (x->rank != y->rank)
        return MF_COMPARE(x->rank, y->rank);
    if ((x->flags ^ y->flags) & MF_CAPTURE_IS_SUMMARY)
        return x->flags & MF_CAPTURE_IS_SUMMARY ? 1 : -1;
    return MF_COMPARE(y->flags & MF_CAPTURE_HAS_KERNELS, x->flags & MF_CAPTURE_HAS_KERNELS);
}

static uint32_t contents_of(const mf_capture_record *self)
{
    const uint32_t flags = (uint32_t)self->flags;
    const uint32_t steps = flags & HAS_WEAK_STEPS ? HAS_WEAK_STEPS : MF_CAPTURE_HAS_STEPS;
    return (flags & (MF_CAPTURE_HAS_CALLS | MF_CAPTURE_HAS_LINKS)) |
           (flags & MF_CAPTURE_HAS_STEPS ? steps : 0);
}

/* The files of one profile, given one by one, make one cycle. NULL for a duplicate. */
static cycle *cycle_for(const job *owner, cycles *known, uint32_t index)
{
    const mf_capture_record *next = &owner->records[index];
    cycle *completed = NULL;
    bool is_new = true;
    for (cycle *at = known->items; at < known->items + known->count; at++) {
        const mf_capture_record *first = &owner->records[at->first];
        if (next->root && next->root == first->root)
            return at;
        if (are_cycles(first, next))
            continue;
        is_new = false;
        if (!completed && ((next->flags ^ first->flags) & MF_CAPTURE_IS_SUMMARY ||
                           !(at->contents & contents_of(next))))
            completed = at;
    }
    if (!is_new)
        return completed;
    cycle *added = MF_PUSH(owner->ctx, known);
    added->first = index;
    return added;
}

static void learn(int64_t *fact, int64_t value)
{
    if (*fact == MF_NULL_INT)
        *fact = value;
}

static void take_capture(joiner *self, uint32_t index)
{
    mf_job *model = &self->job->model;
    const mf_capture_record *record = &self->job->records[index];
    mf_job_capture *capture = &model->captures.items[index];
    mf_worker *worker = &model->workers.items[model->workers.count - 1];
    cycles *known = &self->cycles.items[model->workers.count - 1];
    cycle *own = cycle_for(self->job, known, index);
    if (!own) {
        capture->flags |= MF_CAPTURE_IS_DUPLICATE;
        model->has_duplicates = true;
        return;
    }
    const uint32_t gives = contents_of(record) & ~own->contents;
    own->contents |= gives;
    capture->worker = (uint32_t)model->workers.count - 1;
    capture->flags |=
        (gives & (MF_CAPTURE_HAS_STEPS | HAS_WEAK_STEPS) ? MF_CAPTURE_GIVES_STEPS : 0) |
        (gives & MF_CAPTURE_HAS_CALLS ? MF_CAPTURE_GIVES_CALLS : 0) |
        (gives & MF_CAPTURE_HAS_LINKS ? MF_CAPTURE_GIVES_LINKS : 0);
    self->cycle_of_capture[index] = (uint32_t)(own - known->items);
    learn(&worker->device, record->device);
    learn(&worker->stage, record->stage);
    learn(&worker->dp_index, record->dp_index);
    learn(&worker->tp_index, record->tp_index);
    model->world_size = MF_MAX(model->world_size, record->world_size);
}

typedef struct cycle_order {
    const mf_capture_record *records;
    const cycle *cycles;
} cycle_order;

static int compare_cycles(const void *user, uint32_t a, uint32_t b)
{
    const cycle_order *self = user;
    const mf_capture_record *x = &self->records[self->cycles[a].first];
    const mf_capture_record *y = &self->records[self->cycles[b].first];
    return has_marks(x) && has_marks(y) ? MF_COMPARE(x->first_step, y->first_step)
                                        : MF_COMPARE(x->start_ns, y->start_ns);
}

static uint32_t *order_of(const job *owner, const cycles *own)
{
    uint32_t *order = mf_row_numbers(owner->ctx, own->count);
    mf_sort_rows(owner->ctx, order, own->count, compare_cycles,
                 &(cycle_order){owner->records, own->items});
    return order;
}

/* The worker with the most cycles numbers them. Another's take the numbers of those they overlap.
 */
static void number_cycles(joiner *self)
{
    job *owner = self->job;
    const cycles *most = self->cycles.items;
    for (size_t i = 1; i < self->cycles.count; i++)
        most = self->cycles.items[i].count > most->count ? &self->cycles.items[i] : most;
    const uint32_t *model_order = order_of(owner, most);
    owner->model.cycle_count = (uint32_t)most->count;
    for (size_t worker = 0; worker < self->cycles.count; worker++) {
        const cycles *own = &self->cycles.items[worker];
        uint32_t *order = order_of(owner, own);
        for (uint32_t i = 0, lowest = 0; i < own->count; i++) {
            cycle *at = &own->items[order[i]];
            at->number = lowest;
            for (uint32_t number = (uint32_t)(most->count - own->count) + i; number > lowest;
                 number--) {
                if (overlap(&owner->records[at->first],
                            &owner->records[most->items[model_order[number]].first]))
                    at->number = number;
            }
            lowest = at->number + 1;
        }
        owner->model.workers.items[worker].capture = own->items[order[0]].first;
        mf_free(owner->ctx, order);
    }
}

/* Steps that nothing marks are counted from 0 in each capture, and so go on from the cycle before.
 */
static void settle_captures(joiner *self)
{
    job *owner = self->job;
    mf_job *model = &owner->model;
    int64_t *offsets = MF_NEW(owner->ctx, int64_t, model->cycle_count + 1);
    for (size_t i = 0; i < model->captures.count; i++) {
        mf_job_capture *at = &model->captures.items[i];
        if (at->worker == MF_NO_GROUP)
            continue;
        const cycle *own = &self->cycles.items[at->worker].items[self->cycle_of_capture[i]];
        at->cycle = own->number;
        if (at->flags & HAS_WEAK_STEPS && own->contents & MF_CAPTURE_HAS_STEPS)
            at->flags &= ~(uint32_t)MF_CAPTURE_GIVES_STEPS;
        at->flags |= owner->records[i].last_step == MF_NULL_INT ? MF_CAPTURE_IS_ONE_STEP : 0;
        offsets[at->cycle + 1] =
            MF_MAX(offsets[at->cycle + 1], mf_add_ns(MF_MAX(owner->records[i].last_step, 0), 1));
    }
    for (size_t i = 1; i < model->cycle_count; i++)
        offsets[i] = mf_add_ns(offsets[i], offsets[i - 1]);
    for (size_t i = 0; i < model->captures.count; i++) {
        mf_job_capture *at = &model->captures.items[i];
        at->step_offset = has_marks(&owner->records[i]) ? 0 : offsets[at->cycle];
    }
}

static void list_series(job *self)
{
    for (uint32_t i = 0; i < self->model.series.count; i++) {
        mf_series *next = &self->model.series.items[i];
        const mf_job_capture *capture = &self->model.captures.items[next->capture];
        if (!(capture->flags & MF_CAPTURE_GIVES_CALLS))
            continue;
        next->worker = capture->worker;
        *MF_PUSH(self->ctx, &self->series) = (series){.index = i,
                                                      .worker = next->worker,
                                                      .capture = next->capture,
                                                      .first_call = (size_t)next->first_call,
                                                      .count = next->call_count,
                                                      .channel = next->channel,
                                                      .flags = next->flags,
                                                      .cohort = MF_NO_GROUP,
                                                      .longest = MF_NO_GROUP};
    }
}

static const char *path_of(const job *self, uint32_t capture)
{
    return self->ctx->sources[self->model.captures.items[capture].source]->path;
}

/* One finding for all, since a second capture of a job doubles every rank. The ranks ascend. */
static void report_duplicates(const job *self, const indexes *captures)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "data.duplicate_rank", MF_HIGH);
    mf_ranks ranks = {0};
    for (const uint32_t *at = captures->items; at < captures->items + captures->count; at++) {
        if (!(self->model.captures.items[*at].flags & MF_CAPTURE_IS_DUPLICATE))
            continue;
        const int64_t rank = *MF_PUSH(ctx, &ranks) = self->records[*at].rank;
        const char *path = path_of(self, *at);
        const char *used = path_of(
            self, self->model.workers.items[mf_job_find_worker(&self->model, rank)].capture);
        mf_warn(ctx,
                "rank %" PRId64 " is in both %s and %s; the second is left out of the comparison",
                rank, used, path);
        if (ranks.count <= MAX_LISTED_DUPLICATES)
            mf_finding_evidence(&finding, "sources",
                                mf_tr(ctx, "Rank %lld is taken from %s, and not from %s.",
                                      (long long)rank, used, path));
        if (ranks.count > 1)
            continue;
        mf_finding_subject_int(&finding, "rank", rank);
        mf_finding_subject_text(&finding, "path", path);
        finding.title = mf_tr(ctx, "Duplicate rank %lld: %s is left out of the comparison of ranks",
                              (long long)rank, path);
    }
    if (ranks.count > 1)
        finding.title =
            mf_tr(ctx, "Duplicate rank(s) %s: %zu sources are left out of the comparison of ranks",
                  mf_ranks_text(ctx, &ranks), ranks.count);
    finding.advice = mf_tr(ctx, "Give one capture of one job at a time.");
    mf_finding_add(ctx, &finding);
}

void join_captures(job *self)
{
    mf_context *ctx = self->ctx;
    mf_job *model = &self->model;
    const mf_table *table = mf_table_get(ctx, mf_job_captures_table.name);
    joiner state = {.job = self, .cycle_of_capture = MF_NEW(ctx, uint32_t, table->row_count)};
    self->records = MF_NEW(ctx, mf_capture_record, table->row_count);
    for (uint32_t i = 0; i < model->captures.count; i++) {
        self->records[i] = mf_capture_record_at(ctx, table, i);
        if (mf_intern(ctx, ctx->sources[model->captures.items[i].source]->label) == model->label)
            *MF_PUSH(ctx, &state.own) = i;
    }
    number_unnamed(&state);
    mf_sort_rows(ctx, state.own.items, state.own.count, compare_claims, self->records);
    const mf_selection selection = mf_selection_get(ctx);
    for (size_t i = 0; i < state.own.count; i++) {
        const mf_capture_record *next = &self->records[state.own.items[i]];
        if (contents_of(next) == 0 && !mf_selection_narrows(&selection))
            *MF_PUSH(ctx, &self->empty_captures) = state.own.items[i];
        if (contents_of(next) == 0 || !mf_selects_rank(&selection, next->rank))
            continue;
        if (model->workers.count == 0 ||
            rank_of(self, (uint32_t)model->workers.count - 1) != next->rank) {
            *MF_PUSH(ctx, &model->workers) =
                (mf_worker){next->rank,  next->flags & MF_CAPTURE_NAMES_RANK,
                            next->host,  MF_NULL_INT,
                            MF_NULL_INT, 0,
                            MF_NULL_INT, MF_NULL_INT};
            (void)MF_PUSH(ctx, &state.cycles);
        }
        take_capture(&state, state.own.items[i]);
    }
    if (state.cycles.count == 0)
        return;
    number_cycles(&state);
    settle_captures(&state);
    list_series(self);
    if (model->has_duplicates && self->reports)
        report_duplicates(self, &state.own);
}

/* A group with more members than there are ranks shows that some are missing, too. */
void find_world_size(job *self)
{
    mf_job *model = &self->model;
    const mf_job_groups groups = mf_job_read_groups(model);
    int64_t count = MF_MAX(model->world_size, (int64_t)model->workers.count);
    for (const mf_job_group *at = groups.items; at < groups.items + groups.count; at++) {
        for (size_t i = 0; i < at->ranks.count; i++)
            count = MF_MAX(count, mf_add_ns(at->ranks.items[i], 1));
        mf_free(self->ctx, at->ranks.items);
    }
    for (size_t i = 0; i < model->workers.count; i++) {
        if (model->workers.items[i].names_rank)
            count = MF_MAX(count, mf_add_ns(model->workers.items[i].rank, 1));
    }
    model->world_size = count;
    model->has_missing_ranks = count > (int64_t)model->workers.count;
}
