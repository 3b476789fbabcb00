#include "stored_files.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/table_file.h>
#include <string.h>

#define SUFFIX ".csv"

static const char *path_of(mf_context *ctx, const char *name)
{
    return mf_path_join(ctx, ctx->source->path, mf_format(ctx, "%s" SUFFIX, name));
}

static bool is_stored(const mf_stored_tables *tables, const char *name)
{
    for (size_t i = 0; i < tables->count; i++) {
        if (mf_equal(tables->items[i].name, name))
            return true;
    }
    return false;
}

mf_texts stored_files_list(mf_context *ctx)
{
    const char *folder = ctx->source->path;
    mf_texts files = {0};
    mf_texts names = {0};
    mf_stored_tables tables;
    if (!mf_equal(ctx->source->format, MF_RESULT_INPUT) || !mf_list_folder(ctx, folder, &files) ||
        mf_read_table_file(ctx, mf_path_join(ctx, folder, MF_TABLE_FILE), &tables) != MF_OK)
        return names;
    for (size_t i = 0; i < files.count; i++) {
        if (!mf_ends_with(files.items[i], SUFFIX))
            continue;
        const char *name =
            mf_copy_text(ctx, files.items[i], strlen(files.items[i]) - strlen(SUFFIX));
        if (!is_stored(&tables, name) && mf_is_file(path_of(ctx, name)))
            *MF_PUSH(ctx, &names) = name;
    }
    return names;
}

mf_table_decl stored_file_shape(mf_context *ctx, const char *name)
{
    mf_table_decl shape = {.name = name, .help = mf_format(ctx, "The rows of %s" SUFFIX ".", name)};
    mf_csv *csv = NULL;
    if (mf_csv_open(ctx, path_of(ctx, name), NULL, &csv) != MF_OK) {
        mf_recover(ctx);
        return shape;
    }
    mf_column_decl *columns = MF_NEW(ctx, mf_column_decl, mf_csv_column_count(csv) + 1);
    shape.columns = columns;
    for (int i = 0; i < (int)mf_csv_column_count(csv); i++) {
        const char *heading = mf_csv_column_name(csv, i);
        if (mf_equal(heading, "source") || mf_csv_column(csv, heading) != i)
            continue;
        *columns++ =
            mf_ends_with(heading, "_us")
                ? (mf_column_decl)MF_US_COLUMN(heading, "")
                : (mf_column_decl)MF_STR_COLUMN(heading, "A number if all its values are.");
    }
    mf_csv_close(csv);
    return shape;
}

/* Without the apostrophe that keeps a spreadsheet from running the text. */
static mf_str read_text(mf_context *ctx, mf_csv *csv, int field)
{
    const mf_str id = mf_csv_str(csv, field);
    const char *text = mf_text(ctx, id);
    return text[0] == '\'' && text[1] && strchr("=+-@\t\r", text[1]) ? mf_intern(ctx, text + 1)
                                                                     : id;
}

mf_status stored_file_fill(mf_context *ctx, const char *name, mf_table *rows)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path_of(ctx, name), NULL, &csv));
    if (mf_csv_column(csv, "source") != MF_CSV_ABSENT) {
        /* Beside other inputs, the folder's sources are numbered anew in the cross stage. */
        if (ctx->source_count > 1) {
            mf_warn(ctx, "%s has no rows of %s, which holds several sources; query it alone", name,
                    ctx->source->path);
            return mf_csv_close(csv);
        }
        mf_table_add_column(ctx, rows, &(mf_column_decl)MF_INT_COLUMN("source", "", ""));
    }
    int *fields = MF_NEW(ctx, int, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++)
        fields[i] = mf_csv_column(csv, rows->columns[i].decl.name);
    for (size_t row = 0; mf_csv_next(csv); row++) {
        mf_table_resize(ctx, rows, row + 1);
        for (size_t i = 0; i < rows->column_count; i++) {
            const mf_column *column = &rows->columns[i];
            if (column->decl.type == MF_STR)
                column->strs[row] = read_text(ctx, csv, fields[i]);
            else
                column->ints[row] = mf_csv_decimal(csv, fields[i], (int)column->decl.decimals);
        }
    }
    return mf_csv_close(csv);
}
