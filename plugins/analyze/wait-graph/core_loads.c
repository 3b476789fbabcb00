#include "core_loads.h"

bool loads_core(const judge *self, const entry *of)
{
    return of->worker != NONE && (of->work != WORK_CLASS_COUNT ||
                                  mf_equal(mf_text(self->ctx, of->cause), CAUSE_TRANSFER));
}

core_load *find_core_loads(const judge *self)
{
    const graph *job = self->graph;
    const mf_str transfer = mf_intern(self->ctx, CAUSE_TRANSFER);
    core_load *loads = MF_NEW(self->ctx, core_load, job->job.workers.count);
    for (size_t label = 0; label < job->entries.count; label++) {
        const entry *of = &job->entries.items[label];
        if (!loads_core(self, of))
            continue;
        core_load *own = &loads[of->worker];
        own->busy_ns =
            mf_add_ns(own->busy_ns, mf_scaled_ns(of->total_ns, self->reported.factors[label]));
        if (of->cause == transfer) {
            own->transfer_ns = mf_add_ns(own->transfer_ns, of->total_ns);
            own->call_count += of->count;
        }
    }
    for (core_load *at = loads; at < loads + job->job.workers.count; at++) {
        at->busy_ns /= MF_MAX(at->call_count, 1);
        at->transfer_ns /= MF_MAX(at->call_count, 1);
    }
    return loads;
}

static bool is_peer(const judge *self, uint32_t worker, uint32_t other)
{
    const mf_worker *all = self->graph->job.workers.items;
    return all[other].peer_set == all[worker].peer_set &&
           self->graph->is_joined[all[other].capture];
}

core_pace pace_of(const judge *self, const core_load *loads, uint32_t worker)
{
    mf_context *ctx = self->ctx;
    core_pace found = {1, 1};
    if (loads[worker].transfer_ns == 0 || !is_on_host(self, worker))
        return found;
    mf_ranks busy_ns = {0}, transfers_ns = {0};
    for (uint32_t other = 0; other < self->graph->job.workers.count; other++) {
        if (other != worker && is_peer(self, worker, other) && loads[other].transfer_ns > 0) {
            *MF_PUSH(ctx, &busy_ns) = loads[other].busy_ns;
            *MF_PUSH(ctx, &transfers_ns) = loads[other].transfer_ns;
        }
    }
    if (busy_ns.count > 0)
        found = (core_pace){
            mf_ratio(loads[worker].busy_ns, mf_median(ctx, busy_ns.items, busy_ns.count)),
            mf_ratio(loads[worker].transfer_ns,
                     mf_median(ctx, transfers_ns.items, transfers_ns.count))};
    mf_free(ctx, busy_ns.items);
    mf_free(ctx, transfers_ns.items);
    return found;
}

void speed_up_transfers(const judge *self, uint32_t worker, change *made)
{
    const graph *job = self->graph;
    if (!is_on_host(self, worker))
        return;
    const mf_str transfer = mf_intern(self->ctx, CAUSE_TRANSFER);
    core_load *loads = find_core_loads(self);
    const core_pace pace = pace_of(self, loads, worker);
    for (size_t label = 0; label < job->entries.count && pace.slowdown > 1; label++) {
        const entry *of = &job->entries.items[label];
        if (of->cause == transfer && of->worker != NONE && is_peer(self, worker, of->worker))
            made->factors[label] /=
                pace.slowdown * (of->worker == worker ? MF_MAX(pace.transfer_slowdown, 1) : 1);
    }
    mf_free(self->ctx, loads);
}
