/* Ascend's kernel_details.csv and op_summary_*.csv. */
#include "ascend_clock.h"

#include <math.h>
#include <moeflow/sdk/draft/coarse_times.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/timeline/selection.h>
#include <string.h>
#include <strings.h>

#define BYTES_PER_KB 1024
/* A core cannot be busy for longer than its kernel; the margin allows for the counters' skew. */
#define CORRUPT_TIME_FACTOR 2

/* The counters of a kind of core share a prefix. Chips with one kind have none. */
enum { CUBE_CORE, VECTOR_CORE, ONLY_CORE, CORE_KIND_COUNT };
static const char *const core_prefixes[CORE_KIND_COUNT] = {"aic_", "aiv_", ""};

static const struct {
    const char *name;
    mf_metric metric;
} pipes[] = {{"mac", MF_METRIC_CUBE_US},     {"cube", MF_METRIC_CUBE_US},
             {"vec", MF_METRIC_VECTOR_US},   {"mte2", MF_METRIC_LOAD_US},
             {"mte3", MF_METRIC_STORE_US},   {"fixpipe", MF_METRIC_STORE_US},
             {"scalar", MF_METRIC_SCALAR_US}};

static const char *const text_names[MF_LAUNCH_TEXT_COUNT] = {
    [MF_LAUNCH_NAME] = "Name|Op Name",
    [MF_LAUNCH_OP] = "Type|OP Type",
    [MF_LAUNCH_CORE] = "Accelerator Core|Task Type",
    [MF_LAUNCH_INPUT_DIMS] = "Input Shapes",
    [MF_LAUNCH_INPUT_TYPES] = "Input Data Types",
    [MF_LAUNCH_INPUT_FORMATS] = "Input Formats",
    [MF_LAUNCH_OUTPUT_DIMS] = "Output Shapes",
    [MF_LAUNCH_OUTPUT_TYPES] = "Output Data Types",
    [MF_LAUNCH_OUTPUT_FORMATS] = "Output Formats"};

typedef enum counter_kind { PIPE_TIME, CUBE_CORE_RATIO, VECTOR_CORE_RATIO, KILOBYTES } counter_kind;

typedef struct counter {
    int column;
    counter_kind kind;
    mf_metric metric;
} counter;

typedef struct layout {
    int texts[MF_LAUNCH_TEXT_COUNT];
    int step, start, duration, blocks, mix_blocks, cube_flops;
    int cube_time, cube_cycles, vector_time, vector_cycles;
    MF_VECTOR(counter) counters;
} layout;

typedef struct reader {
    mf_launch_writer *writer;
    mf_selection selection;
    const mf_intervals *periods;
    int64_t row_count;
    int64_t dropped_before; /* in the earlier files */
    size_t first_dropped_line;
    clock_votes votes;
    mf_csv *csv;
    layout columns;
} reader;

static bool add_counter(reader *self, const char *name, counter_kind kind, mf_metric metric)
{
    const int column = mf_csv_column(self->csv, name);
    if (column != MF_CSV_ABSENT)
        *MF_PUSH(self->writer->ctx, &self->columns.counters) = (counter){column, kind, metric};
    return column != MF_CSV_ABSENT;
}

/* A pipe's time stays right where corrupt cycles spoil its ratio, so it is preferred. */
static void find_counters(reader *self, size_t core)
{
    mf_context *ctx = self->writer->ctx;
    const char *prefix = core_prefixes[core];
    for (size_t i = 0; i < MF_COUNT_OF(pipes); i++) {
        const char *pipe = mf_format(ctx, "%s%s", prefix, pipes[i].name);
        if (!add_counter(self, mf_format(ctx, "%s_time(us)", pipe), PIPE_TIME, pipes[i].metric))
            add_counter(self, mf_format(ctx, "%s_ratio", pipe),
                        core == VECTOR_CORE ? VECTOR_CORE_RATIO : CUBE_CORE_RATIO, pipes[i].metric);
    }
    add_counter(self, mf_format(ctx, "%sread_main_memory_datas(KB)", prefix), KILOBYTES,
                MF_METRIC_READ_BYTES);
    add_counter(self, mf_format(ctx, "%swrite_main_memory_datas(KB)", prefix), KILOBYTES,
                MF_METRIC_WRITTEN_BYTES);
}

static void find_columns(reader *self)
{
    const mf_csv *csv = self->csv;
    self->columns = (layout){.step = mf_csv_column(csv, "Step Id"),
                             .start = mf_csv_column(csv, "Start Time(us)|Task Start Time(us)"),
                             .duration = mf_csv_column(csv, "Duration(us)|Task Duration(us)"),
                             .blocks = mf_csv_column(csv, "Block Dim|Block Num"),
                             .mix_blocks = mf_csv_column(csv, "Mix Block Dim|Mix Block Num"),
                             .cube_flops = mf_csv_column(csv, "aic_cube_fops|cube_fops"),
                             .cube_time = mf_csv_column(csv, "aicore_time(us)|aic_time(us)"),
                             .cube_cycles = mf_csv_column(csv, "aic_total_cycles|total_cycles"),
                             .vector_time = mf_csv_column(csv, "aiv_time(us)"),
                             .vector_cycles = mf_csv_column(csv, "aiv_total_cycles")};
    for (size_t i = 0; i < MF_LAUNCH_TEXT_COUNT; i++)
        self->columns.texts[i] = text_names[i] ? mf_csv_column(csv, text_names[i]) : MF_CSV_ABSENT;
    for (size_t core = 0; core < CORE_KIND_COUNT; core++)
        find_counters(self, core);
}

/* No counter has more than six decimals, and this is several times faster than `mf_csv_real`. */
static double read_number(mf_csv *csv, int column)
{
    int64_t millionths = 0;
    if (mf_parse_decimal(mf_csv_text(csv, column), mf_csv_size(csv, column), 6, &millionths))
        return (double)millionths / 1e6;
    return mf_csv_real(csv, column);
}

/* Shapes are quoted once more than CSV asks for. */
static mf_str read_text(const reader *self, int column)
{
    if (mf_csv_is_missing(self->csv, column))
        return MF_NULL_STR;
    const char *text = mf_csv_text(self->csv, column);
    const size_t size_bytes = mf_csv_size(self->csv, column);
    if (text[0] == '"' && strspn(text + 1, "0123456789,;- ") + 2 == size_bytes &&
        text[size_bytes - 1] == '"')
        return mf_intern_bytes(self->writer->ctx, text + 1, size_bytes - 2);
    return mf_csv_str(self->csv, column);
}

static void read_counters(const reader *self, double cube_time_us, double vector_time_us,
                          mf_launch *launch)
{
    const double factors[] = {[PIPE_TIME] = 1,
                              [CUBE_CORE_RATIO] = cube_time_us,
                              [VECTOR_CORE_RATIO] = vector_time_us,
                              [KILOBYTES] = BYTES_PER_KB};
    for (size_t i = 0; i < self->columns.counters.count; i++) {
        const counter *read = &self->columns.counters.items[i];
        const double value = read_number(self->csv, read->column) * factors[read->kind];
        double *metric = &launch->metrics[read->metric];
        if (!(value >= 0))
            continue;
        if (isnan(*metric))
            *metric = value;
        else
            *metric = read->kind == KILOBYTES ? *metric + value : MF_MAX(*metric, value);
    }
}

static void read_cores(reader *self, mf_launch *launch)
{
    mf_csv *csv = self->csv;
    const layout *columns = &self->columns;
    const double blocks = read_number(csv, columns->blocks);
    const double mix_blocks = read_number(csv, columns->mix_blocks);
    const double cube_flops = read_number(csv, columns->cube_flops);
    const double cube_time_us = read_number(csv, columns->cube_time);
    const double vector_time_us = read_number(csv, columns->vector_time);
    launch->metrics[MF_METRIC_BLOCKS] = blocks > 0 ? blocks : NAN;
    launch->metrics[MF_METRIC_MIX_BLOCKS] = mix_blocks > 0 ? mix_blocks : NAN;
    launch->metrics[MF_METRIC_CUBE_FLOPS] = cube_flops > 0 ? cube_flops : NAN;
    read_counters(self, cube_time_us, vector_time_us, launch);

    const bool is_led_by_vector =
        !(cube_time_us > 0) ||
        mf_equal(mf_csv_text(csv, columns->texts[MF_LAUNCH_CORE]), "MIX_AIV");
    if (is_led_by_vector)
        mf_clock_vote(&self->votes, read_number(csv, columns->vector_cycles), vector_time_us,
                      blocks, 2);
    else
        mf_clock_vote(&self->votes, read_number(csv, columns->cube_cycles), cube_time_us, blocks,
                      1);

    mf_capture *capture = &self->writer->capture;
    const double limit_us = CORRUPT_TIME_FACTOR * (double)launch->duration_ns / 1e3;
    if (launch->duration_ns > 0 && (cube_time_us > limit_us || vector_time_us > limit_us) &&
        capture->corrupt_count++ == 0)
        capture->first_corrupt_row = self->row_count;
}

/* A row with a field too many or too few holds its numbers in the wrong columns. One that only
 * lacks the counters at its end still has its shapes in their place. */
static bool is_shifted(const reader *self)
{
    const mf_csv *csv = self->csv;
    const size_t column_count = mf_csv_column_count(csv);
    if (mf_csv_field_count(csv) >= column_count)
        return mf_csv_size(csv, (int)column_count) > 0;
    const int shapes = self->columns.texts[MF_LAUNCH_INPUT_DIMS];
    const char *core = mf_csv_text(csv, self->columns.texts[MF_LAUNCH_CORE]);
    if (mf_csv_size(csv, shapes) == 0)
        return !mf_list_contains("HCCL," MF_CORE_COMMUNICATION, core) ||
               mf_csv_size(csv, self->columns.duration) == 0;
    return !mf_csv_is_missing(csv, shapes) &&
           strspn(mf_csv_text(csv, shapes), "\"0123456789,;- ") < mf_csv_size(csv, shapes);
}

/* Such as a spreadsheet's row of totals. */
static bool names_no_kernel(const reader *self)
{
    const int *texts = self->columns.texts;
    const char *name = mf_csv_text(self->csv, texts[MF_LAUNCH_NAME]);
    return mf_csv_size(self->csv, texts[MF_LAUNCH_OP]) +
                   mf_csv_size(self->csv, texts[MF_LAUNCH_CORE]) ==
               0 &&
           (!*name || strcasecmp(name, "total") == 0);
}

static bool is_selected(const reader *self)
{
    if (!self->periods)
        return mf_selects_step(&self->selection, mf_csv_int(self->csv, self->columns.step));
    const int64_t start_ns = mf_csv_decimal(self->csv, self->columns.start, 3);
    return start_ns != MF_NULL_INT &&
           mf_intervals_covered_ns(self->periods, start_ns, mf_add_ns(start_ns, 1)) > 0;
}

static void read_row(reader *self)
{
    mf_csv *csv = self->csv;
    self->row_count++;
    if (is_shifted(self) || names_no_kernel(self)) {
        if (self->writer->dropped_count++ == self->dropped_before)
            self->first_dropped_line = mf_csv_line(csv);
        return;
    }
    mf_launch launch = mf_launch_create();
    if ((self->periods || self->selection.steps.count > 0) && !is_selected(self))
        return;
    if ((size_t)self->row_count != self->writer->table->row_count + 1)
        launch.metrics[MF_METRIC_ROW] = (double)self->row_count;
    launch.duration_ns = mf_csv_decimal(csv, self->columns.duration, 3);
    if (launch.duration_ns < 0 && launch.duration_ns != MF_NULL_INT)
        mf_csv_fail(csv, "the duration is negative");
    for (size_t i = 0; i < MF_LAUNCH_TEXT_COUNT; i++) {
        if (text_names[i])
            launch.texts[i] = read_text(self, self->columns.texts[i]);
    }
    read_cores(self, &launch);
    mf_launch_add(self->writer, &launch);
}

mf_status mf_read_ascend_launches(mf_launch_writer *writer, const mf_texts *csv_paths,
                                  const mf_ascend_profile *profile, const mf_intervals *periods)
{
    mf_context *ctx = writer->ctx;
    reader *self = MF_NEW(ctx, reader, 1);
    self->writer = writer;
    self->periods = periods;
    self->selection = mf_selection_get(ctx);
    for (size_t i = 0; i < csv_paths->count; i++) {
        MF_TRY(mf_csv_open(ctx, csv_paths->items[i], MF_ASCEND_KERNEL_COLUMNS, &self->csv));
        find_columns(self);
        self->dropped_before = writer->dropped_count;
        bool are_starts_void = false;
        if (periods)
            mf_csv_watch_starts(self->csv, self->columns.start, self->columns.duration,
                                &are_starts_void);
        while (mf_csv_next(self->csv))
            read_row(self);
        MF_TRY(mf_csv_close(self->csv));
        if (are_starts_void) {
            mf_hint(ctx, "leave out --steps and --window, or export the file again");
            return mf_fail(ctx, "%s: its start times cannot tell which kernels are selected",
                           csv_paths->items[i]);
        }
        if (writer->dropped_count > self->dropped_before)
            mf_warn(ctx,
                    "%s:%zu: %lld row(s) name no kernel, or have fields missing or to spare; they "
                    "are left out",
                    csv_paths->items[i], self->first_dropped_line,
                    (long long)(writer->dropped_count - self->dropped_before));
    }
    mf_clock_elect(&self->votes, &writer->capture);
    if (profile)
        mf_read_device_info(ctx, profile, &writer->capture);
    return MF_OK;
}
