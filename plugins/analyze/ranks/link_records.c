/* Adds up what a rank moved over each link, by packet size, and packs it for the cross stage. */
#include "capture.h"

#include <math.h>

typedef struct link_sums {
    mf_str group, transport;
    mf_groups keys;
    numbers rows;
} link_sums;

static void add_transfer(mf_context *ctx, link_sums *self, const int64_t *transfer)
{
    /* The key is the fields before LINK_PACKETS. */
    const size_t place = (size_t)mf_groups_add(&self->keys, transfer) * LINK_FIELD_COUNT;
    for (size_t field = 0; field < LINK_FIELD_COUNT; field++) {
        if (place + field >= self->rows.count)
            *MF_PUSH(ctx, &self->rows) = transfer[field];
        else if (field >= LINK_PACKETS)
            self->rows.items[place + field] =
                mf_add_ns(self->rows.items[place + field], transfer[field]);
    }
}

void publish_links(const source_facts *source, int64_t rank, size_t unit_number)
{
    mf_context *ctx = source->ctx;
    const mf_table *table = source->links.table;
    const row_list own = rows_of_rank(source, &source->links, rank);
    if (own.count == 0)
        return;
    const int64_t *steps = mf_ints(ctx, table, "step");
    const int64_t *sources = mf_ints(ctx, table, "src_in_group");
    const int64_t *targets = mf_ints(ctx, table, "dst_in_group");
    const int64_t *sizes = mf_ints(ctx, table, "size_bytes");
    const int64_t *times = mf_ints(ctx, table, "transit_us");
    const int64_t *packets = mf_ints(ctx, table, "packet_bytes");
    const mf_str *groups = mf_strs(ctx, table, "group");
    const mf_str *transports = mf_strs(ctx, table, "transport");
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(link_sums) all = {0};
    for (size_t i = 0; i < own.count; i++) {
        const size_t row = own.rows[i];
        if (sources[row] < 0 || targets[row] < 0 || sizes[row] <= 0 || times[row] <= 0 ||
            !mf_selects_step(&source->selection, steps[row]))
            continue;
        const uint32_t place = mf_groups_add(&keys, MF_KEY(groups[row], transports[row]));
        if (place >= all.count)
            *MF_PUSH(ctx, &all) =
                (link_sums){groups[row], transports[row], mf_groups_create(ctx, LINK_PACKETS)};
        const int64_t packet_bytes =
            packets[row] > 0 ? MF_MIN(packets[row], sizes[row]) : sizes[row];
        const int64_t transfer[LINK_FIELD_COUNT] = {
            [LINK_SOURCE] = sources[row],
            [LINK_TARGET] = targets[row],
            [LINK_SIZE_CLASS] = lround(2 * log2((double)packet_bytes)),
            [LINK_PACKETS] = llround(MF_MIN(mf_ratio(sizes[row], packet_bytes), 0x1p60)),
            [LINK_BYTES] = sizes[row],
            [LINK_TIME] = times[row]};
        add_transfer(ctx, &all.items[place], transfer);
    }
    for (const link_sums *at = all.items; at < all.items + all.count; at++)
        MF_APPEND(
            ctx, mf_table_create(ctx, &link_records_table), mf_cell_count(unit_number),
            mf_cell_str(at->group), mf_cell_str(at->transport),
            mf_cell_str(packed_create(ctx, at->rows.items, at->keys.count, LINK_FIELD_COUNT)));
}
