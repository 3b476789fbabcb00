/* step_trace_time.csv, as torch_npu computes it. */
#include "parts.h"

#include <moeflow/sdk/draft/step_tables.h>

void write_step_trace(const view *source, const device *owner)
{
    mf_context *ctx = source->ctx;
    mf_table *table = mf_table_create(ctx, &mf_step_trace_table);
    const mf_step_rows rows = mf_step_times_measure(ctx, owner->tasks.first, owner->tasks.end);
    for (const mf_step_row *row = rows.items; row < rows.items + rows.count; row++) {
        mf_cell cells[MF_STEP_TIME_COUNT + 3] = {mf_cell_str(owner->id), mf_cell_int(row->step)};
        for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
            cells[2 + time] = mf_cell_int(row->times_ns[time]);
        cells[2 + MF_STEP_TIME_COUNT] = mf_cell_int(owner->rank);
        mf_table_append(ctx, table, cells, MF_COUNT_OF(cells));
    }
    mf_free(ctx, rows.items);
}
