/* A launch as ncu and mcu describe it: metrics by label or raw name, each with its own unit. */
#ifndef KERNEL_EXPORT_GPU_LAUNCH_H
#define KERNEL_EXPORT_GPU_LAUNCH_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/vendor/kernel_launches.h>

/* Values from which a launch's metrics are worked out. Their numbers follow those of mf_metric. */
typedef enum gpu_counter {
    COUNTER_DURATION = MF_METRIC_COUNT,
    COUNTER_FADD,
    COUNTER_FMUL,
    COUNTER_FFMA,
    COUNTER_DADD,
    COUNTER_DMUL,
    COUNTER_DFMA,
    COUNTER_PEAK_FFMA,
    COUNTER_PEAK_DFMA,
    COUNTER_SM_CLOCK,
    COUNTER_SMSP_CLOCK,
    COUNTER_PEAK_DRAM_BYTES,
    COUNTER_DEVICE_SMS,
    /* Each of these is the sum of several counters. */
    COUNTER_TENSOR_FP64,
    COUNTER_TENSOR_TF32,
    COUNTER_TENSOR_FP16,
    COUNTER_TENSOR_BF16,
    COUNTER_TENSOR_FP8,
    COUNTER_TENSOR_INT8,
    /* These are text. */
    COUNTER_DEVICE_NAME,
    COUNTER_GREEN_CONTEXT,
    COUNTER_UNIT_IDS,
    COUNTER_END
} gpu_counter;

typedef struct gpu_launch {
    mf_str name, grid, block, device, context;
    mf_str device_name, green_context, unit_ids;
    int64_t duration_ns;
    double values[COUNTER_DEVICE_NAME];
    uint32_t tensor_totals; /* a bit for each type whose total was given whole */
} gpu_launch;

typedef struct known_metric known_metric;

typedef struct gpu_reader {
    mf_launch_writer *writer;
    mf_groups names; /* by the hash of a folded name */
    MF_VECTOR(const known_metric *) metrics;
} gpu_reader;

gpu_reader gpu_reader_create(mf_launch_writer *writer);
gpu_launch gpu_launch_create(void);
/* Interned as valid UTF-8; null when empty. */
mf_str gpu_text(mf_context *ctx, const char *text, size_t size_bytes);

/* NULL for a metric that the analysis does not use. */
const known_metric *gpu_find_metric(gpu_reader *reader, const char *name, const char *unit);
/* Returns what is wrong with the value or its unit, or NULL. */
const char *gpu_set_metric(gpu_reader *reader, gpu_launch *launch, const known_metric *metric,
                           const char *name, const char *unit, const char *value);
/* Takes note of a rule's message, of which only the remark on a small grid is used. */
void gpu_note_message(gpu_launch *launch, const char *message);
void gpu_launch_add(gpu_reader *reader, const gpu_launch *launch);

#endif
