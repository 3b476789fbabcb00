/* Idle time by cause, and the longest gaps. */
#include "parts.h"

typedef struct cause_sum {
    int64_t count, total_ns, max_ns;
} cause_sum;

static void write_causes(const view *source, const rank_view *rank, const int64_t *lengths_ns)
{
    mf_context *ctx = source->ctx;
    const mf_str *causes = mf_strs(ctx, source->gaps, "cause");
    const mf_str *syncs = mf_strs(ctx, source->gaps, "sync");
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(cause_sum) sums = {0};
    for (size_t gap = rank->gaps.first; gap < rank->gaps.end; gap++) {
        const uint32_t group = mf_groups_add(&keys, MF_KEY(causes[gap], syncs[gap]));
        cause_sum *sum = group >= sums.count ? MF_PUSH(ctx, &sums) : &sums.items[group];
        sum->count++;
        add_ns(&sum->total_ns, lengths_ns[gap - rank->gaps.first]);
        sum->max_ns = MF_MAX(sum->max_ns, lengths_ns[gap - rank->gaps.first]);
    }
    mf_table *table = mf_table_create(ctx, &idle_causes_table);
    for (size_t i = 0; i < sums.count; i++) {
        const int64_t *key = mf_groups_key(&keys, i);
        MF_APPEND(ctx, table, mf_cell_int(rank->number), mf_cell_str((mf_str)key[0]),
                  mf_cell_str((mf_str)key[1]), mf_cell_int(sums.items[i].count),
                  mf_cell_int(sums.items[i].total_ns), mf_cell_int(sums.items[i].max_ns));
    }
}

static void add_gap(const view *source, size_t gap, int64_t length_ns)
{
    mf_context *ctx = source->ctx;
    const mf_table *gaps = source->gaps;
    const int64_t start_ns = mf_ints(ctx, gaps, "start_ns")[gap];
    const int64_t next = mf_ints(ctx, gaps, "next_task")[gap];
    const int64_t op_span = mf_ints(ctx, source->tasks, "op_span")[next];
    int64_t launch_ns = mf_ints(ctx, gaps, "launch_ns")[gap];
    if (launch_ns == MF_NULL_INT)
        launch_ns = mf_ints(ctx, gaps, "issue_ns")[gap];
    MF_APPEND(ctx, mf_table_create(ctx, &gaps_table), mf_cell_int(mf_ints(ctx, gaps, "rank")[gap]),
              mf_cell_str(mf_strs(ctx, gaps, "device")[gap]),
              mf_cell_int(mf_ints(ctx, gaps, "step")[gap]), mf_cell_int(start_ns),
              mf_cell_int(length_ns), mf_cell_str(mf_strs(ctx, gaps, "cause")[gap]),
              mf_cell_int(launch_ns == MF_NULL_INT ? launch_ns : mf_length_ns(start_ns, launch_ns)),
              mf_cell_str(source->ops[mf_ints(ctx, gaps, "previous_task")[gap]]),
              mf_cell_str(source->ops[next]),
              mf_cell_str(op_span == MF_NULL_INT ? MF_NULL_STR
                                                 : mf_strs(ctx, source->spans, "name")[op_span]),
              mf_cell_str(mf_strs(ctx, source->tasks, "range")[next]),
              mf_cell_int(mf_ints(ctx, gaps, "issue_tid")[gap]),
              mf_cell_str(mf_strs(ctx, gaps, "sync")[gap]));
}

void write_gaps(const view *source, const rank_view *rank, size_t max_gaps)
{
    mf_context *ctx = source->ctx;
    const size_t count = rank->gaps.end - rank->gaps.first;
    const int64_t *starts = mf_ints(ctx, source->gaps, "start_ns") + rank->gaps.first;
    const int64_t *ends = mf_ints(ctx, source->gaps, "end_ns") + rank->gaps.first;
    int64_t *keys = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = mf_length_ns(starts[i], ends[i]);
    write_causes(source, rank, keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = -keys[i];
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, keys);
    mf_table_create(ctx, &gaps_table);
    for (size_t i = 0; i < count && (i < max_gaps || max_gaps == 0); i++)
        add_gap(source, rank->gaps.first + order[i], -keys[order[i]]);
    mf_free(ctx, order);
    mf_free(ctx, keys);
}
