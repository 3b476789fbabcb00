#include "instances.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline.h>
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

void instances_fill(mf_context *ctx, mf_table *rows)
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
