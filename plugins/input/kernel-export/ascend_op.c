/* The folders of `msprof op`. A launch is a folder of CSV files, whose rows are its cores. */
#include "readers.h"

#include <errno.h>
#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/csv_read.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define BYTES_PER_KB 1024 /* unlike ncu's Kbyte */
#define MAX_DEPTH 3       /* device, operator, launch */

typedef enum op_file { BASIC_INFO, PIPES, ARITHMETIC, MEMORY, L2_CACHE, OP_FILE_COUNT } op_file;
static const char *const file_names[OP_FILE_COUNT] = {"OpBasicInfo", "PipeUtilization",
                                                      "ArithmeticUtilization", "Memory", "L2Cache"};

/* Over the rows that have a value. */
typedef struct column_total {
    double sum, max;
    size_t count;
} column_total;

typedef struct core_table {
    mf_csv *csv;
    column_total *totals;
} core_table;

/* "Memory.csv" or "Memory_<time>.csv"; OP_FILE_COUNT for other names. */
static op_file file_of_name(const char *name)
{
    for (op_file file = 0; file < OP_FILE_COUNT; file++) {
        const size_t size = strlen(file_names[file]);
        if (strncasecmp(name, file_names[file], size) == 0 &&
            strcasecmp(name + size + strspn(name + size, "_" DIGITS), ".csv") == 0)
            return file;
    }
    return OP_FILE_COUNT;
}

bool is_op_file_name(const char *name)
{
    return file_of_name(name) != OP_FILE_COUNT;
}

static bool find_files(mf_context *ctx, const char *folder, const mf_texts *names,
                       const char *paths[OP_FILE_COUNT])
{
    bool is_launch = false;
    for (size_t i = 0; i < names->count; i++) {
        const op_file file = file_of_name(names->items[i]);
        if (file == OP_FILE_COUNT)
            continue;
        const char *path = mf_path_join(ctx, folder, names->items[i]);
        /* Other profilers write files called memory.csv and the like. */
        const bool has_common_name = file == MEMORY || file == L2_CACHE;
        if (has_common_name && !mf_csv_has_columns(ctx, path, "sub_block_id|aic_time(us)"))
            continue;
        paths[file] = path;
        is_launch = true;
    }
    return is_launch;
}

static bool is_numbered(const char *name, const char *prefix)
{
    const size_t size = strlen(prefix);
    return mf_starts_with(name, prefix) && name[size] && !name[size + strspn(name + size, DIGITS)];
}

typedef enum nesting { AT_ROOT, IN_DEVICE, IN_OPERATOR, IN_LAUNCH } nesting;

/* Whether "[device<N>/]<operator>/<number>/" leads to files that have a time in their name. */
static bool has_nested_launch(mf_context *ctx, const char *folder, nesting level)
{
    mf_texts names = {0};
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (level == IN_LAUNCH && is_op_file_name(name) && strchr(name, '_'))
            return true;
        if (level == IN_LAUNCH || (level == IN_OPERATOR && !is_numbered(name, "")))
            continue;
        const nesting next =
            level == AT_ROOT && !is_numbered(name, "device") ? IN_OPERATOR : level + 1;
        if (has_nested_launch(ctx, mf_path_join(ctx, folder, name), next))
            return true;
    }
    return false;
}

bool is_op_folder(mf_context *ctx, const char *folder)
{
    mf_texts names = {0};
    const char *paths[OP_FILE_COUNT] = {0};
    mf_list_data(ctx, folder, &names);
    return find_files(ctx, folder, &names, paths) || has_nested_launch(ctx, folder, AT_ROOT);
}

static mf_status read_basic_info(mf_context *ctx, const char *path, mf_launch *launch)
{
    static const char *const cores[][2] = {
        {"vector", "AI_VECTOR_CORE"}, {"cube", "AI_CORE"}, {"mix", "MIX_AIC"}};
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path, "Op Name,Task Duration(us)", &csv));
    if (!mf_csv_next(csv))
        return mf_csv_close(csv);
    launch->texts[MF_LAUNCH_NAME] = mf_csv_str(csv, mf_csv_column(csv, "Op Name"));
    launch->duration_ns = mf_csv_decimal(csv, mf_csv_column(csv, "Task Duration(us)"), 3);
    if (launch->duration_ns < 0 && launch->duration_ns != MF_NULL_INT)
        mf_csv_fail(csv, "the duration is negative");
    for (size_t i = 0; i < MF_COUNT_OF(cores); i++) {
        if (strcasecmp(mf_csv_text(csv, mf_csv_column(csv, "Op Type")), cores[i][0]) == 0)
            launch->texts[MF_LAUNCH_CORE] = mf_intern(ctx, cores[i][1]);
    }
    double *metrics = launch->metrics;
    metrics[MF_METRIC_BLOCKS] = mf_csv_real(csv, mf_csv_column(csv, "Block Dim|Block Num"));
    metrics[MF_METRIC_MIX_BLOCKS] =
        mf_csv_real(csv, mf_csv_column(csv, "Mix Block Dim|Mix Block Num"));
    metrics[MF_METRIC_CLOCK_MHZ] = mf_csv_real(csv, mf_csv_column(csv, "Current Freq"));
    metrics[MF_METRIC_RATED_CLOCK_MHZ] = mf_csv_real(csv, mf_csv_column(csv, "Rated Freq"));
    return mf_csv_close(csv);
}

static void add_up_cores(mf_context *ctx, const char *path, core_table *table)
{
    mf_csv *csv = table->csv;
    const int count = (int)mf_csv_column_count(csv);
    table->totals = MF_NEW(ctx, column_total, (size_t)count);
    const int block = mf_csv_column(csv, "block_id");
    while (mf_csv_next(csv)) {
        if (block != MF_CSV_ABSENT && !is_numbered(mf_csv_text(csv, block), "")) {
            mf_warn(ctx, "%s:%zu: the row has no block_id, so it is no core and is left out", path,
                    mf_csv_line(csv));
            continue;
        }
        for (int column = 0; column < count; column++) {
            const char *name = mf_csv_column_name(csv, column);
            const bool is_used = strcasestr(name, "(us)") || strcasestr(name, "_fops") ||
                                 strcasestr(name, "_ratio") || strcasestr(name, "(KB)") ||
                                 strcasestr(name, "total_hit_rate");
            const double value = is_used ? mf_csv_real(csv, column) : NAN;
            column_total *total = &table->totals[column];
            if (value >= 0)
                *total =
                    (column_total){total->sum + value, fmax(total->max, value), total->count + 1};
        }
    }
}

static column_total total_of(const core_table *table, const char *name)
{
    const int column = mf_csv_column(table->csv, name);
    if (column == MF_CSV_ABSENT || table->totals[column].count == 0)
        return (column_total){NAN, NAN, 0};
    return table->totals[column];
}

static double mean_of(const core_table *table, const char *name)
{
    const column_total total = total_of(table, name);
    return total.count > 0 ? total.sum / (double)total.count : NAN;
}

static double add_known(double a, double b)
{
    return isnan(a) || isnan(b) ? fmax(a, b) : a + b;
}

/* The larger mean time of a pipe on the two kinds of core. */
static double pipe_time_us(mf_context *ctx, const core_table *table, const char *pipe)
{
    static const char *const prefixes[] = {"aic", "aiv"};
    double most_us = NAN;
    for (size_t i = 0; i < MF_COUNT_OF(prefixes); i++) {
        double time_us = mean_of(table, mf_format(ctx, "%s_%s_time(us)", prefixes[i], pipe));
        if (isnan(time_us))
            time_us = mean_of(table, mf_format(ctx, "%s_%s_ratio", prefixes[i], pipe)) *
                      mean_of(table, mf_format(ctx, "%s_time(us)", prefixes[i]));
        most_us = fmax(most_us, time_us);
    }
    return most_us;
}

static void take_pipes(mf_context *ctx, const core_table *table, double *metrics)
{
    metrics[MF_METRIC_CUBE_US] =
        fmax(pipe_time_us(ctx, table, "cube"), pipe_time_us(ctx, table, "mac"));
    metrics[MF_METRIC_VECTOR_US] = pipe_time_us(ctx, table, "vec");
    metrics[MF_METRIC_LOAD_US] = pipe_time_us(ctx, table, "mte2");
    metrics[MF_METRIC_STORE_US] =
        fmax(pipe_time_us(ctx, table, "mte3"), pipe_time_us(ctx, table, "fixpipe"));
    metrics[MF_METRIC_SCALAR_US] = pipe_time_us(ctx, table, "scalar");
}

static void take_operations(mf_context *ctx, const core_table *table, mf_launch *launch)
{
    const double cube = total_of(table, "aic_cube_fops").sum;
    const double vector = total_of(table, "aiv_vec_fops|aic_vec_fops").sum;
    const char *type = NULL;
    if (cube > 0)
        type = mean_of(table, "aic_cube_int8_ratio") > mean_of(table, "aic_cube_fp16_ratio")
                   ? "int8"
                   : "fp16";
    else
        type = mean_of(table, "aiv_vec_fp16_ratio|aic_vec_fp16_ratio") >
                       mean_of(table, "aiv_vec_fp32_ratio|aic_vec_fp32_ratio")
                   ? "vector_fp16"
                   : "vector_fp32";
    launch->metrics[MF_METRIC_FLOPS] = add_known(cube, vector);
    launch->texts[MF_LAUNCH_FLOP_TYPE] = mf_intern(ctx, type);
}

static mf_status read_core_file(mf_context *ctx, op_file file, const char *path, mf_launch *launch)
{
    core_table table = {0};
    MF_TRY(mf_csv_open(ctx, path, "sub_block_id|block_id|aic_time(us)|aiv_time(us)", &table.csv));
    add_up_cores(ctx, path, &table);
    double *metrics = launch->metrics;
    if (isnan(metrics[MF_METRIC_CORE_IMBALANCE]))
        metrics[MF_METRIC_CORE_IMBALANCE] =
            fmax(total_of(&table, "aic_time(us)").max / mean_of(&table, "aic_time(us)"),
                 total_of(&table, "aiv_time(us)").max / mean_of(&table, "aiv_time(us)"));
    if (file == PIPES) {
        take_pipes(ctx, &table, metrics);
        if (isnan(fmax(metrics[MF_METRIC_CUBE_US], metrics[MF_METRIC_VECTOR_US])))
            mf_warn(ctx, "%s has no time in a column such as aiv_vec_time(us) or aic_cube_time(us)",
                    path);
    } else if (file == ARITHMETIC) {
        take_operations(ctx, &table, launch);
    } else if (file == MEMORY) {
        metrics[MF_METRIC_READ_BYTES] =
            BYTES_PER_KB * total_of(&table, "read_main_memory_datas(KB)").sum;
        metrics[MF_METRIC_WRITTEN_BYTES] =
            BYTES_PER_KB * total_of(&table, "write_main_memory_datas(KB)").sum;
    } else {
        const column_total cube = total_of(&table, "aic_total_hit_rate(%)");
        const column_total vector = total_of(&table, "aiv_total_hit_rate(%)");
        if (cube.count + vector.count > 0)
            metrics[MF_METRIC_L2_HIT_PCT] =
                add_known(cube.sum, vector.sum) / (double)(cube.count + vector.count);
    }
    return mf_csv_close(table.csv);
}

static mf_status read_launch(mf_launch_writer *writer, const char *folder,
                             const char *paths[OP_FILE_COUNT])
{
    mf_context *ctx = writer->ctx;
    mf_launch launch = mf_launch_create();
    if (paths[BASIC_INFO])
        MF_TRY(read_basic_info(ctx, paths[BASIC_INFO], &launch));
    if (launch.duration_ns == MF_NULL_INT)
        mf_warn(ctx, "%s: without a duration from OpBasicInfo.csv the bound stays unknown", folder);
    for (op_file file = PIPES; file < OP_FILE_COUNT; file++) {
        if (paths[file])
            MF_TRY(read_core_file(ctx, file, paths[file], &launch));
    }
    if (isnan(writer->capture.clock_mhz) && launch.metrics[MF_METRIC_RATED_CLOCK_MHZ] > 0)
        writer->capture.clock_mhz = launch.metrics[MF_METRIC_RATED_CLOCK_MHZ];
    mf_launch_add(writer, &launch);
    return MF_OK;
}

static mf_status read_tree(mf_launch_writer *writer, const char *folder, int depth)
{
    mf_context *ctx = writer->ctx;
    mf_texts names = {0};
    const char *paths[OP_FILE_COUNT] = {0};
    if (!mf_list_data(ctx, folder, &names))
        return mf_fail(ctx, "cannot list %s: %s", folder, mf_errno_text(ctx, errno));
    if (find_files(ctx, folder, &names, paths))
        return read_launch(writer, folder, paths);
    for (size_t i = 0; i < names.count && depth < MAX_DEPTH; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (mf_is_folder(path))
            MF_TRY(read_tree(writer, path, depth + 1));
    }
    return MF_OK;
}

mf_status read_op_folder(mf_launch_writer *writer, const char *folder)
{
    return read_tree(writer, folder, 0);
}
