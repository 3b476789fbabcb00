/* From the counters of one ncu or mcu launch to a row of the launches table. */
#include "gpu_launch.h"

#include <math.h>
#include <string.h>

/* A smaller percentage has too few digits to give the peak. */
#define LEAST_TELLING_DRAM_PCT 5

gpu_launch gpu_launch_create(void)
{
    gpu_launch launch = {.duration_ns = MF_NULL_INT};
    for (size_t i = 0; i < MF_COUNT_OF(launch.values); i++)
        launch.values[i] = NAN;
    return launch;
}

mf_str gpu_text(mf_context *ctx, const char *text, size_t size_bytes)
{
    if (size_bytes == 0)
        return MF_NULL_STR;
    mf_buffer valid = mf_buffer_create(ctx);
    mf_put_valid_utf8(&valid, text, size_bytes);
    const mf_str id = mf_intern(ctx, mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    return id;
}

void gpu_note_message(gpu_launch *launch, const char *message)
{
    if (strstr(message, "too small to fill"))
        launch->values[MF_METRIC_SMALL_GRID_NOTED] = 1;
}

/* Adds up the operations of every type that was counted, and names the type with the most. */
static void count_operations(mf_context *ctx, const gpu_launch *from, mf_launch *launch)
{
    const double *values = from->values;
    const double cycles =
        from->duration_ns > 0 ? values[COUNTER_SMSP_CLOCK] * (double)from->duration_ns / 1e3 : NAN;
    const double tflops_per_fma = 2 * values[COUNTER_SM_CLOCK] / 1e6;
    const struct {
        const char *type;
        double count, peak_tflops;
    } kinds[] = {
        {"fp32", (values[COUNTER_FADD] + values[COUNTER_FMUL] + 2 * values[COUNTER_FFMA]) * cycles,
         values[COUNTER_PEAK_FFMA] * tflops_per_fma},
        {"fp64", (values[COUNTER_DADD] + values[COUNTER_DMUL] + 2 * values[COUNTER_DFMA]) * cycles,
         values[COUNTER_PEAK_DFMA] * tflops_per_fma},
        {"fp64", values[COUNTER_TENSOR_FP64], NAN},
        {"tf32", values[COUNTER_TENSOR_TF32], NAN},
        {"fp16", values[COUNTER_TENSOR_FP16], NAN},
        {"bf16", values[COUNTER_TENSOR_BF16], NAN},
        {"fp8", values[COUNTER_TENSOR_FP8], NAN},
        {"int8", values[COUNTER_TENSOR_INT8], NAN}};
    double total = 0;
    double most = 0;
    for (size_t i = 0; i < MF_COUNT_OF(kinds); i++) {
        if (kinds[i].count > 0)
            total += kinds[i].count;
        if (kinds[i].count > most) {
            most = kinds[i].count;
            launch->texts[MF_LAUNCH_FLOP_TYPE] = mf_intern(ctx, kinds[i].type);
            launch->metrics[MF_METRIC_PEAK_TFLOPS] = kinds[i].peak_tflops;
        }
    }
    /* Zero of the counted types says nothing of the others. */
    launch->metrics[MF_METRIC_FLOPS] = total > 0 ? round(total) : NAN;
}

static mf_str name_partition(mf_context *ctx, const gpu_launch *launch)
{
    const struct {
        const char *title;
        mf_str text;
    } parts[] = {{"device", launch->device},
                 {"context", launch->context},
                 {"green context", launch->green_context},
                 {"units", launch->unit_ids}};
    mf_buffer name = mf_buffer_create(ctx);
    if (launch->values[MF_METRIC_SMS] > 0)
        mf_putf(&name, "%.0f SMs", launch->values[MF_METRIC_SMS]);
    else
        mf_put(&name, "unknown size");
    for (size_t i = 0; i < MF_COUNT_OF(parts); i++) {
        if (parts[i].text != MF_NULL_STR)
            mf_putf(&name, ", %s %s", parts[i].title, mf_text(ctx, parts[i].text));
    }
    const mf_str id = mf_intern(ctx, mf_buffer_text(&name));
    mf_buffer_close(&name);
    return id;
}

static void note_device(mf_context *ctx, const gpu_launch *launch, bool is_green,
                        mf_capture *capture)
{
    const double *values = launch->values;
    if (launch->device_name != MF_NULL_STR && !capture->device_name)
        capture->device_name = mf_text(ctx, launch->device_name);
    capture->cores = fmax(capture->cores, values[COUNTER_DEVICE_SMS]);
    if (!is_green)
        capture->cores = fmax(capture->cores, values[MF_METRIC_SMS]);
    double bandwidth_gb_s =
        values[COUNTER_PEAK_DRAM_BYTES] * values[MF_METRIC_DRAM_CLOCK_MHZ] / 1e3;
    if (isnan(bandwidth_gb_s) && values[MF_METRIC_DRAM_PCT] >= LEAST_TELLING_DRAM_PCT)
        bandwidth_gb_s = 100 * values[MF_METRIC_DRAM_GB_S] / values[MF_METRIC_DRAM_PCT];
    if (isnan(capture->bandwidth_gb_s) && bandwidth_gb_s > 0)
        capture->bandwidth_gb_s = round(bandwidth_gb_s);
}

void gpu_launch_add(gpu_reader *reader, const gpu_launch *launch)
{
    mf_context *ctx = reader->writer->ctx;
    const bool is_green = launch->values[MF_METRIC_USES_GREEN_CONTEXT] > 0;
    mf_launch row = mf_launch_create();
    row.duration_ns = launch->duration_ns;
    memcpy(row.metrics, launch->values, sizeof row.metrics);
    row.texts[MF_LAUNCH_NAME] = launch->name;
    row.texts[MF_LAUNCH_GRID] = launch->grid;
    row.texts[MF_LAUNCH_BLOCK] = launch->block;
    row.texts[MF_LAUNCH_UNIT_IDS] = launch->unit_ids;
    if (is_green)
        row.texts[MF_LAUNCH_PARTITION] = name_partition(ctx, launch);
    if (row.metrics[MF_METRIC_REGISTERS] == 0) /* mcu's way to say that it does not know */
        row.metrics[MF_METRIC_REGISTERS] = NAN;
    if (isnan(row.metrics[MF_METRIC_BLOCKS]))
        row.metrics[MF_METRIC_BLOCKS] = mf_size_of_axes(ctx, launch->grid);
    if (isnan(row.metrics[MF_METRIC_BLOCK_THREADS]))
        row.metrics[MF_METRIC_BLOCK_THREADS] = mf_size_of_axes(ctx, launch->block);
    count_operations(ctx, launch, &row);
    note_device(ctx, launch, is_green, &reader->writer->capture);
    mf_launch_add(reader->writer, &row);
}
