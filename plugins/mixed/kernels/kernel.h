/* A kernel: the launches of one operator with the same shapes on the same partition. */
#ifndef KERNELS_KERNEL_H
#define KERNELS_KERNEL_H

#include "verdict.h"

typedef struct kernel {
    int64_t key; /* the same in every source */
    mf_str op, name, input_dims, input_types, output_dims, grid, block, partition, device;
    rated_work rated; /* of one launch */
    usage used;       /* weighted by time */
    int64_t count, timed_count;
    int64_t total_ns, median_ns;
    double deviation_ns;
    /* Of the launch that has the median time. */
    int64_t typical_row, source;
    double executed_over_modelled, clock_mhz;
    int64_t fastest_ns;      /* in the source stage */
    const char *shapes_from; /* NULL without shapes */
} kernel;

/* A mean of usages, weighted by time. */
typedef struct usage_sum {
    double weight, compute, memory;
    evidence evidence;
} usage_sum;

void usage_add(usage_sum *sum, const usage *used, int64_t duration_ns);
/* Leaves the cause of `used` alone, and all of it when nothing was added. */
void usage_take_mean(const usage_sum *sum, usage *used);

double kernel_mean_ns(const kernel *of);
verdict kernel_verdict(const kernel *of, const thresholds *limits);
/* NaN for an upper bound, which was not achieved. */
double kernel_tflops(const kernel *of);
double kernel_gb_s(const kernel *of);
/* The operator or function, short enough for a sentence. */
const char *kernel_op_text(mf_context *ctx, const kernel *of);
/* The same with its shapes or its grid. */
const char *kernel_label(mf_context *ctx, const kernel *of);
/* The most time to save first; then by time. */
uint32_t *kernels_by_saving(mf_context *ctx, const kernel *kernels, size_t count);

extern const mf_table_decl groups_table;
void kernel_write(mf_context *ctx, const kernel *of, size_t group, const thresholds *limits);
/* One for each row of the table, as it has crossed. */
kernel *kernels_read(mf_context *ctx, const mf_table *groups);

/* Columns that several tables have. */
#define QUALITY_COLUMN                                                                             \
    MF_STR_COLUMN(                                                                                 \
        "model_quality",                                                                           \
        "How far to trust the FLOP and the bytes: exact, assumed_causal, estimated, upper_bound, " \
        "nominal, shape_mismatch or unknown.")
#define PARTITION_COLUMN                                                                           \
    MF_STR_COLUMN("partition", "The Green Context; empty for the whole device.")
#define DIMS_COLUMN MF_STR_COLUMN("input_dims", "The shapes of the inputs.")
#define BOUND_COLUMN                                                                               \
    MF_STR_COLUMN("bound", "What limits it: compute, memory, latency, communication or unknown.")
#define CAUSE_COLUMN MF_STR_COLUMN("cause", "Of a latency bound: small_grid, scalar or stall.")
#define SAVING_COLUMN                                                                              \
    MF_US_COLUMN("saving_us", "The time saved if the busier resource ran at its peak.")
#define PERCENT_COLUMN(name, help)                                                                 \
    {                                                                                              \
        (name), MF_INT, 2, 0, "%", (help)                                                          \
    }
#define VERDICT_COLUMNS                                                                            \
    MF_STR_COLUMN("roofline_side", "What would limit an ideal kernel: compute or memory."),        \
        MF_STR_COLUMN("evidence", "sol: the tool's throughputs; pipes: Ascend's pipe times; "      \
                                  "model: the cost against the peaks."),                           \
        PERCENT_COLUMN("compute_pct", "How busy the arithmetic units are."),                       \
        PERCENT_COLUMN("memory_pct", "How busy the memory path is."), BOUND_COLUMN, CAUSE_COLUMN,  \
        MF_STR_COLUMN("flags",                                                                     \
                      "balanced, saturated, or above_peak when caches beat the memory's rating.")
#define RATE_COLUMNS                                                                               \
    MF_REAL_COLUMN("intensity", "FLOP/B", "FLOP over bytes."),                                     \
        MF_REAL_COLUMN("tflops", "TFLOP/s", "The achieved rate; empty for an upper bound."),       \
        MF_REAL_COLUMN("gb_s", "GB/s", "The achieved traffic; empty for an upper bound."),         \
        PERCENT_COLUMN("efficiency_pct", "The ideal time over the measured time.")

enum { VERDICT_CELL_COUNT = 7, RATE_CELL_COUNT = 4 };
/* The cells of VERDICT_COLUMNS and then of RATE_COLUMNS. */
#define JUDGED_CELLS(cells)                                                                        \
    (cells)[0], (cells)[1], (cells)[2], (cells)[3], (cells)[4], (cells)[5], (cells)[6],            \
        (cells)[7], (cells)[8], (cells)[9], (cells)[10]
void kernel_judged_cells(const kernel *of, const thresholds *limits,
                         mf_cell cells[VERDICT_CELL_COUNT + RATE_CELL_COUNT]);

/* `value` x `scale`, rounded as printf would; null for NaN and beyond 64 bits. */
int64_t scaled_int(double value, double scale);

/* To that many decimals, or as many more as leave a small number its digits. */
mf_cell rounded_cell(double value, int decimals);

#endif
