#include "events.h"

#include "instances.h"
#include "stored_files.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define ARG_PREFIX "arg."
/* SQL keeps args under names of its own, since another step may want them in another type. */
#define OWN_PREFIX "sql:"

const mf_table_decl sent_tables = {
    .name = "*", .help = "Copies of the event columns that the SQL names, for the cross stage."};

static const mf_column_decl row_id = {
    "row_id", MF_INT,
    0,        MF_COLUMN_HIDDEN,
    "",       "The row's number in its source, from 0. Columns of other tables refer to it."};

void events_want_args(mf_context *ctx, const sql_words *words)
{
    if (words_include(words, instances_shape.name))
        instances_want_args(ctx);
    for (size_t i = 0; i < words->names.count; i++) {
        const char *name = words->names.items[i];
        if (mf_starts_with(name, ARG_PREFIX))
            mf_want_arg(ctx, mf_format(ctx, OWN_PREFIX "%s", name), name + strlen(ARG_PREFIX),
                        MF_STR, 0);
    }
}

static mf_table *create_sent(mf_context *ctx, const char *owner, const char *part,
                             const mf_table_decl *events)
{
    const char *name = mf_format(ctx, "%s:%s:%s", owner, part, events->name);
    return mf_table_create(ctx, &(mf_table_decl){name, events->help, MF_TABLE_CROSSES, NULL});
}

/* Also under the name that it gets when another differs from it only in case. */
static bool is_named(mf_context *ctx, const sql_words *words, const char *name)
{
    return name &&
           (words_include(words, name) || words_include(words, mf_format(ctx, "%s_2", name)));
}

/* Sends the table's shape. Returns a table to fill, which has the columns that the SQL names, or
 * NULL when the SQL does not name the table. */
static mf_table *send_shape(mf_context *ctx, const char *owner, const sql_words *words,
                            const mf_table_decl *events)
{
    mf_table *shape = create_sent(ctx, owner, "shape", events);
    mf_table *rows =
        is_named(ctx, words, events->name) ? create_sent(ctx, owner, "rows", events) : NULL;
    for (const mf_column_decl *decl = events->columns; decl->name; decl++) {
        mf_table_add_column(ctx, shape, decl);
        if (rows && (words->wants_every_column || is_named(ctx, words, decl->name) ||
                     is_named(ctx, words, exact_column_name(ctx, decl))))
            mf_table_add_column(ctx, rows, decl);
    }
    return rows;
}

static void send_table(mf_context *ctx, const char *owner, const sql_words *words,
                       const mf_table *events)
{
    const bool needs_row_id = !mf_column_find(events, row_id.name);
    mf_column_decl *columns = MF_NEW(ctx, mf_column_decl, events->column_count + 2);
    for (size_t i = 0; i < events->column_count; i++)
        columns[i] = events->columns[i].decl;
    if (needs_row_id)
        columns[events->column_count] = row_id;
    mf_table *rows =
        send_shape(ctx, owner, words, &(mf_table_decl){events->name, events->help, 0, columns});
    if (!rows)
        return;
    mf_table_copy_rows(ctx, rows, events, NULL, events->row_count);
    const mf_column *numbers = needs_row_id ? mf_column_find(rows, row_id.name) : NULL;
    for (size_t row = 0; numbers && row < rows->row_count; row++)
        numbers->ints[row] = (int64_t)row;
}

/* A view in which the args that SQL asked for have their plain names. */
static mf_table with_own_args(mf_context *ctx, const mf_table *events)
{
    mf_table view = *events;
    view.columns = MF_NEW(ctx, mf_column, events->column_count);
    view.column_count = 0;
    for (size_t i = 0; i < events->column_count; i++) {
        mf_column column = events->columns[i];
        if (mf_column_find(events, mf_format(ctx, OWN_PREFIX "%s", column.decl.name)))
            continue;
        if (mf_starts_with(column.decl.name, OWN_PREFIX))
            column.decl.name += strlen(OWN_PREFIX);
        view.columns[view.column_count++] = column;
    }
    return view;
}

/* Columns that come as text go under another owner, apart from typed ones of the same table. */
static const char *owner_of_texts(mf_context *ctx, const char *owner)
{
    return mf_format(ctx, "%s:texts", owner);
}

static mf_status send_file(mf_context *ctx, const char *owner, const sql_words *words,
                           const char *name)
{
    const bool is_typed = mf_equal(name, instances_shape.name);
    const mf_table_decl shape = is_typed ? instances_shape : stored_file_shape(ctx, name);
    if (!shape.columns)
        return MF_OK;
    mf_table *rows = send_shape(ctx, is_typed ? owner : owner_of_texts(ctx, owner), words, &shape);
    return rows ? stored_file_fill(ctx, name, rows) : MF_OK;
}

mf_status events_send(mf_context *ctx, const char *owner, const sql_words *words)
{
    const mf_table *events = NULL;
    for (size_t i = 0; (events = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (events->flags & MF_TABLE_CROSSES || mf_table_is_private(events))
            continue;
        const mf_table view = with_own_args(ctx, events);
        send_table(ctx, owner, words, &view);
    }
    mf_table *instances = mf_find_strs(mf_table_find(ctx, "spans"), "phase")
                              ? send_shape(ctx, owner, words, &instances_shape)
                              : NULL;
    if (instances)
        instances_fill(ctx, instances);
    const mf_texts files = stored_files_list(ctx);
    for (size_t i = 0; i < files.count; i++)
        MF_TRY(send_file(ctx, owner, words, files.items[i]));
    return MF_OK;
}

/* Args and the fields of files arrive as text. As text, 9 would be more than 10. */
static void read_as_numbers(mf_context *ctx, mf_column *column, size_t row_count)
{
    int64_t *ints = MF_NEW(ctx, int64_t, row_count);
    double *reals = MF_NEW(ctx, double, row_count);
    bool are_ints = true;
    bool are_reals = true;
    for (size_t row = 0; row < row_count && are_reals; row++) {
        const char *text = mf_text(ctx, column->strs[row]);
        ints[row] = MF_NULL_INT;
        reals[row] = NAN;
        if (column->strs[row] == MF_NULL_STR)
            continue;
        are_ints = are_ints && mf_parse_int(text, strlen(text), &ints[row]);
        /* An id past 64 bits stays text, which keeps its digits. */
        are_reals = mf_parse_real(text, strlen(text), &reals[row]) &&
                    (fabs(reals[row]) < 0x1p63 || strpbrk(text, ".eE"));
    }
    if (are_reals) {
        column->decl.type = are_ints ? MF_INT : MF_REAL;
        *column = (mf_column){column->decl, are_ints ? ints : NULL, are_ints ? NULL : reals, NULL};
    }
    mf_free(ctx, column->ints ? NULL : ints);
    mf_free(ctx, column->reals ? NULL : reals);
}

/* The sent columns in the order of `shape`, and so never a column without cells. */
static const mf_table *join_with_shape(mf_context *ctx, const char *name, const mf_table *shape,
                                       const mf_table *rows, bool are_texts)
{
    mf_table *joined = MF_NEW(ctx, mf_table, 1);
    *joined = *shape;
    joined->name = name;
    if (!rows)
        return joined;
    joined->row_count = rows->row_count;
    joined->column_count = 0;
    joined->columns = MF_NEW(ctx, mf_column, shape->column_count);
    for (size_t i = 0; i < shape->column_count; i++) {
        const mf_column *sent = mf_column_find(rows, shape->columns[i].decl.name);
        if (!sent)
            continue;
        mf_column *column = &joined->columns[joined->column_count++];
        *column = *sent;
        column->decl = shape->columns[i].decl;
        /* One result folder may hold several sources. */
        column->decl.flags &= sent->decl.flags;
        if (column->decl.type == MF_STR &&
            (are_texts || mf_starts_with(column->decl.name, ARG_PREFIX)))
            read_as_numbers(ctx, column, rows->row_count);
    }
    return joined;
}

static void warn_of_result_folders(mf_context *ctx, const char *table)
{
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (mf_equal(ctx->sources[i]->format, MF_RESULT_INPUT))
            mf_warn(ctx, "%s has no rows of %s, which is a result folder", table,
                    ctx->sources[i]->path);
    }
}

static void receive(mf_context *ctx, const char *owner, bool are_texts, sql_schema *schema)
{
    const char *prefix = mf_format(ctx, "%s:shape:", owner);
    const mf_table *shape = NULL;
    for (size_t i = 0; (shape = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (!mf_starts_with(shape->name, prefix))
            continue;
        const char *name = shape->name + strlen(prefix);
        if (are_texts && schema_find(schema, name))
            continue;
        const mf_table *rows = mf_table_find(ctx, mf_format(ctx, "%s:rows:%s", owner, name));
        if (rows && !are_texts && !mf_equal(name, instances_shape.name))
            warn_of_result_folders(ctx, name);
        schema_add(ctx, schema, join_with_shape(ctx, name, shape, rows, are_texts), KIND_EVENT);
        schema->items[schema->count - 1]->whole = shape;
    }
}

void events_receive(mf_context *ctx, const char *owner, sql_schema *schema)
{
    receive(ctx, owner, false, schema);
    receive(ctx, owner_of_texts(ctx, owner), true, schema);
}
