/* The input for what kernel profilers export. */
#include "readers.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>
#include <strings.h>

#define PEEK_BYTES ((size_t)256 * 1024)
#define CONTENT_SCORE 60
/* Above the chrome input's last resort, whose account of the file would be about JSON. */
#define LAST_RESORT_SCORE 2

typedef enum text_form { OTHER_TEXT, JSON_TEXT, TOOL_LOG, CONSOLE_TEXT, GPU_CSV } text_form;

/* Reads on until a line decides the form. */
static text_form form_of_lines(mf_lines *lines)
{
    text_form form = OTHER_TEXT;
    mf_line line;
    while (mf_lines_next(lines, &line)) {
        const char *start = line.text + strspn(line.text, " \t");
        if (line.number == 1 && (*start == '{' || *start == '['))
            form = JSON_TEXT;
        /* A JSON file can quote such lines. */
        if (strstr(line.text, "\":") && strchr("{[\"", *start))
            continue;
        if (is_gpu_csv_header(line.text))
            return GPU_CSV;
        if (is_kernel_line(line.text))
            return CONSOLE_TEXT;
        if (mf_starts_with(start, "==PROF==") || mf_starts_with(start, "==ERROR== ") ||
            mf_starts_with(start, "==WARNING== No kernels"))
            form = TOOL_LOG;
    }
    return form;
}

/* The tool that alone can read this file, or NULL. */
static const char *owner_of_report(mf_context *ctx, const char *path)
{
    char magic[4] = {0};
    const char *suffix = strrchr(mf_path_name(path), '.');
    if (suffix && strcasecmp(suffix, ".mcu-rep") == 0)
        return "mcu";
    mf_stream_peek(ctx, path, magic, sizeof magic);
    const bool is_ncu = (suffix && strcasecmp(suffix, ".ncu-rep") == 0) || !memcmp(magic, "NVR", 4);
    return is_ncu ? "ncu" : NULL;
}

static bool is_profile_with_kernels(mf_context *ctx, const char *path)
{
    mf_ascend_profile profile;
    return mf_ascend_probe(ctx, path) > MF_PROBE_IF_NAMED && mf_ascend_open(ctx, path, &profile) &&
           profile.kernel_csvs.count > 0;
}

static int probe(mf_context *ctx, const char *path)
{
    const bool is_preferred = mf_option_bool(ctx, "preferred");
    if (mf_is_folder(path)) {
        if (is_preferred && is_profile_with_kernels(ctx, path))
            return MF_PROBE_CERTAIN;
        return is_op_folder(ctx, path) ? CONTENT_SCORE : MF_PROBE_NO;
    }
    if (owner_of_report(ctx, path) || is_op_file_name(mf_path_name(path)))
        return MF_PROBE_IF_NAMED;
    mf_lines *lines = mf_lines_peek(ctx, path, PEEK_BYTES);
    const text_form form = form_of_lines(lines);
    mf_lines_close(lines);
    if (form > JSON_TEXT)
        return CONTENT_SCORE;
    if (form == OTHER_TEXT && mf_csv_has_columns(ctx, path, MF_ASCEND_KERNEL_COLUMNS))
        return is_preferred ? MF_PROBE_CERTAIN : CONTENT_SCORE;
    return is_preferred && form == OTHER_TEXT ? LAST_RESORT_SCORE : MF_PROBE_NO;
}

static mf_status refuse_report(mf_context *ctx, const char *path, const char *tool)
{
    const bool is_ncu = mf_equal(tool, "ncu");
    mf_buffer command = mf_buffer_create(ctx);
    mf_putf(&command, "%s --import ", tool);
    mf_put_shell_word(&command, path);
    mf_put(&command, is_ncu ? " --csv > kernels-ncu.csv" : " --page details > kernels-mcu.txt");
    mf_hint(ctx, "export it, and give moeflow the result: %s", mf_buffer_text(&command));
    return mf_fail(ctx, "%s is a binary report, which only %s can read", path, tool);
}

static mf_status read_ascend(mf_launch_writer *writer, const char *path, int64_t *rank)
{
    mf_ascend_profile profile;
    const bool is_in_profile = mf_ascend_open(writer->ctx, path, &profile);
    const mf_texts named = {&path, 1, 1};
    writer->capture.tool = MF_TOOL_MSPROF;
    if (is_in_profile)
        *rank = profile.rank;
    return mf_read_ascend_launches(writer, mf_is_folder(path) ? &profile.kernel_csvs : &named,
                                   is_in_profile ? &profile : NULL, NULL);
}

static mf_status read_file(mf_launch_writer *writer, const char *path, int64_t *rank)
{
    mf_context *ctx = writer->ctx;
    if (mf_csv_has_columns(ctx, path, MF_ASCEND_KERNEL_COLUMNS))
        return read_ascend(writer, path, rank);
    mf_lines *lines = NULL;
    MF_TRY(mf_lines_open(ctx, path, &lines));
    const text_form form = form_of_lines(lines);
    MF_TRY(mf_lines_close(lines));
    if (form == GPU_CSV)
        return read_gpu_csv(writer, path);
    if (form > JSON_TEXT)
        return read_console_text(writer, path);
    /* The CSV reader names the column that is missing. */
    if (mf_csv_has_columns(ctx, path, "Op Name|Accelerator Core|Input Shapes|Task Duration(us)"))
        return read_ascend(writer, path, rank);
    mf_hint(ctx, "give the text or CSV of ncu or mcu, an Ascend kernel_details or op_summary file, "
                 "an `msprof op` folder, or a PyTorch trace");
    return mf_fail(ctx, "%s is not the export of a kernel profiler", path);
}

static mf_status read_source(mf_launch_writer *writer, const char *path, int64_t *rank)
{
    mf_context *ctx = writer->ctx;
    const bool is_folder = mf_is_folder(path);
    if (is_folder && is_profile_with_kernels(ctx, path))
        return read_ascend(writer, path, rank);
    if (is_folder || is_op_file_name(mf_path_name(path))) {
        writer->capture.tool = MF_TOOL_MSPROF_OP;
        return read_op_folder(writer, is_folder ? path : mf_path_folder(ctx, path));
    }
    const char *owner = owner_of_report(ctx, path);
    return owner ? refuse_report(ctx, path, owner) : read_file(writer, path, rank);
}

static mf_status run(mf_context *ctx)
{
    const char *path = ctx->source->path;
    mf_launch_writer writer = mf_launch_writer_create(ctx, MF_TOOL_NCU);
    mf_source_summary summary = mf_source_summary_create();
    MF_TRY(read_source(&writer, path, &summary.rank));
    if (writer.table->row_count == 0) {
        mf_hint(ctx, "check that kernels ran while the profiler was on, and any --steps");
        return mf_fail(ctx, "%s: nothing to analyze: it lists no kernel launch", path);
    }
    mf_launch_writer_finish(&writer);

    const int64_t *durations_ns = mf_ints(ctx, writer.table, "duration_ns");
    summary.intervals = (int64_t)writer.table->row_count;
    summary.dropped = writer.dropped_count;
    summary.sum_ns = 0;
    for (size_t row = 0; row < writer.table->row_count; row++)
        summary.sum_ns = mf_add_ns(summary.sum_ns, MF_MAX(durations_ns[row], 0));
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component kernel_export = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "kernel-export",
    .help = "Reads kernel launches and their counters: the text and CSV of ncu and mcu, Ascend's "
            "kernel_details and op_summary, and the folders of msprof op.",
    .options =
        MF_OPTIONS({"preferred", MF_OPTION_BOOL, "false",
                    "Take Ascend profiles from the inputs that would read their timelines."}),
    .produces = MF_PRODUCES(MF_KERNEL_LAUNCH_TABLES, &mf_sources_table),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &kernel_export)
