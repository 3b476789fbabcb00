/* Books each moment of a thread to a cause.
 *
 * A known cause comes first. Otherwise the length of the gap between two launches decides: short
 * gaps are the price of launching, whatever runs in them, and a long one belongs to the code that
 * covers it. On the host, operators take the place of launches. */
#include "sweep.h"
#include "writer.h"

#include <moeflow/sdk/draft/job_records.h>
#include <string.h>

/* A span stands for a gap when it lasts this part of it. */
enum { OWNER_PART = 4 };

typedef struct labeller {
    writer *out;
    const source *source;
    const uint32_t *operator_labels;
    int64_t long_gap_ns;
    size_t next_feed, next_wait, next_task, next_graph;
    /* The gap that follows a read-back is that read-back's. */
    uint32_t lingering_label;
    int64_t lingers_until_ns;
    /* The last label, which mostly serves the next piece too. */
    label last;
    uint32_t last_index;
    uint32_t counted_span, running_task;
    int64_t counted_gap_ns;
} labeller;

typedef struct owners {
    uint32_t own, library, operator, innermost;
} owners;

/* The deepest spans of each sort that last at least `least_ns`, and lie around `limit_span`. */
static owners find_owners(const source *owner, const sweep *it, int64_t least_ns,
                          uint32_t limit_span)
{
    owners found = {NONE, NONE, NONE, NONE};
    for (const frame *at = it->stack.items;
         at < it->stack.items + it->stack.count && at->span != limit_span; at++) {
        const name_facts *facts = facts_of(owner, at->span);
        const mf_span_role role = role_of(owner, at->span);
        if (span_length_ns(owner, at->span) < least_ns)
            break;
        if (facts->is_step_mark)
            continue;
        found.innermost = at->span;
        if (role == MF_SPAN_ANNOTATION || (role == MF_SPAN_FRAME && !facts->is_library))
            found.own = at->span;
        else if (role == MF_SPAN_FRAME)
            found.library = at->span;
        else if (found.operator== NONE)
            found.operator= at->span;
    }
    return found;
}

static mf_str name_of(const source *owner, uint32_t span)
{
    return span == NONE ? MF_NULL_STR : owner->names[span];
}

static uint32_t best_owner(owners found)
{
    return found.own != NONE ? found.own : found.operator!= NONE ? found.operator: found.library;
}

static uint32_t index_of(labeller *self, label wanted)
{
    if (self->last_index == NONE || wanted.cause != self->last.cause ||
        wanted.detail != self->last.detail || wanted.context != self->last.context ||
        wanted.selectors != self->last.selectors) {
        self->last = wanted;
        self->last_index = writer_label(self->out, wanted);
    }
    return self->last_index;
}

static uint32_t label_span(labeller *self, const sweep *it, mf_str cause_id, uint32_t span)
{
    const owners callers = find_owners(self->source, it, 0, span);
    const uint32_t index = index_of(
        self,
        (label){cause_id, name_of(self->source, span),
                name_of(self->source, callers.own != NONE || callers.operator== NONE || role_of(
                                                                 self->source, callers.operator) !=
                                                                 MF_SPAN_OPERATOR
                                          ? callers.own
                                          : callers.operator),
                .selectors = sweep_top(it).selectors});
    if (span != self->counted_span)
        writer_count(self->out, index);
    self->counted_span = span;
    return index;
}

/* A short operator that ends the gap with its launch is no part of a stall before it. */
static bool launches_after_stall(const source *owner, const sweep *it, mf_interval gap)
{
    const uint32_t op = find_owners(owner, it, 0, NONE).operator;
    return op != NONE && role_of(owner, op) == MF_SPAN_OPERATOR &&
           owner->starts[op] > gap.start_ns && owner->ends[op] >= gap.end_ns &&
           span_length_ns(owner, op) < MF_MIN(longest_launch_ns(owner),
                                              mf_length_ns(gap.start_ns, gap.end_ns) / OWNER_PART);
}

/* An operator that takes a while to launch its kernel is still launching. */
static label label_long_gap(const source *owner, const sweep *it, mf_interval gap)
{
    const int64_t length_ns = mf_length_ns(gap.start_ns, gap.end_ns);
    const owners found = find_owners(owner, it, length_ns / OWNER_PART, NONE);
    const uint32_t best = best_owner(found), op = found.operator;
    const bool is_in_operator = op != NONE && role_of(owner, found.innermost) != MF_SPAN_FRAME &&
                                role_of(owner, found.innermost) != MF_SPAN_ANNOTATION;
    const bool is_slow_launch =
        is_in_operator && length_ns < longest_launch_ns(owner) &&
        (owner->ends[op] >= gap.end_ns || owner->starts[op] <= gap.start_ns);
    if (!owner->is_on_host && (is_slow_launch || launches_after_stall(owner, it, gap)))
        return (label){owner->ids.eager, .selectors = sweep_top(it).selectors};
    return (label){owner->ids.host_code, name_of(owner, best),
                   found.innermost == best ? MF_NULL_STR : name_of(owner, found.innermost),
                   .selectors = sweep_top(it).selectors};
}

/* A graph would spare neither its own launch, nor the code that leads from a wait to an operator.
 */
static bool stays_with_graphs(labeller *self, const sweep *it, mf_interval gap)
{
    const time_list *graphs_ns = &it->lane->graph_feeds_ns;
    while (self->next_graph < graphs_ns->count && graphs_ns->items[self->next_graph] < gap.end_ns)
        self->next_graph++;
    if (self->next_graph < graphs_ns->count && graphs_ns->items[self->next_graph] == gap.end_ns)
        return true;
    return graphs_ns->count > 0 && self->next_wait > 0 &&
           it->lane->waits.items[self->next_wait - 1].span != NONE &&
           it->lane->waits.items[self->next_wait - 1].until_ns == gap.start_ns &&
           find_owners(self->source, it, 0, NONE).operator== NONE;
}

/* Nearly every piece of a thread comes here, with the label of the piece before it. */
static uint32_t label_short_gap(labeller *self, const sweep *it, mf_interval gap)
{
    const source *owner = self->source;
    const mf_str cause_id = owner->is_on_host || stays_with_graphs(self, it, gap)
                                ? owner->ids.framework
                                : owner->ids.eager;
    const uint32_t selectors = sweep_top(it).selectors;
    if (self->last.cause == cause_id && self->last.selectors == selectors && !self->last.detail &&
        !self->last.context)
        return self->last_index;
    return index_of(self, (label){cause_id, .selectors = selectors});
}

static uint32_t label_gap(labeller *self, const sweep *it, mf_interval gap)
{
    const source *owner = self->source;
    const int64_t length_ns = mf_length_ns(gap.start_ns, gap.end_ns);
    if (length_ns < self->long_gap_ns && gap.start_ns < self->lingers_until_ns)
        return self->lingering_label;
    const uint32_t index = length_ns < self->long_gap_ns
                               ? label_short_gap(self, it, gap)
                               : index_of(self, label_long_gap(owner, it, gap));
    if (gap.start_ns != self->counted_gap_ns)
        writer_count(self->out, index);
    self->counted_gap_ns = gap.start_ns;
    return index;
}

/* The wait for the device that lies within the span, or NULL. */
static const wait *sync_within(labeller *self, const lane *thread, uint32_t span)
{
    const source *owner = self->source;
    const size_t first = MF_COUNT_ITEMS_BELOW(thread->waits.items, thread->waits.count, from_ns,
                                              owner->starts[span]);
    const wait *found = first < thread->waits.count ? &thread->waits.items[first] : NULL;
    return found && found->from_ns < owner->ends[span] ? found : NULL;
}

static uint32_t label_call(labeller *self, const sweep *it, const wait *waited)
{
    const source *owner = self->source;
    const worker *team = self->out->worker;
    const uint32_t call = waited->span;
    const uint32_t task = task_ended_by(team, waited->on.time_ns);
    const bool copies = task != NONE && owner->launch_spans[task] == call && blocks_on(owner, task);
    const bool is_late = mf_length_ns(waited->until_ns, owner->ends[call]) >= MIN_UNRECORDED_NS;
    const bool is_copy_call = copies || strstr(mf_text(owner->ctx, owner->names[call]), "Memcpy");
    return label_span(self, it,
                      is_copy_call ? owner->ids.blocking_copy
                      : is_late    ? owner->ids.unrecorded
                                   : owner->ids.sync,
                      call);
}

/* On the host: the operator under way, unless it is one of many short ones in a long gap. */
static uint32_t running_operator(labeller *self, const lane *thread, mf_interval piece,
                                 mf_interval gap)
{
    const source *owner = self->source;
    const worker *team = self->out->worker;
    for (;
         self->next_task < team->end_task && owner->task_starts[self->next_task] <= piece.start_ns;
         self->next_task++) {
        const size_t task = self->next_task;
        if (!task_communicates(owner, task) && owner->task_ends[task] > piece.start_ns &&
            &team->lanes
                    .items[team->lane_of_track[owner->track_of_span[owner->task_spans[task]]]] ==
                thread)
            self->running_task = (uint32_t)task;
    }
    const uint32_t task = self->running_task;
    if (task == NONE || owner->task_ends[task] <= piece.start_ns)
        return NONE;
    return is_long_operator(owner, task) ||
                   mf_length_ns(gap.start_ns, gap.end_ns) < owner->launch_gap_ns
               ? task
               : NONE;
}

static uint32_t label_piece(labeller *self, const sweep *it, mf_interval piece, mf_interval gap)
{
    const source *owner = self->source;
    const lane *thread = it->lane;
    const frame top = sweep_top(it);
    const cause *known = top.cause == NO_CAUSE ? NULL : &owner->causes.causes.items[top.cause];
    if (known && (!known->needs_sync || sync_within(self, thread, top.known_span))) {
        const uint32_t index = label_span(self, it, known->id, top.known_span);
        self->lingering_label = index;
        self->lingers_until_ns = known->needs_sync ? owner->ends[top.known_span] : INT64_MIN;
        return index;
    }
    if (top.span != NONE && role_of(owner, top.span) == MF_SPAN_OVERHEAD)
        return label_span(self, it, owner->ids.overhead, top.span);
    while (self->next_wait < thread->waits.count &&
           thread->waits.items[self->next_wait].from_ns <= piece.start_ns)
        self->next_wait++;
    const wait *waited = self->next_wait > 0 ? &thread->waits.items[self->next_wait - 1] : NULL;
    if (waited && waited->span != NONE && piece.start_ns < owner->ends[waited->span])
        return label_call(self, it, waited);
    const uint32_t task = self->operator_labels ? running_operator(self, thread, piece, gap) : NONE;
    return task != NONE ? self->operator_labels[task - self->out->worker->first_task]
                        : label_gap(self, it, gap);
}

/* On a slow host, or under a profiler that records much, every launch takes longer. */
static int64_t long_gap_ns(const source *owner, const time_list *feeds)
{
    enum { MIN_GAPS = 50, SAMPLE_COUNT = 512, USUAL_FACTOR = 6 };
    int64_t gaps_ns[SAMPLE_COUNT];
    size_t count = 0;
    for (size_t i = 1; i < feeds->count && count < SAMPLE_COUNT;
         i += 1 + feeds->count / SAMPLE_COUNT) {
        if (feeds->items[i] > feeds->items[i - 1])
            gaps_ns[count++] = mf_length_ns(feeds->items[i - 1], feeds->items[i]);
    }
    if (owner->is_on_host || count < MIN_GAPS)
        return owner->launch_gap_ns;
    const int64_t usual_ns = mf_scaled_ns(mf_median(owner->ctx, gaps_ns, count), USUAL_FACTOR);
    return MF_MAX(owner->launch_gap_ns, MF_MIN(usual_ns, longest_launch_ns(owner)));
}

void write_thread(writer *out, const uint32_t *operator_labels)
{
    const worker *team = out->worker;
    lane *thread = out->lane;
    time_list *feeds = &thread->feeds_ns;
    mf_context *ctx = team->source->ctx;
    for (const wait *at = thread->waits.items; at < thread->waits.items + thread->waits.count;
         at++) {
        if (at->until_ns > at->from_ns) {
            *MF_PUSH(ctx, feeds) = at->from_ns;
            *MF_PUSH(ctx, feeds) = at->until_ns;
        }
    }
    *MF_PUSH(ctx, feeds) = team->window.start_ns;
    *MF_PUSH(ctx, feeds) = thread->end_ns;
    mf_sort_ints(ctx, feeds->items, feeds->count);
    mf_sort_ints(ctx, thread->graph_feeds_ns.items, thread->graph_feeds_ns.count);
    labeller self = {.out = out,
                     .source = team->source,
                     .operator_labels = operator_labels,
                     .long_gap_ns = long_gap_ns(team->source, feeds),
                     .next_task = team->first_task,
                     .lingers_until_ns = INT64_MIN,
                     .last_index = NONE,
                     .counted_span = NONE,
                     .running_task = NONE};
    for (sweep it = sweep_of(team, thread); sweep_next(&it);) {
        for (mf_interval piece = it.piece; piece.start_ns < it.piece.end_ns;
             piece.start_ns = piece.end_ns) {
            while (feeds->items[self.next_feed] <= piece.start_ns)
                self.next_feed++;
            const mf_interval gap = {feeds->items[self.next_feed - 1],
                                     feeds->items[self.next_feed]};
            piece.end_ns = MF_MIN(it.piece.end_ns, gap.end_ns);
            writer_pass(out, label_piece(&self, &it, piece, gap), piece.end_ns);
        }
    }
}
