/* Adds up what each rank of a source moved over each link, by packet size. */
#include "job.h"

#include <math.h>
#include <moeflow/sdk/timeline/selection.h>

const mf_table_decl link_records_table = {
    .name = "ranks:link_records",
    .help = "What each device moved over its links, in packets of like size.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("capture", "", "Its place among the source's captures."),
                          MF_STR_COLUMN("group", "The communication group."),
                          MF_STR_COLUMN("transport", "HCCS, RDMA and so on."),
                          MF_INT_COLUMN("src_in_group", "", "The recording rank within the group."),
                          MF_INT_COLUMN("dst_in_group", "", "The other end."),
                          MF_INT_COLUMN("size_class", "", "Half octaves of the packet size."),
                          MF_INT_COLUMN("packets", "", "The packets."),
                          MF_INT_COLUMN("size_bytes", "B", "What they moved."),
                          MF_NS_COLUMN("time_ns", "Their transit time.")),
};

enum { FIRST_SUM_COLUMN = 6 };

mf_status record_links(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, "source_comm_links");
    const mf_table *captures = mf_table_find(ctx, mf_job_captures_table.name);
    if (!table || !captures)
        return MF_OK;
    /* A source of one rank may have numbered it differently in its links. */
    const uint32_t *owners = mf_join_rows(ctx, table, captures, "rank");
    const mf_selection selection = mf_selection_get(ctx);
    const int64_t *steps = mf_ints(ctx, table, "step");
    const int64_t *sources = mf_ints(ctx, table, "src_in_group");
    const int64_t *targets = mf_ints(ctx, table, "dst_in_group");
    const int64_t *sizes = mf_ints(ctx, table, "size_bytes");
    const int64_t *times = mf_ints(ctx, table, "transit_us");
    const int64_t *packets = mf_ints(ctx, table, "packet_bytes");
    const mf_str *groups = mf_strs(ctx, table, "group");
    const mf_str *transports = mf_strs(ctx, table, "transport");
    const bool is_alone = captures->row_count == 1 && mf_group_by(ctx, table, "rank").count == 1;
    mf_table *records = mf_table_create(ctx, &link_records_table);
    mf_groups keys = mf_groups_create(ctx, FIRST_SUM_COLUMN);
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t owner = is_alone ? 0 : owners[row];
        if (owner == MF_NO_GROUP || sources[row] < 0 || targets[row] < 0 || sizes[row] <= 0 ||
            times[row] <= 0 || !mf_selects_step(&selection, steps[row]))
            continue;
        const int64_t packet_bytes =
            packets[row] > 0 ? MF_MIN(packets[row], sizes[row]) : sizes[row];
        const int64_t size_class = lround(2 * log2((double)packet_bytes));
        const uint32_t place = mf_groups_add(&keys, MF_KEY(owner, groups[row], transports[row],
                                                           sources[row], targets[row], size_class));
        if (place == records->row_count)
            MF_APPEND(ctx, records, mf_cell_count(owner), mf_cell_str(groups[row]),
                      mf_cell_str(transports[row]), mf_cell_int(sources[row]),
                      mf_cell_int(targets[row]), mf_cell_int(size_class), mf_cell_int(0),
                      mf_cell_int(0), mf_cell_int(0));
        const int64_t added[] = {llround(MF_MIN(mf_ratio(sizes[row], packet_bytes), 0x1p60)),
                                 sizes[row], times[row]};
        for (size_t i = 0; i < MF_COUNT_OF(added); i++) {
            int64_t *sum = &records->columns[FIRST_SUM_COLUMN + i].ints[place];
            *sum = mf_add_ns(*sum, added[i]);
        }
    }
    return MF_OK;
}
