/* The names, units and numbers of ncu's and mcu's metrics. */
#include "gpu_launch.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define NAME_BYTES 160
#define NUMBER_BYTES 64

typedef enum quantity { PLAIN, PERCENT, TIME, BYTES, BYTE_RATE, CLOCK, TEXT } quantity;

struct known_metric {
    int counter; /* an mf_metric or a gpu_counter */
    quantity kind;
    const char *names; /* comma-separated labels and raw names */
};

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define EXECUTED(op) "smsp__sass_thread_inst_executed_op_" op "_pred_on.sum.per_cycle_elapsed"
#define PEAK(op) "sm__sass_thread_inst_executed_op_" op "_pred_on.sum.peak_sustained"
#define TENSOR(types) "sm__ops_path_tensor_src_" types ".sum"

static const known_metric known_metrics[] = {
    {MF_METRIC_COMPUTE_PCT, PERCENT,
     "Compute (SM) Throughput,Compute(MP) Throughput,Compute (SM) [%],SM [%],"
     "sm__throughput" OF_PEAK ",mp__throughput" OF_PEAK},
    {MF_METRIC_MEMORY_PCT, PERCENT,
     "Memory Throughput,Memory [%],gpu__compute_memory_throughput" OF_PEAK},
    {MF_METRIC_DRAM_PCT, PERCENT,
     "DRAM Throughput,gpu__dram_throughput" OF_PEAK ",dram__throughput" OF_PEAK},
    {MF_METRIC_L2_PCT, PERCENT,
     "L2 Cache Throughput,lts__throughput" OF_PEAK ",l2pu__throughput" OF_PEAK
     ",llc__throughput" OF_PEAK},
    {MF_METRIC_L1_PCT, PERCENT,
     "L1/TEX Cache Throughput,L1 Cache "
     "Throughput,l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {COUNTER_DURATION, TIME, "Duration,gpu__time_duration.sum,gpu__time_duration.max"},
    {MF_METRIC_ELAPSED_CYCLES, PLAIN, "Elapsed Cycles,gpc__cycles_elapsed.max"},
    {MF_METRIC_ACTIVE_CYCLES, PLAIN, "SM Active Cycles,MP Active Cycles,sm__cycles_active.avg"},
    {MF_METRIC_CLOCK_MHZ, CLOCK, "SM Frequency,MP Frequency,gpc__cycles_elapsed.avg.per_second"},
    {MF_METRIC_DRAM_CLOCK_MHZ, CLOCK, "DRAM Frequency,dram__cycles_elapsed.avg.per_second"},

    {MF_METRIC_DRAM_GB_S, BYTE_RATE, "dram__bytes.sum.per_second"},
    {MF_METRIC_READ_BYTES, BYTES, "dram__bytes_read.sum,ddr__read_bytes.sum"},
    {MF_METRIC_WRITTEN_BYTES, BYTES, "dram__bytes_write.sum,ddr__write_bytes.sum"},
    {MF_METRIC_L1_HIT_PCT, PERCENT,
     "L1/TEX Hit Rate,L1 Cache Hit Rate,L1 Hit "
     "Rate,l1tex__t_sector_hit_rate.pct,l1__sector_hit_rate.pct"},
    {MF_METRIC_L2_HIT_PCT, PERCENT,
     "L2 Hit Rate,L2 Cache Hit "
     "Rate,lts__t_sector_hit_rate.pct,l2pu__sector_hit_rate.pct,llc__sector_hit_rate.pct"},
    {MF_METRIC_MEMORY_BUSY_PCT, PERCENT, "Mem Busy,gpu__compute_memory_access_throughput" OF_PEAK},
    {MF_METRIC_MAX_BANDWIDTH_PCT, PERCENT,
     "Max Bandwidth,gpu__compute_memory_request_throughput" OF_PEAK},
    {MF_METRIC_MEMORY_PIPES_PCT, PERCENT, "Mem Pipes Busy,sm__memory_throughput" OF_PEAK},

    {MF_METRIC_BLOCKS, PLAIN, "Grid Size,launch__grid_size"},
    {MF_METRIC_BLOCK_THREADS, PLAIN, "Block Size,launch__block_size"},
    {MF_METRIC_THREADS, PLAIN, "Threads,launch__thread_count"},
    {MF_METRIC_REGISTERS, PLAIN, "Registers Per Thread,launch__registers_per_thread"},
    {MF_METRIC_STATIC_SHARED_BYTES, BYTES,
     "Static Shared Memory Per Block,launch__shared_mem_per_block_static"},
    {MF_METRIC_DYNAMIC_SHARED_BYTES, BYTES,
     "Dynamic Shared Memory Per Block,launch__shared_mem_per_block_dynamic"},
    {MF_METRIC_DRIVER_SHARED_BYTES, BYTES,
     "Driver Shared Memory Per Block,launch__shared_mem_per_block_driver"},
    {MF_METRIC_WAVES, PLAIN, "Waves Per SM,Waves Per MP,launch__waves_per_multiprocessor"},
    {MF_METRIC_SMS, PLAIN, "# SMs,# MPs,launch__sm_count,launch__mp_count"},
    {MF_METRIC_UNITS, PLAIN, "# TPCs,# MPXs,launch__tpc_count,launch__mpx_count"},
    {MF_METRIC_USES_GREEN_CONTEXT, PLAIN, "Uses Green Context,launch__uses_green_context"},
    {COUNTER_GREEN_CONTEXT, TEXT, "Green Context ID,launch__green_context_id"},
    {COUNTER_UNIT_IDS, TEXT,
     "Enabled TPC IDs,Enabled MPX IDs,launch__tpc_enabled,launch__mpx_enabled"},
    {MF_METRIC_THEORETICAL_OCCUPANCY_PCT, PERCENT,
     "Theoretical Occupancy,sm__maximum_warps_per_active_cycle_pct"},
    {MF_METRIC_OCCUPANCY_PCT, PERCENT,
     "Achieved Occupancy,sm__warps_active.avg.pct_of_peak_sustained_active"},
    {MF_METRIC_REGISTER_LIMIT, PLAIN, "Block Limit Registers,launch__occupancy_limit_registers"},
    {MF_METRIC_SHARED_LIMIT, PLAIN, "Block Limit Shared Mem,launch__occupancy_limit_shared_mem"},
    {MF_METRIC_WARP_LIMIT, PLAIN, "Block Limit Warps,launch__occupancy_limit_warps"},
    {MF_METRIC_SM_LIMIT, PLAIN, "Block Limit SM,launch__occupancy_limit_blocks"},

    {COUNTER_FADD, PLAIN, EXECUTED("fadd")},
    {COUNTER_FMUL, PLAIN, EXECUTED("fmul")},
    {COUNTER_FFMA, PLAIN, EXECUTED("ffma")},
    {COUNTER_DADD, PLAIN, EXECUTED("dadd")},
    {COUNTER_DMUL, PLAIN, EXECUTED("dmul")},
    {COUNTER_DFMA, PLAIN, EXECUTED("dfma")},
    {COUNTER_PEAK_FFMA, PLAIN, PEAK("ffma")},
    {COUNTER_PEAK_DFMA, PLAIN, PEAK("dfma")},
    {COUNTER_SM_CLOCK, CLOCK, "sm__cycles_elapsed.avg.per_second"},
    {COUNTER_SMSP_CLOCK, CLOCK, "smsp__cycles_elapsed.avg.per_second"},
    {COUNTER_PEAK_DRAM_BYTES, BYTES, "dram__bytes.sum.peak_sustained"},
    {COUNTER_DEVICE_SMS, PLAIN, "device__attribute_multiprocessor_count"},
    {COUNTER_DEVICE_NAME, TEXT, "device__attribute_display_name"},
    {COUNTER_TENSOR_FP64, PLAIN, TENSOR("fp64")},
    {COUNTER_TENSOR_TF32, PLAIN, TENSOR("tf32_dst_fp32")},
    {COUNTER_TENSOR_FP16, PLAIN,
     TENSOR("fp16") "," TENSOR("fp16_dst_fp16") "," TENSOR("fp16_dst_fp32")},
    {COUNTER_TENSOR_BF16, PLAIN, TENSOR("bf16_dst_fp32") "," TENSOR("bf16_dst_bf16")},
    {COUNTER_TENSOR_FP8, PLAIN,
     TENSOR("fp8") "," TENSOR("fp8_sparsity_off") "," TENSOR("fp8_sparsity_on")},
    {COUNTER_TENSOR_INT8, PLAIN, TENSOR("int8")},
};

/* Each unit as a power of ten of ns, bytes, GB/s or MHz. Raw values without a unit are in ns,
 * bytes, bytes per second and Hz. */
static const struct {
    quantity kind;
    int exponent;
    const char *names;
} units[] = {
    {TIME, 0, "ns,nsecond"},
    {TIME, 3, "us,usecond,\u00b5s"},
    {TIME, 6, "ms,msecond"},
    {TIME, 9, "s,second"},
    {CLOCK, -6, "hz,cycle/second,cycle/s"},
    {CLOCK, -3, "khz,cycle/msecond,cycle/ms"},
    {CLOCK, 0, "mhz,cycle/usecond,cycle/us"},
    {CLOCK, 3, "ghz,cycle/nsecond,cycle/ns"},
    {BYTES, 0, "byte,bytes"},
    {BYTES, 3, "kbyte,kbytes"},
    {BYTES, 6, "mbyte,mbytes"},
    {BYTES, 9, "gbyte,gbytes"},
    {BYTES, 12, "tbyte,tbytes"},
};

/* Lower case without blanks. mcu's tools also write `_` for `__`, and `ddr` for `dram`. */
static bool fold_name(const char *name, char folded[NAME_BYTES])
{
    size_t size = 0;
    for (const char *at = name; *at && size + 5 < NAME_BYTES; at++) {
        if (strncasecmp(at, "ddr", 3) == 0) {
            memcpy(folded + size, "dram", sizeof "dram");
            size += 4;
            at += 2;
        } else if (*at != ' ' && !(at[0] == '_' && at[1] == '_')) {
            folded[size++] = (char)tolower((unsigned char)*at);
        }
    }
    folded[size] = '\0';
    return size + 5 < NAME_BYTES;
}

static int64_t name_key(const char *folded)
{
    return (int64_t)mf_hash_bytes(folded, strlen(folded), 0);
}

gpu_reader gpu_reader_create(mf_launch_writer *writer)
{
    mf_context *ctx = writer->ctx;
    gpu_reader reader = {.writer = writer, .names = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < MF_COUNT_OF(known_metrics); i++) {
        const mf_texts names = mf_split(ctx, known_metrics[i].names, ',');
        for (size_t j = 0; j < names.count; j++) {
            char folded[NAME_BYTES];
            fold_name(names.items[j], folded);
            if (mf_groups_add(&reader.names, MF_KEY(name_key(folded))) == reader.metrics.count)
                *MF_PUSH(ctx, &reader.metrics) = &known_metrics[i];
        }
    }
    return reader;
}

static bool is_mcu_name(const char *name)
{
    return mf_starts_with(name, "mp_") || mf_starts_with(name, "l2pu_") ||
           strncasecmp(name, "ddr", 3) == 0 || strstr(name, "(MP)") || strstr(name, "# MP");
}

const known_metric *gpu_find_metric(gpu_reader *reader, const char *name, const char *unit)
{
    char folded[NAME_BYTES];
    if (is_mcu_name(name))
        reader->writer->capture.tool = MF_TOOL_MCU;
    if (!fold_name(name, folded))
        return NULL;
    /* This label is a percentage in one section and a rate in another. */
    const bool is_rate = mf_equal(folded, "memorythroughput") && !mf_equal(unit, "%");
    const uint32_t index = mf_groups_find(
        &reader->names, MF_KEY(name_key(is_rate ? "dram_bytes.sum.per_second" : folded)));
    return index == MF_NO_GROUP ? NULL : reader->metrics.items[index];
}

/* False for a unit that is not one of that quantity. */
static bool unit_exponent(quantity kind, const char *unit, int *exponent)
{
    char folded[NAME_BYTES];
    *exponent = kind == BYTE_RATE ? -9 : 0;
    if (*unit == '\0' || kind == PLAIN) {
        *exponent = kind == CLOCK ? -6 : *exponent;
        return true;
    }
    if (kind == PERCENT)
        return mf_equal(unit, "%");
    fold_name(unit, folded);
    char *per = strchrnul(folded, '/');
    if (kind == BYTE_RATE && !mf_list_contains("/s,/second", per))
        return false;
    if (kind == BYTES || kind == BYTE_RATE)
        *per = '\0';
    for (size_t i = 0; i < MF_COUNT_OF(units); i++) {
        if (units[i].kind == (kind == BYTE_RATE ? BYTES : kind) &&
            mf_list_contains(units[i].names, folded)) {
            *exponent += units[i].exponent;
            return true;
        }
    }
    return false;
}

/* False for a comma that does not stand between groups of three digits, as a decimal comma. */
static bool drop_thousands_separators(const char *text, char digits[NUMBER_BYTES])
{
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        const bool follows_point = memchr(digits, '.', size) != NULL;
        if (size + 1 == NUMBER_BYTES ||
            (*at == ',' && (follows_point || text[0] == '0' || strcspn(text, ",") > 3 ||
                            strspn(at + 1, "0123456789") != 3)))
            return false;
        if (*at != ',')
            digits[size++] = *at;
    }
    digits[size] = '\0';
    return true;
}

/* Some chips count a type's tensor operations both whole and by their kind of result. */
static void add_tensor_operations(gpu_launch *launch, const known_metric *metric, const char *name,
                                  double value)
{
    const uint32_t bit = 1U << (metric->counter - COUNTER_TENSOR_FP64);
    double *total = &launch->values[metric->counter];
    if (!strstr(name, "_dst_") && !strstr(name, "_sparsity_")) {
        launch->tensor_totals |= bit;
        *total = value;
    } else if (!(launch->tensor_totals & bit)) {
        *total = isnan(*total) ? value : *total + value;
    }
}

static void set_text(mf_context *ctx, gpu_launch *launch, int counter, const char *value)
{
    const mf_str text =
        strcasestr(value, "n/a") ? MF_NULL_STR : gpu_text(ctx, value, strlen(value));
    if (counter == COUNTER_DEVICE_NAME)
        launch->device_name = text;
    else if (counter == COUNTER_GREEN_CONTEXT)
        launch->green_context = text;
    else
        launch->unit_ids = text;
}

static const char *describe_problem(mf_context *ctx, const char *name, const char *text,
                                    const char *problem)
{
    const char *whole = mf_format(ctx, "%s has \"%.60s\", %s", name, text, problem);
    return mf_text(ctx, gpu_text(ctx, whole, strlen(whole)));
}

const char *gpu_set_metric(gpu_reader *reader, gpu_launch *launch, const known_metric *metric,
                           const char *name, const char *unit, const char *value)
{
    mf_context *ctx = reader->writer->ctx;
    if (metric->kind == TEXT) {
        set_text(ctx, launch, metric->counter, value);
        return NULL;
    }
    if (!strpbrk(value, "0123456789")) /* "n/a", "(!) n/a", "no data" */
        return NULL;
    char digits[NUMBER_BYTES];
    double number = 0;
    int exponent = 0;
    if (!drop_thousands_separators(value, digits) ||
        !mf_parse_real(digits, strlen(digits), &number) || number < 0) {
        mf_hint(ctx, "export the report again with LC_ALL=C, so that numbers have a decimal point");
        return describe_problem(ctx, name, value,
                                "which is not a number from 0 with a decimal point");
    }
    if (!unit_exponent(metric->kind, unit, &exponent)) {
        mf_hint(ctx, "export the report again with `--print-units base`");
        return describe_problem(ctx, name, unit, "which is not a known unit for it");
    }
    if (metric->counter == COUNTER_DURATION)
        return mf_parse_decimal(digits, strlen(digits), exponent, &launch->duration_ns)
                   ? NULL
                   : describe_problem(ctx, name, value, "which is too long a time");
    if (metric->counter >= COUNTER_TENSOR_FP64)
        add_tensor_operations(launch, metric, name, number);
    else if (isnan(launch->values[metric->counter]))
        launch->values[metric->counter] =
            exponent < 0 ? number / pow(10, -exponent) : number * pow(10, exponent);
    return NULL;
}
