#include <math.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/vendor/kernel_launches.h>
#include <string.h>

const mf_table_decl mf_kernel_launches_table = {
    .name = "kernel_launches",
    .help = "Kernel launches in input order. The shapes and counters that the tool gave follow.",
    .columns = MF_COLUMNS(MF_NS_COLUMN("duration_ns", "The time on the device.")),
};

const mf_table_decl mf_kernel_capture_table = {
    .name = "kernel_capture",
    .help = "What a capture of kernel launches says about its tool and its device.",
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("tool", "", "Its mf_tool."), MF_STR_COLUMN("device_name", "As captured."),
        MF_REAL_COLUMN("cores", "", "Cube cores, SMs or MPs."),
        MF_REAL_COLUMN("cores_used", "", "The most cube cores that a launch is known to have had."),
        MF_REAL_COLUMN("clock_mhz", "MHz", "The clock of an Ascend core."),
        MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "The peak of the device's memory."),
        MF_INT_COLUMN("corrupt_count", "", "Launches whose cycle totals are impossible."),
        MF_INT_COLUMN("first_corrupt_row", "", "The first of them, from 1.")),
};

static const mf_column_decl text_columns[MF_LAUNCH_TEXT_COUNT] = {
    [MF_LAUNCH_NAME] = MF_STR_COLUMN("name", "The kernel."),
    [MF_LAUNCH_OP] = MF_STR_COLUMN("op", "The operator."),
    [MF_LAUNCH_CORE] = MF_STR_COLUMN("core", "The kind of core."),
    [MF_LAUNCH_INPUT_DIMS] = MF_STR_COLUMN("input_dims", "The shapes of the inputs."),
    [MF_LAUNCH_INPUT_TYPES] = MF_STR_COLUMN("input_types", "Their data types."),
    [MF_LAUNCH_INPUT_FORMATS] = MF_STR_COLUMN("input_formats", "Their layouts."),
    [MF_LAUNCH_INPUT_VALUES] = MF_STR_COLUMN("input_values", "The scalar arguments."),
    [MF_LAUNCH_OUTPUT_DIMS] = MF_STR_COLUMN("output_dims", "The shapes of the outputs."),
    [MF_LAUNCH_OUTPUT_TYPES] = MF_STR_COLUMN("output_types", "Their data types."),
    [MF_LAUNCH_OUTPUT_FORMATS] = MF_STR_COLUMN("output_formats", "Their layouts."),
    [MF_LAUNCH_GRID] = MF_STR_COLUMN("grid", "The blocks along each axis."),
    [MF_LAUNCH_BLOCK] = MF_STR_COLUMN("block", "The threads of a block along each axis."),
    [MF_LAUNCH_PARTITION] = MF_STR_COLUMN("partition", "The Green Context."),
    [MF_LAUNCH_UNIT_IDS] = MF_STR_COLUMN("unit_ids", "The enabled TPCs or MPXs."),
    [MF_LAUNCH_FLOP_TYPE] = MF_STR_COLUMN("flop_type", "The type of most counted operations."),
};

mf_launch mf_launch_create(void)
{
    mf_launch launch; /* zeroing it first would cost as much again, on every row */
    launch.duration_ns = MF_NULL_INT;
    memset(launch.texts, 0, sizeof launch.texts);
    for (size_t i = 0; i < MF_METRIC_COUNT; i++)
        launch.metrics[i] = NAN;
    return launch;
}

static mf_capture unknown_capture(mf_tool tool)
{
    return (mf_capture){
        .tool = tool, .cores = NAN, .cores_used = NAN, .clock_mhz = NAN, .bandwidth_gb_s = NAN};
}

mf_launch_writer mf_launch_writer_create(mf_context *ctx, mf_tool tool)
{
    return (mf_launch_writer){.ctx = ctx,
                              .table = mf_table_create(ctx, &mf_kernel_launches_table),
                              .capture = unknown_capture(tool)};
}

void mf_launch_add(mf_launch_writer *writer, const mf_launch *launch)
{
    mf_table *table = writer->table;
    const size_t row = table->row_count;
    mf_table_resize(writer->ctx, table, row + 1);
    table->columns[0].ints[row] = launch->duration_ns;
    for (size_t i = 0; i < MF_LAUNCH_TEXT_COUNT; i++) {
        if (launch->texts[i] == MF_NULL_STR)
            continue;
        if (writer->text_columns[i] == 0)
            writer->text_columns[i] = mf_table_add_column(writer->ctx, table, &text_columns[i]);
        table->columns[writer->text_columns[i]].strs[row] = launch->texts[i];
    }
    for (size_t i = 0; i < MF_METRIC_COUNT; i++) {
        if (!isfinite(launch->metrics[i]))
            continue;
        if (writer->metric_columns[i] == 0) {
            const mf_column_decl decl =
                MF_REAL_COLUMN(mf_metrics[i].column, mf_metrics[i].unit, mf_metrics[i].title);
            writer->metric_columns[i] = mf_table_add_column(writer->ctx, table, &decl);
        }
        table->columns[writer->metric_columns[i]].reals[row] = launch->metrics[i];
    }
}

void mf_launch_writer_finish(mf_launch_writer *writer)
{
    const mf_capture *capture = &writer->capture;
    MF_APPEND(writer->ctx, mf_table_create(writer->ctx, &mf_kernel_capture_table),
              mf_cell_int(capture->tool), mf_cell_text(capture->device_name),
              mf_cell_real(capture->cores), mf_cell_real(capture->cores_used),
              mf_cell_real(capture->clock_mhz), mf_cell_real(capture->bandwidth_gb_s),
              mf_cell_int(capture->corrupt_count), mf_cell_int(capture->first_corrupt_row));
}

static mf_capture read_capture(mf_context *ctx, const mf_table *table)
{
    if (!table || table->row_count == 0)
        return unknown_capture(0);
    return (mf_capture){.tool = (mf_tool)mf_ints(ctx, table, "tool")[0],
                        .device_name = ctx->host->text(ctx, mf_strs(ctx, table, "device_name")[0]),
                        .cores = mf_reals(ctx, table, "cores")[0],
                        .cores_used = mf_reals(ctx, table, "cores_used")[0],
                        .clock_mhz = mf_reals(ctx, table, "clock_mhz")[0],
                        .bandwidth_gb_s = mf_reals(ctx, table, "bandwidth_gb_s")[0],
                        .corrupt_count = mf_ints(ctx, table, "corrupt_count")[0],
                        .first_corrupt_row = mf_ints(ctx, table, "first_corrupt_row")[0]};
}

mf_launches mf_launches_view(mf_context *ctx, const mf_table *launches, const mf_table *capture)
{
    mf_launches view = {.count = launches->row_count,
                        .duration_ns = mf_find_ints(launches, "duration_ns"),
                        .capture = read_capture(ctx, capture)};
    for (size_t i = 0; i < MF_LAUNCH_TEXT_COUNT; i++)
        view.texts[i] = mf_find_strs(launches, text_columns[i].name);
    for (size_t i = 0; i < MF_METRIC_COUNT; i++)
        view.metrics[i] = mf_find_reals(launches, mf_metrics[i].column);
    return view;
}

mf_launch mf_launch_at(const mf_launches *launches, size_t row)
{
    mf_launch launch = {.duration_ns = launches->duration_ns[row]};
    for (mf_launch_text text = 0; text < MF_LAUNCH_TEXT_COUNT; text++)
        launch.texts[text] = mf_launch_text_at(launches, text, row);
    for (mf_metric metric = 0; metric < MF_METRIC_COUNT; metric++)
        launch.metrics[metric] = mf_metric_at(launches, metric, row);
    return launch;
}

double mf_size_of_axes(mf_context *ctx, mf_str axes)
{
    double size = NAN;
    for (const char *at = mf_text(ctx, axes); *(at += strcspn(at, "0123456789"));) {
        const size_t digit_count = strspn(at, "0123456789");
        double axis = NAN;
        mf_parse_real(at, digit_count, &axis);
        size = isnan(size) ? axis : size * axis;
        at += digit_count;
    }
    return size;
}
