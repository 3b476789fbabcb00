/* The tables that ncu and mcu print, among the application's own output. */
#include "gpu_launch.h"
#include "readers.h"

#include <moeflow/sdk/general/lines.h>
#include <string.h>

#define DIGITS "0123456789"
#define CONTEXT_MARK ", Context "
#define MAX_SHOWN_ERRORS 5

typedef struct text_reader {
    gpu_reader gpu;
    const char *path;
    bool has_launch;
    gpu_launch launch;
    size_t unit_offset, value_offset; /* in the rows of the current table; 0 outside one */
    bool says_no_kernels;
    size_t error_count;
    mf_buffer errors;
} text_reader;

/* Where ", Context c, Stream s" starts. Names hold anything, so the last one counts. */
static const char *find_launch_place(const char *line)
{
    const char *place = NULL;
    for (const char *at = line; (at = strstr(at, CONTEXT_MARK)) != NULL; at++)
        place = at;
    return place && place > line && strstr(place, ", Stream ") ? place : NULL;
}

/* The start of the "(x, y, z)" that ends at `end`, or NULL. */
static const char *find_axes(const char *line, const char *end)
{
    if (end == line || end[-1] != ')')
        return NULL;
    const char *open = memrchr(line, '(', (size_t)(end - line));
    return open && open + 1 + strspn(open + 1, DIGITS ", ") == end - 1 ? open : NULL;
}

bool is_kernel_line(const char *line)
{
    const char *place = find_launch_place(line);
    return place && (find_axes(line, place) || strspn(line, " ") == 2);
}

static mf_str number_after(mf_context *ctx, const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    const char *digits = found ? found + strlen(mark) : "";
    return gpu_text(ctx, digits, strspn(digits, DIGITS));
}

static void finish_launch(text_reader *self)
{
    if (self->has_launch)
        gpu_launch_add(&self->gpu, &self->launch);
}

/* "[ID - ]NAME (grid)x(block), Context c, ...". Early ncu has ", DATE" in place of the sizes. */
static void start_launch(text_reader *self, const char *line)
{
    mf_context *ctx = self->gpu.writer->ctx;
    finish_launch(self);
    self->has_launch = true;
    self->launch = gpu_launch_create();
    self->value_offset = 0;

    const char *place = find_launch_place(line);
    const char *name = line + strspn(line, " \t");
    const size_t id_size = strspn(name, DIGITS);
    if (id_size > 0 && mf_starts_with(name + id_size, " - "))
        name += id_size + 3;
    const char *name_end = place;
    const char *block = find_axes(name, place);
    const char *grid =
        block && block > name && block[-1] == 'x' ? find_axes(name, block - 1) : NULL;
    const char *comma = memrchr(name, ',', (size_t)(place - name));
    if (grid) {
        self->launch.grid = gpu_text(ctx, grid, (size_t)(block - 1 - grid));
        self->launch.block = gpu_text(ctx, block, (size_t)(place - block));
        name_end = grid > name && grid[-1] == ' ' ? grid - 1 : grid;
    } else if (comma && mf_starts_with(comma, ", 20")) {
        name_end = comma;
    }
    self->launch.name = gpu_text(ctx, name, (size_t)(name_end - name));
    self->launch.context = number_after(ctx, place, CONTEXT_MARK);
    self->launch.device = number_after(ctx, place, ", Device ");
}

/* A line of three runs of dashes gives the columns of the rows below it. */
static bool read_rule(text_reader *self, const mf_line *line)
{
    const char *text = line->text;
    if (strspn(text, "- \t") != line->size_bytes)
        return false;
    size_t starts[3] = {0};
    size_t count = 0;
    for (size_t at = 0; at < line->size_bytes; at++) {
        if (text[at] == '-' && (at == 0 || text[at - 1] != '-') && count++ < 3)
            starts[count - 1] = at;
    }
    if (count > 0) {
        self->unit_offset = starts[1];
        self->value_offset = count == 3 ? starts[2] : 0;
    }
    return true;
}

/* Ends the cell at `end`, which lies between two columns, and trims it. */
static const char *cut_cell(char *start, char *end)
{
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return start + strspn(start, " \t");
}

static mf_status read_row(text_reader *self, const mf_line *line)
{
    char *text = line->text;
    if (line->size_bytes <= self->value_offset || text[self->unit_offset - 1] != ' ' ||
        text[self->value_offset - 1] != ' ')
        return MF_OK;
    const char *name = cut_cell(text, text + self->unit_offset - 1);
    const char *unit = cut_cell(text + self->unit_offset, text + self->value_offset - 1);
    const char *value = cut_cell(text + self->value_offset, text + line->size_bytes);
    const known_metric *metric = gpu_find_metric(&self->gpu, name, unit);
    if (!metric)
        return MF_OK;
    mf_context *ctx = self->gpu.writer->ctx;
    /* A table ends with a rule, so a file that ends with a row was cut, perhaps in its number. */
    if (!line->has_ending) {
        mf_warn(ctx, "%s:%zu: the file ends inside a table; its last row is left out", self->path,
                line->number);
        return MF_OK;
    }
    const char *problem = gpu_set_metric(&self->gpu, &self->launch, metric, name, unit, value);
    return problem ? mf_fail(ctx, "%s:%zu: %s", self->path, line->number, problem) : MF_OK;
}

static void read_tool_line(text_reader *self, const mf_line *line)
{
    self->says_no_kernels |= strstr(line->text, "No kernels were profiled") != NULL;
    if (!mf_starts_with(line->text, "==ERROR==") || self->error_count++ >= MAX_SHOWN_ERRORS)
        return;
    const char *error = cut_cell(line->text, line->text + MF_MIN(line->size_bytes, 400));
    mf_put_char(&self->errors, ' ');
    mf_put_valid_utf8(&self->errors, error, strlen(error));
}

static mf_status read_line(text_reader *self, const mf_line *line)
{
    if (mf_starts_with(line->text, "=="))
        read_tool_line(self, line);
    else if (is_kernel_line(line->text))
        start_launch(self, line->text);
    else if (self->has_launch && !read_rule(self, line)) {
        gpu_note_message(&self->launch, line->text);
        return self->value_offset > 0 ? read_row(self, line) : MF_OK;
    }
    return MF_OK;
}

static mf_status explain_absence(text_reader *self)
{
    mf_context *ctx = self->gpu.writer->ctx;
    if (self->error_count > 0) {
        mf_hint(ctx, "mend what the profiler reported, and capture again");
        mf_fail(ctx, "the profiler reported:%s", mf_buffer_text(&self->errors));
    }
    if (self->says_no_kernels) {
        mf_hint(ctx,
                "check the profiler's kernel filter, and that the application launches kernels");
        return mf_fail(ctx, "%s: No kernels were profiled", self->path);
    }
    mf_hint(ctx, "print the saved report: `ncu --import REPORT.ncu-rep --csv` or "
                 "`mcu --import REPORT.mcu-rep --page details`");
    return mf_fail(ctx, "%s: the profiler's output holds no kernel and no table", self->path);
}

mf_status read_console_text(mf_launch_writer *writer, const char *path)
{
    mf_context *ctx = writer->ctx;
    text_reader self = {
        .gpu = gpu_reader_create(writer), .path = path, .errors = mf_buffer_create(ctx)};
    mf_lines *lines = NULL;
    MF_TRY(mf_lines_open(ctx, path, &lines));
    mf_status status = MF_OK;
    mf_line line;
    while (status == MF_OK && mf_lines_next(lines, &line))
        status = read_line(&self, &line);
    MF_TRY(mf_lines_close(lines));
    MF_TRY(status);
    if (!self.has_launch)
        return explain_absence(&self);
    finish_launch(&self);
    if (self.error_count > 0)
        mf_warn(ctx, "%s: the profiler reported:%s", path, mf_buffer_text(&self.errors));
    return MF_OK;
}
