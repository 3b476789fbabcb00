/* Tells what each kernel of NCCL does from the ranges that its thread opened since the last one.
 * One kernel, SendRecv, serves every all-to-all as well as a pipeline's sends. */
#include "state.h"

typedef struct summary {
    const char *torch_name, *call_name;
    int64_t send_count, receive_count, size_bytes, received_bytes, communicator;
} summary;

static void add_range(summary *sum, const kept_range *range, int64_t launch_ns)
{
    const char *name = range->meaning.collective;
    if (range->meaning.kind == RANGE_TORCH_COLLECTIVE) {
        /* "coalesced" stands for any batch of calls. */
        if (range->span.end_ns >= launch_ns && !mf_equal(name, "coalesced"))
            sum->torch_name = name;
        return;
    }
    const bool is_receive = mf_equal(name, "recv");
    int64_t *size_bytes = is_receive ? &sum->received_bytes : &sum->size_bytes;
    *size_bytes = mf_add_ns(*size_bytes, MF_MAX(range->facts.size_bytes, 0));
    sum->call_name = name;
    sum->send_count += mf_equal(name, "send");
    sum->receive_count += is_receive;
    sum->communicator = range->facts.communicator;
}

static const char *name_of(const summary *sum)
{
    if (sum->torch_name)
        return sum->torch_name;
    /* A pipeline's stage has two neighbours, so it may send and receive twice at once. */
    if (sum->send_count > 2 && sum->receive_count > 2)
        return "all_to_all";
    return sum->send_count > 0 && sum->receive_count > 0 ? NULL : sum->call_name;
}

static int compare_ranges(const void *user, uint32_t a, uint32_t b)
{
    const mf_span *left = &((const kept_range *)user)[a].span;
    const mf_span *right = &((const kept_range *)user)[b].span;
    return left->track != right->track ? MF_COMPARE(left->track, right->track)
                                       : MF_COMPARE(left->start_ns, right->start_ns);
}

static int compare_launches(const void *user, uint32_t a, uint32_t b)
{
    const collective *left = (const collective *)user + a, *right = (const collective *)user + b;
    return left->launch_track != right->launch_track
               ? MF_COMPARE(left->launch_track, right->launch_track)
               : MF_COMPARE(left->launch_ns, right->launch_ns);
}

void add_collectives(capture *self)
{
    mf_context *ctx = self->ctx;
    const kept_ranges *ranges = &self->collective_ranges;
    uint32_t *range_order = mf_row_numbers(ctx, ranges->count);
    mf_sort_rows(ctx, range_order, ranges->count, compare_ranges, ranges->items);
    uint32_t *order = mf_row_numbers(ctx, self->collectives.count);
    mf_sort_rows(ctx, order, self->collectives.count, compare_launches, self->collectives.items);
    for (size_t i = 0, next = 0; i < self->collectives.count; i++) {
        collective *kernel = &self->collectives.items[order[i]];
        summary sum = {.communicator = MF_NULL_INT};
        for (; kernel->launch_ns != MF_NULL_INT && next < ranges->count; next++) {
            const kept_range *range = &ranges->items[range_order[next]];
            const bool is_same_thread = range->span.track == kernel->launch_track;
            if (range->span.track > kernel->launch_track ||
                (is_same_thread && range->span.start_ns > kernel->launch_ns))
                break;
            if (is_same_thread)
                add_range(&sum, range, kernel->launch_ns);
        }
        char group[MF_NUMBER_BYTES + 1] = {0};
        if (sum.communicator != MF_NULL_INT)
            mf_write_int(group, sum.communicator & INT64_MAX);
        kernel->task.size_bytes = sum.size_bytes ? sum.size_bytes : sum.received_bytes;
        kernel->span =
            add_task_span(self, &kernel->task, kernel->track, name_of(&sum), *group ? group : NULL);
    }
    mf_free(ctx, order);
    mf_free(ctx, range_order);
    mf_free(ctx, ranges->items);
}
