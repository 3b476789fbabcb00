/* A workbook of the sheets and charts that analyzers declare. */
#include "sheets.h"

#include <errno.h>
#include <moeflow/sdk/report/workbook.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SUFFIX ".xlsx"
#define COPY_BYTES ((size_t)64 * 1024)
/* Past this the library writes row by row, in constant memory. */
#define MAX_CELLS_IN_MEMORY 200000
/* 2000-01-01, in place of the clock, so that equal results give equal files. */
#define CREATED_EPOCH_SECONDS 946684800

static bool has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path);
    return length >= strlen(suffix) && strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

static bool is_left_to_another(mf_context *ctx, const char *path)
{
    const char *suffix = mf_option_text(ctx, "skip_suffix");
    return path && suffix && has_suffix(path, suffix);
}

static mf_status prepare(mf_context *ctx)
{
    const char *path = mf_option_text(ctx, "file");
    if (is_left_to_another(ctx, path))
        return MF_OK;
    MF_APPEND(ctx, mf_table_create(ctx, &mf_workbook_wanted_table), mf_cell_text("xlsx"));
    if (!path || has_suffix(path, SUFFIX))
        return MF_OK;
    const char *other = mf_option_text(ctx, "skip_suffix");
    mf_hint(ctx,
            "end the name in " SUFFIX "%s%s; --output-dir sets the folder of the other results",
            other ? " or " : "", other ? other : "");
    return mf_bad_config(ctx, mf_option_node(ctx, "file"), "cannot tell what to write to \"%s\"",
                         path);
}

static size_t cell_count_of(const sheet_list *sheets)
{
    size_t count = 0;
    for (size_t i = 0; i < sheets->count; i++)
        count += sheets->items[i].row_count * sheets->items[i].columns.count;
    return count;
}

static lxw_error build(mf_context *ctx, const sheet_list *sheets, const char *path, char *folder)
{
    lxw_workbook *book =
        workbook_new_opt(path, &(lxw_workbook_options){.constant_memory = cell_count_of(sheets) >
                                                                          MAX_CELLS_IN_MEMORY,
                                                       .tmpdir = folder});
    if (!book)
        return LXW_ERROR_MEMORY_MALLOC_FAILED;
    lxw_error error =
        workbook_set_properties(book, &(lxw_doc_properties){.created = CREATED_EPOCH_SECONDS});
    for (size_t i = 0; i < sheets->count && error == LXW_NO_ERROR; i++) {
        lxw_worksheet *page = write_sheet(ctx, book, &sheets->items[i]);
        if (page)
            draw_charts(ctx, book, page, &sheets->items[i]);
        else
            error = LXW_ERROR_CREATING_TMPFILE;
    }
    const lxw_error close_error = workbook_close(book);
    return error != LXW_NO_ERROR ? error : close_error;
}

static mf_buffer open_destination(mf_context *ctx)
{
    const char *path = mf_option_text(ctx, "file");
    const char *ending = mf_option_text(ctx, "after_source");
    if (!path && ending && ctx->source_count > 0) {
        const char *name = mf_path_name(ctx->sources[0]->path);
        const char *dot = strrchr(name, '.');
        path = mf_format(ctx, "%.*s%s" SUFFIX, (int)(dot ? (size_t)(dot - name) : strlen(name)),
                         name, ending);
    }
    if (!path)
        return mf_buffer_open(ctx, "report" SUFFIX, 0);
    return mf_buffer_open(ctx, path, MF_FILE_AT_PATH);
}

static mf_status hand_over(mf_context *ctx, int descriptor)
{
    mf_buffer out = open_destination(ctx);
    for (;;) {
        const ssize_t size_bytes =
            read(descriptor, mf_buffer_reserve(&out, COPY_BYTES), COPY_BYTES);
        if (size_bytes == 0)
            return mf_buffer_close(&out);
        if (size_bytes < 0 && errno != EINTR)
            return mf_fail(ctx, "cannot read the workbook back: %s", mf_errno_text(ctx, errno));
        out.size_bytes += (size_t)MF_MAX(size_bytes, 0);
    }
}

/* The library writes only to a path of its own, so the host's file is a copy of that. */
static mf_status write_workbook(mf_context *ctx, const sheet_list *sheets)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = mf_format(ctx, "%s", temporary && *temporary ? temporary : "/tmp");
    char *path = mf_format(ctx, "%s/moeflow-xlsx-XXXXXX", folder);
    const int descriptor = mkstemp(path);
    const char *problem = descriptor < 0 ? mf_errno_text(ctx, errno) : NULL;
    mf_status status = MF_OK;
    if (descriptor >= 0) {
        const lxw_error error = build(ctx, sheets, path, folder);
        unlink(path);
        if (error == LXW_NO_ERROR)
            status = hand_over(ctx, descriptor);
        else
            problem = lxw_strerror(error);
        close(descriptor);
    }
    if (!problem)
        return status;
    mf_hint(ctx, "set TMPDIR to a folder that you can write to and that has free space");
    return mf_fail(ctx, "cannot make the workbook in %s: %s", folder, problem);
}

static mf_status run(mf_context *ctx)
{
    if (is_left_to_another(ctx, mf_option_text(ctx, "file")))
        return mf_skip(ctx, "the file asked for is no workbook");
    const sheet_list sheets = read_sheets(ctx, mf_option_bool(ctx, "results"));
    return sheets.count > 0 ? write_workbook(ctx, &sheets) : mf_skip(ctx, "there is no table");
}

static const mf_component xlsx = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "xlsx",
    .help = "Writes a workbook of the sheets and charts that analyzers declare.",
    .options = MF_OPTIONS(
        {"file", MF_OPTION_PATH, NULL,
         "Where to write it (default: report.xlsx among the results)."},
        {"skip_suffix", MF_OPTION_TEXT, NULL,
         "A `file` that ends so, such as .md, is left to another emitter."},
        {"after_source", MF_OPTION_TEXT, NULL,
         "Without `file`, write to the working folder: the first source's name with this ending."},
        {"results", MF_OPTION_BOOL, "false",
         "Add the findings and every result table, as when no sheet is declared."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_workbook_wanted_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &xlsx)
