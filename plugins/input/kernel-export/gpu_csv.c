/* `ncu --csv` with a row per metric or a column per metric, and mcu's CSV with a row per metric. */
#include "gpu_launch.h"
#include "readers.h"

#include <moeflow/sdk/general/csv_read.h>
#include <string.h>

#define METRIC_COLUMNS "Metric Name|Process ID,Kernel Name|Metric Value"

typedef struct csv_reader {
    gpu_reader gpu;
    mf_csv *csv;
    int id, process, name, context, block, grid, device;
} csv_reader;

/* The console's table heading has the same words, but no separator. */
bool is_gpu_csv_header(const char *line)
{
    if (!strpbrk(line, ",;\t"))
        return false;
    return (strcasestr(line, "Metric Name") && strcasestr(line, "Metric Value")) ||
           (strcasestr(line, "Process ID") &&
            (strcasestr(line, "Kernel Name") || strcasestr(line, "Grid Size")));
}

static gpu_launch start_launch(const csv_reader *self)
{
    gpu_launch launch = gpu_launch_create();
    launch.name = mf_csv_str(self->csv, self->name);
    launch.grid = mf_csv_str(self->csv, self->grid);
    launch.block = mf_csv_str(self->csv, self->block);
    launch.device = mf_csv_str(self->csv, self->device);
    launch.context = mf_csv_str(self->csv, self->context);
    return launch;
}

/* A live run puts its own lines, and the application's, among the rows. */
static bool is_launch_row(const csv_reader *self)
{
    const char *first = mf_csv_text(self->csv, 0);
    if (mf_starts_with(first, "==ERROR=="))
        mf_warn(self->gpu.writer->ctx, "the profiler reported: %s",
                mf_text(self->gpu.writer->ctx, mf_csv_str(self->csv, 0)));
    int64_t id = 0;
    return mf_csv_field_count(self->csv) > (size_t)MF_MAX(self->name, 1) &&
           (self->process == MF_CSV_ABSENT ||
            mf_parse_int(mf_csv_text(self->csv, self->id), mf_csv_size(self->csv, self->id), &id));
}

static void set_metric(csv_reader *self, gpu_launch *launch, const known_metric *metric,
                       const char *name, const char *unit, int column)
{
    const char *problem =
        gpu_set_metric(&self->gpu, launch, metric, name, unit, mf_csv_text(self->csv, column));
    if (problem)
        mf_csv_fail(self->csv, "%s", problem);
}

static int64_t field_key(const mf_csv *csv, int column)
{
    return (int64_t)mf_hash_bytes(mf_csv_text(csv, column), mf_csv_size(csv, column), 0);
}

static void read_metric_rows(csv_reader *self)
{
    mf_context *ctx = self->gpu.writer->ctx;
    mf_csv *csv = self->csv;
    const int name_column = mf_csv_column(csv, "Metric Name");
    const int unit_column = mf_csv_column(csv, "Metric Unit");
    const int value_column = mf_csv_column(csv, "Metric Value");
    const int message_column = mf_csv_column(csv, "Rule Description");
    mf_groups numbers = mf_groups_create(ctx, 5);
    MF_VECTOR(gpu_launch) launches = {0};
    int64_t first_metric = 0;
    int64_t round = 0; /* without ids, a launch starts where the first metric comes again */
    while (mf_csv_next(csv)) {
        if (!is_launch_row(self) ||
            mf_csv_size(csv, name_column) + mf_csv_size(csv, message_column) == 0)
            continue;
        if (launches.count == 0)
            first_metric = field_key(csv, name_column);
        round += self->id == MF_CSV_ABSENT && field_key(csv, name_column) == first_metric;
        const uint32_t number = mf_groups_add(
            &numbers, MF_KEY(field_key(csv, self->id), field_key(csv, self->process),
                             field_key(csv, self->device), field_key(csv, self->name), round));
        if (number >= launches.count)
            *MF_PUSH(ctx, &launches) = start_launch(self);
        const char *name = mf_csv_text(csv, name_column);
        const char *unit = mf_csv_text(csv, unit_column);
        const known_metric *metric = gpu_find_metric(&self->gpu, name, unit);
        if (metric)
            set_metric(self, &launches.items[number], metric, name, unit, value_column);
        gpu_note_message(&launches.items[number], mf_csv_text(csv, message_column));
    }
    for (size_t i = 0; i < launches.count; i++)
        gpu_launch_add(&self->gpu, &launches.items[i]);
}

typedef struct metric_column {
    int column;
    const known_metric *metric;
    const char *unit;
} metric_column;

/* The row of units has no id. */
static void read_metric_columns(csv_reader *self)
{
    mf_context *ctx = self->gpu.writer->ctx;
    mf_csv *csv = self->csv;
    MF_VECTOR(metric_column) used = {0};
    for (int column = 0; column < (int)mf_csv_column_count(csv); column++) {
        const known_metric *metric =
            gpu_find_metric(&self->gpu, mf_csv_column_name(csv, column), "");
        if (metric && column != self->grid && column != self->block)
            *MF_PUSH(ctx, &used) = (metric_column){column, metric, NULL};
    }
    bool has_units = false;
    while (mf_csv_next(csv)) {
        if (mf_csv_size(csv, self->id) == 0 &&
            mf_csv_field_count(csv) >= mf_csv_column_count(csv)) {
            for (size_t i = 0; i < used.count; i++)
                used.items[i].unit = mf_text(ctx, mf_csv_str(csv, used.items[i].column));
            has_units = true;
        } else if (is_launch_row(self) && !has_units) {
            mf_csv_fail(csv, "the row of units is missing below the header");
        } else if (is_launch_row(self)) {
            gpu_launch launch = start_launch(self);
            for (size_t i = 0; i < used.count; i++) {
                const metric_column *at = &used.items[i];
                set_metric(self, &launch, at->metric, mf_csv_column_name(csv, at->column), at->unit,
                           at->column);
            }
            gpu_launch_add(&self->gpu, &launch);
        }
    }
}

mf_status read_gpu_csv(mf_launch_writer *writer, const char *path)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(writer->ctx, path, METRIC_COLUMNS, &csv));
    csv_reader self = {.gpu = gpu_reader_create(writer),
                       .csv = csv,
                       .id = mf_csv_column(csv, "ID|Kernel ID"),
                       .process = mf_csv_column(csv, "Process ID"),
                       .name = mf_csv_column(csv, "Kernel Name"),
                       .context = mf_csv_column(csv, "Context"),
                       .block = mf_csv_column(csv, "Block Size"),
                       .grid = mf_csv_column(csv, "Grid Size"),
                       .device = mf_csv_column(csv, "GPU ID|Device")};
    if (mf_csv_column(csv, "Kernel ID|GPU ID") != MF_CSV_ABSENT)
        writer->capture.tool = MF_TOOL_MCU;
    if (mf_csv_column(csv, "Metric Name") != MF_CSV_ABSENT)
        read_metric_rows(&self);
    else
        read_metric_columns(&self);
    return mf_csv_close(csv);
}
