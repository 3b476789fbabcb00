/* What each node of the graph consists of. */
#include "graph.h"

void visit_stretch(const graph *self, const stretch *of, part_visitor visit, void *user)
{
    const mix *parts = of->mix;
    int64_t left_ns = of->length_ns;
    for (uint32_t i = 0, part = parts->first_part; i < parts->part_count; i++, part++) {
        int64_t time_ns = i + 1 == parts->part_count ? left_ns : self->part_times_ns[part];
        if (i + 1 < parts->part_count && parts->total_ns != of->length_ns)
            time_ns =
                MF_MIN(mf_scaled_ns(time_ns, mf_ratio(of->length_ns, parts->total_ns)), left_ns);
        left_ns -= time_ns;
        visit(user, of->lane->source_labels + (uint32_t)self->part_labels[part], time_ns);
    }
    const int64_t idle_ns = of->call == NONE ? 0 : mf_length_ns(of->end_ns, arrival_ns(self, of));
    if (idle_ns > 0)
        visit(user, of->lane->idle_label, idle_ns);
}

static int64_t take(int64_t *left_ns, int64_t wanted_ns)
{
    const int64_t taken_ns = MF_MAX(MF_MIN(*left_ns, wanted_ns), 0);
    *left_ns -= taken_ns;
    return taken_ns;
}

int64_t shortest_call_ns(const graph *self, uint32_t exchange)
{
    const mf_job *job = &self->job;
    int64_t shortest_ns = INT64_MAX;
    for (size_t i = 0; i < mf_bucket_size(&job->exchanges, exchange); i++) {
        const uint32_t call = mf_bucket(&job->exchanges, exchange)[i];
        shortest_ns = MF_MIN(shortest_ns, call_duration_ns(self, call));
    }
    return shortest_ns;
}

void visit_call(const graph *self, const stretch *of, part_visitor visit, void *user)
{
    const mf_job *job = &self->job;
    const lane *own = of->lane;
    const uint32_t call = of->call;
    const uint32_t exchange = job->exchange_of_call[call];
    const unsigned flags = exchange == MF_NO_GROUP ? 0 : job->exchange_flags[exchange];
    const uint32_t label = flags & MF_EXCHANGE_INFERRED ? own->inferred_label : of->mix->call_label;
    const mf_packed_row times = mf_packed_row_at(&self->call_times, call);
    int64_t left_ns = mf_packed_cell(times, CALL_RELEASE);
    if (flags & MF_EXCHANGE_START_UP) {
        visit(user, own->left_out_label,
              take(&left_ns, left_ns - shortest_call_ns(self, exchange)));
    } else if (self->entries.items[label].work == WORK_CLASS_COUNT) {
        if (self->call_flags[call] & CALL_RESTS_BEFORE)
            visit(user, own->idle_label, take(&left_ns, left_ns - call_duration_ns(self, call)));
        const int64_t waited_ns = MF_MAX(mf_packed_cell(times, CALL_ESTIMATE),
                                         mf_scaled_ns(left_ns, self->absent_share[own->capture]));
        if (waited_ns > 0)
            visit(user, own->peers_label, take(&left_ns, waited_ns));
    }
    const uint32_t saving =
        self->saving_rows.count
            ? mf_groups_find(&self->saving_rows,
                             MF_KEY((int64_t)own->source, of->row - own->source_rows))
            : MF_NO_GROUP;
    if (saving != MF_NO_GROUP)
        visit(user, own->source_labels + (uint32_t)self->saving_labels[saving],
              take(&left_ns, self->savings_ns[saving]));
    visit(user, label, left_ns);
}

void visit_with_call(const graph *self, const stretch *of, part_visitor visit, void *user)
{
    visit_stretch(self, of, visit, user);
    if (of->call != NONE)
        visit_call(self, of, visit, user);
}
