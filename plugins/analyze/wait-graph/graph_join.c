/* Makes the nodes and waits of the graph, and decides who arrived last at each exchange. */
#include "graph.h"

#include <string.h>

/* Members that start within this time, or a tenth of their idle time, start together. */
#define MAX_START_SPREAD_NS 50000
#define MAX_CLOCK_ERROR_NS 1000000

static uint32_t call_node(const graph *self, uint32_t call)
{
    return (uint32_t)self->row_count + call;
}

static uint32_t exchange_node(const graph *self, uint32_t exchange)
{
    return (uint32_t)(self->row_count + self->job.calls.count) + exchange;
}

static uint32_t final_node(const graph *self, const stretch *of)
{
    return of->call == NONE ? of->row : call_node(self, of->call);
}

static int64_t final_ns(const graph *self, const stretch *of)
{
    return of->call == NONE ? of->end_ns : call_time(self, of->call).end_ns;
}

static stretch last_stretch(const graph *self, const lane *own)
{
    return stretch_at(self, own, (size_t)own->end_row - 1);
}

static bool holds_row(const lane *own, uint32_t row)
{
    return row >= own->first_row && row < own->end_row;
}

static void wait_for(graph *self, const stretch *awaited, const stretch *waiter)
{
    mf_wait_graph_add_wait(&self->waits, final_node(self, awaited),
                           mf_length_ns(final_ns(self, awaited), start_of(waiter)));
}

static void add_lane(graph *self, const lane *own)
{
    stretch before = {0};
    const lane *other = own;
    for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row; row++) {
        const stretch at = stretch_at(self, own, row);
        mf_wait_graph_add_node(&self->waits);
        if (before.lane)
            wait_for(self, &before, &at);
        before = at;
        if (at.after == NONE)
            continue;
        other = holds_row(other, at.after) ? other : lane_of_row(self, at.after);
        if (holds_row(other, at.after)) {
            const stretch awaited = stretch_at(self, other, at.after);
            wait_for(self, &awaited, &at);
        }
    }
}

static void add_stretches(graph *self)
{
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        while (self->waits.node_count < (size_t)own->first_row)
            mf_wait_graph_add_node(&self->waits);
        add_lane(self, own);
    }
    while (self->waits.node_count < self->row_count)
        mf_wait_graph_add_node(&self->waits);
}

typedef struct member {
    uint32_t call, capture;
    stretch before;
    int64_t origin_ns; /* less this, its times compare with those of the others */
} member;

typedef MF_VECTOR(member) member_list;

static bool is_on_clock(const mf_job_capture *own, const mf_job_capture *other, bool is_p2p)
{
    return own->clock_offset_ns != MF_NULL_INT && own->clock == other->clock &&
           (own->is_same_clock || (is_p2p && own->clock_error_ns <= MAX_CLOCK_ERROR_NS));
}

/* Clocks decide where they are one, or where a side may end without the other. Else the members are
 * taken to end together, which no drift can spoil. */
static void gather_members(const graph *self, uint32_t exchange, member_list *members)
{
    const mf_job *job = &self->job;
    const bool is_p2p = job->exchange_flags[exchange] & MF_EXCHANGE_P2P;
    bool has_clock = true;
    members->count = 0;
    for (size_t i = 0; i < mf_bucket_size(&job->exchanges, exchange); i++) {
        const uint32_t call = mf_bucket(&job->exchanges, exchange)[i];
        if (self->row_of_call[call] == NONE)
            continue;
        const stretch before = find_stretch(self, self->row_of_call[call]);
        const uint32_t index = before.lane->capture;
        const mf_job_capture *capture = &job->captures.items[index];
        *MF_PUSH(self->ctx, members) = (member){call, index, before, capture->clock_offset_ns};
        has_clock &= is_on_clock(capture, &job->captures.items[members->items[0].capture], is_p2p);
    }
    for (size_t i = 0; !has_clock && i < members->count; i++)
        members->items[i].origin_ns = call_time(self, members->items[i].call).end_ns;
}

/* Some profiles record only the transfers, so that the members start together after idling. */
static void find_rests(graph *self, const member_list *members)
{
    mf_interval starts = {INT64_MAX, -INT64_MAX};
    int64_t longest_idle_ns = 0;
    for (const member *at = members->items; at < members->items + members->count; at++) {
        const int64_t start_ns = call_time(self, at->call).start_ns;
        starts = (mf_interval){MF_MIN(starts.start_ns, mf_length_ns(at->origin_ns, start_ns)),
                               MF_MAX(starts.end_ns, mf_length_ns(at->origin_ns, start_ns))};
        longest_idle_ns = MF_MAX(longest_idle_ns, mf_length_ns(at->before.end_ns, start_ns));
    }
    const int64_t spread_ns = mf_length_ns(starts.start_ns, starts.end_ns);
    for (size_t i = 0; spread_ns <= longest_idle_ns / 10 && longest_idle_ns > MAX_START_SPREAD_NS &&
                       i < members->count;
         i++)
        self->call_flags[members->items[i].call] |= CALL_RESTS_BEFORE;
}

static int64_t last_arrival_ns(const graph *self, const member_list *members)
{
    int64_t last_ns = -INT64_MAX;
    for (const member *at = members->items; at < members->items + members->count; at++)
        last_ns = MF_MAX(last_ns, mf_length_ns(at->origin_ns, arrival_ns(self, &at->before)));
    return last_ns;
}

static bool is_start_up(const graph *self, uint32_t exchange)
{
    return exchange != MF_NO_GROUP && self->job.exchange_flags[exchange] & MF_EXCHANGE_START_UP;
}

/* A send that does not block is recorded until its caller asks for it, but it was done when its
 * receive was. That may lie outside the steps of its rank, and so have no node. */
static void end_send_with_receive(graph *self, const uint32_t *pair, int64_t *releases_ns)
{
    const mf_job *job = &self->job;
    const bool first_sends = mf_job_series_of(job, pair[0])->flags & MF_EXCHANGE_SENDS;
    const uint32_t send = pair[!first_sends], receive = pair[first_sends];
    const mf_job_capture *sender = &job->captures.items[mf_job_series_of(job, send)->capture],
                         *receiver = &job->captures.items[mf_job_series_of(job, receive)->capture];
    if (!(mf_job_series_of(job, send)->flags & MF_EXCHANGE_SENDS) ||
        self->row_of_call[send] == NONE || !is_on_clock(sender, receiver, true) ||
        !is_on_clock(receiver, sender, true))
        return;
    const int64_t received_ns =
        mf_add_ns(mf_length_ns(receiver->clock_offset_ns, call_time(self, receive).end_ns),
                  sender->clock_offset_ns);
    if (mf_length_ns(received_ns, call_time(self, send).end_ns) <= MAX_CLOCK_ERROR_NS)
        return;
    const stretch before = find_stretch(self, self->row_of_call[send]);
    self->call_flags[send] |= CALL_ENDS_EARLY;
    mf_groups_add(&self->early_calls, MF_KEY(send));
    *MF_PUSH(self->ctx, &self->early_ends_ns) = MF_MAX(received_ns, arrival_ns(self, &before));
    releases_ns[send] = mf_length_ns(arrival_ns(self, &before), call_time(self, send).end_ns);
}

static void meet(graph *self, uint32_t exchange, member_list *members, int64_t *releases_ns)
{
    const mf_job *job = &self->job;
    if (job->exchange_flags[exchange] & MF_EXCHANGE_P2P &&
        mf_bucket_size(&job->exchanges, exchange) == 2)
        end_send_with_receive(self, mf_bucket(&job->exchanges, exchange), releases_ns);
    gather_members(self, exchange, members);
    if (members->count < 2 || is_start_up(self, exchange))
        return;
    find_rests(self, members);
    const int64_t last_ns = last_arrival_ns(self, members);
    for (const member *at = members->items; at < members->items + members->count; at++) {
        const int64_t after_ns =
            mf_length_ns(last_ns, mf_length_ns(at->origin_ns, call_time(self, at->call).end_ns));
        self->is_joined[at->capture] = true;
        self->call_flags[at->call] |= CALL_IS_MATCHED | (after_ns >= 0 ? CALL_IS_MET : 0);
        if (after_ns >= 0)
            releases_ns[at->call] = after_ns;
        else
            releases_ns[at->call] =
                mf_length_ns(arrival_ns(self, &at->before), call_time(self, at->call).end_ns);
    }
}

static bool lacks_peers(const graph *self, uint32_t call)
{
    return self->row_of_call[call] != NONE &&
           (self->job.has_missing_ranks || !(self->call_flags[call] & CALL_IS_MATCHED));
}

static bool needs_estimates(const graph *self, const mf_series *series)
{
    for (uint32_t i = 0; i < series->call_count; i++) {
        if (lacks_peers(self, (uint32_t)series->first_call + i))
            return true;
    }
    return false;
}

/* Where peers are not on record, the least time of equal calls stands for the transfer. Calls of
 * unknown size are equal at one place of their steps; fused kernels of one kind always are. */
static void estimate_transfers(const graph *self, const mf_series *series,
                               const int64_t *releases_ns, int64_t *estimates_ns)
{
    if (!needs_estimates(self, series))
        return;
    mf_context *ctx = self->ctx;
    const mf_calls *calls = &self->job.calls;
    mf_groups kinds = mf_groups_create(ctx, 3);
    int64_t *least_ns = MF_NEW(ctx, int64_t, series->call_count);
    uint32_t *kind_of = MF_NEW(ctx, uint32_t, series->call_count);
    for (uint32_t i = 0, call = (uint32_t)series->first_call, place = 0; i < series->call_count;
         i++, call++) {
        place = i > 0 && mf_call_step(calls, call) == mf_call_step(calls, call - 1) ? place + 1 : 0;
        if (self->row_of_call[call] == NONE)
            continue;
        const int64_t bytes = mf_call_bytes(calls, call);
        const bool is_equal = bytes != MF_NULL_INT || series->flags & MF_EXCHANGE_FUSED;
        const size_t known_count = kinds.count;
        kind_of[i] = mf_groups_add(
            &kinds, MF_KEY(mf_call_name(calls, series, call).kind, bytes, is_equal ? 0 : place));
        if (kind_of[i] == known_count || releases_ns[call] < least_ns[kind_of[i]])
            least_ns[kind_of[i]] = releases_ns[call];
    }
    for (uint32_t i = 0, call = (uint32_t)series->first_call; i < series->call_count; i++, call++) {
        if (lacks_peers(self, call))
            estimates_ns[call] = releases_ns[call] - least_ns[kind_of[i]];
    }
    mf_groups_release(&kinds);
    mf_free(ctx, least_ns);
    mf_free(ctx, kind_of);
}

static void find_calls(graph *self, int64_t *releases_ns)
{
    mf_context *ctx = self->ctx;
    const size_t count = self->job.calls.count;
    self->row_of_call = memset(MF_NEW(ctx, uint32_t, count), 0xff, count * sizeof(uint32_t));
    self->early_calls = mf_groups_create(ctx, 1);
    self->call_flags = MF_NEW(ctx, uint8_t, count);
    self->is_joined = MF_NEW(ctx, bool, self->job.captures.count);
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row; row++) {
            const stretch at = stretch_at(self, own, row);
            if (at.call == NONE)
                continue;
            self->row_of_call[at.call] = at.row;
            releases_ns[at.call] =
                MF_MAX(mf_length_ns(arrival_ns(self, &at), final_ns(self, &at)), 0);
        }
    }
}

static void time_calls(graph *self, member_list *members)
{
    mf_context *ctx = self->ctx;
    const mf_job *job = &self->job;
    int64_t *releases_ns = MF_NEW(ctx, int64_t, job->calls.count);
    int64_t *estimates_ns = MF_NEW(ctx, int64_t, job->calls.count);
    find_calls(self, releases_ns);
    for (uint32_t exchange = 0; exchange < job->exchanges.count; exchange++)
        meet(self, exchange, members, releases_ns);
    for (size_t i = 0; i < job->series.count; i++)
        estimate_transfers(self, &job->series.items[i], releases_ns, estimates_ns);
    find_bubbles(self, releases_ns);
    mf_packer times = mf_packer_create(ctx, CALL_TIME_COUNT);
    for (size_t call = 0; call < job->calls.count; call++)
        mf_packer_add(&times, MF_KEY(releases_ns[call], estimates_ns[call]));
    self->call_times = mf_packer_finish(&times);
    mf_free(ctx, releases_ns);
    mf_free(ctx, estimates_ns);
}

static void add_calls_and_exchanges(graph *self, member_list *members)
{
    const mf_job *job = &self->job;
    for (uint32_t call = 0; call < job->calls.count; call++) {
        mf_wait_graph_add_node(&self->waits);
        if (self->row_of_call[call] == NONE)
            continue;
        const uint32_t place =
            self->bubbles.count ? mf_groups_find(&self->bubble_calls, MF_KEY(call)) : MF_NO_GROUP;
        mf_wait_graph_add_wait(&self->waits,
                               self->call_flags[call] & CALL_IS_MET
                                   ? exchange_node(self, job->exchange_of_call[call])
                                   : self->row_of_call[call],
                               place == MF_NO_GROUP ? 0 : self->bubbles.items[place].rest_ns);
        if (place != MF_NO_GROUP)
            mf_wait_graph_add_wait(&self->waits, self->bubbles.items[place].row, 0);
    }
    for (uint32_t exchange = 0; exchange < job->exchanges.count; exchange++) {
        mf_wait_graph_add_node(&self->waits);
        gather_members(self, exchange, members);
        const int64_t last_ns = last_arrival_ns(self, members);
        for (const member *at = members->items; at < members->items + members->count; at++)
            mf_wait_graph_add_wait(
                &self->waits, at->before.row,
                mf_length_ns(mf_length_ns(at->origin_ns, arrival_ns(self, &at->before)), last_ns));
    }
}

static int64_t offset_of(const mf_job_capture *capture)
{
    return capture->clock_offset_ns == MF_NULL_INT ? 0 : capture->clock_offset_ns;
}

/* A cycle ends with its last lane. Captures on different clocks count from their own starts. One
 * that met no other would hold the end in place whatever changed, so it counts only if none did. */
static void add_end(graph *self, uint32_t cycle)
{
    mf_context *ctx = self->ctx;
    const mf_job_capture *captures = self->job.captures.items;
    const lane *lanes_end = self->lanes.items + self->lanes.count;
    mf_groups clocks = mf_groups_create(ctx, 1);
    int64_t *origins_ns = MF_NEW(ctx, int64_t, self->lanes.count);
    int64_t *elapsed_ns = MF_NEW(ctx, int64_t, self->lanes.count);
    bool has_joined = false;
    for (const lane *own = self->lanes.items; own < lanes_end; own++) {
        const mf_job_capture *capture = &captures[own->capture];
        const size_t known_count = clocks.count;
        const uint32_t clock =
            mf_groups_add(&clocks, MF_KEY((int64_t)capture->cycle << 32 | capture->clock));
        const int64_t start_ns = mf_length_ns(offset_of(capture), self->starts_ns[own->capture]);
        origins_ns[clock] = clock == known_count ? start_ns : MF_MIN(origins_ns[clock], start_ns);
        has_joined |= capture->cycle == cycle && self->is_joined[own->capture];
    }
    int64_t longest_ns = 0;
    for (const lane *own = self->lanes.items; own < lanes_end; own++) {
        const mf_job_capture *capture = &captures[own->capture];
        const int64_t origin_ns =
            mf_add_ns(origins_ns[mf_groups_find(
                          &clocks, MF_KEY((int64_t)capture->cycle << 32 | capture->clock))],
                      offset_of(capture));
        const stretch last = last_stretch(self, own);
        const bool counts = capture->cycle == cycle && self->is_joined[own->capture] == has_joined;
        elapsed_ns[own - self->lanes.items] =
            counts ? mf_length_ns(origin_ns, final_ns(self, &last)) : MF_NULL_INT;
        longest_ns = MF_MAX(longest_ns, elapsed_ns[own - self->lanes.items]);
    }
    mf_wait_graph_add_node(&self->waits);
    for (const lane *own = self->lanes.items; own < lanes_end; own++) {
        const stretch last = last_stretch(self, own);
        if (elapsed_ns[own - self->lanes.items] != MF_NULL_INT)
            mf_wait_graph_add_wait(&self->waits, final_node(self, &last),
                                   mf_length_ns(elapsed_ns[own - self->lanes.items], longest_ns));
    }
    mf_groups_release(&clocks);
    mf_free(ctx, origins_ns);
    mf_free(ctx, elapsed_ns);
}

static void find_starts(graph *self)
{
    self->starts_ns = MF_NEW(self->ctx, int64_t, self->job.captures.count);
    for (size_t i = 0; i < self->job.captures.count; i++)
        self->starts_ns[i] = INT64_MAX;
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        const stretch first = stretch_at(self, own, (size_t)own->first_row);
        self->starts_ns[own->capture] = MF_MIN(self->starts_ns[own->capture], start_of(&first));
    }
    for (const step *at = self->steps.items; at < self->steps.items + self->steps.count; at++)
        self->starts_ns[at->capture] = MF_MIN(self->starts_ns[at->capture], at->start_ns);
}

void graph_join(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_job *job = &self->job;
    member_list members = {0};
    find_starts(self);
    time_calls(self, &members);
    self->end_count = MF_MAX(job->cycle_count, 1);
    self->first_end = exchange_node(self, (uint32_t)job->exchanges.count);
    self->waits = mf_wait_graph_create(ctx);
    add_stretches(self);
    add_calls_and_exchanges(self, &members);
    for (uint32_t cycle = 0; cycle < self->end_count; cycle++)
        add_end(self, cycle);
    mf_wait_graph_finish(&self->waits);
    self->shifts_ns = MF_NEW(ctx, int64_t, self->waits.node_count);
    self->is_on_path = MF_NEW(ctx, bool, self->row_count);
}
