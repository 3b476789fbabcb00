/* Kernels as rows of kernel_groups, in which they cross to the other stage. */
#include "kernel.h"

#include <math.h>
#include <string.h>

#define HIDDEN(name, type, help)                                                                   \
    {                                                                                              \
        (name), (type), 0, MF_COLUMN_HIDDEN, "", (help)                                            \
    }

const mf_table_decl groups_table = {
    "kernel_groups", "The launches of each operator and shapes, the most time first.",
    MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_STR_COLUMN("op", "The operator, or the kernel where none is known."), DIMS_COLUMN,
        MF_INT_COLUMN("count", "", "Its launches."),
        MF_INT_COLUMN("flops", "FLOP", "The operations of one launch."),
        MF_INT_COLUMN("bytes", "byte", "The least traffic of one launch, or the counted traffic."),
        MF_US_COLUMN("kernel_us_sum", "The time of all launches."),
        MF_US_COLUMN("kernel_us_mean", "The mean time of a launch."),
        MF_US_COLUMN("kernel_us_median", "The median time of a launch."),
        MF_US_COLUMN("kernel_us_std", "The standard deviation between launches."), SAVING_COLUMN,
        QUALITY_COLUMN, MF_STR_COLUMN("dtype", "The data type whose peak applies."),
        VERDICT_COLUMNS, RATE_COLUMNS,
        MF_REAL_COLUMN("executed_over_modelled", "x",
                       "The operations that the cube cores executed over those of the model."),
        MF_STR_COLUMN("input_types", "The data types of the inputs."),
        MF_STR_COLUMN("output_dims", "The shapes of the outputs."),
        MF_STR_COLUMN("grid", "The blocks along each axis."),
        MF_STR_COLUMN("block", "The threads of a block along each axis."), PARTITION_COLUMN,
        MF_INT_COLUMN("group", "", "Its number in the column group of kernels.csv."),
        MF_INT_COLUMN("typical_row", "", "The row of kernels.csv that has the median time."),
        MF_STR_COLUMN("name", "The kernel of that launch."),
        MF_STR_COLUMN("shapes_from", "Where its shapes are from: run, graph_capture or model."),
        HIDDEN("key", MF_INT, "Equal for one kernel in every source"),
        HIDDEN("device", MF_STR, "The device"),
        HIDDEN("timed_count", MF_INT, "Launches with a time"),
        HIDDEN("latency_cause", MF_INT, "The cause, should it be bound by latency"),
        HIDDEN("peak_tflops", MF_REAL, "The peak of its type"),
        HIDDEN("bandwidth_gb_s", MF_REAL, "The peak of the memory"),
        HIDDEN("other_bandwidth_gb_s", MF_REAL, "That of a second device that fits"),
        HIDDEN("compute", MF_REAL, "compute_pct, not rounded"),
        HIDDEN("memory", MF_REAL, "memory_pct, not rounded"),
        HIDDEN("clock_mhz", MF_REAL, "The clock of the cores"))};

void kernel_write(mf_context *ctx, const kernel *of, size_t group, const thresholds *limits)
{
    const cost *one = &of->rated.cost;
    mf_cell judged[VERDICT_CELL_COUNT + RATE_CELL_COUNT];
    kernel_judged_cells(of, limits, judged);
    MF_APPEND(ctx, mf_table_create(ctx, &groups_table), mf_cell_str(of->op),
              mf_cell_str(of->input_dims), mf_cell_int(of->count),
              mf_cell_int(scaled_int(one->flops, 1)), mf_cell_int(scaled_int(one->bytes, 1)),
              mf_cell_int(of->total_ns), mf_cell_int(scaled_int(kernel_mean_ns(of), 1)),
              mf_cell_int(of->median_ns), mf_cell_int(scaled_int(of->deviation_ns, 1)),
              mf_cell_int(saving_ns(&of->used, of->total_ns)),
              mf_cell_text(quality_names[one->quality]), mf_cell_text(peak_name(one->peak)),
              JUDGED_CELLS(judged), rounded_cell(of->executed_over_modelled, 3),
              mf_cell_str(of->input_types), mf_cell_str(of->output_dims), mf_cell_str(of->grid),
              mf_cell_str(of->block), mf_cell_str(of->partition), mf_cell_count(group + 1),
              mf_cell_int(of->typical_row), mf_cell_str(of->name), mf_cell_text(of->shapes_from),
              mf_cell_int(of->key), mf_cell_str(of->device), mf_cell_int(of->timed_count),
              mf_cell_int(of->used.cause), mf_cell_real(of->rated.peak_tflops),
              mf_cell_real(of->rated.bandwidth_gb_s), mf_cell_real(of->rated.other_bandwidth_gb_s),
              mf_cell_real(of->used.compute_pct), mf_cell_real(of->used.memory_pct),
              mf_cell_real(of->clock_mhz));
}

/* `names` ends with NULL or with the name that stands for any other. */
static unsigned index_of_name(const char *const *names, unsigned count, const char *name)
{
    unsigned index = 0;
    while (index + 1 < count && !mf_equal(names[index], name))
        index++;
    return index;
}

static double known_or_nan(int64_t value)
{
    return value == MF_NULL_INT ? NAN : (double)value;
}

/* The columns of `groups_table` that make up a kernel. */
typedef struct group_columns {
    const mf_str *op, *name, *input_dims, *input_types, *output_dims, *grid, *block, *partition,
        *device;
    const mf_str *quality, *dtype, *evidence, *bound;
    const int64_t *key, *source, *count, *timed_count, *flops, *bytes, *total, *median, *deviation,
        *row, *cause;
    const double *executed, *peak, *bandwidth, *other_bandwidth, *compute, *memory, *clock;
} group_columns;

static group_columns columns_of(mf_context *ctx, const mf_table *groups)
{
    return (group_columns){.op = mf_strs(ctx, groups, "op"),
                           .name = mf_strs(ctx, groups, "name"),
                           .input_dims = mf_strs(ctx, groups, "input_dims"),
                           .input_types = mf_strs(ctx, groups, "input_types"),
                           .output_dims = mf_strs(ctx, groups, "output_dims"),
                           .grid = mf_strs(ctx, groups, "grid"),
                           .block = mf_strs(ctx, groups, "block"),
                           .partition = mf_strs(ctx, groups, "partition"),
                           .device = mf_strs(ctx, groups, "device"),
                           .quality = mf_strs(ctx, groups, "model_quality"),
                           .dtype = mf_strs(ctx, groups, "dtype"),
                           .evidence = mf_strs(ctx, groups, "evidence"),
                           .bound = mf_strs(ctx, groups, "bound"),
                           .key = mf_ints(ctx, groups, "key"),
                           .source = mf_ints(ctx, groups, "source"),
                           .count = mf_ints(ctx, groups, "count"),
                           .timed_count = mf_ints(ctx, groups, "timed_count"),
                           .flops = mf_ints(ctx, groups, "flops"),
                           .bytes = mf_ints(ctx, groups, "bytes"),
                           .total = mf_ints(ctx, groups, "kernel_us_sum"),
                           .median = mf_ints(ctx, groups, "kernel_us_median"),
                           .deviation = mf_ints(ctx, groups, "kernel_us_std"),
                           .row = mf_ints(ctx, groups, "typical_row"),
                           .cause = mf_ints(ctx, groups, "latency_cause"),
                           .executed = mf_reals(ctx, groups, "executed_over_modelled"),
                           .peak = mf_reals(ctx, groups, "peak_tflops"),
                           .bandwidth = mf_reals(ctx, groups, "bandwidth_gb_s"),
                           .other_bandwidth = mf_find_reals(groups, "other_bandwidth_gb_s"),
                           .compute = mf_reals(ctx, groups, "compute"),
                           .memory = mf_reals(ctx, groups, "memory"),
                           .clock = mf_reals(ctx, groups, "clock_mhz")};
}

kernel *kernels_read(mf_context *ctx, const mf_table *groups)
{
    const group_columns at = columns_of(ctx, groups);
    kernel *kernels = MF_NEW(ctx, kernel, groups->row_count);
    for (size_t i = 0; i < groups->row_count; i++) {
        const char *type = mf_text(ctx, at.dtype[i]);
        const cost one = {index_of_name(quality_names, QUALITY_COUNT, mf_text(ctx, at.quality[i])),
                          data_type_named(type, strlen(type)).peak, known_or_nan(at.flops[i]),
                          known_or_nan(at.bytes[i]),
                          mf_equal(mf_text(ctx, at.bound[i]), bound_names[BOUND_COMMUNICATION])};
        const usage used = {
            index_of_name(evidence_names, EVIDENCE_COUNT, mf_text(ctx, at.evidence[i])),
            at.compute[i], at.memory[i], (cause)at.cause[i]};
        kernels[i] = (kernel){.key = at.key[i],
                              .op = at.op[i],
                              .name = at.name[i],
                              .input_dims = at.input_dims[i],
                              .input_types = at.input_types[i],
                              .output_dims = at.output_dims[i],
                              .grid = at.grid[i],
                              .block = at.block[i],
                              .partition = at.partition[i],
                              .device = at.device[i],
                              .rated = {one, at.peak[i], at.bandwidth[i],
                                        at.other_bandwidth ? at.other_bandwidth[i] : NAN},
                              .used = used,
                              .count = at.count[i],
                              .timed_count = at.timed_count[i],
                              .total_ns = at.total[i],
                              .median_ns = at.median[i],
                              .deviation_ns = known_or_nan(at.deviation[i]),
                              .typical_row = at.row[i],
                              .source = at.source[i],
                              .executed_over_modelled = at.executed[i],
                              .clock_mhz = at.clock[i]};
    }
    return kernels;
}
