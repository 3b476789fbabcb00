#include "job.h"

static mf_operator_name name_of_call(const job *owner, const series *self, size_t place)
{
    return mf_call_name(&owner->model.calls, &owner->model.series.items[self->index],
                        self->first_call + place);
}

sequence sequence_of(const job *owner, const series *from)
{
    const sequence made = {from->count, MF_NEW(owner->ctx, int64_t, from->count),
                           MF_NEW(owner->ctx, int64_t, from->count),
                           from->flags & DIRECTED ? NULL : MF_NEW(owner->ctx, mf_str, from->count),
                           (from->flags & MF_EXCHANGE_FUSED) != 0};
    for (size_t i = 0; i < from->count; i++) {
        const mf_interval time = call_time(owner, from->first_call + i);
        made.ends_ns[i] = time.end_ns;
        made.durations_ns[i] = mf_length_ns(time.start_ns, time.end_ns);
        if (made.kinds)
            made.kinds[i] = name_of_call(owner, from, i).kind;
    }
    return made;
}

void sequence_release(mf_context *ctx, const sequence *self)
{
    mf_free(ctx, self->ends_ns);
    mf_free(ctx, self->durations_ns);
    mf_free(ctx, self->kinds);
}

int64_t series_marked_step(const job *owner, const series *self, size_t place)
{
    if (capture_of(owner, self)->flags & MF_CAPTURE_INFERRED_STEPS)
        return MF_NULL_INT;
    return mf_call_step(&owner->model.calls, self->first_call + place);
}

int64_t series_calls_per_step(const job *owner, const series *self)
{
    int64_t step_count = 0, run = 0, first = 0, usual = 0;
    for (size_t i = 0; i < self->count; i++) {
        const bool is_new =
            i > 0 && series_marked_step(owner, self, i) != series_marked_step(owner, self, i - 1);
        if (is_new && step_count > 1 && run != usual)
            return 0;
        if (is_new) {
            *(step_count++ == 0 ? &first : &usual) = run;
            run = 0;
        }
        run++;
    }
    return step_count == 1 && run == first ? run : usual;
}

int64_t series_shortest_ns(const job *self, const series *of)
{
    int64_t shortest_ns = INT64_MAX;
    for (size_t i = 0; i < of->count; i++)
        shortest_ns = MF_MIN(shortest_ns, call_duration_ns(self, of->first_call + i));
    return shortest_ns;
}

void series_label(const job *owner, const series *self, size_t place, int64_t label[LABEL_WIDTH])
{
    const mf_operator_name name = name_of_call(owner, self, place);
    label[0] = series_marked_step(owner, self, place);
    label[1] = name.kind;
    label[2] = name.serial;
}

int64_t known_offset_ns(const job *owner, const series *base, const series *other)
{
    const rough_clock *base_clock = &owner->rough_clocks[base->capture];
    const rough_clock *clock = &owner->rough_clocks[other->capture];
    return clock->root != MF_NO_GROUP && clock->root == base_clock->root
               ? mf_length_ns(base_clock->offset_ns, clock->offset_ns)
               : MF_NULL_INT;
}

static int compare_workers(const void *user, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const series *)user)[a].worker, ((const series *)user)[b].worker);
}

void sort_by_worker(const job *owner, indexes *list)
{
    mf_sort_rows(owner->ctx, list->items, list->count, compare_workers, owner->series.items);
}
