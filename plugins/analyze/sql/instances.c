#include "instances.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/csv_read.h>
#include <moeflow/sdk/table_file.h>
#include <moeflow/sdk/timeline.h>
#include <string.h>

const mf_table_decl instances_shape = {
    .name = "phase_instances",
    .help = "The intervals that have a phase, as in phase_instances.csv.",
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("phase", "The phase."), MF_STR_COLUMN("category", "The kind of phase."),
        MF_STR_COLUMN("name", "The raw name."),
        MF_STR_COLUMN("normalized_name", "The name without its counters."),
        MF_US_COLUMN("ts_start", "The start."), MF_US_COLUMN("ts_end", "The end."),
        MF_US_COLUMN("dur", "The length."), MF_STR_COLUMN("pid", "The track's process id."),
        MF_STR_COLUMN("tid", "The track's thread id."),
        MF_INT_COLUMN("rank_id", "", "The arg rank_id."),
        MF_STR_COLUMN("core_type", "The core's type as the trace spells it."),
        MF_STR_COLUMN("core_group", "The core's group, or unknown."),
        MF_STR_COLUMN("core_kind", "The kind of hardware, such as cube or vector."),
        MF_INT_COLUMN("core_id", "", "The core's id as the trace gives it."),
        MF_INT_COLUMN("extra_id", "", "The arg extra_id."),
        MF_STR_COLUMN("event_id", "The arg event_id."),
        MF_STR_COLUMN("cat", "The event's category in the trace."),
        MF_STR_COLUMN("ph", "X for a complete event, BE for a pair.")),
};

void instances_want_args(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.rank_id", "rank_id", MF_INT, 0);
    mf_want_arg(ctx, "arg.extra_id", "extra_id", MF_INT, 0);
    mf_want_arg(ctx, "arg.event_id", "event_id", MF_STR, 0);
}

/* NULL unless the source is a result folder. */
static const char *stored_file(mf_context *ctx)
{
    if (!mf_equal(ctx->source->format, MF_RESULT_INPUT))
        return NULL;
    return mf_path_join(ctx, ctx->source->path, "phase_instances.csv");
}

bool instances_exist(mf_context *ctx)
{
    return stored_file(ctx) ? mf_is_file(stored_file(ctx))
                            : mf_find_strs(mf_table_find(ctx, "spans"), "phase") != NULL;
}

/* The column that holds the cells of `name`, and the rows of it that the spans refer to. */
static const mf_column *find_origin(mf_context *ctx, const char *name, const int64_t **row_of_span)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const bool is_of_track = mf_list_contains("pid,tid", name);
    if (is_of_track || mf_starts_with(name, "core_")) {
        *row_of_span = mf_find_ints(spans, is_of_track ? "track" : "core");
        const mf_table *table = mf_table_find(ctx, is_of_track ? "tracks" : "cores");
        return *row_of_span ? mf_column_find(table, name) : NULL;
    }
    if (mf_starts_with(name, "ts_"))
        return mf_column_find(spans, mf_format(ctx, "%s_ns", name + strlen("ts_")));
    return mf_column_find(spans, mf_ends_with(name, "_id") ? mf_format(ctx, "arg.%s", name) : name);
}

static void fill_column(mf_context *ctx, mf_column *column, const uint32_t *spans, size_t count)
{
    if (mf_equal(column->decl.name, "dur")) {
        const int64_t *start_ns = mf_ints(ctx, mf_table_get(ctx, "spans"), "start_ns");
        const int64_t *end_ns = mf_ints(ctx, mf_table_get(ctx, "spans"), "end_ns");
        for (size_t i = 0; i < count; i++)
            column->ints[i] = mf_length_ns(start_ns[spans[i]], end_ns[spans[i]]);
        return;
    }
    const int64_t *row_of_span = NULL;
    const mf_column *origin = find_origin(ctx, column->decl.name, &row_of_span);
    for (size_t i = 0; origin && origin->decl.type == column->decl.type && i < count; i++) {
        const int64_t row = row_of_span ? row_of_span[spans[i]] : spans[i];
        if (row >= 0 && column->decl.type == MF_STR)
            column->strs[i] = origin->strs[row];
        else if (row >= 0)
            column->ints[i] = origin->ints[row];
    }
}

static void fill_from_spans(mf_context *ctx, mf_table *rows)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_str *phases = mf_strs(ctx, spans, "phase");
    MF_VECTOR(uint32_t) mapped = {0};
    for (uint32_t row = 0; row < spans->row_count; row++) {
        if (phases[row] != MF_NULL_STR)
            *MF_PUSH(ctx, &mapped) = row;
    }
    mf_table_resize(ctx, rows, mapped.count);
    for (size_t i = 0; i < rows->column_count; i++)
        fill_column(ctx, &rows->columns[i], mapped.items, mapped.count);
}

/* Without the apostrophe that keeps a spreadsheet from running the text. */
static mf_str read_text(mf_context *ctx, mf_csv *csv, int field)
{
    const mf_str id = mf_csv_str(csv, field);
    const char *text = mf_text(ctx, id);
    return text[0] == '\'' && text[1] && strchr("=+-@\t\r", text[1]) ? mf_intern(ctx, text + 1)
                                                                     : id;
}

static mf_status fill_from_file(mf_context *ctx, mf_table *rows)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, stored_file(ctx), "phase,ts_start,ts_end", &csv));
    if (mf_csv_column(csv, "source") != MF_CSV_ABSENT) {
        /* Beside other inputs, the folder's sources are numbered anew in the cross stage. */
        if (ctx->source_count > 1) {
            mf_warn(ctx,
                    "phase_instances has no rows of %s, which holds several sources; query it "
                    "alone",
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

mf_status instances_fill(mf_context *ctx, mf_table *rows)
{
    if (stored_file(ctx))
        return fill_from_file(ctx, rows);
    fill_from_spans(ctx, rows);
    return MF_OK;
}
