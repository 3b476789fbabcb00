/* The causes that the ledger names by themselves: what the host did while the devices waited, and
 * what slowed a device's own tasks. */
#include "suspects.h"

#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/draft/ledger.h>

enum { MAX_REPLAYED = 8 };
/* Where less of a remedy's gain remains without the earlier causes, it mostly just hides them, and
 * must not come before them. */
enum { MIN_OWN_PART = 3 };

static bool is_host_code(const judge *self, mf_str cause_id)
{
    return mf_equal(mf_text(self->ctx, cause_id), CAUSE_HOST_CODE);
}

static bool leaves_graphs(const judge *self)
{
    const graph *job = self->graph;
    size_t count = 0;
    for (size_t i = 0; i < job->steps.count; i++)
        count += job->steps.items[i].is_in_graph;
    return count > 0 && count < job->steps.count;
}

/* "garbage collection (Python GC, 2 times)" */
static const char *describe(const judge *self, const suspect *of, const char **location)
{
    mf_context *ctx = self->ctx;
    const entry *largest = of->largest;
    const char *meaning = meaning_of(self->graph, of->cause.id);
    if (is_cause(self, of, CAUSE_HOST_CODE))
        return of->detail ? mf_tr(ctx, "host code in %s", readable_name(ctx, of->detail, location))
                          : mf_tr(ctx, "host code that the trace does not name");
    if (largest->detail == MF_NULL_STR || is_cause(self, of, CAUSE_CONTENTION))
        return meaning;
    const char *name = readable_name(ctx, largest->detail, NULL);
    const char *what = of->count == 1   ? mf_tr(ctx, "%s, once", name)
                       : of->count == 2 ? mf_tr(ctx, "%s, twice", name)
                                        : mf_tr(ctx, "%s, %lld times", name, (long long)of->count);
    if (largest->context == MF_NULL_STR)
        return mf_tr(ctx, "%s: %s", meaning, what);
    return mf_tr(ctx, "%s: %s, from %s", meaning, what,
                 readable_name(ctx, largest->context, location));
}

static const char *title_of(const judge *self, const suspect *of, const char *what, int64_t gain_ns)
{
    mf_context *ctx = self->ctx;
    const char *gain = mf_duration_text(ctx, gain_ns);
    const char *ranks = ranks_text(self, &of->workers);
    if (of->spread == ON_EACH_IN_TURN)
        return mf_tr(ctx, "Ranks %s take turns to hold the others up, for %s in all, with %s",
                     ranks, gain, what);
    if (of->spread == ON_SOME && of->workers.count > 1)
        return mf_tr(ctx, "Ranks %s hold the others up for %s with %s", ranks, gain, what);
    if (of->spread == ON_SOME)
        return mf_tr(ctx, "Rank %s holds the others up for %s with %s", ranks, gain, what);
    return mf_tr(ctx, "%s (%.0f %% of the time) go to %s", gain,
                 100 * mf_ratio(gain_ns, self->graph->wall_ns), what);
}

typedef struct step_tally {
    size_t count;
    mf_interval batches; /* from the least to the largest */
    mf_ranks lengths_ns;
    mf_str mode;
    bool has_modes;
} step_tally;

/* Where some steps replay a graph, the others have a reason to leave it. */
static void tell_graph_use(const judge *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    step_tally tallies[2] = {{.batches = {INT64_MAX, MF_NULL_INT}},
                             {.batches = {INT64_MAX, MF_NULL_INT}}};
    for (const step *at = job->steps.items; at < job->steps.items + job->steps.count; at++) {
        step_tally *own = &tallies[at->is_in_graph];
        own->has_modes |= own->count++ > 0 && own->mode != at->mode;
        own->mode = at->mode;
        *MF_PUSH(ctx, &own->lengths_ns) = mf_length_ns(at->start_ns, at->end_ns);
        if (at->batch != MF_NULL_INT)
            own->batches = (mf_interval){MF_MIN(own->batches.start_ns, at->batch),
                                         MF_MAX(own->batches.end_ns, at->batch)};
    }
    const step_tally *eager = &tallies[0], *in_graph = &tallies[1];
    if (eager->count == 0 || in_graph->count == 0)
        return;
    const char *gain = mf_duration_text(ctx, finding->impact_ns);
    const char *mode = eager->has_modes ? "" : mf_text(ctx, eager->mode);
    if (mf_equal(mode, "idle")) {
        finding->title = mf_tr(
            ctx, "Steps in which a rank is idle leave the graph and run eagerly, which costs %s",
            gain);
        finding->advice = mf_tr(ctx, "Let idle ranks replay a graph with a padded batch: every "
                                     "rank waits for the one that runs eagerly.");
    } else if (*mode && eager->mode != in_graph->mode) {
        finding->title =
            mf_tr(ctx, "The %s steps run eagerly, without a graph, which costs %s", mode, gain);
        finding->advice = mf_tr(ctx, "Capture these steps too, in piecewise graphs.");
    } else if (in_graph->batches.end_ns != MF_NULL_INT && eager->batches.end_ns != MF_NULL_INT &&
               eager->batches.start_ns > in_graph->batches.end_ns) {
        finding->title =
            mf_tr(ctx, "Batches above %lld leave the graph and run eagerly, which costs %s",
                  (long long)in_graph->batches.end_ns, gain);
        finding->advice = mf_tr(ctx,
                                "Capture graphs up to a batch of %lld (--cuda-graph-max-bs in "
                                "SGLang, cudagraph_capture_sizes in vLLM).",
                                (long long)eager->batches.end_ns);
    }
    mf_finding_evidence(
        finding, "steps",
        mf_tr(ctx, "%zu steps without a graph take a median of %s, and %zu with one %s.",
              eager->count,
              mf_duration_text(ctx, mf_median(ctx, eager->lengths_ns.items, eager->count)),
              in_graph->count,
              mf_duration_text(ctx, mf_median(ctx, in_graph->lengths_ns.items, in_graph->count))));
}

static void add_evidence(const judge *self, mf_finding *finding, const suspect *of)
{
    mf_context *ctx = self->ctx;
    mf_finding_evidence(finding, mf_time_ledger_table.name,
                        mf_tr(ctx, "It holds %s of the critical path (%.0f %%).",
                              mf_duration_text(ctx, of->path_ns),
                              100 * mf_ratio(of->path_ns, self->graph->wall_ns)));
    if (of->spread == ON_SOME)
        mf_finding_evidence(finding, mf_time_ledger_table.name,
                            mf_tr(ctx, "Rank %lld spends %s on it, and a typical rank %s.",
                                  (long long)rank_of(self->graph, of->workers.items[0]),
                                  mf_duration_text(ctx, of->own_ns),
                                  mf_duration_text(ctx, of->peers_ns)));
    if (is_cause(self, of, CAUSE_HOST_CODE) && of->largest->context != MF_NULL_STR)
        mf_finding_evidence(
            finding, mf_time_ledger_table.name,
            mf_tr(ctx, "Most of that is in %s.", readable_name(ctx, of->largest->context, NULL)));
    if (is_cause(self, of, CAUSE_CONTENTION))
        mf_finding_evidence(
            finding, mf_time_ledger_table.name,
            mf_tr(ctx,
                  "The same kernels, with the same grids and shapes, are that much "
                  "faster when nothing overlaps them. The stage %s loses most.",
                  mf_detail_word(ctx, CAUSE_CONTENTION, mf_text(ctx, of->largest->detail))));
}

static const char *advice_for(const judge *self, const suspect *of, bool names_code)
{
    mf_context *ctx = self->ctx;
    const char *advice = of->cause.advice ? ctx->host->translate(ctx, of->cause.advice) : NULL;
    if (is_general(self, of) && of->spread != ON_ALL && !leaves_graphs(self))
        return mf_tr(
            ctx, "Its device waits for the host. Look at that machine's CPU load and core binding; "
                 "a recording with Python stacks (with_stack=True) would name the code.");
    if (is_cause(self, of, CAUSE_HOST_CODE) && !names_code)
        return mf_tr(ctx,
                     "%s A recording with Python stacks (with_stack=True) would name the function.",
                     advice);
    return advice;
}

static void report_unknown(judge *self, const suspect *of)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "cause." CAUSE_UNKNOWN, MF_INFO);
    mf_finding_subject_text(&finding, "reason", CAUSE_UNKNOWN);
    finding.title = mf_tr(ctx, "No record explains %s (%.0f %%) of the critical path",
                          mf_duration_text(ctx, of->path_ns),
                          100 * mf_ratio(of->path_ns, self->graph->wall_ns));
    mf_finding_evidence(
        &finding, mf_time_ledger_table.name,
        mf_tr(ctx, "The device is idle then, and neither a launch nor another rank says why."));
    finding.advice = ctx->host->translate(ctx, of->cause.advice ? of->cause.advice : "");
    mf_finding_add(ctx, &finding);
}

/* Without an accelerator, a layer's code grows with its operators, on a long stage as on a shared
 * core. Code that the peers run too is no cause of its own where the rank's other work is further
 * behind theirs. */
static bool is_part_of_lag(const judge *self, const suspect *of)
{
    return of->spread == ON_SOME && is_cause(self, of, CAUSE_HOST_CODE) && of->peers_ns > 0 &&
           is_on_host(self, of->workers.items[0]) &&
           lag_ns(self, of->workers.items[0]) / 2 > mf_length_ns(of->peers_ns, of->own_ns);
}

static void report(judge *self, const suspect *of, int64_t gain_ns, int64_t alone_ns)
{
    mf_context *ctx = self->ctx;
    const char *id = mf_text(ctx, of->cause.id), *location = NULL;
    const bool is_starved = is_general(self, of) && of->spread == ON_SOME && !leaves_graphs(self);
    if (is_cause(self, of, CAUSE_UNKNOWN) && !is_starved) {
        report_unknown(self, of);
        return;
    }
    const char *what = is_starved ? mf_tr(ctx, "a slow host, which starves its device")
                                  : describe(self, of, &location);
    const char *name =
        is_cause(self, of, CAUSE_HOST_CODE) ? what : meaning_of(self->graph, of->cause.id);
    const remedy made = {&of->change,
                         id,
                         of->spread == ON_SOME
                             ? mf_tr(ctx, "%s on rank %s", name, ranks_text(self, &of->workers))
                             : name,
                         of->detail,
                         of->spread == ON_SOME ? of->workers.items[0] : NONE,
                         flags_of(self, of)};
    mf_finding finding =
        start_finding(self, is_starved ? "ranks.slow_rank" : mf_format(ctx, "cause.%s", id), &made,
                      gain_ns, self->graph->wall_ns);
    weigh_hidden_part(self, &finding, alone_ns, self->graph->wall_ns);
    finding.title = title_of(self, of, what, gain_ns > alone_ns / 2 ? gain_ns : alone_ns);
    finding.location = location;
    finding.advice = advice_for(self, of, location != NULL);
    finding.explains = of->spread == ON_ALL ? EXPLAINS_HOST : EXPLAINS_HOST ",waiting";
    /* Without an accelerator, some host code between the operators is what any model has. */
    if (of->spread == ON_ALL && is_cause(self, of, CAUSE_HOST_CODE) &&
        is_on_host(self, of->workers.items[0]) &&
        mf_ratio(gain_ns, self->graph->wall_ns) < 4 * self->min_share)
        finding.severity = MF_MIN(finding.severity, MF_MEDIUM);
    if (!of->cause.is_fault) {
        finding.explains = finding.severity >= MF_MEDIUM ? finding.explains : NULL;
        finding.severity = MF_INFO;
    }
    if (of->spread != ON_ALL)
        subject_worker(self, &finding, of->workers.items[0]);
    if (of->workers.count > 1)
        subject_workers(self, &finding, &of->workers);
    if (of->spread == ON_EACH_IN_TURN)
        mf_finding_subject_text(&finding, "pattern", "rotating");
    if (is_starved)
        mf_finding_subject_text(&finding, "cause", "host");
    mf_finding_subject_text(&finding, "reason", id);
    if (of->largest->detail != MF_NULL_STR)
        mf_finding_subject_text(&finding, "detail", mf_text(ctx, of->largest->detail));
    add_evidence(self, &finding, of);
    if (is_part_of_lag(self, of)) {
        finding.severity = MF_MIN(finding.severity, MF_LOW);
        mf_finding_evidence(&finding, NULL,
                            mf_tr(ctx,
                                  "That is only a part of its lag: all its work takes %s longer "
                                  "than a typical rank's.",
                                  mf_duration_text(ctx, lag_ns(self, of->workers.items[0]))));
    }
    if (is_cause(self, of, CAUSE_EAGER))
        tell_graph_use(self, &finding);
    show_suspect(self, &finding, of);
    add_finding(self, &finding);
}

/* A wait of the host exposes whatever the host does next, so removing it would seem to gain all
 * that the other causes do. It is judged after them, and launching last of all, unless
 * it is the particular fault of steps that leave their graph. */
static int turn_of(const judge *self, const suspect *of)
{
    if (is_cause(self, of, CAUSE_EAGER) && leaves_graphs(self))
        return 0;
    return is_general(self, of) ? 2 : of->cause.needs_sync ? 1 : 0;
}

/* The gain without the causes reported so far, and without all of these but one. */
static int64_t gain_without_ns(const judge *self, suspect *const *chosen, size_t count,
                               size_t spared)
{
    change made = change_create(self->graph);
    for (size_t label = 0; label < self->graph->entries.count; label++) {
        made.factors[label] = self->reported.factors[label];
        for (size_t i = 0; i < count; i++)
            made.factors[label] *= i == spared ? 1 : chosen[i]->change.factors[label];
    }
    const int64_t gain_ns = gain_of(self, &made);
    change_release(self->graph, &made);
    return gain_ns;
}

/* Where a host is slow at everything, some of its gaps between launches are long ones. */
static bool is_of_slow_host(const judge *self, const suspect *of)
{
    return of->spread != ON_ALL && is_cause(self, of, CAUSE_HOST_CODE) && !of->detail &&
           !is_on_host(self, of->workers.items[0]) &&
           lag_ns(self, of->workers.items[0]) / 4 > of->own_ns;
}

static size_t choose(const judge *self, const suspect_list *all, int turn, suspect **chosen)
{
    size_t count = 0;
    for (suspect *next = all->items; next < all->items + all->count && count < MAX_REPLAYED;
         next++) {
        /* Little of a wait's cost is its own time. */
        const int64_t promise_ns =
            mf_scaled_ns(MF_MAX(next->path_ns, next->most_ns), next->cause.frees_host ? 100 : 1);
        if (!next->cause.is_judged || turn_of(self, next) != turn ||
            !is_worth_telling(self, promise_ns, self->graph->wall_ns))
            continue;
        examine(self, next);
        if (is_of_slow_host(self, next) ||
            (next->spread == ON_ALL &&
             (self->is_for_ranks ||
              !is_worth_telling(self, next->cause.frees_host ? promise_ns : next->path_ns,
                                self->graph->wall_ns))))
            change_release(self->graph, &next->change);
        else
            chosen[count++] = next;
    }
    return count;
}

/* Two stalls at one time hide each other, so each is also weighed with the others gone.
 * `earlier_ns` is the largest gain reported so far, and it returns that. */
static int64_t judge_turn(judge *self, const suspect_list *all, int turn, int64_t earlier_ns)
{
    int64_t largest_ns = earlier_ns;
    suspect *chosen[MAX_REPLAYED];
    bool is_reported[MAX_REPLAYED] = {0};
    const size_t count = choose(self, all, turn, chosen);
    const int64_t all_ns = count > 0 ? gain_without_ns(self, chosen, count, SIZE_MAX) : 0;
    for (size_t i = 0; i < count && is_worth_telling(self, all_ns, self->graph->wall_ns); i++) {
        const int64_t alone_ns = mf_length_ns(gain_without_ns(self, chosen, count, i), all_ns);
        const int64_t solo_ns = MF_MAX(gain_of(self, &chosen[i]->change), 0);
        const bool only_hides =
            turn > 0 && alone_ns < solo_ns / MIN_OWN_PART && solo_ns >= earlier_ns;
        const int64_t gain_ns = only_hides ? alone_ns : solo_ns;
        const int64_t weight_ns =
            turn > 0 || chosen[i]->spread == ON_ALL ? gain_ns : MF_MAX(solo_ns, alone_ns);
        is_reported[i] = is_worth_telling(self, weight_ns, self->graph->wall_ns);
        if (is_reported[i])
            report(self, chosen[i], gain_ns, weight_ns);
        largest_ns = is_reported[i] ? MF_MAX(largest_ns, gain_ns) : largest_ns;
        is_reported[i] = is_reported[i] && !is_part_of_lag(self, chosen[i]);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; is_reported[i] && j < chosen[i]->labels.count; j++)
            self->reported.factors[chosen[i]->labels.items[j]] =
                chosen[i]->change.factors[chosen[i]->labels.items[j]];
        change_release(self->graph, &chosen[i]->change);
    }
    return largest_ns;
}

void judge_host(judge *self)
{
    const suspect_list all = list_suspects(self, is_host_code);
    int64_t largest_ns = 0;
    for (int turn = 0; turn < 3; turn++)
        largest_ns = judge_turn(self, &all, turn, largest_ns);
}

static bool always(const judge *self, mf_str cause_id)
{
    (void)self;
    return cause_id != MF_NULL_STR;
}

/* Causes that other analyzers report, and the largest of those that remain. */
void list_savings(judge *self)
{
    enum { MAX_STAGES = 3, MAX_SAVINGS = 24 };
    mf_context *ctx = self->ctx;
    const suspect_list all = list_suspects(self, always);
    size_t stage_count = 0, saving_count = 0;
    for (suspect *at = all.items; at < all.items + all.count; at++) {
        const bool is_stage =
            is_cause(self, at, CAUSE_COMPUTE) || is_cause(self, at, CAUSE_TRANSFER);
        const entry *first = &self->graph->entries.items[at->labels.items[0]];
        const bool is_saving = !is_stage && !at->cause.is_judged && first->stage != MF_NULL_STR &&
                               !is_cause(self, at, CAUSE_COPY);
        if (is_stage ? !is_worth_telling(self, at->path_ns / 4, self->graph->wall_ns) ||
                           stage_count++ >= MAX_STAGES
                     : !is_saving || saving_count++ >= MAX_SAVINGS)
            continue;
        change made = change_create(self->graph);
        for (size_t i = 0; i < at->labels.count; i++)
            made.factors[at->labels.items[i]] = 0;
        const char *meaning =
            mf_tr(ctx, "%s (%s)", meaning_of(self->graph, at->cause.id),
                  mf_detail_word(ctx, mf_text(ctx, at->cause.id), mf_text(ctx, at->detail)));
        list_remedy(self,
                    &(remedy){&made, mf_text(ctx, at->cause.id), meaning, at->detail, NONE,
                              flags_of(self, at)},
                    gain_of(self, &made));
        change_release(self->graph, &made);
    }
    const mf_table *plan = mf_table_find(ctx, "expert_rebalance");
    const comparison *by = fine_of(self);
    if (!plan || plan->row_count == 0 || by->cells.count == 0)
        return;
    change made = change_create(self->graph);
    for (size_t slice = 0; slice < by->slices.count; slice++)
        spread_experts(self->graph, by, &made, slice, mf_reals(ctx, plan, "excess_kept")[0]);
    list_remedy(
        self,
        &(remedy){&made, "placement", mf_tr(ctx, "the new placement of experts"), .worker = NONE},
        gain_of(self, &made));
    change_release(self->graph, &made);
}
