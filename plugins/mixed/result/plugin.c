/* A result folder as input.
 *
 * Its tables are finished. An analyzer that saw them would add its own rows a second time, so the
 * input only checks them, and `stored-results` publishes them after the other analyzers. */
#include "folder.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/table_file.h>
#include <moeflow/sdk/timeline/timeline.h>

static const mf_table_decl folders_table = {
    .name = "result:folders",
    .help = "The result folders that could be read.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("file", "The folder's table file.")),
};

static const mf_table_decl any_table = {.name = "*", .help = "The tables of the earlier run."};

/* Certain, since other inputs would take some of its CSV files for a profile. The host asks only
 * about a folder that was named, and that holds no data. */
static int probe(mf_context *ctx, const char *path)
{
    if (mf_is_folder(path))
        return is_result_folder(ctx, path) ? MF_PROBE_CERTAIN : MF_PROBE_NO;
    return mf_is_table_file(path) ? MF_PROBE_IF_NAMED : MF_PROBE_NO;
}

static mf_status check_folder(mf_context *ctx)
{
    const char *path = ctx->source->path;
    const char *file = mf_is_folder(path) ? mf_path_join(ctx, path, MF_TABLE_FILE) : path;
    if (!mf_is_file(file)) {
        mf_hint(ctx, "copy the whole folder, or repeat the command that run.json records");
        return mf_fail(ctx, "the result folder %s lacks %s", path, MF_TABLE_FILE);
    }
    mf_stored_tables tables;
    MF_TRY(mf_read_table_file(ctx, file, &tables));
    MF_APPEND(ctx, mf_table_create(ctx, &folders_table), mf_cell_str(mf_intern_path(ctx, file)));
    return MF_OK;
}

typedef struct restorer {
    mf_context *ctx;
    const mf_source *folder;
    /* The folder's first source takes the folder's number. Its others are numbered from here. */
    int64_t first_free_number;
    int64_t further_source_count;
} restorer;

static mf_status add_column(mf_context *ctx, mf_table *table, const mf_column_decl *decl)
{
    const mf_column *present = mf_column_find(table, decl->name);
    if (!present) {
        mf_table_add_column(ctx, table, decl);
    } else if (present->decl.type != decl->type || present->decl.decimals != decl->decimals) {
        mf_hint(ctx, "make all the folders with one version of moeflow and its plugins");
        return mf_fail(ctx, "column \"%s\" of table \"%s\" has another type in an earlier folder",
                       decl->name, table->name);
    }
    return MF_OK;
}

static void renumber_sources(restorer *self, const mf_table *stored)
{
    const mf_column *column = mf_column_find(stored, "source");
    for (size_t row = 0; column && column->ints && row < stored->row_count; row++) {
        const int64_t number = column->ints[row];
        if (number < 0 || number > MF_MAX_ROWS)
            continue;
        self->further_source_count = MF_MAX(self->further_source_count, number);
        column->ints[row] =
            number == 0 ? (int64_t)self->folder->index : self->first_free_number + number - 1;
    }
}

/* As the host does for the tables of other inputs. */
static mf_status declare_columns(const restorer *self, mf_table *table, const mf_table *stored)
{
    mf_context *ctx = self->ctx;
    const bool has_origin = !(stored->flags & MF_TABLE_DISTINCT);
    if (has_origin && ctx->source_count > 1 && !mf_column_find(table, "source")) {
        mf_column_decl decl =
            MF_INT_COLUMN("source", "", "The row's source, as numbered in sources.");
        if (mf_column_find(stored, "rank") && !mf_equal(stored->name, mf_sources_table.name))
            decl.flags = MF_COLUMN_HIDDEN;
        MF_TRY(add_column(ctx, table, &decl));
    }
    for (size_t i = 0; i < stored->column_count; i++)
        MF_TRY(add_column(ctx, table, &stored->columns[i].decl));
    if (!has_origin || !self->folder->label)
        return MF_OK;
    return add_column(ctx, table,
                      &(mf_column_decl)MF_STR_COLUMN("label", "The label of the row's input."));
}

static void copy_rows(mf_context *ctx, mf_table *table, const mf_table *stored)
{
    const mf_table *renewed = mf_table_find(ctx, MF_RENEWED_RULES_TABLE);
    const mf_str *rules = mf_find_strs(stored, "rule");
    if (!renewed || !rules || !mf_equal(stored->name, MF_FINDINGS_TABLE)) {
        mf_table_copy_rows(ctx, table, stored, NULL, stored->row_count);
        return;
    }
    mf_groups dropped = mf_groups_create(ctx, 1);
    for (size_t row = 0; row < renewed->row_count; row++)
        mf_groups_add(&dropped, MF_KEY(mf_strs(ctx, renewed, "rule")[row]));
    for (uint32_t row = 0; row < stored->row_count; row++) {
        if (mf_groups_find(&dropped, MF_KEY(rules[row])) == MF_NO_GROUP)
            mf_table_copy_rows(ctx, table, stored, &row, 1);
    }
}

static mf_status restore_table(restorer *self, const mf_table *stored)
{
    mf_context *ctx = self->ctx;
    mf_table *table =
        mf_table_create(ctx, &(mf_table_decl){stored->name, stored->help, stored->flags, NULL});
    const size_t first_row = table->row_count;
    MF_TRY(declare_columns(self, table, stored));
    renumber_sources(self, stored);
    copy_rows(ctx, table, stored);

    /* A table of the cross stage was stored without a source. */
    const mf_column *sources =
        mf_column_find(stored, "source") ? NULL : mf_column_find(table, "source");
    const mf_column *labels = self->folder->label ? mf_column_find(table, "label") : NULL;
    const mf_str label = mf_intern(ctx, self->folder->label);
    for (size_t row = first_row; row < table->row_count; row++) {
        if (sources && sources->ints)
            sources->ints[row] = (int64_t)self->folder->index;
        if (labels && labels->strs && !(stored->flags & MF_TABLE_DISTINCT))
            labels->strs[row] = label;
    }
    return MF_OK;
}

/* What does not cross was derived in the cross stage, for the report. */
static bool describes_the_report(const mf_table *table)
{
    return mf_equal(table->name, MF_FINDINGS_TABLE) || mf_starts_with(table->name, "report_") ||
           mf_starts_with(table->name, "workbook_") || !(table->flags & MF_TABLE_CROSSES) ||
           mf_table_is_private(table);
}

static mf_status restore_folder(restorer *self, const char *file)
{
    mf_context *ctx = self->ctx;
    mf_stored_tables tables;
    MF_TRY(mf_read_table_file(ctx, file, &tables));
    for (size_t i = 0; i < tables.count; i++) {
        if (describes_the_report(&tables.items[i]) && !mf_option_bool(ctx, "findings"))
            continue;
        if (restore_table(self, &tables.items[i]) != MF_OK)
            return mf_fail(ctx, "cannot use %s", file);
    }
    self->first_free_number += self->further_source_count;
    self->further_source_count = 0;
    if (mf_option_bool(ctx, "findings"))
        mf_note(ctx, "%s holds stored results; its profile was not read again.",
                self->folder->path);
    return MF_OK;
}

static mf_status restore_folders(mf_context *ctx)
{
    const mf_table *folders = mf_table_find(ctx, folders_table.name);
    if (!folders)
        return mf_skip(ctx, "no input is a result folder");
    restorer self = {.ctx = ctx, .first_free_number = (int64_t)ctx->source_count};
    for (size_t row = 0; row < folders->row_count; row++) {
        self.folder = ctx->sources[mf_ints(ctx, folders, "source")[row]];
        MF_TRY(restore_folder(&self, mf_text(ctx, mf_strs(ctx, folders, "file")[row])));
    }
    return MF_OK;
}

static const mf_component input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = MF_RESULT_INPUT,
    .help = "Reads the result folder of an earlier run, for the stored-results analyzer.",
    .produces = MF_PRODUCES(&folders_table),
    .probe = probe,
    .run = check_folder,
};

static const mf_component stored_results = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "stored-results",
    .help = "Adds the tables of result folders to those of this run, after the other analyzers.",
    .options = MF_OPTIONS(
        {"findings", MF_OPTION_BOOL, "true", "Also add their findings, sections and charts."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&any_table),
    .run = restore_folders,
};

MF_PLUGIN(MOEFLOW_VERSION, &input, &stored_results)
