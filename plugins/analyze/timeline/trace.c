#include "trace.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

trace trace_read(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    return (trace){.ctx = ctx,
                   .spans = spans,
                   .tracks = mf_table_get(ctx, "tracks"),
                   .tasks = mf_table_get(ctx, "device_tasks"),
                   .steps = mf_table_find(ctx, "device_steps"),
                   .gaps = mf_table_find(ctx, "device_gaps"),
                   .links = mf_table_find(ctx, "links"),
                   .roles = mf_roles_read(ctx),
                   .starts_ns = mf_ints(ctx, spans, "start_ns"),
                   .ends_ns = mf_ints(ctx, spans, "end_ns"),
                   .span_tracks = mf_ints(ctx, spans, "track"),
                   .names = mf_strs(ctx, spans, "name"),
                   .cats = mf_strs(ctx, spans, "cat")};
}

row_range rows_with(const mf_table *table, const char *column, int64_t value)
{
    const int64_t *cells = mf_find_ints(table, column);
    if (!cells)
        return (row_range){0};
    return (row_range){mf_count_below(cells, table->row_count, value),
                       value == INT64_MAX ? table->row_count
                                          : mf_count_below(cells, table->row_count, value + 1)};
}

mf_str span_label(const trace *self, size_t span)
{
    const char *name = mf_text(self->ctx, self->names[span]);
    const char *close = role_of(self, span) == MF_SPAN_FRAME ? strstr(name, "): ") : NULL;
    const char *open = close ? memrchr(name, '(', (size_t)(close - name)) : NULL;
    if (!open)
        return self->names[span];
    char *label = mf_format(self->ctx, "%s %.*s:%.*s", close + strlen("): "), (int)(open - name),
                            name, (int)(close - open - 1), open + 1);
    const mf_str id = mf_intern(self->ctx, label);
    mf_free(self->ctx, label);
    return id;
}
