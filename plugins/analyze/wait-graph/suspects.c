#include "suspects.h"
#include "core_loads.h"

#include <math.h>
#include <string.h>

/* A rank has a cause of its own when it spends this many times its peers' time on it. */
#define MIN_EXCESS 1.5
/* Ranks take turns when the path holds this many times what any one of them spends. */
#define MIN_TURNS 1.4
#define MIN_TURN_SHARE 0.2
enum { MIN_TURN_COUNT = 3 };

suspect_list list_suspects(const judge *self, bool (*by_detail)(const judge *self, mf_str cause_id))
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    mf_groups keys = mf_groups_create(ctx, 2);
    suspect_list found = {0};
    for (uint32_t label = 0; label < job->entries.count; label++) {
        const entry *of = &job->entries.items[label];
        if (of->worker == NONE)
            continue;
        const mf_str detail = by_detail(self, of->cause) ? of->detail : MF_NULL_STR;
        const uint32_t place = mf_groups_add(&keys, MF_KEY(of->cause, detail));
        if (place >= found.count)
            *MF_PUSH(ctx, &found) = (suspect){cause_find(ctx, &job->causes, of->cause), detail};
        *MF_PUSH(ctx, &found.items[place].labels) = label;
        found.items[place].path_ns = mf_add_ns(found.items[place].path_ns, of->path_ns);
        found.items[place].most_ns = MF_MAX(found.items[place].most_ns, of->total_ns);
    }
    int64_t *order_keys = MF_NEW(ctx, int64_t, found.count);
    for (size_t i = 0; i < found.count; i++)
        order_keys[i] = -mf_add_ns(found.items[i].path_ns, found.items[i].most_ns / 2);
    uint32_t *order = mf_row_numbers(ctx, found.count);
    mf_sort_rows_by_key(ctx, order, found.count, order_keys);
    suspect_list sorted = {0};
    for (size_t i = 0; i < found.count; i++)
        *MF_PUSH(ctx, &sorted) = found.items[order[i]];
    mf_groups_release(&keys);
    return sorted;
}

typedef struct shares {
    int64_t *path_ns, *own_ns; /* by worker; the first is negated, to sort by */
    uint32_t *order;
    size_t count;
} shares;

static shares shares_of(const judge *self, const suspect *of)
{
    const size_t count = self->graph->job.workers.count;
    const shares made = {MF_NEW(self->ctx, int64_t, count), MF_NEW(self->ctx, int64_t, count),
                         mf_row_numbers(self->ctx, count), count};
    for (size_t i = 0; i < of->labels.count; i++) {
        const entry *next = &self->graph->entries.items[of->labels.items[i]];
        made.path_ns[next->worker] = mf_length_ns(next->path_ns, made.path_ns[next->worker]);
        made.own_ns[next->worker] = mf_add_ns(made.own_ns[next->worker], next->total_ns);
    }
    int64_t *keys = MF_NEW(self->ctx, int64_t, count);
    for (size_t worker = 0; worker < count; worker++)
        keys[worker] = -made.own_ns[worker];
    mf_sort_rows_by_key(self->ctx, made.order, count, keys);
    mf_sort_rows_by_key(self->ctx, made.order, count, made.path_ns);
    mf_free(self->ctx, keys);
    return made;
}

/* The lower median of the workers that the graph has joined. */
static int64_t usual_ns(const judge *self, const int64_t *own_ns)
{
    const graph *job = self->graph;
    mf_ranks times_ns = {0};
    for (size_t worker = 0; worker < job->job.workers.count; worker++) {
        if (job->is_joined[job->job.workers.items[worker].capture])
            *MF_PUSH(self->ctx, &times_ns) = own_ns[worker];
    }
    mf_sort_ints(self->ctx, times_ns.items, times_ns.count);
    return times_ns.count > 1 ? times_ns.items[(times_ns.count - 1) / 2] : MF_NULL_INT;
}

int64_t lag_ns(const judge *self, uint32_t worker)
{
    const graph *job = self->graph;
    int64_t *own_ns = MF_NEW(self->ctx, int64_t, job->job.workers.count);
    const bool is_all = is_on_host(self, worker);
    for (const entry *at = job->entries.items; at < job->entries.items + job->entries.count; at++) {
        if (loads_core(self, at) && (is_all || at->work == WORK_HOST))
            own_ns[at->worker] = mf_add_ns(own_ns[at->worker], at->total_ns);
    }
    const int64_t peers_ns = usual_ns(self, own_ns);
    const int64_t found_ns = peers_ns == MF_NULL_INT ? 0 : mf_length_ns(peers_ns, own_ns[worker]);
    mf_free(self->ctx, own_ns);
    return found_ns;
}

typedef struct weigher {
    const double *factors;
    int64_t sum_ns;
} weigher;

static void weigh(void *user, uint32_t label, int64_t time_ns)
{
    weigher *self = user;
    self->sum_ns = mf_add_ns(self->sum_ns, self->factors[label] < 1 ? time_ns : 0);
}

/* A thread runs ahead of its device. */
static int64_t start_on(const lane *own, const step *of)
{
    return own->is_thread && of->mark_start_ns != MF_NULL_INT ? of->mark_start_ns : of->start_ns;
}

/* The suspect's time in each of the graph's steps. */
static int64_t *times_by_step_ns(const graph *job, const suspect *of)
{
    int64_t *times_ns = MF_NEW(job->ctx, int64_t, job->steps.count);
    size_t *first_steps = MF_NEW(job->ctx, size_t, job->job.captures.count);
    for (size_t i = job->steps.count; i-- > 0;)
        first_steps[job->steps.items[i].capture] = i;
    change gone = change_create(job);
    for (size_t i = 0; i < of->labels.count; i++)
        gone.factors[of->labels.items[i]] = 0;
    for (const lane *own = job->lanes.items; own < job->lanes.items + job->lanes.count; own++) {
        size_t at = first_steps[own->capture];
        const size_t end = at + (size_t)job->step_counts[own->capture];
        for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row && at < end; row++) {
            weigher sum = {gone.factors, 0};
            const stretch next = stretch_at(job, own, row);
            visit_stretch(job, &next, weigh, &sum);
            while (at + 1 < end && start_on(own, &job->steps.items[at + 1]) < next.end_ns)
                at++;
            times_ns[at] = mf_add_ns(times_ns[at], sum.sum_ns);
        }
    }
    change_release(job, &gone);
    mf_free(job->ctx, first_steps);
    return times_ns;
}

/* Queued work may keep most turns off the path. They still show where, step after step, another
 * rank has much more of the cause than some other. */
static bool moves_with_steps(const graph *job, const suspect *of, int64_t most_ns)
{
    int64_t *times_ns = times_by_step_ns(job, of);
    mf_interval *ranges = MF_NEW(job->ctx, mf_interval, job->steps.count); /* least to most */
    mf_groups slices = mf_groups_create(job->ctx, 2);
    for (size_t i = 0; i < job->steps.count; i++) {
        const mf_job_capture *capture = &job->job.captures.items[job->steps.items[i].capture];
        if (capture->flags & MF_CAPTURE_INFERRED_STEPS)
            continue;
        const size_t known_count = slices.count;
        const uint32_t slice =
            mf_groups_add(&slices, MF_KEY(capture->cycle, job->steps.items[i].number));
        ranges[slice] = (mf_interval){
            slice == known_count ? times_ns[i] : MF_MIN(ranges[slice].start_ns, times_ns[i]),
            MF_MAX(ranges[slice].end_ns, times_ns[i])};
    }
    int64_t sum_ns = 0;
    size_t turn_count = 0;
    for (const mf_interval *at = ranges; at < ranges + slices.count; at++) {
        sum_ns = mf_add_ns(sum_ns, mf_length_ns(at->start_ns, at->end_ns));
        turn_count += (double)at->end_ns > MIN_EXCESS * (double)at->start_ns;
    }
    mf_groups_release(&slices);
    mf_free(job->ctx, times_ns);
    mf_free(job->ctx, ranges);
    return turn_count >= MIN_TURN_COUNT && mf_ratio(sum_ns, most_ns) >= MIN_TURNS;
}

static void find_spread(const judge *self, suspect *of, const shares *all)
{
    mf_context *ctx = self->ctx;
    of->peers_ns = usual_ns(self, all->own_ns);
    int64_t most_ns = 0, apart_ns = 0;
    for (size_t worker = 0; worker < all->count; worker++)
        most_ns = MF_MAX(most_ns, all->own_ns[worker]);
    const bool has_peers = of->peers_ns != MF_NULL_INT;
    const bool takes_turns = has_peers && (mf_ratio(of->path_ns, most_ns) >= MIN_TURNS ||
                                           (!is_general(self, of) && self->steps.cells.count > 0 &&
                                            is_worth_telling(self, most_ns, self->graph->wall_ns) &&
                                            moves_with_steps(self->graph, of, most_ns)));
    for (const uint32_t *next = all->order; has_peers && next < all->order + all->count; next++) {
        const int64_t own_ns = all->own_ns[*next];
        /* Idle time off the path may be anything, such as the ragged edge of a capture. */
        const bool may_count =
            !is_general(self, of) || all->path_ns[*next] <= all->path_ns[all->order[0]] / 4;
        const bool is_apart = may_count && (double)own_ns > MIN_EXCESS * (double)of->peers_ns &&
                              own_ns - of->peers_ns > (most_ns - of->peers_ns) / 4;
        if (takes_turns ? mf_ratio(own_ns, most_ns) >= MIN_TURN_SHARE : is_apart) {
            *MF_PUSH(ctx, &of->workers) = *next;
            apart_ns = mf_length_ns(all->path_ns[*next], apart_ns);
        }
    }
    of->spread = takes_turns                                            ? ON_EACH_IN_TURN
                 : of->workers.count > 0 && apart_ns >= of->path_ns / 2 ? ON_SOME
                                                                        : ON_ALL;
    if (of->spread == ON_ALL) {
        of->workers.count = 0;
        *MF_PUSH(ctx, &of->workers) = all->order[0];
    }
}

/* On some ranks the remedy brings them down to the others; else it removes the cause. */
static double factor_of(const suspect *of, int64_t own_ns)
{
    return of->spread != ON_SOME || of->cause.frees_host
               ? 0
               : floor(100 * mf_ratio(of->peers_ns, own_ns)) / 100;
}

void examine(const judge *self, suspect *of)
{
    const graph *job = self->graph;
    const shares all = shares_of(self, of);
    find_spread(self, of, &all);
    bool *is_named = MF_NEW(self->ctx, bool, all.count);
    for (size_t i = 0; i < of->workers.count; i++)
        is_named[of->workers.items[i]] = true;
    of->own_ns = all.own_ns[of->workers.items[0]];
    of->change = change_create(job);
    for (const uint32_t *label = of->labels.items; label < of->labels.items + of->labels.count;
         label++) {
        const entry *next = &job->entries.items[*label];
        if (of->spread != ON_SOME || is_named[next->worker])
            of->change.factors[*label] = factor_of(of, all.own_ns[next->worker]);
        if ((next->worker == of->workers.items[0] || !of->largest) &&
            (!of->largest || of->largest->worker != next->worker ||
             mf_add_ns(next->path_ns, next->total_ns) >
                 mf_add_ns(of->largest->path_ns, of->largest->total_ns)))
            of->largest = next;
    }
    for (const uint32_t *label = of->labels.items; label < of->labels.items + of->labels.count;
         label++) {
        const entry *next = &job->entries.items[*label];
        const bool is_counted = of->spread == ON_EACH_IN_TURN
                                    ? is_named[next->worker]
                                    : next->worker == of->workers.items[0];
        of->count += is_counted && next->detail == of->largest->detail ? next->count : 0;
    }
    mf_free(self->ctx, all.path_ns);
    mf_free(self->ctx, all.own_ns);
    mf_free(self->ctx, all.order);
}

const char *flags_of(const judge *self, const suspect *of)
{
    mf_context *ctx = self->ctx;
    const char *comma = strchr(mf_text(ctx, of->detail), ',');
    const bool reads_as_keys = comma && strchr(comma, '=');
    if ((of->spread == ON_SOME && of->workers.count > 1) || reads_as_keys)
        return NULL;
    mf_buffer selector = mf_buffer_create(ctx);
    if (of->spread == ON_SOME)
        mf_putf(&selector, "rank=%lld,", (long long)rank_of(self->graph, of->workers.items[0]));
    mf_putf(&selector, "cause=%s", mf_text(ctx, of->cause.id));
    if (of->detail != MF_NULL_STR || mf_equal(mf_text(ctx, of->cause.id), CAUSE_HOST_CODE))
        mf_putf(&selector, ",detail=%s", of->detail ? mf_text(ctx, of->detail) : NO_DETAIL);
    mf_putf(&selector, ":%g", factor_of(of, of->own_ns));
    return mf_format(ctx, "--scale %s", mf_shell_word(ctx, mf_buffer_text(&selector)));
}

/* Many short gaps show only together. */
#define MIN_SHOWN_NS 2000000

/* Stretches of one lane that follow each other. */
typedef struct sample {
    const lane *lane;
    mf_interval time;
    int64_t own_ns, score_ns;
} sample;

static void add_to_sample(const graph *job, const suspect *of, const stretch *next, int sign,
                          sample *sum)
{
    weigher part = {of->change.factors, 0};
    visit_stretch(job, next, weigh, &part);
    sum->own_ns = mf_add_ns(sum->own_ns, sign * part.sum_ns);
    /* Time that the device does not wait for shows nothing. */
    sum->score_ns = mf_add_ns(sum->score_ns,
                              sign * (job->is_on_path[next->row] ? part.sum_ns : part.sum_ns / 64));
}

static void find_densest(const graph *job, const suspect *of, const lane *own, sample *best)
{
    sample open = {own};
    stretch first = stretch_at(job, own, (size_t)own->first_row);
    for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row; row++) {
        const stretch last = stretch_at(job, own, row);
        add_to_sample(job, of, &last, 1, &open);
        while (first.row < row && mf_length_ns(start_of(&first), last.end_ns) > MIN_SHOWN_NS) {
            add_to_sample(job, of, &first, -1, &open);
            first = stretch_at(job, own, first.row + 1);
        }
        open.time = (mf_interval){start_of(&first), last.end_ns};
        *best = open.score_ns > best->score_ns ? open : *best;
    }
}

void show_suspect(judge *self, mf_finding *finding, const suspect *of)
{
    const graph *job = self->graph;
    sample best = {0};
    for (const lane *own = job->lanes.items; own < job->lanes.items + job->lanes.count; own++) {
        if (own->worker == of->workers.items[0])
            find_densest(job, of, own, &best);
    }
    if (!best.lane)
        return;
    const int64_t length_ns =
        MF_MAX(mf_length_ns(best.time.start_ns, best.time.end_ns), best.own_ns);
    const int64_t margin_ns = MF_MAX(length_ns / 4, (MIN_SHOWN_NS - length_ns) / 2);
    show_place(self, finding, best.lane->capture,
               (mf_interval){mf_length_ns(margin_ns, best.time.start_ns),
                             mf_add_ns(best.time.start_ns, mf_add_ns(length_ns, margin_ns))},
               mf_tr(self->ctx, "At its worst it takes %s of %s.",
                     mf_duration_text(self->ctx, best.own_ns),
                     mf_duration_text(self->ctx, mf_add_ns(length_ns, 2 * margin_ns))));
}
