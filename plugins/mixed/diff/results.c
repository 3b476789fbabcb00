#include "results.h"

#include <moeflow/sdk/draft/ledger.h>

#define PIPELINE_FILE "diff_run.yaml"

mf_status results_read(mf_context *ctx, const char *folder_or_file, results *self)
{
    *self = (results){.ctx = ctx, .path = folder_or_file};
    const bool is_folder = mf_is_folder(folder_or_file);
    return mf_read_table_file(
        ctx, is_folder ? mf_path_join(ctx, folder_or_file, MF_TABLE_FILE) : folder_or_file,
        &self->tables);
}

static mf_nested_request request_for(mf_context *ctx, const mf_texts *paths)
{
    return (mf_nested_request){mf_path_join(ctx, ctx->data_dir, PIPELINE_FILE),
                               mf_option_node(ctx, "flags"), paths->items, paths->count};
}

mf_status results_check_flags(mf_context *ctx)
{
    const mf_nested_run *nested = ctx->host->extension(ctx, MF_EXTENSION_NESTED_RUN);
    if (!nested)
        return mf_fail(ctx, "the host lacks the extension %s", MF_EXTENSION_NESTED_RUN);
    const mf_nested_request request = request_for(ctx, &(mf_texts){0});
    return nested->check(ctx, &request);
}

mf_status results_analyze(mf_context *ctx, const mf_texts *paths, results *self)
{
    const mf_nested_run *nested = ctx->host->extension(ctx, MF_EXTENSION_NESTED_RUN);
    const mf_nested_request request = request_for(ctx, paths);
    *self = (results){.ctx = ctx, .path = paths->items[0]};
    MF_TRY(nested->run(ctx, &request, &self->analysis));
    if (!mf_parse_tables(ctx, self->analysis.output, &self->tables))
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

const char *results_text(const results *self, const char *table_name, const char *column)
{
    const mf_table *table = results_table(self, table_name, NULL, column);
    mf_texts distinct = {0};
    const mf_buckets values = table ? mf_group_by(self->ctx, table, column) : (mf_buckets){0};
    for (size_t i = 0; i < values.count; i++) {
        const mf_str value = mf_strs(self->ctx, table, column)[mf_bucket(&values, i)[0]];
        if (value != MF_NULL_STR)
            *MF_PUSH(self->ctx, &distinct) = mf_text(self->ctx, value);
    }
    mf_sort_texts(&distinct);
    mf_buffer list = mf_buffer_create(self->ctx);
    for (size_t i = 0; i < distinct.count; i++)
        mf_putf(&list, "%s%s", i ? ", " : "", distinct.items[i]);
    return distinct.count ? mf_buffer_text(&list) : NULL;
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
        /* One path runs through all the runs, and says nothing of any one. */
        if (mf_equal(from->name, mf_time_ledger_table.name))
            table->row_count = 0;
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
