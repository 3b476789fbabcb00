#include "results.h"

#include <moeflow/sdk/child.h>
#include <string.h>
#include <sys/wait.h>

#define PIPELINE_FILE "diff_run.yaml"

enum { EXIT_USAGE = 2, EXIT_SOME_SOURCES_FAILED = 3 };

mf_status results_read(mf_context *ctx, const char *folder_or_file, results *self)
{
    *self = (results){.ctx = ctx, .path = folder_or_file};
    const bool is_folder = mf_is_folder(folder_or_file);
    return mf_read_table_file(
        ctx, is_folder ? mf_path_join(ctx, folder_or_file, MF_TABLE_FILE) : folder_or_file,
        &self->tables);
}

static mf_texts start_command(mf_context *ctx, const char *command)
{
    mf_texts words = {0};
    *MF_PUSH(ctx, &words) = "/proc/self/exe";
    *MF_PUSH(ctx, &words) = command;
    *MF_PUSH(ctx, &words) = mf_path_join(ctx, ctx->data_dir, PIPELINE_FILE);
    *MF_PUSH(ctx, &words) = mf_format(ctx, "--lang=%s", ctx->language);
    const mf_node *flags = mf_option_node(ctx, "flags");
    for (size_t i = 0; i < mf_node_count(flags); i++) {
        const mf_node *flag = &flags->items[i];
        for (size_t value = 0; value < mf_node_count(flag); value++)
            *MF_PUSH(ctx, &words) =
                mf_format(ctx, "--%s=%s", flag->key, mf_node_item(flag, value)->text);
    }
    return words;
}

static const char *after(const char *line, const char *prefix)
{
    return mf_starts_with(line, prefix) ? line + strlen(prefix) : NULL;
}

/* Repeats the child's error as this call's own. */
static mf_status fail_as_child(mf_context *ctx, const mf_texts *lines, int wait_status)
{
    size_t cause_count = 0;
    for (size_t i = lines->count; i-- > 0;) {
        const char *line = lines->items[i];
        const char *cause =
            after(line, "cause: ") ? after(line, "cause: ") : after(line, "error: ");
        const char *hint = after(line, "hint: ");
        if (hint)
            mf_hint(ctx, "%s", hint);
        if (cause) {
            mf_fail(ctx, "%s", cause);
            cause_count++;
        }
    }
    if (cause_count > 0)
        return WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_USAGE ? MF_BAD_CONFIG
                                                                                : MF_FAILED;
    mf_hint(ctx, "run moeflow analyze on it alone, and compare the result folders");
    if (WIFSIGNALED(wait_status))
        return mf_fail(ctx, "its analysis was ended by signal %d", WTERMSIG(wait_status));
    return mf_fail(ctx, "its analysis ended with exit code %d", WEXITSTATUS(wait_status));
}

static mf_status run_command(mf_context *ctx, mf_texts *words, mf_bytes *output, mf_texts *warnings)
{
    *MF_PUSH(ctx, words) = NULL;
    mf_child_result done =
        mf_run_child(ctx, &(mf_child_spec){words->items, .timeout_ms = MF_NO_TIMEOUT,
                                           .max_output_bytes = SIZE_MAX});
    if (done.error_number)
        return mf_fail(ctx, "cannot start the analysis: %s", mf_errno_text(ctx, done.error_number));
    const mf_texts lines = mf_split(ctx, mf_buffer_text(&done.errors), '\n');
    const int code = WIFEXITED(done.wait_status) ? WEXITSTATUS(done.wait_status) : -1;
    if (code != 0 && code != EXIT_SOME_SOURCES_FAILED)
        return fail_as_child(ctx, &lines, done.wait_status);
    for (size_t i = 0; i < lines.count; i++) {
        if (after(lines.items[i], "warning: "))
            *MF_PUSH(ctx, warnings) = after(lines.items[i], "warning: ");
    }
    *output = (mf_bytes){done.output.data, done.output.size_bytes};
    return MF_OK;
}

mf_status results_check_flags(mf_context *ctx)
{
    MF_TRY(mf_node_expect(ctx, mf_option_node(ctx, "flags"), MF_NODE_MAP));
    mf_texts words = start_command(ctx, "check");
    return run_command(ctx, &words, &(mf_bytes){0}, &(mf_texts){0});
}

mf_status results_analyze(mf_context *ctx, const mf_texts *paths, results *self)
{
    *self = (results){.ctx = ctx, .path = paths->items[0]};
    mf_texts words = start_command(ctx, "run");
    *MF_PUSH(ctx, &words) = mf_format(ctx, "--jobs=%zu", ctx->thread_count);
    *MF_PUSH(ctx, &words) = "--";
    for (size_t i = 0; i < paths->count; i++)
        *MF_PUSH(ctx, &words) = paths->items[i];
    mf_bytes output = {0};
    MF_TRY(run_command(ctx, &words, &output, &self->warnings));
    if (!mf_parse_tables(ctx, output, &self->tables))
        return mf_fail(ctx, "the analysis of %s sent damaged tables", self->path);
    return MF_OK;
}

static mf_status send_tables(mf_context *ctx)
{
    MF_VECTOR(const mf_table *) sent = {0};
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)); i++) {
        if (table->flags & (MF_TABLE_CROSSES | MF_TABLE_RESULT) && !mf_table_is_private(table) &&
            !mf_starts_with(table->name, "report_"))
            *MF_PUSH(ctx, &sent) = table;
    }
    mf_buffer out = mf_buffer_open(ctx, "tables", MF_FILE_STDOUT);
    mf_put_tables(&out, sent.items, sent.count);
    return mf_buffer_close(&out);
}

const mf_component table_stream = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "table-stream",
    .help = "Writes the result tables to standard output, in the binary form that diff reads.",
    .needs = MF_NEEDS({"*", NULL, 0}),
    .run = send_tables,
};

static bool has_columns(mf_context *ctx, const mf_table *table, const char *names, mf_type type)
{
    const mf_texts wanted = mf_split(ctx, names, ',');
    for (size_t i = 0; i < wanted.count; i++) {
        const mf_column *column = mf_column_find(table, wanted.items[i]);
        if (!column || column->decl.type != type)
            return false;
    }
    return true;
}

const mf_table *results_table(const results *self, const char *name, const char *int_columns,
                              const char *text_columns)
{
    for (size_t i = 0; i < self->tables.count; i++) {
        const mf_table *table = &self->tables.items[i];
        if (mf_equal(table->name, name) && table->row_count > 0 &&
            has_columns(self->ctx, table, int_columns, MF_INT) &&
            has_columns(self->ctx, table, text_columns, MF_STR))
            return table;
    }
    return NULL;
}

static mf_column column_rows(mf_context *ctx, const mf_column *from, const uint32_t *rows,
                             size_t count)
{
    mf_column column = {from->decl, from->ints ? MF_NEW(ctx, int64_t, count) : NULL,
                        from->reals ? MF_NEW(ctx, double, count) : NULL,
                        from->strs ? MF_NEW(ctx, mf_str, count) : NULL};
    for (size_t i = 0; i < count; i++) {
        if (column.ints)
            column.ints[i] = from->ints[rows[i]];
        else if (column.reals)
            column.reals[i] = from->reals[rows[i]];
        else if (column.strs)
            column.strs[i] = from->strs[rows[i]];
    }
    return column;
}

results results_of_run(const results *self, const mf_groups *sources, const uint32_t *run_of_source,
                       uint32_t run)
{
    mf_context *ctx = self->ctx;
    results part = {.ctx = ctx, .path = self->path};
    for (const mf_table *from = self->tables.items; from < self->tables.items + self->tables.count;
         from++) {
        mf_table *table = MF_PUSH(ctx, &part.tables);
        *table = *from;
        const int64_t *numbers = mf_find_ints(from, "source");
        if (!numbers)
            continue;
        uint32_t *rows = MF_NEW(ctx, uint32_t, from->row_count);
        table->row_count = 0;
        for (uint32_t row = 0; row < from->row_count; row++) {
            const uint32_t source = mf_groups_find(sources, &numbers[row]);
            if (source != MF_NO_GROUP && run_of_source[source] == run)
                rows[table->row_count++] = row;
        }
        table->columns = MF_NEW(ctx, mf_column, from->column_count);
        for (size_t i = 0; i < from->column_count; i++)
            table->columns[i] = column_rows(ctx, &from->columns[i], rows, table->row_count);
        mf_free(ctx, rows);
    }
    return part;
}
