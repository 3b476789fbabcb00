#include "figures.h"

#include <math.h>

#define LARGE_RDMA_BYTES 500000
#define LARGE_COPY_BYTES 32000000

static void empty_keys(mf_context *ctx, mf_groups *keys)
{
    if (keys->ctx)
        mf_groups_release(keys);
    *keys = mf_groups_create(ctx, 2);
}

void op_times_reset(mf_context *ctx, op_times *self)
{
    *self = (op_times){.size_keys = self->size_keys, .sizes = self->sizes};
    self->sizes.count = 0;
    empty_keys(ctx, &self->size_keys);
}

void op_matrix_reset(mf_context *ctx, op_matrix *self)
{
    self->links.count = 0;
    empty_keys(ctx, &self->link_keys);
}

static void add_volume(volume *sum, volume moved)
{
    sum->size_bytes = mf_add_ns(sum->size_bytes, moved.size_bytes);
    sum->time_ns += moved.time_ns;
}

static void add_packets(op_times *self, const packet_size *packets)
{
    const uint32_t place =
        mf_groups_add(&self->size_keys, MF_KEY(packets->bucket, packets->size_bytes));
    if (place >= self->sizes.count)
        *MF_PUSH(self->size_keys.ctx, &self->sizes) =
            (packet_size){packets->bucket, packets->size_bytes};
    self->sizes.items[place].count += packets->count;
    self->sizes.items[place].time_ns += packets->time_ns;

    bucket *own = &self->buckets[packets->bucket];
    const int64_t limit_bytes =
        packets->bucket == MF_HCCL_RDMA ? LARGE_RDMA_BYTES : LARGE_COPY_BYTES;
    own->packet_count += packets->count;
    if (packets->bucket != MF_HCCL_SDMA && packets->size_bytes > limit_bytes)
        own->large_count += packets->count;
}

void op_times_add_transfers(op_times *self, const mf_hccl_transfers *transfers)
{
    for (size_t i = 0; i < transfers->count; i++) {
        const mf_hccl_transfer *transfer = &transfers->items[i];
        const volume moved = {transfer->size_bytes, transfer->time_ns};
        if (transfer->transport == MF_HCCL_LOCAL)
            continue;
        add_packets(self, &(packet_size){transfer->transport, moved.size_bytes, 1, moved.time_ns});
        add_volume(&self->buckets[transfer->transport].moved, moved);
        if (transfer->transport != MF_HCCL_RDMA && transfer->transport != MF_HCCL_SDMA)
            add_volume(&self->buckets[MF_HCCL_SDMA].moved, moved);
    }
}

void op_times_add_op(op_times *total, const op_times *op)
{
    total->times.elapse_ns += op->times.elapse_ns;
    total->times.transit_ns += op->times.transit_ns;
    total->times.wait_ns += op->times.wait_ns;
    total->times.sync_ns += op->times.sync_ns;
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        add_volume(&total->buckets[i].moved, op->buckets[i].moved);
    for (size_t i = 0; i < op->sizes.count; i++) {
        if (op->sizes.items[i].bucket != MF_HCCL_SDMA)
            add_packets(total, &op->sizes.items[i]);
    }
}

void op_matrix_add_transfers(op_matrix *self, const mf_hccl_transfers *transfers)
{
    for (size_t i = 0; i < transfers->count; i++) {
        const mf_hccl_transfer *transfer = &transfers->items[i];
        const uint32_t place =
            mf_groups_add(&self->link_keys, MF_KEY(transfer->src_rank, transfer->dst_rank));
        if (place >= self->links.count)
            *MF_PUSH(self->link_keys.ctx, &self->links) =
                (link_figures){transfer->src_rank, transfer->dst_rank};
        self->links.items[place].transport = transfer->transport;
        add_volume(&self->links.items[place].moved,
                   (volume){transfer->size_bytes, transfer->time_ns});
    }
}

double idle_ns(const mf_hccl_times *times)
{
    return times->elapse_ns - times->transit_ns - times->wait_ns;
}

/* Rounds as printf does: by the exact value of the quotient, which scaling may push onto a tie. */
double rounded_ratio(double part, double whole)
{
    if (whole == 0)
        return 0;
    const double quotient = part / whole;
    const double scaled = quotient * RATIO_SCALE;
    const double lost = scaled - floor(scaled) == 0.5 ? fma(quotient, RATIO_SCALE, -scaled) : 0;
    return nearbyint(lost == 0 ? scaled : scaled + copysign(0.25, lost)) / RATIO_SCALE;
}

double bandwidth_gb_s(volume moved)
{
    return rounded_ratio((double)moved.size_bytes / BYTES_PER_MB, moved.time_ns / NS_PER_MS);
}

const char *link_transport_name(const link_figures *link)
{
    return link->transport == MF_HCCL_SDMA ? NULL : mf_hccl_transport_name(link->transport);
}
