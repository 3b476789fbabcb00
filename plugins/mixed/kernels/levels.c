/* L1, the time by bound, and L2, the kernels by the time that tuning could save. */
#include "rating.h"
#include "summary.h"

#include <math.h>

#define MAX_NOTED_PARTITIONS 8
#define LAUNCHES_COLUMN MF_INT_COLUMN("launches", "", "The launches in all sources.")
#define TIME_COLUMN                                                                                \
    MF_US_COLUMN("time_us", "Their time; with several sources, the mean per source.")
#define SHARE_COLUMN                                                                               \
    MF_REAL_COLUMN("time_share", "", "Their share of the time of all launches in the partition.")

const mf_table_decl bounds_table = {
    "kernel_bounds", "The kernel time by what limits it.", MF_TABLE_RESULT,
    MF_COLUMNS(BOUND_COLUMN, CAUSE_COLUMN, LAUNCHES_COLUMN, TIME_COLUMN, SHARE_COLUMN,
               SAVING_COLUMN, PARTITION_COLUMN)};

const mf_table_decl partitions_table = {"kernel_partitions",
                                        "The kernel time of each Green Context.", MF_TABLE_RESULT,
                                        MF_COLUMNS(PARTITION_COLUMN, LAUNCHES_COLUMN, TIME_COLUMN)};

const mf_table_decl ranking_table = {
    "kernel_ranking", "The kernels of all sources, by the time that tuning could save.",
    MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("place", "", "From 1, for the most time to save."),
               MF_STR_COLUMN("kernel", "The operator or function, with its shapes or its grid."),
               LAUNCHES_COLUMN, TIME_COLUMN, SHARE_COLUMN, SAVING_COLUMN, QUALITY_COLUMN,
               VERDICT_COLUMNS, RATE_COLUMNS, PARTITION_COLUMN,
               MF_STR_COLUMN("op", "The operator, or the kernel where none is known."), DIMS_COLUMN,
               MF_STR_COLUMN("output_dims", "The shapes of the outputs."))};

static int64_t sum_of(mf_context *ctx, const mf_table *table, const char *column,
                      const mf_buckets *groups, size_t group)
{
    const int64_t *cells = mf_ints(ctx, table, column);
    int64_t sum = 0;
    for (size_t i = 0; i < mf_bucket_size(groups, group); i++)
        sum = mf_add_ns(sum, cells[mf_bucket(groups, group)[i]]);
    return sum;
}

/* "Kernel time 12.4 ms: memory 61 %, latency 30 %, ..." */
static const char *bounds_sentence(const summary *of, const mf_table *times,
                                   const mf_buckets *partitions, size_t index)
{
    mf_context *ctx = of->ctx;
    const uint32_t *rows = mf_bucket(partitions, index);
    const mf_str partition = mf_strs(ctx, times, "partition")[rows[0]];
    int64_t less_ns[BOUND_COUNT] = {0}; /* negative, so that the most comes first */
    for (size_t i = 0; i < mf_bucket_size(partitions, index); i++) {
        int64_t *sum_ns = &less_ns[mf_ints(ctx, times, "bound")[rows[i]]];
        *sum_ns = mf_add_ns(*sum_ns, -mf_ints(ctx, times, "time_ns")[rows[i]]);
    }
    uint32_t *order = mf_row_numbers(ctx, BOUND_COUNT);
    mf_sort_rows_by_key(ctx, order, BOUND_COUNT, less_ns);
    mf_buffer shares = mf_buffer_create(ctx);
    for (size_t i = 0; i < BOUND_COUNT && less_ns[order[i]] < 0; i++)
        mf_put_list_item(&shares,
                         mf_format(ctx, "%s %.1f %%", bound_word(ctx, order[i]),
                                   100 * share_of_time(of, partition, -less_ns[order[i]])));
    if (shares.size_bytes == 0)
        return mf_tr(ctx, "No launch has a time.");
    const char *total =
        mf_duration_text(ctx, per_run_ns(of, sum_of(ctx, times, "time_ns", partitions, index)));
    if (partition != MF_NULL_STR)
        return mf_tr(ctx, "Green Context (%s): %s of kernel time, by bound: %s.",
                     mf_text(ctx, partition), total, mf_buffer_text(&shares));
    if (of->run_count > 1 && !of->are_pieces)
        return mf_tr(ctx, "%s of kernel time per source, by bound: %s.", total,
                     mf_buffer_text(&shares));
    return mf_tr(ctx, "%s of kernel time, by bound: %s.", total, mf_buffer_text(&shares));
}

static void report_partitions(const summary *of, const mf_table *times,
                              const mf_buckets *partitions)
{
    mf_context *ctx = of->ctx;
    mf_table *table = mf_table_create(ctx, &partitions_table);
    for (size_t i = 0; i < partitions->count; i++)
        MF_APPEND(ctx, table,
                  mf_cell_str(mf_strs(ctx, times, "partition")[mf_bucket(partitions, i)[0]]),
                  mf_cell_int(sum_of(ctx, times, "count", partitions, i)),
                  mf_cell_int(per_run_ns(of, sum_of(ctx, times, "time_ns", partitions, i))));
    mf_report_section(
        ctx,
        &(mf_section){
            ORDER_L1, "Green Contexts",
            "No figure pools two partitions. A partition's compute peaks are scaled by its share "
            "of the SMs; the bandwidth is the device's.\n"
            "Nsight Compute scales its SM and L1 percentages to the partition; its L2 and DRAM "
            "figures are device-wide and can include other contexts. What mcu does is unconfirmed.",
            table->name});
}

static mf_table *fill_bounds(const summary *of, const mf_table *times)
{
    mf_context *ctx = of->ctx;
    const mf_buckets groups = mf_group_by(ctx, times, "partition,bound,cause");
    mf_table *table = mf_table_create(ctx, &bounds_table);
    for (size_t i = 0; i < groups.count; i++) {
        const uint32_t row = mf_bucket(&groups, i)[0];
        const mf_str partition = mf_strs(ctx, times, "partition")[row];
        const int64_t limit = mf_ints(ctx, times, "bound")[row];
        const int64_t time_ns = sum_of(ctx, times, "time_ns", &groups, i);
        const int64_t saved_ns =
            limit <= BOUND_LATENCY ? sum_of(ctx, times, "saving_ns", &groups, i) : MF_NULL_INT;
        MF_APPEND(ctx, table, mf_cell_text(bound_names[limit]),
                  mf_cell_text(cause_names[mf_ints(ctx, times, "cause")[row]]),
                  mf_cell_int(sum_of(ctx, times, "count", &groups, i)),
                  mf_cell_int(per_run_ns(of, time_ns)),
                  rounded_cell(share_of_time(of, partition, time_ns), 4),
                  mf_cell_int(per_run_ns(of, saved_ns)), mf_cell_str(partition));
    }
    mf_table_sort(ctx, table, "partition,-time_us");
    return table;
}

void report_bounds(const summary *of)
{
    mf_context *ctx = of->ctx;
    const mf_table *times = mf_table_get(ctx, bound_times_table.name);
    const mf_buckets partitions = mf_group_by(ctx, times, "partition");
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(partitions.count, MAX_NOTED_PARTITIONS); i++) {
        const char *sentence = bounds_sentence(of, times, &partitions, i);
        mf_putf(&text, "%s\n", sentence);
        if (of->asked->is_standalone)
            mf_note(ctx, "%s", sentence);
    }
    const thresholds *limits = &of->asked->limits;
    mf_put(&text, mf_tr(ctx,
                        "A launch is bound by the busier of its arithmetic units and its memory "
                        "path, and by latency when both are below %g %% (%g %% where only the cost "
                        "model tells). The times are sums over launches, not wall time.",
                        limits->floor, limits->model_floor));
    report_filled_section(
        ctx, fill_bounds(of, times),
        (mf_section){section_order(ctx, of->asked, ORDER_L1), "Kernels, L1: Time by Bound",
                     mf_buffer_text(&text),
                     .columns = "partition,bound,cause,launches,time_us,time_share,saving_us",
                     .in_prompt = true});
    if (partitions.count > 1 ||
        (times->row_count > 0 && mf_strs(ctx, times, "partition")[0] != MF_NULL_STR))
        report_partitions(of, times, &partitions);
}

void report_ranking(const summary *of)
{
    mf_context *ctx = of->ctx;
    mf_table *table = mf_table_create(ctx, &ranking_table);
    for (size_t place = 0; place < of->parts_of.count; place++) {
        const kernel *ranked = &of->kernels[of->order[place]];
        mf_cell judged[VERDICT_CELL_COUNT + RATE_CELL_COUNT];
        kernel_judged_cells(ranked, &of->asked->limits, judged);
        MF_APPEND(ctx, table, mf_cell_count(place + 1), mf_cell_text(kernel_label(ctx, ranked)),
                  mf_cell_int(ranked->count), mf_cell_int(per_run_ns(of, ranked->total_ns)),
                  rounded_cell(share_of_time(of, ranked->partition, ranked->total_ns), 4),
                  mf_cell_int(per_run_ns(of, saving_ns(&ranked->used, ranked->total_ns))),
                  mf_cell_text(quality_names[ranked->rated.cost.quality]), JUDGED_CELLS(judged),
                  mf_cell_str(ranked->partition), mf_cell_str(ranked->op),
                  mf_cell_str(ranked->input_dims), mf_cell_str(ranked->output_dims));
    }
    report_filled_section(
        ctx, table,
        (mf_section){section_order(ctx, of->asked, ORDER_L2), "Kernels, L2: What Tuning Could Save",
                     "The saving is the time that would go if the busier resource ran at its peak: "
                     "a ceiling, not a forecast. kernels.csv has every launch.",
                     .columns =
                         "place,kernel,partition,launches,time_us,saving_us,bound,cause,compute_"
                         "pct,memory_pct,evidence,roofline_side,model_quality,tflops,gb_s",
                     .in_prompt = true});
    report_filled_section(
        ctx, mf_table_get(ctx, groups_table.name),
        (mf_section){
            MF_ORDER_APPENDIX - 10, "Kernel Groups", "FLOP and bytes are those of one launch.",
            .columns = "op,input_dims,grid,partition,count,flops,bytes,model_quality,intensity,"
                       "kernel_us_sum,kernel_us_median,kernel_us_std,executed_over_modelled"});
}
