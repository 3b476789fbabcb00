/* What crosses of one source. It does not grow with the length of the profile. */
#include "parts.h"

#include <math.h>
#include <moeflow/sdk/timeline/selection.h>
#include <string.h>

/* Links and packets know their step but not their time, so a window keeps whole steps of them. */
static kept_rows select_rows(mf_context *ctx, const char *name)
{
    const mf_table *table = mf_table_get(ctx, name);
    const mf_selection selection = mf_selection_get(ctx);
    if (!mf_selection_narrows(&selection))
        return (kept_rows){table, NULL};
    const mf_table *device_steps = mf_table_find(ctx, "device_steps");
    const int64_t *starts_ns = mf_find_ints(table, "start_us");
    const bool follows_device = selection.mode || (selection.window.count > 0 && !starts_ns);
    mf_groups left = mf_groups_create(ctx, 1);
    for (size_t row = 0; device_steps && row < device_steps->row_count; row++)
        mf_groups_add(&left, &mf_ints(ctx, device_steps, "step")[row]);
    const mf_interval window = mf_selected_window(ctx, &selection);
    const int64_t *ranks = mf_ints(ctx, table, "rank");
    const int64_t *steps = mf_ints(ctx, table, "step");
    bool *is_kept = MF_NEW(ctx, bool, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        is_kept[row] = mf_selects_rank(&selection, ranks[row]) &&
                       mf_selects_step(&selection, steps[row]) &&
                       (!follows_device || mf_groups_find(&left, &steps[row]) != MF_NO_GROUP) &&
                       (!starts_ns || selection.window.count == 0 ||
                        (starts_ns[row] >= window.start_ns && starts_ns[row] < window.end_ns));
    return (kept_rows){table, is_kept};
}

static void count_untimed_ops(mf_context *ctx, kept_rows ops, const mf_table *summary)
{
    const int64_t *ranks = mf_ints(ctx, ops.table, "rank");
    const int64_t *sizes_bytes = mf_ints(ctx, ops.table, "size_bytes");
    const int64_t *transits_ns = mf_ints(ctx, ops.table, "transit_us");
    const int64_t *elapses_ns = mf_ints(ctx, ops.table, "elapse_us");
    int64_t *counts = mf_column_find(summary, "untimed_ops")->ints;
    int64_t *times_ns = mf_column_find(summary, "untimed_us")->ints;
    mf_groups places = mf_groups_create(ctx, 1);
    for (size_t row = 0; row < summary->row_count; row++) {
        mf_groups_add(&places, &mf_ints(ctx, summary, "rank")[row]);
        counts[row] = times_ns[row] = 0;
    }
    for (size_t op = 0; op < ops.table->row_count; op++) {
        if ((ops.is_kept && !ops.is_kept[op]) || sizes_bytes[op] <= 0 || transits_ns[op] != 0)
            continue;
        const uint32_t row = mf_groups_find(&places, &ranks[op]);
        counts[row]++;
        times_ns[row] = mf_add_ns(times_ns[row], MF_MAX(elapses_ns[op], 0));
    }
}

static void write_summary(mf_context *ctx, kept_rows ops)
{
    const mf_table *summary = sum_rows(ctx, &summary_table, ops, "rank", OP_SUMS);
    count_untimed_ops(ctx, ops, summary);
    for (size_t row = 0; row < summary->row_count; row++) {
        const int64_t wait_ns = mf_ints(ctx, summary, "wait_us")[row];
        const int64_t timed_ns = mf_add_ns(wait_ns, mf_ints(ctx, summary, "transit_us")[row]);
        mf_column_find(summary, "wait_ratio")->reals[row] =
            timed_ns > 0 ? mf_ratio(wait_ns, timed_ns) : NAN;
    }
}

static void write_longest_ops(mf_context *ctx, kept_rows ops)
{
    const int64_t max_ops = mf_option_int(ctx, "max_ops");
    uint32_t *rows = mf_table_order(ctx, ops.table, "-elapse_us");
    size_t count = 0;
    for (size_t i = 0; i < ops.table->row_count && (max_ops == 0 || (int64_t)count < max_ops);
         i++) {
        if (!ops.is_kept || ops.is_kept[rows[i]])
            rows[count++] = rows[i];
    }
    mf_table_copy_rows(ctx, mf_table_create(ctx, &longest_ops_table), ops.table, rows, count);
}

static int64_t world_size_of(mf_context *ctx)
{
    const mf_table *metadata = mf_table_find(ctx, "metadata");
    const mf_str key = mf_intern(ctx, "ascend.world_size");
    for (size_t row = 0; metadata && row < metadata->row_count; row++) {
        const char *text = mf_text(ctx, mf_strs(ctx, metadata, "value")[row]);
        int64_t size = 0;
        if (mf_strs(ctx, metadata, "key")[row] == key && mf_parse_int(text, strlen(text), &size))
            return size;
    }
    return MF_NULL_INT;
}

mf_status summarize_source(mf_context *ctx)
{
    const kept_rows ops = select_rows(ctx, "source_comm_ops");
    const kept_rows links = select_rows(ctx, "source_comm_links");
    if (ops.table->row_count + links.table->row_count == 0)
        return mf_skip(ctx, "the profile has no communication tasks or results");
    write_summary(ctx, ops);
    mf_table_sort(ctx, sum_rows(ctx, &kinds_table, ops, "rank,group,kind", OP_SUMS),
                  "rank,-elapse_us");
    write_longest_ops(ctx, ops);
    sum_rows(ctx, &rank_packets_table, select_rows(ctx, "source_comm_packets"),
             "rank,transport,min_packet_bytes", "packets," TRAFFIC_SUMS);
    const mf_table *sums = sum_rows(ctx, &group_links_table, links,
                                    "rank,group,src_in_group,dst_in_group,transport", TRAFFIC_SUMS);
    const int64_t world_size = world_size_of(ctx);
    int64_t *world_sizes = mf_column_find(sums, "world_size")->ints;
    for (size_t row = 0; row < sums->row_count; row++)
        world_sizes[row] = world_size;
    return MF_OK;
}
